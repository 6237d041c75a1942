// Neither Helm nor Kustomize reports which value reached which field. A second, marked run therefore replaces each
// size in the sources with a unique number, its marker, and the output shows where each marker ends up.
import { MAY_HOLD_FLAG } from '../kubernetes/heaps/runtimes';
import { SIDES } from '../kubernetes/objects/amount';
import { BOUNDS } from '../kubernetes/objects/objects';
import type { FieldPath, RenderId } from '../kubernetes/objects/origin';
import type { Manifest } from '../manifest/manifest';
import { BLOCK_KEY } from '../manifest/readers/fragments';
import type { SourceFile } from '../manifest/source-file';
import { findClosestSpelling } from '../manifest/spelling';
import { toWrittenKey } from '../syntax/parse/branches';
import { isNull } from '../syntax/parse/scalars';
import { getEntry, getNode, getScalarText, type ScalarNode, type TreeNode } from '../syntax/tree';

/** The source of each marker, by its number. Each renderer has its own way to encode a source as a path. */
export type Markers = ReadonlyMap<string, FieldPath>;

/** The output of a marked run. */
export interface MarkedOutput {
  readonly markers: Markers;
  readonly output: SourceFile;
}

/** A field that may size a pod: a `resources` block, a quantity or a replica count. */
export interface SizeField {
  readonly kind: 'block' | 'quantity' | 'count';
  readonly path: FieldPath;
  readonly node: TreeNode;
}

const NUMBER_AND_UNIT = /^(\d+(?:\.\d+)?|\.\d+)( ?[a-zA-Z]{0,3})$/;
const UNIT = /^(?:[KMGTPE]i|[mMG])$/;
/** Matches a script, or YAML or JSON in a string, which a marker must not replace. */
const STRUCTURED = /\n.|: |"/;
const COUNT_KEY = /replica(?:s|_?count)$|^(?:instances|parallelism|count)$/i;
const REPLICA_KEYS = ['replicas', 'replicaCount', 'minReplicas', 'maxReplicas'];
const QUANTITY_KEY = /cpu|mem|heap|xmx|storage|size$|^value$/i;
const HOLDS_QUANTITIES: readonly unknown[] = [...SIDES, ...BOUNDS, 'hard'];
/** Bounds the search, because aliases can make a tree exponentially large. */
const MAX_VISITS = 100_000;
/** Counts stay small, as a template may create an object per replica. Helm would print a million as 1e+06. */
const FIRST_NUMBER = { count: 211, quantity: 70_001 };

/** Matches a marker at the start of a value, or as the size in a runtime's flag such as `-Xmx`. */
const MARKER_IN_FIELD = /^\d+|(?<=-Xmx|space.size=|maxmemory )\d{5,}/g;

const MARKED = '\0marked';

/** Returns the job id of a render's marked run. */
export function toMarkedId(id: RenderId): RenderId {
  return (id + MARKED) as RenderId;
}

export function toUnmarkedId(id: string): RenderId {
  return (id.endsWith(MARKED) ? id.slice(0, -MARKED.length) : id) as RenderId;
}

/** Lists the fields in a tree that may size a pod, in document order. The search stops once it has found `limit`. */
export function findSizeFields(root: TreeNode | undefined, limit = Infinity): readonly SizeField[] {
  const sizes: SizeField[] = [];
  let visits = 0;
  const visit = (node: TreeNode, path: FieldPath): void => {
    if (sizes.length >= limit) return;
    const kind = getSizeKind(node, path);
    if (kind) sizes.push({ kind, path, node });
    if (node.kind !== 'scalar' && visits++ < MAX_VISITS)
      for (const { key, value } of node.entries.values()) visit(value, [...path, key]);
  };
  if (root) visit(root, []);
  return sizes;
}

export function getSizeKind(node: TreeNode, path: FieldPath): SizeField['kind'] | undefined {
  const key = toWrittenKey(path.at(-1));
  if (BLOCK_KEY.test(key) && (node.kind === 'map' || isNull(node))) return 'block';
  if (node.kind !== 'scalar')
    return SIDES.some((side) => getEntry(node, side)?.value.kind === 'map') ? 'block' : undefined;
  const unit = NUMBER_AND_UNIT.exec(node.text)?.[2];
  if (unit === undefined) return MAY_HOLD_FLAG.test(node.text) && !STRUCTURED.test(node.text) ? 'quantity' : undefined;
  if (unit === '' && (COUNT_KEY.test(key) || isReplicaKey(key))) return 'count';
  return UNIT.test(unit) || QUANTITY_KEY.test(key) || HOLDS_QUANTITIES.includes(toWrittenKey(path.at(-2)))
    ? 'quantity'
    : undefined;
}

/** Whether a key is one that charts use for a number of replicas, or a typo of one. */
export function isReplicaKey(key: string): boolean {
  return /^(?:m..)?r/i.test(key) && findClosestSpelling(key, REPLICA_KEYS) !== undefined;
}

/** Allocates the markers of one run. */
export class MarkerAllocator {
  readonly markers = new Map<string, FieldPath>();
  private readonly next = { ...FIRST_NUMBER };

  /** Returns a new marker for `text`, with the same unit, which a template may rely on, or the same kind of flag. */
  mark(kind: 'count' | 'quantity', place: FieldPath, text: string): string {
    const number = String(this.next[kind]++);
    this.markers.set(number, place);
    return MAY_HOLD_FLAG.test(text) ? `-Xmx${number}m` : number + (NUMBER_AND_UNIT.exec(text)?.[2] ?? '');
  }
}

export function findMarkerSource({ markers }: MarkedOutput, node: TreeNode | undefined): FieldPath | undefined {
  const numbers = getScalarText(node)?.match(MARKER_IN_FIELD);
  return numbers?.map((number) => markers.get(number)).findLast(Boolean);
}

/** Lists the sources of the markers that appear anywhere in the output. */
export function listUsedMarkers({ markers, output }: MarkedOutput): FieldPath[] {
  const numbers = new Set(output.text.match(/(?<=-Xm[xs]|^|[^\w.])\d{3,6}(?!\d)/g));
  return [...markers].filter(([number]) => numbers.has(number)).map(([, place]) => place);
}

/** Finds a document's counterpart in the marked output, where markers may have added objects or changed name hashes. */
export function findMarkedDocument({ output }: MarkedOutput, rendered: Manifest, index = -1): Manifest | undefined {
  const readText = ({ root }: Manifest, ...path: FieldPath): string | undefined =>
    (getNode(root, path) as Partial<ScalarNode> | undefined)?.text;
  const identify = (manifest: Manifest): string =>
    [
      readText(manifest, 'kind'),
      readText(manifest, 'metadata', 'namespace'),
      readText(manifest, 'metadata', 'name'),
    ].join('\0');
  const inPlace = output.manifests[index]?.manifest;
  const identity = identify(rendered);
  if (inPlace && identify(inPlace) === identity) return inPlace;
  const named = output.manifests.find(({ manifest }) => identify(manifest) === identity)?.manifest;
  return named ?? (inPlace && readText(inPlace, 'kind') === readText(rendered, 'kind') ? inPlace : undefined);
}
