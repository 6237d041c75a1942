import { workloadKindOf } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import type { Draft } from '../../syntax/edit/draft';
import { toYaml } from '../../syntax/edit/emit';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import { withValueAt } from '../data';
import type { NewItem, NewValue, Renderable, RunView } from '../renderer';
import { objectAt, type Tracer } from '../trace';

/** A strategic merge patch in the root kustomization, for fields of one container. Only built-in kinds merge containers by name. */
export function newPatch(
  { file }: Renderable,
  run: RunView,
  trace: Tracer,
  values: readonly NewValue[],
): NewItem | undefined {
  const [document, [first]] = [run.fileAt(file)?.manifests[0]?.manifest, values];
  const rendered = first?.document as Manifest | undefined;
  const object = first && rendered && objectAt(rendered, first.path);
  if (!document || !object || !workloadKindOf(object.group, object.kind, [])?.builtIn) return undefined;
  // In flow style it would be one quoted line, which nobody could read or edit.
  const isFlow = (node: TreeNode | undefined): boolean =>
    node !== undefined && node.kind !== 'scalar' && node.flow && node.entries.size > 0;
  if (isFlow(document.root) || isFlow(nodeAt(document.root, ['patches']))) return undefined;

  // A patch finds an object by the name that it has in its own file, whatever prefixes it is given.
  const writtenNameOf = (output: Manifest): string | undefined => {
    const origin = output.objects[0]?.kind === object.kind ? trace(output, ['kind'])?.origin : undefined;
    return origin && objectAt(origin.document as Manifest, origin.path)?.name;
  };
  const name = writtenNameOf(rendered);
  const namesakes = run.output?.manifests.filter(({ manifest }) => writtenNameOf(manifest) === name);
  const depth = first.path.findIndex((key) => typeof key === 'number');
  const container = nodeAt(rendered.root, [...first.path.slice(0, depth + 1), 'name']);
  if (name === undefined || namesakes?.length !== 1 || depth < 0 || container?.kind !== 'scalar') return undefined;

  const head = { apiVersion: object.group ? `${object.group}/v1` : 'v1', kind: object.kind, metadata: { name } };
  const named = withValueAt(head, [...first.path.slice(0, depth), 0, 'name'], container.text);
  const body = values.reduce((data, { path, value }) => withValueAt(data, path.with(depth, 0), value), named);
  const item = new Map<string, Draft>([
    ['target', new Map(Object.entries({ kind: object.kind, name }))],
    ['patch', toYaml(body).trimEnd()],
  ]);
  return { document, path: ['patches'], item };
}
