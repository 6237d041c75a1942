// One value in a chart often sizes several containers, and only one of them was measured to need the new size.
import { groupBy, isDeepEqual } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { SIDES } from '../../kubernetes/objects/amount';
import { containersOf, titleOf } from '../../kubernetes/objects/objects';
import { childOf, isSameOrigin, isWithin, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE, isCompute } from '../../kubernetes/objects/resource-names';
import { quantityOf, smallest, UNIT } from '../../kubernetes/quantity';
import type { Manifest } from '../../manifest/manifest';
import type { Deployment } from '../../render/deployment';
import type { NewValue, Patcher } from '../../render/renderer';
import { objectAt } from '../../render/trace';
import type { Edit } from '../../rules/fix';
import { hasWholeCores, resize } from '../../rules/usage/resize';
import { nodeAt } from '../../syntax/tree';
import { autoscalersOn } from '../../usage/autoscaled';
import type { AnalysisContext } from '../context';
import { measuredOf } from '../measured-use';
import { isNamedBy, isNamedByOtherTool, isNamedByUnparsedFile, isUpstreamOf } from '../rendering/named-files';
import { uncountedIn, type Uncounted } from '../rendering/not-counted';
import { tracingOf } from '../rendering/tracing';
import { isPlanPending } from '../rendering/whole-plan';
import { manifestOf, manifestsOf, objectsOf, type Render } from '../workspace/workspace';
import { copiesOf, fieldsSizedLike, keyOfPlace } from './reached-fields';

/** What a container asks of a value that it shares. */
interface Sharer {
  readonly target: string;
  /** What it has, or what it was measured to need if that is less. */
  readonly least: bigint;
  /** An autoscaler compares use with the request, so another request changes when it scales. */
  readonly isFixed: boolean;
  readonly needsWholeCores: boolean;
}

/** A test of whether the other containers that a field sizes are in the same environment, and safe with a measured value. */
export function createSharerTest(context: AnalysisContext, edit: Edit): (field: Origin) => boolean {
  const targets = objectsOf(context.workspace, edit.document).map(({ binding }) => binding.target.id);
  const nanos = edit.kind === 'set' ? quantityOf(String(edit.value))?.nanos : undefined;
  const isSuited = ({ target, least, isFixed, needsWholeCores }: Sharer): boolean =>
    nanos !== undefined &&
    targets.includes(target) &&
    !isFixed &&
    nanos >= least &&
    (!needsWholeCores || nanos % UNIT === 0n);
  return (field) => {
    const sharers = context.once(listSharers, field);
    return sharers.length > 0 && sharers.every(isSuited);
  };
}

function listSharers(context: AnalysisContext, field: Origin): Sharer[] {
  const { workspace, capacity } = context;
  const [side, resource] = [SIDES.find((one) => one === field.path.at(-2)), String(field.path.at(-1))];
  if (!side || !isCompute(resource)) return [];
  const describeNeeds = (subject: Subject, container: Container): Sharer => {
    const measured = measuredOf(context, subject).get(container.name);
    const [change] = measured ? resize(subject, container, measured, [{ resource, side: 'requests' }]).changes : [];
    const held = container.resources[side].get(resource)?.quantity?.nanos ?? 0n;
    const { scaledBy } = autoscalersOn(capacity.autoscalersOf(subject), container, resource);
    return {
      target: subject.targetObject.binding.target.id,
      least: smallest(held, change?.to[side === 'requests' ? 'request' : 'limit']),
      isFixed: side === 'requests' && held > 0n && (scaledBy ?? measured?.[resource]?.use.scaledBy) !== undefined,
      needsWholeCores: hasWholeCores(subject, container, resource),
    };
  };
  return objectsOf(workspace, field.document)
    .flatMap((object) => capacity.subjectsOf(object))
    .flatMap((subject) =>
      (subject.prediction.admission?.pod.containers ?? [])
        .filter(({ resources }) => isSameOrigin(childOf(resources.origin, side, resource), field))
        .map((container) => describeNeeds(subject, container)),
    );
}

