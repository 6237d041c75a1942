import { compareText, groupBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import type { KubernetesObject, PodSet } from '../../kubernetes/objects/objects';
import { isSameOrigin, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import { describeTarget, preferDeployed, type TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { listActiveRenders, listManifests, listTargetObjects } from '../workspace/workspace';
import { getTracer, type TracedOutput } from './tracing';

interface RenderedObject {
  /** The source of the rendered object. */
  readonly origin: Origin;
  readonly targetObject: TargetObject;
}

/** Lists an object's subjects: its `podSet`, or else its first pod set, as predicted in each target that deploys it. */
export function listDeployedSubjects(
  context: AnalysisContext,
  object: KubernetesObject,
  podSet: PodSet | undefined,
): Subject[] {
  const { workspace, capacity, services } = context;
  const { document } = object.origin;
  const selectSubject = (targetObject: TargetObject): Subject[] =>
    capacity
      .getSubjects(targetObject)
      .filter(({ prediction }, index) => (podSet ? prediction.podSet?.name === podSet.name : index === 0));
  const getTargetName = ({ targetObject }: Subject): string => describeTarget(targetObject.binding.target) ?? '';
  const rendered = listActiveRenders(workspace, document.file)
    .flatMap((render) => {
      const inputs = { trace: getTracer(context, render), output: render.output };
      return services.memo.get(render.result, traceObjects, inputs).get(document) ?? [];
    })
    .filter(
      ({ origin, targetObject }) => targetObject.object.kind === object.kind && isSameOrigin(origin, object.origin),
    )
    .flatMap(({ targetObject }) => selectSubject(targetObject))
    .sort((left, right) => compareText(getTargetName(left), getTargetName(right)));
  const written = listTargetObjects(workspace, document)
    .filter((candidate) => candidate.object === object && !candidate.broken)
    .flatMap(selectSubject);
  const deployed = [
    ...rendered,
    ...written.filter(({ targetObject }) => targetObject.binding.target.kind !== 'listed'),
  ];
  // The object as written, before overlays, is used only if no render has it.
  return deployed.length > 0
    ? preferDeployed(deployed, ({ targetObject }) => targetObject.binding.target)
    : written.slice(0, 1);
}

/** Groups the objects of one output by the source document that each comes from. */
function traceObjects({ trace, output }: TracedOutput): Map<SourceDocument, RenderedObject[]> {
  const rendered = listManifests(output).flatMap((manifest, index) =>
    (output?.objects[index] ?? []).flatMap((targetObject) => {
      const { type, origin: renderedOrigin } = targetObject.object;
      const origin = type === 'other' ? undefined : trace(manifest, renderedOrigin.path)?.origin;
      return origin ? [{ origin, targetObject }] : [];
    }),
  );
  return groupBy(rendered, ({ origin }) => origin.document);
}
