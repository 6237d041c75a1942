import { folderOf, nameOf } from '../base/paths';

export const SNAPSHOT_FOLDER = '.kube-headroom';
const SNAPSHOT_VERSION = 1;

/** What a snapshot says of itself, in comments above its first object. */
export interface SnapshotHeader {
  readonly context: string;
  readonly date: string | undefined;
  /** Empty when all were read. */
  readonly namespaces: readonly string[];
  /** The kinds that could not be listed. */
  readonly unknownKinds: readonly string[];
}

export function isSnapshotFile(path: string): boolean {
  return nameOf(folderOf(path)) === SNAPSHOT_FOLDER;
}

/** Context names hold colons and slashes, which file names cannot. */
export function snapshotFileName(context: string): string {
  const escape = (text: string): string =>
    [...Buffer.from(text)].map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`).join('');
  return `${context.replace(/[^\w.@-]|^\./gu, escape)}.yaml`;
}

export function formatSnapshotHeader({ context, date, namespaces, unknownKinds }: SnapshotHeader): string {
  const fields = {
    'kube-headroom-snapshot': SNAPSHOT_VERSION,
    context,
    date,
    namespace: namespaces.join(', '),
    unknown: unknownKinds.join(', '),
  };
  return Object.entries(fields)
    .map(([key, value]) => (value ? `# ${key}: ${String(value).replace(/[\r\n]/g, ' ')}\n` : ''))
    .join('');
}

export function readSnapshotHeader(path: string, text: string): SnapshotHeader {
  const comments = /^\uFEFF?(?:#.*\r?\n)*/.exec(text)?.[0] ?? '';
  const field = (key: string): string | undefined => new RegExp(`^# ${key}: (.+)`, 'm').exec(comments)?.[1]?.trim();
  return {
    context: field('context') ?? nameOf(path).replace(/\.\w+$/, ''),
    date: field('date'),
    namespaces: field('namespace')?.split(', ') ?? [],
    unknownKinds: field('unknown')?.split(', ') ?? [],
  };
}

export function isUnknown(header: SnapshotHeader | undefined, namespace: string | undefined, kind: string): boolean {
  if (!header) return false;
  return (
    header.unknownKinds.includes(kind) || (header.namespaces.length > 0 && !header.namespaces.includes(namespace ?? ''))
  );
}
