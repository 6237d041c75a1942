// A fix may set a request or limit from measured use. This file keeps that value from reaching other containers and
// environments that it does not suit, if necessary by adding a patch.
import { groupBy, isDeepEqual } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { SIDES } from '../../kubernetes/objects/amount';
import { formatTitle, getContainers } from '../../kubernetes/objects/objects';
import { childOrigin, isSameOrigin, isWithin, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE, isCompute } from '../../kubernetes/objects/resource-names';
import { smallest, tryParseQuantity, UNIT } from '../../kubernetes/quantity';
import type { Manifest } from '../../manifest/manifest';
import type { Deployment } from '../../render/deployment';
import type { NewValue, Patcher } from '../../render/renderer';
import { findObjectAt } from '../../render/trace';
import type { Edit } from '../../rules/fix';
import { hasWholeCores, resize } from '../../rules/usage/resize';
import { findAutoscalersForResource } from '../../usage/recommendation';
import type { AnalysisContext } from '../context';
import { findMeasuredUse } from '../measured-use';
import { isNamedBy, isNamedByOtherTool, isNamedByUnparsedFile, isUpstreamOf } from '../rendering/named-files';
import { getUncounted } from '../rendering/not-counted';
import { isPlanPending } from '../rendering/planned-renders';
import { getTracing } from '../rendering/tracing';
import { findManifest, listManifests, listTargetObjects, type Render } from '../workspace/workspace';
import { getPlaceKey, listLinkedCopies, listSizeFields } from './reached-fields';

/** What a container requires of a value that also sizes the measured container. */
interface SharedValueNeeds {
  readonly target: string;
  /** The container's present value, or its measured need if that is lower. */
  readonly least: bigint;
  /** An autoscaler compares use with this request, so a different request would change when it scales. */
  readonly isFixed: boolean;
  readonly needsWholeCores: boolean;
}

/** Returns a test of whether a field's containers are in the edit's environment and are safe with its value. */
export function createSafetyCheck(context: AnalysisContext, edit: Edit): (field: Origin) => boolean {
  const targetIds = listTargetObjects(context.workspace, edit.document).map(({ binding }) => binding.target.id);
  const nanos = edit.kind === 'set' ? tryParseQuantity(String(edit.value))?.nanos : undefined;
  const isSatisfied = ({ target, least, isFixed, needsWholeCores }: SharedValueNeeds): boolean =>
    nanos !== undefined &&
    targetIds.includes(target) &&
    !isFixed &&
    nanos >= least &&
    (!needsWholeCores || nanos % UNIT === 0n);
  return (field) => {
    const needs = context.once(listContainerNeeds, field);
    return needs.length > 0 && needs.every(isSatisfied);
  };
}

function listContainerNeeds(context: AnalysisContext, field: Origin): SharedValueNeeds[] {
  const { workspace, capacity } = context;
  const [side, resource] = [SIDES.find((name) => name === field.path.at(-2)), String(field.path.at(-1))];
  if (!side || !isCompute(resource)) return [];
  const describeNeeds = (subject: Subject, container: Container): SharedValueNeeds => {
    const measured = findMeasuredUse(context, subject).get(container.name);
    const [change] = measured ? resize(subject, container, measured, [{ resource, side: 'requests' }]).changes : [];
    const current = container.resources[side].get(resource)?.quantity?.nanos ?? 0n;
    const { scaledBy } = findAutoscalersForResource(capacity.findAutoscalers(subject), container, resource);
    return {
      target: subject.targetObject.binding.target.id,
      least: smallest(current, change?.to[side === 'requests' ? 'request' : 'limit']),
      isFixed: side === 'requests' && current > 0n && (scaledBy ?? measured?.[resource]?.use.scaledBy) !== undefined,
      needsWholeCores: hasWholeCores(subject, container, resource),
    };
  };
  return listTargetObjects(workspace, field.document)
    .flatMap((object) => capacity.getSubjects(object))
    .flatMap((subject) =>
      (subject.prediction.admission?.pod.containers ?? [])
        .filter(({ resources }) => isSameOrigin(childOrigin(resources.origin, side, resource), field))
        .map((container) => describeNeeds(subject, container)),
    );
}

