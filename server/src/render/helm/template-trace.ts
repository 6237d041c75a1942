// Finds a rendered field in the template that produced it, for the fields and the renders that have no markers.
import type { Memo } from '../../base/memo';
import { getContainers, type KubernetesObject } from '../../kubernetes/objects/objects';
import { isWithin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { lineEnd } from '../../syntax/lines';
import { contains, getNode, getScalarText, type Span, type TreeNode } from '../../syntax/tree';
import { findObjectAt, followField, getSoleItem, isSameLiteral } from '../trace';
import { listReferences, type ValuesReference } from './references';

/** The maps that a template fills from one value, each with the keys that charts conventionally use for that value. */
const FILLED_MAPS = { resources: /resources$/i, annotations: /^podAnnotations$/i };

export interface TemplateMatch {
  readonly origin: Origin;
  /** False if `origin` is only the object that contains the field, or the template as a whole. */
  readonly exact: boolean;
  /** The values, in the template's own chart, that the template may fill the field from. */
  readonly valuePaths?: readonly FieldPath[];
}

/** What is needed to read a template. `findValue` looks up a path in the values of the template's own chart. */
interface TemplateContext {
  readonly template: SourceFile;
  readonly findValue: (path: FieldPath) => TreeNode | undefined;
  readonly memo: Memo;
}

export function traceInTemplate(
  context: TemplateContext,
  rendered: Manifest,
  path: FieldPath,
): TemplateMatch | undefined {
  const manifests = context.template.manifests.map(({ manifest }) => manifest);
  const object = findObjectAt(rendered, path);
  const sources = manifests.flatMap(({ parts }) => parts.filter(({ kind }) => kind === object?.kind));
  const source = selectByName(object?.name ?? '', sources, context);
  if (!object || !source) {
    const document = manifests.find(({ root }) => root?.kind === 'map');
    const origin = sources[0]?.origin ?? (document && { document, path: [] });
    return origin && { origin, exact: false };
  }
  const node = getNode(rendered.root, path);
  const { origin, node: written, reachable } = followField(source, object, path);
  const isScalar = node?.kind === 'scalar' && node.text !== '';
  if (isScalar && (isSameLiteral(written, node) || (written && path.at(-1) === 'name'))) return { origin, exact: true };

  const { span, isContainer } = findProducingText(source, object, path);
  const template = source.origin.document as Manifest;
  const references = context.memo.once(listReferencesIn, template).filter(({ start }) => contains(span, start));
  const valuePaths: FieldPath[] = Object.entries(FILLED_MAPS).flatMap(([key, convention]) => {
    const depth = path.lastIndexOf(key) + 1;
    // The references in a map that the template writes itself supply only parts of that map.
    const isWrittenMap = depth > 0 && followField(source, object, path.slice(0, depth)).node?.kind === 'map';
    // `resources` counts only if the container is known, and `annotations` only in a pod template.
    if (depth === 0 || (key === 'resources' ? isWrittenMap || !isContainer : !path.includes('template'))) return [];
    const fillers = references.filter((reference) => convention.test(String(reference.path.at(-1))));
    return fillers.map((reference) => [...reference.path, ...path.slice(depth)]);
  });
  if (isScalar && written)
    valuePaths.push(...references.flatMap((reference) => (contains(written, reference.start) ? [reference.path] : [])));
  // A template action could be what supplies or withholds an absent field.
  const isTemplated = /^\s*\{\{|resources:.*\{\{/m.test(template.text.slice(span.start, span.end));
  const isLiteral = written
    ? written.kind !== 'scalar' || !path.includes('resources') || !isTemplated
    : isContainer && !isTemplated;
  if (!isScalar && reachable && isLiteral && valuePaths.length === 0) return { origin, exact: true };
  return { origin: source.origin, exact: false, valuePaths };
}

function listReferencesIn({ text }: Manifest): ValuesReference[] {
  return listReferences(text);
}

/** Selects the object of a template whose name has the most literal text in common with the rendered name. */
function selectByName(
  name: string,
  sources: readonly KubernetesObject[],
  { findValue }: TemplateContext,
): KubernetesObject | undefined {
  if (sources.length < 2) return sources[0];
  const scores = sources.map((object) => {
    const pattern = (object.name ?? '').replace(
      /\{\{\s*\.Values\.([\w.]+)\s*\}\}/g,
      (action, path: string) => getScalarText(findValue(path.split('.'))) ?? action,
    );
    const literals = pattern.split(/\{\{.*?\}\}/);
    const fitsName =
      name.startsWith(literals[0] ?? '') &&
      name.endsWith(literals.at(-1) ?? '') &&
      literals.every((literal) => name.includes(literal));
    return fitsName && (literals.length > 1 || pattern === name) ? literals.join('').length : -1;
  });
  const best = Math.max(0, ...scores);
  return getSoleItem(sources.filter((_, index) => scores[index] === best));
}

/** Narrows a template to the container that has a field. `isContainer` means that no other container is in the span. */
function findProducingText(
  source: KubernetesObject,
  object: KubernetesObject,
  path: FieldPath,
): { span: Span; isContainer: boolean } {
  const { text, directives } = source.origin.document as Manifest;
  const containers = getContainers(object);
  const container = containers.find(({ origin }) => isWithin({ ...object.origin, path }, origin));
  const node = container && followField(source, object, container.origin.path).node;
  if (!node) return { span: { start: 0, end: text.length }, isContainer: !!container && containers.length === 1 };
  // The template actions that directly follow the container's last field still belong to it.
  const end = directives.reduce(
    (reached, line) => (line.start >= reached && text.slice(reached, line.start).trim() === '' ? line.end : reached),
    lineEnd(text, node.end),
  );
  return { span: { start: node.start, end }, isContainer: true };
}
