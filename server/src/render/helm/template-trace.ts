// Finds a rendered field in the template that produced it. Markers take precedence, and cover every size in the values.
import { containersOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { isWithin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { lineEnd } from '../../syntax/lines';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import { followField, isSameLiteral, objectAt, onlyOne, type SourceObject } from '../trace';

/** An action that does nothing but print one value, such as `{{ .Values.name | quote }}`. */
const VALUE_ACTION = /\{\{-?\s*\$?\.Values\.([\w.]+)\s*(?:\|\s*quote\s*)?-?\}\}/g;

export interface TemplateMatch {
  readonly origin: Origin;
  /** False if `origin` is only the object that contains the field, or the template as a whole. */
  readonly exact: boolean;
  /** The path of the value, if the template fills in the field with a lone `VALUE_ACTION`. */
  readonly valuePath?: FieldPath | undefined;
}

/** `findValue` looks up a path in the values of the chart that contains the template. */
export function traceInTemplate(
  template: SourceFile,
  findValue: (path: FieldPath) => TreeNode | undefined,
  rendered: Manifest,
  path: FieldPath,
): TemplateMatch | undefined {
  const manifests = template.manifests.map(({ manifest }) => manifest);
  const object = objectAt(rendered, path);
  const sources = manifests.flatMap((manifest) =>
    manifest.parts.filter(({ kind }) => kind === object?.kind).map((part) => ({ manifest, object: part })),
  );
  const source = selectByName(object?.name ?? '', sources, findValue);
  if (!object || !source) {
    const document = manifests.find(({ root }) => root?.kind === 'map');
    const origin = sources[0]?.object.origin ?? (document && { document, path: [] });
    return origin && { origin, exact: false };
  }
  const node = nodeAt(rendered.root, path);
  const { origin, node: written, reachable } = followField(source, rendered, object, path);
  const exact =
    node?.kind === 'scalar' && node.text !== ''
      ? isSameLiteral(written, node) || (written !== undefined && path.at(-1) === 'name')
      : reachable && decidesStructure(source, rendered, object, path, written);
  if (exact) return { origin, exact };
  // Names, labels and other strings cannot be replaced by markers.
  const [action] = written?.kind === 'scalar' ? written.text.matchAll(VALUE_ACTION) : [];
  const valuePath = action && action[0] === action.input ? action[1]?.split('.') : undefined;
  const isValue = valuePath !== undefined && isSameLiteral(findValue(valuePath), node);
  return { origin: source.object.origin, exact, valuePath: isValue ? valuePath : undefined };
}

/** Selects the object of a template whose name has the most literal text in common with the rendered name. */
function selectByName(
  name: string,
  sources: readonly SourceObject[],
  findValue: (path: FieldPath) => TreeNode | undefined,
): SourceObject | undefined {
  if (sources.length < 2) return sources[0];
  const scores = sources.map(({ object }) => {
    const pattern = (object.name ?? '').replace(VALUE_ACTION, (action, path: string) => {
      const node = findValue(path.split('.'));
      return node?.kind === 'scalar' ? node.text : action;
    });
    const literals = pattern.split(/\{\{.*?\}\}/);
    const fits =
      name.startsWith(literals[0] ?? '') &&
      name.endsWith(literals.at(-1) ?? '') &&
      literals.every((literal) => name.includes(literal));
    return fits && (literals.length > 1 || pattern === name) ? literals.join('').length : -1;
  });
  const best = Math.max(0, ...scores);
  return onlyOne(sources.filter((_, index) => scores[index] === best));
}

/** Whether the template itself writes a map or a list, or is what leaves out an absent field. */
function decidesStructure(
  source: SourceObject,
  rendered: Manifest,
  object: KubernetesObject,
  path: FieldPath,
  written: TreeNode | undefined,
): boolean {
  if (written && (written.kind !== 'scalar' || !path.includes('resources'))) return true;
  const containers = containersOf(object);
  const container = containers.find(({ origin }) => isWithin({ document: rendered, path }, origin));
  const containerNode = container && followField(source, rendered, object, container.origin.path).node;
  const text = containerNode ? readWithTrailingActions(source.manifest, containerNode) : source.manifest.text;
  // An action could be what supplies or withholds the field.
  if (/^\s*\{\{|resources:.*\{\{/m.test(text)) return false;
  return written !== undefined || containerNode !== undefined || (container !== undefined && containers.length === 1);
}

/** Returns the text of a node together with the lines of template actions that directly follow it. */
function readWithTrailingActions({ text, directives }: Manifest, node: TreeNode): string {
  const end = directives.reduce(
    (reached, line) => (line.start >= reached && text.slice(reached, line.start).trim() === '' ? line.end : reached),
    lineEnd(text, node.end),
  );
  return text.slice(node.start, end);
}