/** Names each container that `placed` resizes and `asked` does not, such as "app of Deployment worker". */
export function nameOtherContainers(placed: readonly Edit[], asked: readonly Edit[]): string[] {
  const nameContainers = (edits: readonly Edit[]): string[] =>
    edits.flatMap((edit) => {
      const object =
        edit.policy?.sharing === 'safe-size' && edit.document.render
          ? findObjectAt(edit.document as Manifest, edit.path)
          : undefined;
      const container = getContainers(object).find(({ resources }) => isWithin(edit, resources.origin));
      return object && container ? [`${container.name} of ${formatTitle(object)}`] : [];
    });
  const askedNames = new Set(nameContainers(asked));
  return [...new Set(nameContainers(placed))].filter((name) => !askedNames.has(name));
}

/**
 * Whether an environment that is not counted may use the document `edited`. The document `measured` holds the measured
 * workload or its deployer, such as an Argo CD Application.
 */
export function hasUncountedUser(context: AnalysisContext, edited: SourceDocument, measured: SourceDocument): boolean {
  if (isPlanPending(context)) return true;
  const { layout } = context.workspace;
  const ofRender = measured.render && layout.renderables.get(measured.render)?.deployment;
  const deployments: readonly Deployment[] = ofRender ? [ofRender] : layout.getPlacements(measured.file);
  // A measured environment without a deployer is taken to be the one that another tool, or overlays/{{name}}, deploys.
  const hasDeployer = deployments.some(({ by }) => by !== undefined);
  const mayUse = ({ deployment, isNamed, isNamedPerCluster, isUpstream }: PossibleUser, copy: Manifest): boolean => {
    const inEnvironment = deployments.filter(({ environment }) => environment === deployment?.environment);
    // One deployer may have a source that is counted and another that is not.
    if (inEnvironment.some(({ by }) => by && isDeepEqual(by, deployment?.by))) return false;
    const { file, render, index } = deployment?.by?.address ?? {};
    const isItsDeployer =
      file === copy.file && render === undefined && index === findManifest(context.workspace, copy)?.index;
    return isNamed || isItsDeployer || (isNamedPerCluster && hasDeployer) || (isUpstream && !inEnvironment[0]);
  };
  return listLinkedCopies(context, edited).some(
    (copy) =>
      context.once(isNamedByAnyUnparsed, copy.file) ||
      (hasDeployer && context.once(isNamedByOtherTool, copy.file)) ||
      context.once(listPossibleUsers, copy.file).some((user) => mayUse(user, copy)),
  );
}

/** Whether something uncounted names a file, names it in a per-cluster path, or has its deployer configured by it. */
interface PossibleUser extends Record<'isNamed' | 'isNamedPerCluster' | 'isUpstream', boolean> {
  readonly deployment: Deployment | undefined;
}

function listPossibleUsers(context: AnalysisContext, path: string): PossibleUser[] {
  return getUncounted(context)
    .filter(({ isPartial }) => !isPartial)
    .map((uncounted) => ({
      deployment: uncounted.deployment,
      isNamed: isNamedBy(context, uncounted, path, ({ isPerCluster }) => !isPerCluster),
      isNamedPerCluster: isNamedBy(context, uncounted, path, ({ isPerCluster }) => isPerCluster),
      isUpstream: uncounted.deployment !== undefined && isUpstreamOf(context, uncounted.deployment, path),
    }));
}

function isNamedByAnyUnparsed(context: AnalysisContext, path: string): boolean {
  return context.once(listUnparsedFiles, undefined).some((file) => isNamedByUnparsedFile(context, file, path));
}

