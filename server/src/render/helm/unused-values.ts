// Finds the sizes in a release's values that have no effect.
import { distance } from 'fastest-levenshtein';
import { startsWith, uniqueBy } from '../../base/collections';
import { SIDES } from '../../kubernetes/objects/amount';
import { childOrigin, isSameOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import { BLOCK_KEY } from '../../manifest/readers/fragments';
import { isNull, resolveScalar } from '../../syntax/parse/scalars';
import { getNode, type TreeNode } from '../../syntax/tree';
import { STAGE } from '../job';
import { listPostRenderPatches } from '../kustomize/patches';
import { findUnusedPostRenderers } from '../kustomize/unused-patches';
import { getSizeKind, isReplicaKey, listUsedMarkers, type SizeField } from '../markers';
import type { FileView, Renderable, RunView } from '../renderer';
import { findNode, getSoleItem, type Tracer } from '../trace';
import type { UnusedValue, ValueReferences } from '../unused-value';
import { nameInlineFile, toStagedValuesPath } from './recipe';
import { ReleaseTemplates } from './references';
import type { Release } from './release';
import { readValues, type Values, type ValuesLayer } from './values';

/** A `resources` block, stray `requests` or `limits`, or a single size, as one layer writes it. */
interface Setting extends SizeField {
  readonly layer: ValuesLayer;
  readonly origin: Origin;
}

const LONE_SIZE = /^(?:cpu|memory|storage|size)$/;
/** The keys that conventionally enable a part of a chart. */
const ENABLING_KEYS = ['enabled', 'enable', 'create', 'install', 'deploy'];

export function findUnusedValues(
  renderable: Renderable<Release>,
  run: RunView,
  trace: Tracer,
  files: FileView,
): ValueReferences {
  const release = renderable.settings;
  const values = readValues(release, run);
  // A subchart's own defaults are checked when that subchart is rendered by itself.
  const layers = values.layers.filter(({ kind, mount }) => kind !== 'defaults' || mount.length === 0);
  const settings = run.output ? layers.flatMap((layer) => listSettings(values, layer)) : [];
  const { unread, hasSuspects } = findUnread(settings, release, values, run, files);
  const nulls = run.output ? layers.flatMap((layer) => listRemovals(values, layer)) : [];
  const failed = run.marked ? nulls.flatMap((removal) => findFailedRemoval(removal, values, run, trace)) : [];
  const unused = [...unread, ...failed];
  const inUse = settings
    .map(({ origin }) => origin)
    .filter((origin) => !unused.some((value) => isSameOrigin(value.origin, origin)));
  const patches = findUnusedPostRenderers(listPostRenderPatches(release.postRenderers ?? [], run), run);
  return {
    unused: [...unused, ...patches.unused, ...findUnparsedValues(release, run)],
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
): { unread: UnusedValue[]; hasSuspects: boolean } {
  const templates = new ReleaseTemplates(release.parts, files);
  const rendersSecrets = output?.text.includes('kind: Secret') === true;
  const isUnreferenced = ({ path, layer }: Setting): boolean => !templates.mayRead(path, layer, values, rendersSecrets);
  const hasUnusualKey = ({ kind, path }: Setting): boolean =>
    kind === 'block' && !BLOCK_KEY.test(String(path.at(-1))) && !templates.mentionsKey(path);
  const suspects = settings.filter(
    (setting) => !isDisabled(values, release, setting.path) && (isUnreferenced(setting) || hasUnusualKey(setting)),
  );
  if (!marked || suspects.length === 0) return { unread: [], hasSuspects: suspects.length > 0 };

  const reached = listUsedMarkers(marked);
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
  const usedLeaves = new Set(settings.flatMap((setting) => (unused.includes(setting) ? [] : listLeaves(setting.node))));
  const referenced = templates.listReferencedPaths().flatMap((path) => {
    const key = String(path.at(-1));
    return BLOCK_KEY.test(key) ? [[...path, 'requests', 'cpu']] : isReplicaKey(key) ? [path] : [];
  });
  const unread = unused
    .filter(
      (setting) => writesOwnKey(values, setting) && !listLeaves(setting.node).some((leaf) => usedLeaves.has(leaf)),
    )
    .map((setting) => describeUnread(setting, [...reached, ...referenced]));
  return { unread, hasSuspects: true };
}

/** Where a template copies a value, the setting belongs to whichever of the two layers has its key in the text. */
function writesOwnKey(values: Values, { layer, path, origin }: Setting): boolean {
  const inTemplate = layer.copiedBy && values.findPlace(layer.copiedBy, path);
  if (inTemplate && findNode(inTemplate)) return false;
  return findNode(origin) !== undefined || !values.listWritten(path).some((value) => value.layer.copiedBy === layer);
}

function listSettings(values: Values, layer: ValuesLayer): Setting[] {
  const sizes = values.listSizes(layer).filter(({ kind }) => kind !== 'block');
  const settings = sizes.flatMap((size): SizeField[] => {
    const { path } = size;
    if (!SIDES.some((side) => side === path.at(-2)))
      return (LONE_SIZE.test(String(path.at(-1))) || isReplicaKey(String(path.at(-1)))) && isCertainSize(size)
        ? [size]
        : [];
    const isInBlock = BLOCK_KEY.test(String(path.at(-3))) || /^resource/i.test(String(path.at(-3)));
    const blockPath = path.slice(0, isInBlock ? -2 : -1);
    const node = layer.kind === 'parameter' ? undefined : getNode(layer.root, blockPath.slice(layer.mount.length));
    return [node ? { kind: 'block', path: blockPath, node } : size];
  });
  return uniqueBy(settings, ({ path }) => path.join('\0')).flatMap((size) => {
    const origin = values.findPlace(layer, size.path);
    return origin ? [{ ...size, layer, origin }] : [];
  });
}

/** Whether a value outside a block is certainly a size. A bare `size` may be anything, and lists are copied whole. */
function isCertainSize({ kind, path, node }: SizeField): boolean {
  const hasUnit = node.kind === 'scalar' && /[KMGT]i$/.test(node.text);
  return path.every((key) => typeof key === 'string') && (kind === 'count' || hasUnit || path.at(-1) === 'cpu');
}

function listLeaves(node: TreeNode): TreeNode[] {
  return node.kind === 'scalar' ? [node] : [...node.entries.values()].flatMap(({ value }) => listLeaves(value));
}

/** Whether a path is in a part of the chart that the values switch off. */
export function isDisabled(values: Values, { parts }: Release, path: FieldPath): boolean {
  const hasValue = (place: FieldPath, value: boolean): boolean => {
    const node = values.lookUp(place)?.node;
    const resolved = node?.kind === 'scalar' ? resolveScalar(node) : undefined;
    return resolved?.type === 'boolean' && resolved.value === value;
  };
  const isDisabledAt = (map: FieldPath): boolean =>
    hasValue([...map, 'disabled'], true) || ENABLING_KEYS.some((key) => hasValue([...map, key], false));
  const conditions = parts.flatMap((part) => (startsWith(path, part.keys) ? part.conditions : []));
  return (
    path.some((_, depth) => isDisabledAt(path.slice(0, depth))) ||
    conditions.some((at) => hasValue(at.split('.'), false))
  );
}

/** Describes an unread setting, with the path among `reached` that was most likely meant. */
function describeUnread({ origin, path, kind }: Setting, reached: readonly FieldPath[]): UnusedValue {
  const isSide = (key: unknown): boolean => SIDES.some((side) => side === key);
  const isStray = isSide(path.at(-1));
  const blocks = reached.filter((place) => isSide(place.at(-2)));
  const candidates =
    kind === 'block'
      ? blocks.map((place) => [...place.slice(0, -2), ...(isStray ? path.slice(-1) : [])])
      : reached.filter((place) => mayBeMeant(String(path.at(-1)), String(place.at(-1))));
  const getDistance = (place: FieldPath): number => distance(place.join('.'), path.join('.'));
  const [meant] = candidates.sort((left, right) => getDistance(left) - getDistance(right));
  const isBeside = isStray && meant?.length === path.length + 1 && startsWith(meant, path.slice(0, -1));
  return { kind: isBeside ? 'stray' : 'unread', origin, written: path, meant };
}

/** Whether an unread key may be meant as a key that the chart reads: the same key, or another name for the count. */
function mayBeMeant(written: string, read: string): boolean {
  const getBound = (key: string): string | undefined => /^m(?:in|ax)/.exec(key.toLowerCase())?.[0];
  const isCount = (key: string): boolean => isReplicaKey(key) || key.startsWith('replica');
  return written === read || (isCount(written) && isCount(read) && getBound(written) === getBound(read));
}

/** Lists the nulls in a layer that are meant to remove a size which a subchart sets by default. */
function listRemovals(values: Values, layer: ValuesLayer): { origin: Origin; path: FieldPath }[] {
  const listNulls = (node: TreeNode, path: FieldPath): FieldPath[] => {
    if (node.kind === 'scalar') return isNull(node) ? [path] : [];
    return [...node.entries.values()].flatMap(({ key, value }) => listNulls(value, [...path, key]));
  };
  const isInBlock = layer.kind === 'parameter' && layer.root && layer.mount.some((key) => BLOCK_KEY.test(String(key)));
  const blocks = isInBlock
    ? [{ node: layer.root, path: layer.mount }]
    : values.listSizes(layer).filter(({ kind }) => kind === 'block');
  return blocks
    .flatMap(({ node, path }) => listNulls(node, path))
    .flatMap((path) => {
      const [top, ...lower] = values.listWritten(path);
      const hasTarget = lower.some(
        ({ layer: { kind, mount }, node }) =>
          kind === 'defaults' && mount.length > 0 && listLeaves(node).some((leaf) => getSizeKind(leaf, ['cpu'])),
      );
      return top?.layer === layer && top.origin && hasTarget ? [{ origin: top.origin, path }] : [];
    });
}

/** Reports a null if the default that it should remove is still in the output. */
function findFailedRemoval(
  { origin, path }: { origin: Origin; path: FieldPath },
  values: Values,
  { output }: RunView,
  trace: Tracer,
): UnusedValue[] {
  const lower = values.listWritten(path).slice(1);
  for (const { manifest } of output?.manifests ?? []) {
    for (const { amount } of manifest.values) {
      const traced = trace(manifest, amount.origin.path);
      const isSurvivor = lower.some((value) => {
        const rest = traced?.origin.path.slice(value.origin?.path.length) ?? [];
        return value.origin && traced && isSameOrigin(childOrigin(value.origin, ...rest), traced.origin);
      });
      if (!traced?.exact || !isSurvivor || !isFromSubchart(manifest.text, path)) continue;
      const text = `${amount.origin.path.slice(-2).join('.')}: ${amount.text}`;
      return [{ kind: 'null', origin, survivor: traced.origin, text }];
    }
  }
  return [];
}

/** Whether a document comes from the subchart that a path starts with. Aliases of one subchart share their defaults. */
function isFromSubchart(document: string, [alias]: FieldPath): boolean {
  const subchart = /^# Source: [^/]+\/charts\/([^/]+)\//m.exec(document)?.[1];
  return subchart === undefined || subchart === alias;
}

/** Locates the values that Helm failed to parse. They may be inline, or hold text that we read as a placeholder. */
function findUnparsedValues({ values }: Release, { failure, getFile, resolveAddress }: RunView): UnusedValue[] {
  const [, file = '', line = '1', reason] =
    /failed to parse (.+?): .*yaml: (?:line (\d+): )?(.+)/.exec(failure?.message ?? '') ?? [];
  // Staged paths are compared, because a path loses its colons and commas in the staging folder.
  const toName = (path: string): string => toStagedValuesPath(path).slice(STAGE.length);
  const source = values.find((given, index) =>
    toName(file).endsWith('file' in given ? toName(given.file) : nameInlineFile(index)),
  );
  if (!source || reason === undefined) return [];
  const only = 'file' in source ? getSoleItem(getFile(source.file)?.manifests ?? []) : undefined;
  const origin =
    'file' in source ? only && { document: only.manifest, path: [] } : source.address && resolveAddress(source.address);
  return origin ? [{ kind: 'unparsed', origin, line: Number(line), reason }] : [];
}
