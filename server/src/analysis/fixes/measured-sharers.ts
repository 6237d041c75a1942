// One value in a chart often sizes several containers, and only one of them was measured to need the new size.
import { SIDES } from '../../kubernetes/objects/amount';
import { containersOf } from '../../kubernetes/objects/objects';
import { childOf, isSameOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import { isCompute } from '../../kubernetes/objects/resource-names';
import { quantityOf } from '../../kubernetes/quantity';
import type { Manifest } from '../../manifest/manifest';
import type { Edit } from '../../rules/fix';
import { resize } from '../../rules/usage/resize';
import type { AnalysisContext } from '../context';
import { measuredOf } from '../measured-use';
import { objectsOf } from '../workspace/workspace';

/** The request and the limit of an edit's resource, in every container of a document. */
export function fieldsSizedLike({ path }: Edit, { objects }: Manifest): FieldPath[] {
  const containers = objects.flatMap(containersOf).filter(({ isCopy }) => !isCopy);
  return containers.flatMap(({ resources }) =>
    SIDES.map((side) => [...resources.origin.path, side, ...path.slice(-1)]),
  );
}

/** Whether another container of the same environment is safe with a measured value: it gets more than it had, or needs no more. */
export function suitsSharer(context: AnalysisContext, edit: Edit, field: Origin): boolean {
  const { workspace, capacity } = context;
  const targets = objectsOf(workspace, edit.document).map(({ binding }) => binding.target.id);
  const nanos = edit.kind === 'set' ? quantityOf(String(edit.value))?.nanos : undefined;
  const [side, resource] = [SIDES.find((one) => one === field.path.at(-2)), String(field.path.at(-1))];
  if (nanos === undefined || !side || !isCompute(resource)) return false;
  const sharers = objectsOf(workspace, field.document)
    .flatMap((one) => capacity.subjectsOf(one))
    .flatMap((subject) =>
      (subject.prediction.admission?.pod.containers ?? [])
        .filter(({ resources }) => isSameOrigin(childOf(resources.origin, side, resource), field))
        .map((container) => ({ subject, container })),
    );
  return (
    sharers.length > 0 &&
    sharers.every(({ subject, container }) => {
      const measured = measuredOf(context, subject).get(container.name);
      const [change] = measured ? resize(subject, container, measured, [{ resource, side: 'requests' }]).changes : [];
      const held = container.resources[side].get(resource)?.quantity?.nanos ?? 0n;
      const needed = change?.to[side === 'requests' ? 'request' : 'limit'] ?? held;
      return targets.includes(subject.targetObject.binding.target.id) && (nanos >= held || nanos >= needed);
    })
  );
}
