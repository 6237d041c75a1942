import { startsWith } from '../../base/collections';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { workloadKindOf } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import type { Draft } from '../../syntax/edit/draft';
import { toYaml } from '../../syntax/edit/emit';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import { Data, withValueAt } from '../data';
import type { NewItem, NewValue, Renderable, RunView } from '../renderer';
import { objectAt, type Tracer } from '../trace';

/** A strategic merge patch in the root kustomization, for fields of one container, or for a HelmRelease's values. */
export function newPatch(
  { file }: Renderable,
  run: RunView,
  trace: Tracer,
  values: readonly NewValue[],
): NewItem | undefined {
  const [document, [first]] = [run.fileAt(file)?.manifests[0]?.manifest, values];
  const rendered = first?.document as Manifest | undefined;
  const object = first && rendered && objectAt(rendered, first.path);
  if (!document || !object) return undefined;
  const depth = first.path.findIndex((key) => typeof key === 'number');
  // Only built-in kinds merge lists by name.
  const isMerged =
    depth < 0
      ? startsWith(first.path, ['spec', 'values']) && object.kind === 'HelmRelease'
      : workloadKindOf(object.group, object.kind, [])?.builtIn;
  if (!isMerged) return undefined;
  // In flow style it would be one quoted line, which nobody could read or edit.
  const isFlow = (node: TreeNode | undefined): boolean =>
    node !== undefined && node.kind !== 'scalar' && node.flow && node.entries.size > 0;
  if (isFlow(document.root) || isFlow(nodeAt(document.root, ['patches']))) return undefined;

  // A patch finds an object by the name that it has in its own file, whatever prefixes it is given.
  const findWritten = (output: Manifest): KubernetesObject | undefined => {
    const origin = output.objects[0]?.kind === object.kind ? trace(output, ['kind'])?.origin : undefined;
    return origin && objectAt(origin.document as Manifest, origin.path);
  };
  const { name, namespace } = findWritten(rendered) ?? {};
  if (name === undefined) return undefined;
  const namesakes = run.output?.manifests.filter(
    ({ manifest }) => manifest.objects[0]?.name?.includes(name) && findWritten(manifest)?.name === name,
  );
  if (namesakes?.length !== 1) return undefined;

  const written = new Data(plainDataIn(rendered.text));
  // Kustomize is many times slower on patches that have a target. A patch without one must have the namespace.
  const needsTarget = namespace?.unknown === true;
  const metadata = { name, ...(namespace && !needsTarget && { namespace: namespace.value }) };
  const head = { apiVersion: written.get('apiVersion').value, kind: object.kind, metadata };
  // Kustomize moves the containers that a patch names to the front, so it must name those before this one too.
  const containers =
    depth < 0
      ? []
      : written
          .get(...first.path.slice(0, depth))
          .items()
          .slice(0, Number(first.path[depth]) + 1);
  const names = containers.map((container) => container.get('name'));
  const body = [...names, ...values].reduce<unknown>((data, { path, value }) => withValueAt(data, path, value), head);
  const item = new Map<string, Draft>();
  if (needsTarget) item.set('target', new Map(Object.entries({ kind: object.kind, name })));
  item.set('patch', toYaml(body).trimEnd());
  return { document, path: ['patches'], item };
}
