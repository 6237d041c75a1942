// A snapshot is the file in which `import` saves the policy and nodes of a cluster. This file handles its header.
import { uniqueBy } from '../base/collections';
import { getBaseName, getFolder } from '../base/paths';

export const SNAPSHOT_FOLDER = '.kube-headroom';
export const SNAPSHOT_VERSION = '1';
/** The kind of the snapshot part that holds the summed pod requests of each node. */
export const POD_SUMS = 'Pod';
/** The kind of the snapshot part that holds the namespaces' labels. A Namespace counts as being in itself. */
export const NAMESPACES = 'Namespace';

const HEADER = /^\uFEFF?((?:#.*\r?\n)*)/;
const HEADER_FIELD = /^# (?:kube-headroom-snapshot|context|kubernetes|date|namespace|unknown|part): /;
const PART_LINE = /^# part: (\w+)(?: in ([^\s,]+))?(?:, (\S+))?/gm;

/** All objects of one kind, in one namespace or in the whole cluster. */
export interface SnapshotScope {
  readonly kind: string;
  readonly namespace?: string | undefined;
}

/** A scope that one import read completely. Whatever no part covers is unknown. */
export interface SnapshotPart extends SnapshotScope {
  readonly date: string | undefined;
}

/** A snapshot's metadata, which is stored in comments above its first object. */
export interface SnapshotHeader {
  readonly version: string | undefined;
  readonly context: string;
  /** The version of the cluster's API server. */
  readonly kubernetesVersion?: string | undefined;
  /** The date of the latest import. */
  readonly date: string | undefined;
  /** The namespaces that were imported one by one. */
  readonly namespaces: readonly string[];
  readonly parts: readonly SnapshotPart[];
}

/** Where and when something was imported. */
export type Provenance = Pick<SnapshotHeader, 'context' | 'date'>;

export function isSnapshotFile(path: string): boolean {
  return getBaseName(getFolder(path)) === SNAPSHOT_FOLDER;
}

/** Escapes a context name, which may contain colons and slashes, for use as a file name. */
export function snapshotFileName(context: string): string {
  const escape = (text: string): string =>
    [...Buffer.from(text)].map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`).join('');
  return `${context.replace(/[^\w.@-]|^\./gu, escape)}.yaml`;
}

/**
 * Finds the part that covers a scope. The namespace's own part is preferred, because it is the newer: a later import of
 * all namespaces would have replaced it.
 */
export function findCoveringPart(
  parts: readonly SnapshotPart[],
  { kind, namespace }: SnapshotScope,
): SnapshotPart | undefined {
  const ofKind = parts.filter((part) => part.kind === kind);
  return ofKind.find((part) => part.namespace === namespace) ?? ofKind.find((part) => part.namespace === undefined);
}

export function getProvenance(header: SnapshotHeader | undefined, scope: SnapshotScope): Provenance | undefined {
  return header && { context: header.context, date: (findCoveringPart(header.parts, scope) ?? header).date };
}

/** The `date`, `namespace` and `unknown` lines imply most parts. A `part` line is written for each exception. */
export function formatSnapshotHeader({ version, context, date, parts, ...header }: SnapshotHeader): string {
  const namespacedParts = parts.filter(({ kind }) => !findCoveringPart(parts, { kind }));
  const namespaces = header.namespaces.filter((name) => namespacedParts.some(({ namespace }) => namespace === name));
  const scopes = listScopes(namespaces);
  const unknownKinds = [...new Set(scopes.filter((scope) => !findCoveringPart(parts, scope)).map(({ kind }) => kind))];
  const implied = listImpliedParts(namespaces, unknownKinds, date);
  const exceptions = uniqueBy([...parts, ...implied], describeScope).flatMap((scope) => {
    const part = findCoveringPart(parts, scope);
    const isImplied = implied.map(describeScope).includes(describeScope(scope)) && part?.date === date;
    return part && !isImplied ? [[describeScope(scope), part.date].filter(Boolean).join(', ')] : [];
  });
  const lines = [
    ['kube-headroom-snapshot', version],
    ['context', context],
    ['kubernetes', header.kubernetesVersion],
    ['date', date],
    ['namespace', namespaces.join(', ')],
    ['unknown', unknownKinds.join(', ')],
    ...exceptions.sort().map((exception) => ['part', exception]),
  ];
  return lines.map(([key = '', value]) => (value ? `# ${key}: ${value.replace(/[\r\n]/g, ' ')}\n` : '')).join('');
}

/** Returns the comments that the user has added to the header, and the text below the header. */
export function splitAtHeader(text: string): { ownComments: string; body: string } {
  const lines = (HEADER.exec(text)?.[1] ?? '').replaceAll('\r', '').split(/(?<=\n)/);
  return { ownComments: lines.filter((line) => !HEADER_FIELD.test(line)).join(''), body: text.replace(HEADER, '') };
}

export function readSnapshotHeader(path: string, text: string): SnapshotHeader {
  const comments = HEADER.exec(text)?.[1] ?? '';
  const field = (key: string): string | undefined => new RegExp(`^# ${key}: (.+)`, 'm').exec(comments)?.[1]?.trim();
  const date = field('date');
  const namespaces = field('namespace')?.split(', ') ?? [];
  const written = [...comments.matchAll(PART_LINE)].map(([, kind = '', namespace, date]) => ({
    kind,
    namespace,
    date,
  }));
  const implied = listImpliedParts(namespaces, field('unknown')?.split(', ') ?? [], date);
  return {
    version: field('kube-headroom-snapshot'),
    context: field('context') ?? getBaseName(path).replace(/\.\w+$/, ''),
    kubernetesVersion: field('kubernetes'),
    date,
    namespaces,
    parts: uniqueBy([...written, ...implied], describeScope),
  };
}

function listImpliedParts(namespaces: readonly string[], unknownKinds: string[], date?: string): SnapshotPart[] {
  return listScopes(namespaces)
    .filter(({ kind }) => !unknownKinds.includes(kind))
    .flatMap((scope) => (scope.kind === 'Node' ? [scope, { kind: POD_SUMS }] : [scope]))
    .map((scope) => ({ ...scope, date }));
}

/** Returns the scopes of an import of these namespaces. An empty list means all namespaces. */
function listScopes(namespaces: readonly string[]): SnapshotScope[] {
  return SNAPSHOT_KINDS.flatMap(({ kind, namespaced }) =>
    namespaced && namespaces.length > 0 ? namespaces.map((namespace) => ({ kind, namespace })) : [{ kind }],
  );
}

function describeScope({ kind, namespace }: SnapshotScope): string {
  return namespace === undefined ? kind : `${kind} in ${namespace}`;
}

/** The fields of an object that a snapshot keeps. For a list, the selection applies to each item. */
export interface FieldSelection {
  readonly [field: string]: true | FieldSelection;
}

export interface SnapshotKind {
  readonly kind: string;
  readonly apiVersion: string;
  readonly resource: string;
  readonly namespaced?: true;
  readonly kept: FieldSelection;
}

const NAME_FIELDS: FieldSelection = { name: true, namespace: true };

export const SNAPSHOT_KINDS: readonly SnapshotKind[] = [
  {
    kind: 'LimitRange',
    apiVersion: 'v1',
    resource: 'limitranges',
    namespaced: true,
    kept: { metadata: NAME_FIELDS, spec: true },
  },
  {
    kind: 'ResourceQuota',
    apiVersion: 'v1',
    resource: 'resourcequotas',
    namespaced: true,
    kept: { metadata: NAME_FIELDS, spec: true, status: { used: true } },
  },
  {
    kind: 'Node',
    apiVersion: 'v1',
    resource: 'nodes',
    kept: {
      metadata: { name: true, labels: true },
      spec: { unschedulable: true, taints: { key: true, value: true, effect: true } },
      status: { allocatable: true, capacity: { memory: true } },
    },
  },
  {
    kind: 'RuntimeClass',
    apiVersion: 'node.k8s.io/v1',
    resource: 'runtimeclasses',
    kept: { metadata: NAME_FIELDS, handler: true, overhead: true, scheduling: true },
  },
  {
    kind: 'PriorityClass',
    apiVersion: 'scheduling.k8s.io/v1',
    resource: 'priorityclasses',
    kept: { metadata: NAME_FIELDS, value: true, globalDefault: true },
  },
];
