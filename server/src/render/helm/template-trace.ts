import { getOrCreate, groupBy } from '../../base/collections';
import { SIDES } from '../../kubernetes/objects/amount';
import { containersOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { childOf, isSameOrigin, isWithin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import { quantityOf } from '../../kubernetes/quantity';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { lineEnd, lineStart } from '../../syntax/lines';
import { isNull, resolveScalar } from '../../syntax/parse/scalars';
import { nodeAt, type Span, type TreeNode } from '../../syntax/tree';
import { follow, isSameLiteral, objectAt, onlyOne, type SourceObject } from '../trace';
import { sizesInLayer } from './mark';
import { referencesIn, type ValuesReference } from './references';
import type { Values } from './values';

/** How far before a reference the key that it fills may stand, as in `resources:` above a `toYaml`. */
const KEY_DISTANCE = 200;

const referencesByFile = new WeakMap<SourceFile, ValuesReference[]>();

/** A rendered field, and the template that made it. */
interface TemplateField {
  readonly rendered: Manifest;
  readonly object: KubernetesObject;
  readonly source: SourceObject | undefined;
  readonly scope: Scope;
  readonly template: string;
  /** The part of the template that made the field: its container, or else its document. */
  readonly part: Span;
  readonly references: readonly ValuesReference[];
  /** Whether `part` can have made no other container. */
  readonly isOwn: boolean;
}

/** Where a field is set, in a template or in the values, or else only the object that it is a field of. */
export interface InTemplate {
  readonly origin: Origin;
  readonly exact: boolean;
}

/** The values as one template sees them. */
export interface Scope {
  readonly values: Values;
  readonly keys: FieldPath;
  /** The quantities in force that have the same amount as a field, under the same last two keys. */
  readonly listQuantitiesLike: (path: FieldPath, node: TreeNode) => readonly { origin: Origin; node: TreeNode }[];
}

/** `keys` lead from the release's values to those of the subchart that holds the template. */
export function createScope(all: Values, keys: FieldPath): Scope {
  const values = all.seenFrom(keys);
  const keyOf = (path: FieldPath, node: TreeNode): string => {
    const resolved = node.kind === 'scalar' ? resolveScalar(node) : undefined;
    const text = resolved && 'text' in resolved ? resolved.text : '';
    return [...path.slice(-2), quantityOf(text)?.nanos ?? text].join('\0');
  };
  const listQuantities = (): { path: FieldPath; origin: Origin; node: TreeNode }[] =>
    values.layers.flatMap(sizesInLayer).flatMap(({ kind, path }) => {
      const found = kind === 'quantity' ? lookUp({ values, keys: [] }, path) : undefined;
      return found ? [{ ...found, path }] : [];
    });
  let index: ReadonlyMap<string, ReturnType<typeof listQuantities>> | undefined;
  return {
    values,
    keys,
    listQuantitiesLike(path, node) {
      index ??= groupBy(listQuantities(), (one) => keyOf(one.path, one.node));
      return index.get(keyOf(path, node)) ?? [];
    },
  };
}

/** Follows a field by reading its template, for what no marker shows. `file` is absent for a packaged subchart. */
export function traceInTemplate(
  file: SourceFile | undefined,
  scope: Scope,
  rendered: Manifest,
  path: FieldPath,
): InTemplate | undefined {
  const node = nodeAt(rendered.root, path);
  const inValues = !file && node && anywhereIn(scope, path, node);
  if (inValues) return { origin: inValues, exact: true };
  const manifests = file?.manifests.map(({ manifest }) => manifest) ?? [];
  const object = objectAt(rendered, path);
  const sources = manifests.flatMap((manifest) =>
    manifest.parts.filter(({ kind }) => kind === object?.kind).map((part) => ({ manifest, object: part })),
  );
  const source = sourceNamed(object?.name ?? '', sources, scope);
  if (file && object && (source || sources.length === 0)) {
    const { part, isOwn } = narrow(file, source, rendered, object, path);
    const references = getOrCreate(referencesByFile, file, () => referencesIn(file.text)).filter(
      ({ start }) => part.start <= start && start < part.end,
    );
    const field = { rendered, object, source, scope, template: file.text, part, references, isOwn };
    const origin =
      node?.kind === 'scalar' && node.text !== '' ? traceLiteral(field, path, node) : traceStructure(field, path);
    if (origin) return { origin, exact: true };
  }
  const nearest = source ?? sources[0];
  const document = nearest?.manifest ?? manifests.find(({ root }) => root?.kind === 'map');
  return document && { origin: nearest?.object.origin ?? { document, path: [] }, exact: false };
}

function lookUp(
  { values, keys }: Pick<Scope, 'values' | 'keys'>,
  path: FieldPath,
): { origin: Origin; node: TreeNode } | undefined {
  const { origin, node } = values.lookUp([...keys, ...path]) ?? {};
  return origin && node && { origin, node };
}

/** Of several objects in one template, that whose name has the most literal text in common with the rendered name. */
function sourceNamed(name: string, sources: readonly SourceObject[], scope: Scope): SourceObject | undefined {
  if (sources.length < 2) return sources[0];
  const scores = sources.map(({ object }) => {
    const known = (object.name ?? '').replace(/\{\{\s*\.Values\.([\w.]+)\s*\}\}/g, (action, path: string) => {
      const node = lookUp(scope, path.split('.'))?.node;
      return node?.kind === 'scalar' ? node.text : action;
    });
    const literals = known.split(/\{\{.*?\}\}/);
    const fits =
      name.startsWith(literals[0] ?? '') &&
      name.endsWith(literals.at(-1) ?? '') &&
      literals.every((one) => name.includes(one));
    return fits && (literals.length > 1 || known === name) ? literals.join('').length : -1;
  });
  const best = Math.max(0, ...scores);
  return onlyOne(sources.filter((_, index) => scores[index] === best));
}

function narrow(
  file: SourceFile,
  source: SourceObject | undefined,
  rendered: Manifest,
  object: KubernetesObject,
  path: FieldPath,
): Pick<TemplateField, 'part' | 'isOwn'> {
  const containers = containersOf(object);
  const container = containers.find(({ origin }) => isWithin({ document: rendered, path }, origin));
  const offset = (source && file.manifestOf(source.manifest)?.offset) ?? 0;
  const node = source && container && follow(source, rendered, object, container.origin.path).node;
  if (!source || !node) {
    const part = { start: offset, end: offset + (source?.manifest ?? file).text.length };
    return { part, isOwn: container !== undefined && containers.length === 1 };
  }
  const { text, directives } = source.manifest;
  // The template lines after the container's last field still belong to it.
  const end = directives.reduce(
    (reached, line) => (line.start >= reached && text.slice(reached, line.start).trim() === '' ? line.end : reached),
    lineEnd(text, node.end),
  );
  return { part: { start: offset + node.start, end: offset + end }, isOwn: true };
}

function traceLiteral(field: TemplateField, path: FieldPath, node: TreeNode): Origin | undefined {
  const { source, rendered, object, scope } = field;
  const inTemplate = source && follow(source, rendered, object, path);
  if (inTemplate && (isSameLiteral(inTemplate.node, node) || (inTemplate.node && path.at(-1) === 'name')))
    return inTemplate.origin;
  const referenced = throughReferences(field, path).filter((found) => isSameLiteral(found.node, node));
  if (referenced.length > 0) return onlyOrigin(referenced);
  const namesItsValues = inTemplate?.node?.kind === 'scalar' && /^\{\{-?\s*\.Values\./.test(inTemplate.node.text);
  return namesItsValues ? undefined : anywhereIn(scope, path, node);
}

/** For a value that the template reaches through a variable or a helper. */
function anywhereIn({ listQuantitiesLike }: Scope, path: FieldPath, node: TreeNode): Origin | undefined {
  return onlyOrigin(listQuantitiesLike(path, node).filter((found) => isSameLiteral(found.node, node)));
}

/** A map, or a field that is absent. */
function traceStructure(field: TemplateField, path: FieldPath): Origin | undefined {
  const { source, rendered, object, template, part, isOwn } = field;
  const inTemplate = (length: number): TreeNode | undefined =>
    source && follow(source, rendered, object, path.slice(0, length)).node;
  const annotationsLength = path.includes('template') ? path.lastIndexOf('annotations') + 1 : 0;
  const annotations = field.references.filter((reference) => /^podAnnotations$/i.test(String(reference.path.at(-1))));
  if (annotationsLength > 0 && annotations.length > 0)
    return valuesAt(field, annotations, path.slice(annotationsLength));
  const blockLength = path.lastIndexOf('resources') + 1;
  const references =
    blockLength === 0 ? [] : field.references.filter((reference) => /resources$/i.test(String(reference.path.at(-1))));
  if (references.length > 0) {
    if (!isOwn) return undefined;
    if (inTemplate(blockLength)?.kind !== 'map') {
      const isFallback =
        holdsValues(nodeAt(rendered.root, path.slice(0, blockLength))) &&
        !references.some((reference) => holdsValues(lookUp(field.scope, reference.path)?.node));
      // Filling in the values would switch off the preset that the chart falls back on.
      return isFallback ? undefined : valuesAt(field, references, path.slice(blockLength));
    }
    // The template writes `requests:` itself, and the values fill in only what is below it.
    const side = SIDES.find((name) => name === path[blockLength]);
    const isAfterSide = ({ start }: Span): boolean =>
      new RegExp(`\\b${side ?? ''}:\\s*\\{\\{[^}]*$`).test(template.slice(Math.max(0, start - KEY_DISTANCE), start));
    return side && valuesAt(field, references.filter(isAfterSide), path.slice(blockLength + 1));
  }
  const followed = source && follow(source, rendered, object, path);
  if (!followed?.reachable) return undefined;
  // A template line could be what supplies, or withholds, an absent field.
  const isTemplated = /^\s*\{\{|resources:.*\{\{/m.test(template.slice(part.start, part.end));
  const isWritten =
    followed.node !== undefined && (blockLength === 0 || followed.node.kind !== 'scalar' || !isTemplated);
  return isWritten || (isOwn && !isTemplated) ? followed.origin : undefined;
}

export function holdsValues(node: TreeNode | undefined): boolean {
  if (node?.kind === 'scalar') return !isNull(node);
  return [...(node?.entries.values() ?? [])].some(({ value }) => holdsValues(value));
}

/** A key that no values file has yet goes into the chart's own. */
function valuesAt(
  { scope }: TemplateField,
  references: readonly ValuesReference[],
  rest: FieldPath,
): Origin | undefined {
  const own = scope.values.layers.at(-1);
  const places = references.flatMap(({ path }) => {
    const origin = lookUp(scope, path)?.origin ?? (own && scope.values.placeIn(own, [...scope.keys, ...path]));
    return origin ? [{ origin }] : [];
  });
  const origin = onlyOrigin(places);
  return origin && childOf(origin, ...rest);
}

/** What each reference would supply for the field, were it put in at the field or at a map above it. */
function throughReferences(
  { template, references, scope }: TemplateField,
  path: FieldPath,
): { origin: Origin; node: TreeNode }[] {
  const fills = ({ start, end }: Span, key: string, isLeaf: boolean): boolean =>
    (isLeaf
      ? template.slice(lineStart(template, start), start)
      : template.slice(Math.max(0, start - KEY_DISTANCE), end + KEY_DISTANCE)
    ).includes(`${key}:`);
  return references.flatMap((reference) =>
    path.flatMap((key, index) =>
      fills(reference, String(key), index === path.length - 1)
        ? (lookUp(scope, [...reference.path, ...path.slice(index + 1)]) ?? [])
        : [],
    ),
  );
}

function onlyOrigin([first, ...others]: readonly { origin: Origin }[]): Origin | undefined {
  return first && others.every(({ origin }) => isSameOrigin(origin, first.origin)) ? first.origin : undefined;
}
