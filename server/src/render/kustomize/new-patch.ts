// Writes a patch that changes one object in one overlay, for a fix whose value is in a shared base.
import { groupByEach, startsWith } from '../../base/collections';
import { findWorkloadKind } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import type { Draft } from '../../syntax/edit/draft';
import { parsePlainData, toYaml } from '../../syntax/plain-data';
import { getNode, type TreeNode } from '../../syntax/tree';
import { Data, setValueAt } from '../data';
import type { NewItem, NewValue, Patcher, Renderable, RunView } from '../renderer';
import { findObjectAt, type Tracer } from '../trace';
import type { Build } from './build';
import { getLiteralName, listOperations, type PatchEntry } from './patches';
import { readBuildSources } from './sources';

/** The facts about the whole build that a new patch needs in order to match exactly one object. */
interface Identities {
  /** Whether no other object of a kind has, or once had, the name that an object has in its own file. */
  readonly isUnique: (kind: string, writtenName: string) => boolean;
  /** A replacement or a transformer in a base may have moved an object, and Kustomize forgets its earlier namespace. */
  readonly mayForgetNamespace: boolean;
}

export function createPatcher(build: Renderable<Build>, run: RunView, trace: Tracer): Patcher {
  const identities = findIdentities(build, run);
  const document = run.getFile(build.file)?.manifests[0]?.manifest;
  const hasLaterPatches = getNode(document?.root, ['patchesJson6902']) !== undefined;
  // The patches of a deployer, and the kustomization's `patchesJson6902`, are applied after the new patch.
  const canOverride = ({ document: rendered, path }: NewValue): boolean => {
    const source = trace(rendered as Manifest, path);
    const file = source?.exact ? source.origin.document.file : '';
    return build.sources.files.includes(file) && !(hasLaterPatches && build.ownFiles.includes(file));
  };
  return (values) => {
    const isPossible = values.every((value) => value.document === values[0]?.document && canOverride(value));
    return document && isPossible ? buildPatch(document, trace, identities, values) : undefined;
  };
}

/** Kustomize matches a patch against every name that an object has had, and fails if several objects match. */
function findIdentities(build: Renderable<Build>, run: RunView): Identities {
  const { entries, listEarlierNames } = readBuildSources(build, run);
  const byName = groupByEach(
    run.output?.manifests.flatMap(({ manifest }) => manifest.objects.slice(0, 1)) ?? [],
    ({ kind, name = '' }) => listEarlierNames(name).map((earlier) => `${kind}/${earlier}`),
  );
  const renamed = entries
    .filter(mayRename)
    .map(({ target }) => ({ kind: target.get('kind').string(), name: getLiteralName(target) }));
  return {
    isUnique: (kind, name) =>
      byName.get(`${kind}/${name}`)?.length === 1 &&
      !renamed.some((target) => (target.kind ?? kind) === kind && (target.name ?? name) === name),
    mayForgetNamespace: build.settings.closure.slice(1).some(({ copiesFields }) => copiesFields),
  };
}

function mayRename(entry: PatchEntry): boolean {
  const pointers = listOperations(entry).map(({ pointer }) => `/${pointer.join('/')}`);
  // A patch in a quoted string is not parsed into operations.
  const texts = [...pointers, ...entry.bodies.map((body) => body.string() ?? '')];
  return entry.allowsNameChange || texts.some((text) => /(?<![\w/])\/metadata\/name\b/.test(text));
}

/** Builds a strategic merge patch for the root kustomization, for a container's fields or a HelmRelease's values. */
function buildPatch(
  document: Manifest,
  trace: Tracer,
  { isUnique, mayForgetNamespace }: Identities,
  values: readonly NewValue[],
): NewItem | undefined {
  const [first] = values;
  const rendered = first?.document as Manifest | undefined;
  const object = first && rendered && findObjectAt(rendered, first.path);
  if (!object) return undefined;
  const listDepth = first.path.findIndex((key) => typeof key === 'number');
  // Only built-in kinds merge lists by name.
  const isMergeable =
    listDepth < 0
      ? startsWith(first.path, ['spec', 'values']) && object.kind === 'HelmRelease'
      : findWorkloadKind(object.group, object.kind, [])?.builtIn;
  if (!isMergeable) return undefined;
  // In flow style the patch would be one quoted line, which nobody could read or edit.
  const isFlow = (node: TreeNode | undefined): boolean =>
    node !== undefined && node.kind !== 'scalar' && node.flow && node.entries.size > 0;
  if (isFlow(document.root) || isFlow(getNode(document.root, ['patches']))) return undefined;

  // A patch finds an object by the name that it has in its own file, whatever prefixes it is given.
  const origin = trace(rendered, ['kind'])?.origin;
  const { name, namespace } = (origin && findObjectAt(origin.document as Manifest, origin.path)) ?? {};
  if (name === undefined || !isUnique(object.kind, name)) return undefined;

  const written = new Data(parsePlainData(rendered.text));
  // Kustomize is many times slower on patches that have a target. A patch without one must have the namespace.
  const needsTarget =
    namespace?.unknown === true || (mayForgetNamespace && namespace?.value !== object.namespace?.value);
  const metadata = { name, ...(namespace && !needsTarget && { namespace: namespace.value }) };
  const head = { apiVersion: written.get('apiVersion').value, kind: object.kind, metadata };
  // Kustomize moves the containers that a patch names to the front, so the patch must name the earlier ones too.
  const containers = listDepth < 0 ? [] : written.get(...first.path.slice(0, listDepth)).items();
  const names = containers.slice(0, Number(first.path[listDepth]) + 1).map((container) => container.get('name'));
  const body = [...names, ...values].reduce<unknown>((data, { path, value }) => setValueAt(data, path, value), head);
  const item = new Map<string, Draft>();
  if (needsTarget) item.set('target', new Map(Object.entries({ kind: object.kind, name })));
  item.set('patch', toYaml(body).trimEnd());
  return { document, path: ['patches'], item };
}