function listUnparsedFiles({ workspace: { files, projects } }: AnalysisContext): string[] {
  const isUnparsable = (path: string): unknown =>
    files.get(path)?.source.manifests.some(({ manifest }) => manifest.syntaxError);
  return files.keys().filter((path) => !projects.isIgnored(path) && isUnparsable(path));
}

/** Returns an edit that adds a patch with the values, followed by the patch's effect on rendered output. */
export function placeInNewPatch(context: AnalysisContext, edits: readonly Edit[]): Edit[] | undefined {
  const values = edits.filter((edit) => edit.kind === 'set');
  const render = values[0] && findFreshRender(context, values[0]);
  if (!render || values.length < edits.length) return undefined;
  if (render.renderable.renderer.createPatcher) return addPatch(context, values, edits);
  // This renderer takes no patch, but the deployer that gives it its values may take one.
  const deployerPlaces = values.flatMap((edit) => placeInDeployer(context, render, edit) ?? []);
  const inOutput = deployerPlaces.flatMap(({ reached }) => reached);
  const inDeployers = deployerPlaces.map(({ value }) => value);
  return deployerPlaces.length === values.length ? addPatch(context, inDeployers, inOutput) : undefined;
}

function findFreshRender({ workspace }: AnalysisContext, { document }: Origin): Render | undefined {
  const render = document.render && workspace.renders.get(document.render);
  return render?.isStale === false ? render : undefined;
}

/** Returns the place in the deployer's values that would set a field, and all the fields that this place would set. */
function placeInDeployer(
  context: AnalysisContext,
  render: Render,
  edit: Edit & NewValue,
): { value: NewValue; reached: Edit[] } | undefined {
  const place = findTopPlace(context, render, edit);
  // Only a deployer that is itself rendered can be patched.
  if (place?.document.render === undefined) return undefined;
  const fields = context.once(indexByTopPlace, render).get(getPlaceKey(context, place)) ?? [];
  const isSafeForOtherContainer = createSafetyCheck(context, edit);
  if (!fields.every((field) => isSameOrigin(field, edit) || isSafeForOtherContainer(field))) return undefined;
  const reachedFields = fields.some((field) => isSameOrigin(field, edit)) ? fields : [edit, ...fields];
  return { value: { ...place, value: edit.value }, reached: reachedFields.map((field) => ({ ...edit, ...field })) };
}

/** Returns the most specific place in a render's direct sources that could set a field. */
function findTopPlace(context: AnalysisContext, render: Render, { document, path }: Origin): Origin | undefined {
  const trace = getTracing(context, render).direct(document as Manifest, path);
  return trace?.exact ? (trace.overrides[0] ?? trace.origin) : undefined;
}

function indexByTopPlace(context: AnalysisContext, render: Render): Map<string | undefined, Origin[]> {
  const fields = listManifests(render.output).flatMap((document) =>
    COMPUTE.flatMap((resource) => listSizeFields({ path: [resource] }, document)).map((path) => ({ document, path })),
  );
  return groupBy(fields, (field) => {
    const place = findTopPlace(context, render, field);
    return place && getPlaceKey(context, place);
  });
}

function createPatcher(context: AnalysisContext, render: Render): Patcher | undefined {
  const { run, chained } = getTracing(context, render);
  return render.renderable.renderer.createPatcher?.(render.renderable, run, chained);
}

/** Adds the patch only if its file belongs to this render alone. */
function addPatch(context: AnalysisContext, values: NewValue[], inOutput: readonly Edit[]): Edit[] | undefined {
  const [first] = values;
  const render = first && findFreshRender(context, first);
  const patch = render && context.once(createPatcher, render)?.(values);
  if (!patch || !render.renderable.ownFiles.includes(patch.document.file)) return undefined;
  const { layout } = context.workspace;
  const readers = listLinkedCopies(context, patch.document).flatMap(({ file }) => layout.listRendersWithSource(file));
  if (readers.length !== 1 || hasUncountedUser(context, patch.document, first.document)) return undefined;
  return [{ ...patch, kind: 'append', patchedValues: inOutput }, ...inOutput];
}
