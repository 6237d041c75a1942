// Traces in reverse: from a request, limit or replica count in a values file, a patch or a deployer (such as a
// HelmRelease) to the workloads that it reaches.
import { groupBy } from '../../base/collections';
import type { Memo } from '../../base/memo';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { SIDES } from '../../kubernetes/objects/amount';
import type { KubernetesObject, PodSet } from '../../kubernetes/objects/objects';
import { childOrigin, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import { isWritten, type Requirements } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import type { Manifest } from '../../manifest/manifest';
import { findSizeFields } from '../../render/markers';
import { getNode, isWrittenInPlace } from '../../syntax/tree';
import { preferDeployed, type TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import type { ValueFlow } from '../results';
import { listActiveRenders, listManifests } from '../workspace/workspace';
import { getTracer, type TracedOutput } from './tracing';

export interface RenderedValueFlow extends ValueFlow {
  /** A render between the value and the workload was made from an earlier version of its sources. */
  readonly isOutdated: boolean;
}

interface SizingField extends Pick<ValueFlow, 'kind' | 'field'> {
  readonly container?: string | undefined;
  /** Undefined for a field of an autoscaler. */
  readonly podSet?: PodSet;
}

interface TracedField extends SizingField, Pick<ValueFlow, 'place'> {
  readonly targetObject: TargetObject;
}

/** Whether a document has sizes but no complete workload, so that their effect shows only in rendered output. */
export function suppliesSizes({ workspace }: AnalysisContext, manifest: Manifest): boolean {
  const { file, objects, root, isParameterFile } = manifest;
  // A template may turn any value into a size, as with the state values of a Helmfile.
  const feedsTemplates = objects.length === 0 && workspace.layout.listRendersDeclaredIn(file).length > 0;
  return (
    isParameterFile ||
    feedsTemplates ||
    (objects.every(({ type }) => type === 'other') && findSizeFields(root, 1).length > 0)
  );
}

export function listValueFlows(context: AnalysisContext, manifest: Manifest): Task<RenderedValueFlow[]> {
  return context.onceInSteps(findValueFlows, manifest);
}

function* findValueFlows(context: AnalysisContext, manifest: Manifest): Task<RenderedValueFlow[]> {
  const { workspace, capacity, services } = context;
  const listSubjects = ({ targetObject, podSet }: TracedField): readonly Subject[] =>
    capacity.getSubjects(targetObject).flatMap((subject) => {
      if (!podSet) return capacity.findScaledWorkloads(subject);
      return subject.prediction.podSet === podSet ? [subject] : [];
    });
  // A workload in a template gets its own hovers and hints, whereas a workload in a patch only supplies sizes.
  const isTemplate =
    manifest.parts.some(({ type, origin }) => type === 'workload' && origin.path.length === 0) &&
    workspace.layout
      .listRendersWithSource(manifest.file)
      .some((reader) => reader.renderer.isTemplate?.(reader, manifest.file));
  const renders = !isTemplate && suppliesSizes(context, manifest) ? listActiveRenders(workspace, manifest.file) : [];
  const isOutdated = renders.some(({ isStale }) => isStale);
  const flows = yield* flatMapTask(renders, function* (render) {
    yield;
    const inputs = { trace: getTracer(context, render), output: render.output };
    const traced = (yield* services.memo.update(render.result, traceFields, inputs)).get(manifest) ?? [];
    return traced.flatMap((tracedField) => {
      const { kind, field, container, place } = tracedField;
      const places = [place, ...findAnchor(manifest, place, services.memo)];
      return listSubjects(tracedField).flatMap((subject) =>
        places.map((at) => ({ kind, field, container, place: at, subject, isOutdated })),
      );
    });
  });
  // A value that reaches an environment is described without the defaults and the examples that it reaches too.
  return [...groupBy(flows, ({ place }) => place.path.join('\0')).values()].flatMap((fromPlace) =>
    preferDeployed(fromPlace, ({ subject }) => subject.targetObject.binding.target),
  );
}

/** Returns the place of the anchored text, if the value at a place comes through an alias or a merge key. */
function findAnchor({ root }: Manifest, place: Origin, memo: Memo): Origin[] {
  const node = getNode(root, place.path);
  if (!root || !node || isWrittenInPlace(root, place.path)) return [];
  const written = memo
    .once(findSizeFields, root)
    .find((size) => size.node === node && isWrittenInPlace(root, size.path));
  return written ? [{ ...place, path: written.path }] : [];
}

/** Groups the sizing fields of one output by each source document that sets them, even if it is overridden. */
function* traceFields({ trace, output }: TracedOutput): Task<Map<SourceDocument, TracedField[]>> {
  const isSet = ({ document, path }: Origin): boolean => getNode((document as Manifest).root, path) !== undefined;
  const traced = yield* flatMapTask(listManifests(output).entries(), function* ([index, manifest]) {
    yield;
    return (output?.objects[index] ?? []).flatMap((targetObject) =>
      listSizingFields(targetObject.object).flatMap((sizing) =>
        (trace(manifest, sizing.field.path)?.places ?? [])
          .filter(isSet)
          .map((place) => ({ ...sizing, place, targetObject })),
      ),
    );
  });
  return groupBy(traced, ({ place }) => place.document);
}

function listSizingFields(object: KubernetesObject): SizingField[] {
  if (object.type === 'autoscaler')
    return [object.min, object.max].map(({ origin }) => ({ kind: 'count', field: origin }));
  if (object.type !== 'workload') return [];
  return object.podSets.flatMap((podSet) => {
    const { containers = [], resources } = podSet.spec ?? {};
    return [
      ...(podSet.count.written ? [{ kind: 'count' as const, field: podSet.count.origin, podSet }] : []),
      ...(resources ? listBlockFields(resources, podSet, undefined) : []),
      ...containers
        .filter(isWritten)
        .flatMap((container) => listBlockFields(container.resources, podSet, container.name)),
    ];
  });
}

function listBlockFields(block: Requirements, podSet: PodSet, container: string | undefined): SizingField[] {
  const values = SIDES.flatMap((side) =>
    [...new Set([...COMPUTE, ...block[side].keys()])].map((name) => childOrigin(block.origin, side, name)),
  );
  return [
    { kind: 'block', field: block.origin, podSet, container },
    ...values.map((field): SizingField => ({ kind: 'quantity', field, podSet, container })),
  ];
}
