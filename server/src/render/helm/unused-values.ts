// Finds the sizes in a release's values that do nothing.
import { distance } from 'fastest-levenshtein';
import { startsWith, uniqueBy } from '../../base/collections';
import { SIDES } from '../../kubernetes/objects/amount';
import { childOf, isSameOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import { BLOCK_KEY } from '../../manifest/readers/fragments';
import { isNull, resolveScalar } from '../../syntax/parse/scalars';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import type { Idle, Usage } from '../idle';
import { STAGE, staged } from '../job';
import { usageOfPostRenderers } from '../kustomize/unused-patches';
import { isReplicaKey, placesReached, sizeKindOf, type Size } from '../markers';
import type { FileView, Renderable, RunView } from '../renderer';
import { onlyOne, type Tracer } from '../trace';
import { inlineFileName } from './recipe';
import { ReleaseTemplates } from './references';
import type { Release } from './release';
import { valuesOf, type Values, type ValuesLayer } from './values';

/** A block, one side of it, or a lone size, as one layer writes it. */
interface Setting extends Size {
  readonly layer: ValuesLayer;
  readonly origin: Origin;
}

const LONE_SIZE = /^(?:cpu|memory|storage|size)$/;
/** Keys beside a block, and the value with which each switches its part off. */
const SWITCHES = { enabled: false, enable: false, create: false, install: false, deploy: false, disabled: true };

export function usageOfValues(renderable: Renderable<Release>, run: RunView, files: FileView, trace: Tracer): Usage {
  const release = renderable.settings;
  const values = valuesOf(release, run);
  // A subchart's own defaults are judged where it is rendered by itself.
  const layers = values.layers.filter(({ kind, mount }) => kind !== 'defaults' || mount.length === 0);
  const settings = run.output ? layers.flatMap((layer) => settingsIn(values, layer)) : [];
  const { unread, hasSuspects } = findUnread(settings, release, values, run, files);
  const nulls = run.output ? layers.flatMap((layer) => nullsIn(values, layer)) : [];
  const idle = [...unread, ...(run.marked ? nulls.flatMap((one) => failedRemoval(one, values, run, trace)) : [])];
  const inUse = settings
    .map(({ origin }) => origin)
    .filter((origin) => !idle.some((one) => isSameOrigin(one.origin, origin)));
  const patches = usageOfPostRenderers(release.postRenderers?.map(({ address }) => address) ?? [], run);
  return {
    idle: [...idle, ...patches.idle, ...unparsedValues(release, run)],
    inUse: [...inUse, ...patches.inUse],
    needsMarkers: hasSuspects || nulls.length > 0,
  };
}

/** A setting is a suspect if the template text has no use for it, and is unread if its markers came out nowhere either. */
function findUnread(
  settings: readonly Setting[],
  release: Release,
  values: Values,
  { output, marked }: RunView,
  files: FileView,
): { unread: Idle[]; hasSuspects: boolean } {
  const templates = new ReleaseTemplates(release.parts, files);
  const rendersSecrets = output?.text.includes('kind: Secret') === true;
  const isUnreferenced = ({ path, layer }: Setting): boolean => !templates.mayRead(path, layer, values, rendersSecrets);
  const hasUnusualKey = ({ kind, path }: Setting): boolean =>
    kind === 'block' && !BLOCK_KEY.test(String(path.at(-1))) && !templates.mentionsKey(path);
  const suspects = settings.filter(
    (setting) => !isSwitchedOff(values, release, setting.path) && (isUnreferenced(setting) || hasUnusualKey(setting)),
  );
  if (!marked || suspects.length === 0) return { unread: [], hasSuspects: suspects.length > 0 };

  const reached = placesReached(marked);
  const isReached = (path: FieldPath): boolean => reached.some((place) => startsWith(place, path));
  const unused = suspects.filter(
    (setting) =>
      // The marked run may predate an edit, and so lack a marker for the setting.
      [...marked.markers.values()].some((place) => startsWith(place, setting.path)) &&
      !isReached(setting.path) &&
      // If a template is given the enclosing map, an unusual key is unused only if `resources` beside it is used.
      (isUnreferenced(setting) || isReached([...setting.path.slice(0, -1), 'resources'])),
  );
  // An anchored value is in use if any of its aliases is.
  const usedLeaves = new Set(settings.flatMap((setting) => (unused.includes(setting) ? [] : leavesOf(setting.node))));
  const referenced = templates.listReferencedPaths().flatMap((path) => {
    const key = String(path.at(-1));
    return BLOCK_KEY.test(key) ? [[...path, 'requests', 'cpu']] : isReplicaKey(key) ? [path] : [];
  });
  const unread = unused
    .filter(({ node }) => !leavesOf(node).some((leaf) => usedLeaves.has(leaf)))
    .map((setting) => describeUnread(setting, [...reached, ...referenced]));
  return { unread, hasSuspects: true };
}

function settingsIn(values: Values, layer: ValuesLayer): Setting[] {
  const all = values.listSizes(layer).filter(({ kind }) => kind !== 'block');
  const settings = all.flatMap((size): Size[] => {
    const { path } = size;
    if (!SIDES.some((side) => side === path.at(-2)))
      return (LONE_SIZE.test(String(path.at(-1))) || isReplicaKey(String(path.at(-1)))) && isLone(size) ? [size] : [];
    const isInBlock = BLOCK_KEY.test(String(path.at(-3))) || /^resource/i.test(String(path.at(-3)));
    const own = path.slice(0, isInBlock ? -2 : -1);
    const node = layer.kind === 'parameter' ? undefined : nodeAt(layer.root, own.slice(layer.mount.length));
    return [node ? { kind: 'block', path: own, node } : size];
  });
  return uniqueBy(settings, ({ path }) => path.join('\0')).flatMap((size) => {
    const origin = values.placeIn(layer, size.path);
    return origin ? [{ ...size, layer, origin }] : [];
  });
}

/** A bare number under `size` may be anything, and a list's items are mostly passed on whole. */
function isLone({ kind, path, node }: Size): boolean {
  const hasUnit = node.kind === 'scalar' && /[KMGT]i$/.test(node.text);
  return path.every((key) => typeof key === 'string') && (kind === 'count' || hasUnit || path.at(-1) === 'cpu');
}

function leavesOf(node: TreeNode): TreeNode[] {
  return node.kind === 'scalar' ? [node] : [...node.entries.values()].flatMap(({ value }) => leavesOf(value));
}

function isSwitchedOff(values: Values, { parts }: Release, path: FieldPath): boolean {
  const says = (place: FieldPath, value: boolean): boolean => {
    const node = values.lookUp(place)?.node;
    const resolved = node?.kind === 'scalar' ? resolveScalar(node) : undefined;
    return resolved?.type === 'boolean' && resolved.value === value;
  };
  return (
    path.some((_, depth) => Object.entries(SWITCHES).some(([key, off]) => says([...path.slice(0, depth), key], off))) ||
    parts.some(({ keys, switches }) => startsWith(path, keys) && switches.some((one) => says(one.split('.'), false)))
  );
}

function describeUnread({ origin, path, kind }: Setting, reached: readonly FieldPath[]): Idle {
  const isSide = (key: unknown): boolean => SIDES.some((side) => side === key);
  const isStray = isSide(path.at(-1));
  const blocks = reached.filter((place) => isSide(place.at(-2)));
  const candidates =
    kind === 'block'
      ? blocks.map((place) => [...place.slice(0, -2), ...(isStray ? path.slice(-1) : [])])
      : reached.filter((place) => mayBeMeant(String(path.at(-1)), String(place.at(-1))));
  const remoteness = (place: FieldPath): number => distance(place.join('.'), path.join('.'));
  const [meant] = candidates.sort((left, right) => remoteness(left) - remoteness(right));
  const isBeside = isStray && meant?.length === path.length + 1 && startsWith(meant, path.slice(0, -1));
  return { kind: isBeside ? 'stray' : 'unread', origin, written: path, meant };
}

/** Whether a key that nothing reads may stand for one that the chart reads: itself, or another name for that count. */
function mayBeMeant(written: string, read: string): boolean {
  const boundOf = (key: string): string | undefined => /^m(?:in|ax)/.exec(key.toLowerCase())?.[0];
  const isCount = (key: string): boolean => isReplicaKey(key) || key.startsWith('replica');
  return written === read || (isCount(written) && isCount(read) && boundOf(written) === boundOf(read));
}

/** The nulls that are meant to remove what a subchart sets. */
function nullsIn(values: Values, layer: ValuesLayer): { origin: Origin; path: FieldPath }[] {
  const below = (node: TreeNode, path: FieldPath): FieldPath[] => {
    if (node.kind === 'scalar') return isNull(node) ? [path] : [];
    return [...node.entries.values()].flatMap(({ key, value }) => below(value, [...path, key]));
  };
  const isInBlock = layer.kind === 'parameter' && layer.root && layer.mount.some((key) => BLOCK_KEY.test(String(key)));
  const blocks = isInBlock
    ? [{ node: layer.root, path: layer.mount }]
    : values.listSizes(layer).filter(({ kind }) => kind === 'block');
  return blocks
    .flatMap(({ node, path }) => below(node, path))
    .flatMap((path) => {
      const [top, ...lower] = values.writtenAt(path);
      const hasTarget = lower.some(
        ({ layer: { kind, mount }, node }) =>
          kind === 'defaults' && mount.length > 0 && leavesOf(node).some((leaf) => sizeKindOf(leaf, ['cpu'])),
      );
      return top?.layer === layer && top.origin && hasTarget ? [{ origin: top.origin, path }] : [];
    });
}

function failedRemoval(
  { origin, path }: { origin: Origin; path: FieldPath },
  values: Values,
  { output }: RunView,
  trace: Tracer,
): Idle[] {
  const lower = values.writtenAt(path).slice(1);
  for (const { manifest } of output?.manifests ?? []) {
    for (const { amount } of manifest.values) {
      const traced = trace(manifest, amount.origin.path);
      const isSurvivor = lower.some((one) => {
        const rest = traced?.origin.path.slice(one.origin?.path.length) ?? [];
        return one.origin && traced && isSameOrigin(childOf(one.origin, ...rest), traced.origin);
      });
      if (!traced?.exact || !isSurvivor || !isOfPart(manifest.text, path)) continue;
      const text = `${amount.origin.path.slice(-2).join('.')}: ${amount.text}`;
      return [{ kind: 'null', origin, survivor: traced.origin, text }];
    }
  }
  return [];
}

/** Two aliases of one subchart share its defaults, so the template's path says which of them made a document. */
function isOfPart(document: string, [alias]: FieldPath): boolean {
  const made = /^# Source: [^/]+\/charts\/([^/]+)\//m.exec(document)?.[1];
  return made === undefined || made === alias;
}

/** The values that Helm says it could not parse. They may be inside another object, or hold what we take for a placeholder. */
function unparsedValues({ values }: Release, { failure, fileAt, originAt }: RunView): Idle[] {
  const [, file = '', line = '1', reason] =
    /failed to parse (.+?): .*yaml: (?:line (\d+): )?(.+)/.exec(failure?.message ?? '') ?? [];
  const source = values.find((one, index) =>
    // On the stage, a drive letter is a folder and has no colon.
    staged(file).endsWith('file' in one ? staged(one.file).slice(STAGE.length) : inlineFileName(index)),
  );
  if (!source || reason === undefined) return [];
  const only = 'file' in source ? onlyOne(fileAt(source.file)?.manifests ?? []) : undefined;
  const origin =
    'file' in source ? only && { document: only.manifest, path: [] } : source.address && originAt(source.address);
  return origin ? [{ kind: 'unparsed', origin, line: Number(line), reason }] : [];
}
