// Reads the patches of a kustomization and decides which objects they select. Unknown syntax may select anything.
import { groupByEach } from '../../base/collections';
import type { Memo } from '../../base/memo';
import { getFolder, resolveFrom } from '../../base/paths';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { childOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import { getRootField, type Field } from '../../manifest/field';
import type { Manifest } from '../../manifest/manifest';
import { unescapePointer } from '../../manifest/readers/fragments';
import { parse } from '../../syntax/parse/parse';
import { getNode, type TreeNode } from '../../syntax/tree';
import type { RunView } from '../renderer';
import { findObjectAt, followField, isSameLiteral, type SourceField } from '../trace';
import type { PatchOptions } from './build';
import { isKustomizationFile } from './kustomization';

/** A JSON 6902 operation, or an entry of a kustomization's `replicas`. */
export interface Operation {
  readonly pointer: readonly string[];
  readonly value: Field;
  readonly target: Field;
}

/** An entry of a kustomization's `patches`. */
export interface PatchEntry {
  /** The documents of the patch file, or the inline patch. */
  readonly bodies: readonly Field[];
  readonly target: Field;
  readonly allowsNameChange: boolean;
}

/** Lists the holders, the maps that may have `patches` and `replicas`: kustomizations, and what deployers add. */
export function listHolders(manifests: readonly Manifest[], added: readonly Origin[]): Field[] {
  return [
    ...manifests.filter(({ file }) => isKustomizationFile(file)).map(getRootField),
    ...added.map(({ document, path }) => getRootField(document as Manifest).at(path)),
  ];
}

export function listPatchEntries(holder: Field, manifests: readonly Manifest[]): PatchEntry[] {
  return ['patches', 'patchesJson6902', 'patchesStrategicMerge']
    .flatMap((key) => holder.get(key).items())
    .map((entry) => {
      const path = entry.get('path').string() ?? entry.string();
      const file = path && resolveFrom(getFolder(holder.origin.document.file), path);
      const inline = entry.get('kind').present ? entry : entry.get('patch');
      const bodies = file ? manifests.filter((manifest) => manifest.file === file).map(getRootField) : [inline];
      const allowsNameChange = entry.at(['options', 'allowNameChange']).boolean() === true;
      return { bodies, target: entry.get('target'), allowsNameChange };
    });
}

export function listOperations({ bodies, target }: PatchEntry): Operation[] {
  return bodies
    .flatMap((list) => list.items())
    .filter((operation) => operation.get('value').node)
    .map((operation) => ({
      pointer: (operation.get('path').string() ?? '').split('/').slice(1).map(unescapePointer),
      value: operation.get('value'),
      target,
    }));
}

/** Whether a text has a JSON pointer to or into a field. Such an operation fails the build if the field is removed. */
export function hasPointerThrough(text: string, path: FieldPath): boolean {
  const pointer = path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  return text
    .split(pointer)
    .slice(1)
    .some((rest) => !/^[\w-]/.test(rest));
}

/** A rendered object, and the names that it may have had when a patch was applied. */
export interface PatchedObject {
  readonly object: KubernetesObject;
  readonly names: readonly string[];
}

/** Matches words, alternatives and up to two `.*`. Such a pattern cannot take long to run. */
const SIMPLE_PATTERN = /^[\w|^$.-]*(?:(?<=\.)\*[\w|^$.-]*){0,2}$/;
const LITERAL_NAME = /^[\w-]+$/;
const EQUALITY = /^\s*([\w./-]+)\s*(!=|==?)\s*([\w.-]*)\s*$/;

export function selects(target: Field, { object, names }: PatchedObject, memo: Memo): boolean {
  return (
    matchesAny(target.get('kind').string(), [object.kind]) &&
    matchesAny(target.get('name').string(), [...names, object.name ?? '']) &&
    meetsSelector(target.get('labelSelector').string(), childOrigin(object.origin, 'metadata', 'labels'), memo) &&
    meetsSelector(
      target.get('annotationSelector').string(),
      childOrigin(object.origin, 'metadata', 'annotations'),
      memo,
    )
  );
}

/** Returns the name that a target selects, or undefined if it has a pattern or no name. */
export function getLiteralName(target: Field): string | undefined {
  const name = target.get('name').string();
  return name !== undefined && LITERAL_NAME.test(name) ? name : undefined;
}

/** Indexes patches by the names that they select, keeping their order. An undefined name selects any object. */
export function indexByName<T>(
  items: readonly T[],
  listNames: (item: T) => readonly (string | undefined)[],
): (names: readonly (string | undefined)[]) => T[] {
  const byName = groupByEach(items.entries(), ([, item]) => listNames(item));
  return (names) =>
    [...new Set([undefined, ...names].flatMap((name) => byName.get(name) ?? []))]
      .sort(([left], [right]) => left - right)
      .map(([, item]) => item);
}

function matchesAny(pattern: string | undefined, texts: readonly string[]): boolean {
  if (pattern === undefined || !SIMPLE_PATTERN.test(pattern)) return true;
  if (LITERAL_NAME.test(pattern)) return texts.includes(pattern);
  return texts.some((text) => new RegExp(`^(?:${pattern})$`).test(text));
}

/** A manifest's own tree has dropped the labels and annotations, which selectors need. */
function parseWhole({ text }: Manifest): TreeNode | undefined {
  return parse(text).root;
}

function meetsSelector(selector: string | undefined, { document, path }: Origin, memo: Memo): boolean {
  return (selector?.split(',') ?? []).every((term) => {
    const [, key, operator, value] = EQUALITY.exec(term) ?? [];
    if (key === undefined) return true;
    const node = getNode(memo.once(parseWhole, document as Manifest), [...path, key]);
    return (node?.kind === 'scalar' && node.text === value) !== (operator === '!=');
  });
}

/** Finds a field in the value of a JSON patch operation, if the operation reaches that field. */
export function followOperation({ pointer, value }: Operation, rendered: Manifest, path: FieldPath): SourceField[] {
  // A pointer's `-` appends an item, which is the rendered item at that position if their names agree.
  const isAppended = (index: number): boolean =>
    pointer[index] === '-' &&
    isSameLiteral(getNode(value.node, ['name']), getNode(rendered.root, [...path.slice(0, index + 1), 'name']));
  if (pointer.length > path.length || !pointer.every((key, index) => key === String(path[index]) || isAppended(index)))
    return [];
  const rest = path.slice(pointer.length);
  return [{ origin: childOrigin(value.origin, ...rest), node: getNode(value.node, rest), reachable: true }];
}

/** Finds the last of a deployer's patches that gives a field its rendered value. */
export function findSettingPatch(entries: readonly PatchEntry[], field: Origin, memo: Memo): Origin | undefined {
  const [rendered, { path }] = [field.document as Manifest, field];
  const object = entries.length > 0 ? findObjectAt(rendered, path) : undefined;
  if (!object || path.at(-1) === 'name' || path.at(-1) === 'kind') return undefined;
  return entries
    .filter(({ target }) => selects(target, { object, names: [] }, memo))
    .flatMap((entry) => [
      ...listOperations(entry).flatMap((operation) => followOperation(operation, rendered, path)),
      ...entry.bodies
        .filter((body) => entry.target.present || body.at(['metadata', 'name']).string() === object.name)
        .map((body) => followField(body, object, path)),
    ])
    .findLast(({ node }) => isSameLiteral(node, getNode(rendered.root, path)))?.origin;
}

/** Lists the patches that a deployer applies to the output of another renderer. */
export function listPostRenderPatches(postRenderers: readonly PatchOptions[], run: RunView): PatchEntry[] {
  const added = postRenderers.flatMap(({ address }) => run.resolveAddress(address) ?? []);
  return listHolders([], added).flatMap((holder) => listPatchEntries(holder, []));
}