/** "app of Deployment worker", for each container that `placed` edits size and the `asked` ones do not. */
export function sharersAmong(placed: readonly Edit[], asked: readonly Edit[]): string[] {
  const namesOf = (edits: readonly Edit[]): string[] =>
    edits.flatMap((edit) => {
      const object =
        edit.policy?.sharing === 'safe-size' && edit.document.render
          ? objectAt(edit.document as Manifest, edit.path)
          : undefined;
      const container = containersOf(object).find(({ resources }) => isWithin(edit, resources.origin));
      return object && container ? [`${container.name} of ${titleOf(object)}`] : [];
    });
  const own = new Set(namesOf(asked));
  return [...new Set(namesOf(placed))].filter((name) => !own.has(name));
}

/** `document` is the one to edit. `measured` holds the workload or its HelmRelease, and may be rendered. */
export function hasUncountedUser(
  context: AnalysisContext,
  document: SourceDocument,
  measured: SourceDocument,
): boolean {
  if (isPlanPending(context)) return true;
  const own = listDeployments(context, measured);
  const hasDeployer = own.some(({ by }) => by !== undefined);
  return copiesOf(context, document).some((copy) => {
    const index = manifestOf(context.workspace, copy)?.index;
    const { isNamedByUnparsed, users } = context.once(findPossibleUsers, copy.file);
    return (
      isNamedByUnparsed ||
      // With no deployer of its own, the measured environment is one that the other tool deploys.
      (hasDeployer && context.once(isNamedByOtherTool, copy.file)) ||
      users.some(({ uncounted: { deployment }, isNamed, isNamedPerCluster, isUpstream }) => {
        const inEnvironment = own.filter(({ environment }) => environment === deployment?.environment);
        // An Application may have one source that is counted and another that is not.
        if (inEnvironment.some(({ by }) => by && isDeepEqual(by, deployment?.by))) return false;
        const address = deployment?.by?.address;
        const isItsDeployer = address?.file === copy.file && address.render === undefined && address.index === index;
        // With no deployer of its own, the measured environment is the cluster that a path like overlays/{{name}} is for.
        return isNamed || isItsDeployer || (isNamedPerCluster && hasDeployer) || (isUpstream && !inEnvironment[0]);
      })
    );
  });
}

/** Empty where nothing says how a document is deployed. */
function listDeployments(
  { workspace: { layout } }: AnalysisContext,
  { file, render }: SourceDocument,
): readonly Deployment[] {
  const deployment = render && layout.renderables.get(render)?.deployment;
  return deployment ? [deployment] : layout.placementsOf(file);
}

interface PossibleUser {
  readonly uncounted: Uncounted;
  readonly isNamed: boolean;
  readonly isNamedPerCluster: boolean;
  readonly isUpstream: boolean;
}

function findPossibleUsers(
  context: AnalysisContext,
  path: string,
): { readonly isNamedByUnparsed: boolean; readonly users: readonly PossibleUser[] } {
  const users = uncountedIn(context)
    .filter(({ isPartial }) => !isPartial)
    .map((uncounted) => ({
      uncounted,
      isNamed: isNamedBy(context, uncounted, path, ({ isPerCluster }) => !isPerCluster),
      isNamedPerCluster: isNamedBy(context, uncounted, path, ({ isPerCluster }) => isPerCluster),
      isUpstream: uncounted.deployment !== undefined && isUpstreamOf(context, uncounted.deployment, path),
    }));
  const unparsed = context.once(listUnparsedFiles, undefined);
  return { users, isNamedByUnparsed: unparsed.some((file) => isNamedByUnparsedFile(context, file, path)) };
}

function listUnparsedFiles({ workspace: { files, projects } }: AnalysisContext): string[] {
  return files
    .keys()
    .filter((path) => !projects.isIgnored(path) && files.get(path)?.source.manifests.some((one) => one.manifest.fault));
}

