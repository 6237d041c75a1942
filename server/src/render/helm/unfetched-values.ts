// Reads the `resources` blocks in the values of a release whose chart is not fetched. Only the chart knows which keys it
// reads, so anything that some charts use for another purpose is left out.
import { uniqueBy } from '../../base/collections';
import { SIDES, type Amount, type ResourceList, type Side } from '../../kubernetes/objects/amount';
import type { FieldPath, Origin } from '../../kubernetes/objects/origin';
import { COMPUTE, isContainerResource } from '../../kubernetes/objects/resource-names';
import { DecodeNotes, Field, getRootField } from '../../manifest/field';
import type { FieldError, Manifest } from '../../manifest/manifest';
import { readAmount } from '../../manifest/readers/amounts';
import { BLOCK_KEY } from '../../manifest/readers/fragments';
import { readBlockAt } from '../../manifest/readers/requirements';
import { findClosestSpelling } from '../../manifest/spelling';
import { isNull } from '../../syntax/parse/scalars';
import { getEntry, getScalarText, type TreeNode } from '../../syntax/tree';
import { isDisabled } from './unused-values';
import { readValues, type Values } from './values';
import type { UnfetchedValues, WrittenBlock, WrittenValues } from '../release-values';
import type { RunView } from '../renderer';
import { findNode } from '../trace';

export function readUnfetchedValues(
  { parts = [], ...options }: UnfetchedValues,
  sources: Pick<RunView, 'getFile' | 'memo' | 'resolveAddress'>,
): WrittenValues {
  const release = { ...options, parts };
  const values = readValues(release, sources);
  const written = values.layers.flatMap((layer) => values.listSizes(layer));
  const candidates = written.flatMap(({ kind, path }) =>
    kind === 'block' ? [path] : isSide(path.at(-2)) ? [path.slice(0, -2)] : [],
  );
  const paths = uniqueBy(candidates, (path) => path.join('\0')).filter((path) => !isDisabled(values, release, path));
  return {
    blocks: paths.filter(isContainerBlock).flatMap((path) => readBlock(values, path) ?? []),
    keyErrors: paths.flatMap((path) => listPlaces(values, path).flatMap(findKeyErrors)),
    sizes: uniqueBy(written, ({ path }) => path.join('\0')).flatMap(({ kind, path }) => {
      const isSize = kind === 'count' ? isCount(values, path) : isSide(path.at(-2));
      const { node, origin } = (isSize && !isDisabled(values, release, path) && values.lookUp(path)) || {};
      return node?.kind === 'scalar' ? { path, text: node.text, origin } : [];
    }),
    namespace: getScalarText(values.lookUp(['namespaceOverride'])?.node) || undefined,
  };
}

/** A key such as `count` is a number of pods only beside a block. */
function isCount(values: Values, path: FieldPath): boolean {
  return /replica/i.test(String(path.at(-1))) || values.lookUp(path.with(-1, 'resources')) !== undefined;
}

/** A block is `resources`, or one of several below that key. Requests and limits elsewhere may describe a quota. */
function isContainerBlock(path: FieldPath): boolean {
  return path.slice(-2).some((key) => BLOCK_KEY.test(String(key)));
}

function listPlaces(values: Values, path: FieldPath): Origin[] {
  return values.listWritten(path).flatMap(({ node, origin }) => (origin && node.kind === 'map' ? origin : []));
}

function readBlock(values: Values, path: FieldPath): WrittenBlock | undefined {
  const [requests, limits] = [readSide(values, path, 'requests'), readSide(values, path, 'limits')];
  const [amount] = [...requests.values(), ...limits.values()];
  const places = listPlaces(values, path);
  const origin = places[0] ?? amount?.origin;
  return amount && origin && { path, places, resources: { origin, requests, limits, partlyUnknown: true } };
}

function readSide(values: Values, block: FieldPath, side: Side): ResourceList {
  const names = values.listWritten([...block, side]).flatMap(({ node }) => listKeys(node));
  const amounts = new Map<string, Amount>();
  for (const name of new Set([...COMPUTE, ...names.filter(mayBeResource)])) {
    const path = [...block, side, name];
    const { node, origin, layer } = values.lookUp(path) ?? {};
    // A null with higher precedence removes all that is below it.
    const isRemoved = [block, path.slice(0, -1)].some((above) => {
      const top = values.lookUp(above);
      return top?.node.kind === 'scalar' && layer && values.layers.indexOf(top.layer) < values.layers.indexOf(layer);
    });
    if (!origin || node?.kind !== 'scalar' || isNull(node) || isRemoved) continue;
    // While a fix is validated, the document is newer than the plan's copy of its values.
    const inDocument = findNode(origin);
    const current = inDocument?.kind === 'scalar' && !inDocument.placeholder ? inDocument : node;
    amounts.set(name, readAmount(new Field(new DecodeNotes(origin.document), current, origin.path), side, name));
  }
  return amounts;
}

/** Accepts a resource's name, or a typo of one. Charts give `gpu` and `storage` meanings of their own. */
function mayBeResource(name: string): boolean {
  return isContainerResource(name) || name === 'mem' || (name !== 'gpu' && !!findClosestSpelling(name, COMPUTE));
}

/** Checks a block, or else a map with stray `requests` or `limits`, as Kubernetes would check a container. */
function findKeyErrors({ document, path }: Origin): FieldError[] {
  const root = getRootField(document as Manifest);
  const [field, parent, key] = [root.at(path), root.at(path.slice(0, -1)), String(path.at(-1))];
  if (findClosestSpelling(key, ['resources'])) readBlockAt(parent.get('resources'), parent);
  else if (BLOCK_KEY.test(key)) readBlockAt(field);
  return root.notes.fieldErrors.filter(isMistakeInAnyChart);
}

function isMistakeInAnyChart(error: FieldError): boolean {
  const { document, path } = error.origin;
  const [node, parent] = [findNode(error.origin), findNode({ document, path: path.slice(0, -1) })];
  if (error.kind === 'not-a-map') return isSide(path.at(-1));
  if (error.kind === 'misspelt')
    return holdsAmounts(node) || SIDES.some((side) => holdsAmounts(getEntry(node, side)?.value));
  if (error.kind !== 'misplaced') return false;
  // Some charts take `cpu` and `memory` directly, but then they take no `requests` or `limits` beside them.
  const isBesideSide = BLOCK_KEY.test(String(path.at(-2))) && listKeys(parent).some(isSide);
  return node?.kind === 'scalar' ? isBesideSide && !isNull(node) : isSide(path.at(-1)) && holdsAmounts(node);
}

function holdsAmounts(node: TreeNode | undefined): boolean {
  return COMPUTE.some((name) => getEntry(node, name)?.value.kind === 'scalar');
}

function listKeys(node: TreeNode | undefined): string[] {
  return node?.kind === 'map' ? [...node.entries.keys()].map(String) : [];
}

function isSide(key: unknown): boolean {
  return SIDES.some((side) => side === key);
}
