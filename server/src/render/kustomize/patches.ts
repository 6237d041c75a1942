// Reads the patches of a kustomization and decides which objects they select. Unknown syntax may select anything.
import { groupByEach } from '../../base/collections';
import { folderOf, resolveFrom } from '../../base/paths';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { FieldPath, Origin } from '../../kubernetes/objects/origin';
import { rootFieldOf, type Field } from '../../manifest/field';
import type { Manifest } from '../../manifest/manifest';
import { nearMiss } from '../../manifest/near-miss';
import { unescapePointer } from '../../manifest/readers/fragments';
import { parse } from '../../syntax/parse/parse';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import type { Idle } from '../idle';
import { sizesIn } from '../markers';
import { onlyOne } from '../trace';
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
    ...manifests.filter(({ file }) => isKustomizationFile(file)).map(rootFieldOf),
    ...added.map(({ document, path }) => rootFieldOf(document as Manifest).at(path)),
  ];
}

export function listPatchEntries(holder: Field, manifests: readonly Manifest[]): PatchEntry[] {
  return ['patches', 'patchesJson6902', 'patchesStrategicMerge']
    .flatMap((key) => holder.get(key).items())
    .map((entry) => {
      const path = entry.get('path').string() ?? entry.string();
      const file = path && resolveFrom(folderOf(holder.origin.document.file), path);
      const inline = entry.get('kind').present ? entry : entry.get('patch');
      const bodies = file ? manifests.filter((manifest) => manifest.file === file).map(rootFieldOf) : [inline];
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

export function listReplicaCounts(holder: Field): Operation[] {
  const entries = holder.get('replicas').items();
  return entries.map((entry) => ({ pointer: ['spec', 'replicas'], value: entry.get('count'), target: entry }));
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
  /** Parses the whole document, because the manifest's own tree has dropped the labels. */
  readonly wholeTree: () => TreeNode | undefined;
  readonly object: KubernetesObject;
  readonly names: readonly string[];
}

/** Matches words, alternatives and up to two `.*`. Such a pattern cannot take long to run. */
const SIMPLE_PATTERN = /^[\w|^$.-]*(?:(?<=\.)\*[\w|^$.-]*){0,2}$/;
const LITERAL_NAME = /^[\w-]+$/;
const EQUALITY = /^\s*([\w./-]+)\s*(!=|==?)\s*([\w.-]*)\s*$/;

export function selects(target: Field, patched: PatchedObject): boolean {
  return (
    matchesAny(target.get('kind').string(), [patched.object.kind]) &&
    matchesAny(target.get('name').string(), [...patched.names, patched.object.name ?? '']) &&
    meetsSelector(target.get('labelSelector').string(), 'labels', patched) &&
    meetsSelector(target.get('annotationSelector').string(), 'annotations', patched)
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

function meetsSelector(selector: string | undefined, map: string, { wholeTree, object }: PatchedObject): boolean {
  return (selector?.split(',') ?? []).every((term) => {
    const [, key, operator, value] = EQUALITY.exec(term) ?? [];
    if (key === undefined) return true;
    const node = nodeAt(wholeTree(), [...object.origin.path, 'metadata', map, key]);
    return (node?.kind === 'scalar' && node.text === value) !== (operator === '!=');
  });
}

const SIZE_POINTER = /\/(?:resources|replicas|replicaCount)(?:\/|$)/;
const LITERAL = /^[\w.-]+$/;
const SELECTORS = ['labelSelector', 'annotationSelector'];

export interface PatchCandidate {
  readonly manifest: Manifest;
  readonly object: KubernetesObject;
  /** The names that the object may have had when the patch was applied. */
  readonly names: readonly string[];
}

export function setsSizes(body: Field): boolean {
  // A patch in quotes is not parsed.
  if (body.node?.kind === 'scalar')
    return /\/(?:resources|replicas)\b|\b(?:resources|replicas)"?:/.test(body.node.text);
  return (
    body.items().some((operation) => SIZE_POINTER.test(operation.get('path').string() ?? '')) ||
    sizesIn(body.node).some(({ kind, path }) => kind === 'count' || (kind === 'block' && path.length > 0))
  );
}

/** Whether a target certainly selects nothing, given that `holders` may set labels and namespaces temporarily. */
export function selectsNothing(
  target: Field,
  candidates: readonly PatchCandidate[],
  holders: readonly Field[],
): boolean {
  const givesLabels = holders.some((holder) =>
    ['labels', 'commonLabels', 'commonAnnotations'].some((key) => holder.get(key).present),
  );
  if (givesLabels && SELECTORS.some((key) => target.get(key).present)) return false;
  const allows = (key: string, values: readonly (string | undefined)[]): boolean => {
    const wanted = target.get(key).string() ?? '';
    return !LITERAL.test(wanted) || values.includes(wanted);
  };
  const namespaces = holders.map((holder) => holder.get('namespace').string());
  const wantedName = getLiteralName(target);
  return !candidates.some(({ manifest, object, names }) => {
    if (wantedName !== undefined && !names.includes(wantedName)) return false;
    const apiVersion = nodeAt(manifest.root, [...object.origin.path, 'apiVersion']);
    return (
      selects(target, { object: { ...object, name: names[0] }, names, wholeTree: () => parse(manifest.text).root }) &&
      allows('group', [object.group]) &&
      allows('version', [apiVersion?.kind === 'scalar' ? apiVersion.text.split('/').at(-1) : undefined]) &&
      (object.namespace?.unknown === true || allows('namespace', [object.namespace?.value ?? 'default', ...namespaces]))
    );
  });
}

/** Describes a patch that matches no object. `selector` is its target, or the patch itself if it has none. */
export function describeMiss(
  selector: Field,
  name: Field,
  candidates: readonly PatchCandidate[],
  fails: boolean,
): Idle {
  const kind = selector.get('kind').string();
  const sameKind = candidates.filter(({ object }) =>
    kind === undefined ? object.type === 'workload' : object.kind === kind,
  );
  const names = [...new Set(sameKind.flatMap((candidate) => candidate.names.slice(0, 1)))];
  const isName = name.present && !names.includes(name.string() ?? '');
  const terms = ['group', 'version', 'namespace', ...SELECTORS].flatMap((key) => {
    const value = selector.get(key).string();
    return value === undefined || (isName && !SELECTORS.includes(key)) ? [] : `${key} ${value}`;
  });
  return {
    kind: 'no-object',
    origin: (isName ? name : selector).origin,
    wanted: [kind ?? 'object', name.string() ?? [], terms.length > 0 ? `with ${terms.join(', ')}` : []]
      .flat()
      .join(' '),
    meant: isName ? (nearMiss(name.string() ?? '', names) ?? onlyOne(names)) : undefined,
    fails,
  };
}