/** The patch, and the edits of the output that it leads to. */
export function inNewPatch(context: AnalysisContext, edits: readonly Edit[]): Edit[] | undefined {
  const values = edits.filter((edit) => edit.kind === 'set');
  const render = values[0] && renderOf(context, values[0]);
  if (!render || values.length < edits.length) return undefined;
  if (render.renderable.renderer.patcherOf) return withPatch(context, values, edits);
  // A chart takes no patch, but the HelmRelease that gives it its values may.
  const moved = values.flatMap((edit) => inDeployer(context, render, edit) ?? []);
  const inOutput = moved.flatMap(({ reached }) => reached);
  const inDeployers = moved.map(({ value }) => value);
  return moved.length === values.length ? withPatch(context, inDeployers, inOutput) : undefined;
}

function renderOf({ workspace }: AnalysisContext, { document }: Origin): Render | undefined {
  const render = document.render && workspace.renders.get(document.render);
  return render?.isStale === false ? render : undefined;
}

/** Where a release's own values would have a field, and all the fields that this would set. */
function inDeployer(
  context: AnalysisContext,
  render: Render,
  edit: Edit & NewValue,
): { value: NewValue; reached: Edit[] } | undefined {
  const place = findTopPlace(context, render, edit);
  // Only a deployer that is itself rendered can be patched.
  if (place?.document.render === undefined) return undefined;
  const fields = context.once(indexByTopPlace, render).get(keyOfPlace(context, place)) ?? [];
  const suitsSharers = createSharerTest(context, edit);
  if (!fields.every((field) => isSameOrigin(field, edit) || suitsSharers(field))) return undefined;
  const reached = fields.some((field) => isSameOrigin(field, edit)) ? fields : [edit, ...fields];
  return { value: { ...place, value: edit.value }, reached: reached.map((field) => ({ ...edit, ...field })) };
}

/** The most specific place in a release's own sources that could set a field. */
function findTopPlace(context: AnalysisContext, render: Render, { document, path }: Origin): Origin | undefined {
  const trace = tracingOf(context, render).direct(document as Manifest, path);
  return trace?.exact ? (trace.overrides[0] ?? trace.origin) : undefined;
}

function indexByTopPlace(context: AnalysisContext, render: Render): Map<string | undefined, Origin[]> {
  const fields = manifestsOf(render.output).flatMap((document) =>
    COMPUTE.flatMap((resource) => fieldsSizedLike({ path: [resource] }, document)).map((path) => ({ document, path })),
  );
  return groupBy(fields, (field) => {
    const place = findTopPlace(context, render, field);
    return place && keyOfPlace(context, place);
  });
}

function createPatcher(context: AnalysisContext, render: Render): Patcher | undefined {
  const { run, whole } = tracingOf(context, render);
  return render.renderable.renderer.patcherOf?.(render.renderable, run, whole);
}

function withPatch(
  context: AnalysisContext,
  values: readonly NewValue[],
  inOutput: readonly Edit[],
): Edit[] | undefined {
  const render = values[0] && renderOf(context, values[0]);
  if (!render || !values[0]) return undefined;
  const { renderable } = render;
  const { whole } = tracingOf(context, render);
  const patch = context.once(createPatcher, render)?.(values);
  if (!patch || !renderable.ownFiles.includes(patch.document.file)) return undefined;
  // A deployer's patches, and a kustomization's JSON patches of the older kind, come after the new one.
  const hasLaterPatches = nodeAt((patch.document as Manifest).root, ['patchesJson6902']) !== undefined;
  const wins = ({ document, path }: NewValue): boolean => {
    const source = document === values[0]?.document ? whole(document as Manifest, path) : undefined;
    const file = source?.exact ? source.origin.document.file : '';
    return renderable.sources.files.includes(file) && !(hasLaterPatches && renderable.ownFiles.includes(file));
  };
  const readers = copiesOf(context, patch.document).flatMap(({ file }) => context.workspace.layout.withSource(file));
  const isPrivate = readers.length === 1 && !hasUncountedUser(context, patch.document, values[0].document);
  return isPrivate && values.every(wins) ? [{ ...patch, kind: 'append', standsFor: inOutput }, ...inOutput] : undefined;
}
