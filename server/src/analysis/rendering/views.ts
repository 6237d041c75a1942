import { compareText, groupBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import type { KubernetesObject, PodSet } from '../../kubernetes/objects/objects';
import { isSameOrigin, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import { targetName } from '../../targets/target-names';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { activeRendersOf, manifestsOf, objectsOf } from '../workspace/workspace';
import { tracerOf, type TracedOutput } from './tracing';

interface Rendered {
  /** Where its source is. */
  readonly origin: Origin;
  readonly targetObject: TargetObject;
}

/** Of a workload, the given pod set is seen, or else the first. */
export function viewsOf(context: AnalysisContext, object: KubernetesObject, podSet: PodSet | undefined): Subject[] {
  const { workspace, capacity, services } = context;
  const { document } = object.origin;
  const subjectOf = (targetObject: TargetObject): Subject[] =>
    capacity
      .subjectsOf(targetObject)
      .filter(({ prediction }, index) => (podSet ? prediction.podSet?.name === podSet.name : index === 0));
  const nameOf = ({ targetObject }: Subject): string => targetName(targetObject.binding.target) ?? '';
  const rendered = activeRendersOf(workspace, document.file)
    .flatMap((render) => {
      const inputs = { trace: tracerOf(context, render), output: render.output };
      return services.memo.get(render.result, traceObjects, inputs).get(document) ?? [];
    })
    .filter(
      ({ origin, targetObject }) => targetObject.object.kind === object.kind && isSameOrigin(origin, object.origin),
    )
    .flatMap(({ targetObject }) => subjectOf(targetObject))
    .sort((left, right) => compareText(nameOf(left), nameOf(right)));
  const written = objectsOf(workspace, document)
    .filter((one) => one.object === object && !one.broken)
    .flatMap(subjectOf);
  const deployed = [
    ...rendered,
    ...written.filter(({ targetObject }) => targetObject.binding.target.kind !== 'listed'),
  ];
  // It is seen before overlays only where none is rendered.
  return deployed.length > 0 ? deployed : written.slice(0, 1);
}

/** The objects of one output, by the document that each comes from. */
function traceObjects({ trace, output }: TracedOutput): Map<SourceDocument, Rendered[]> {
  const rendered = manifestsOf(output).flatMap((manifest, index) =>
    (output?.objects[index] ?? []).flatMap((targetObject) => {
      const { type, origin: own } = targetObject.object;
      const origin = type === 'other' ? undefined : trace(manifest, own.path)?.origin;
      return origin ? [{ origin, targetObject }] : [];
    }),
  );
  return groupBy(rendered, ({ origin }) => origin.document);
}
