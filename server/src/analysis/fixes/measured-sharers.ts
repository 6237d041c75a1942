// One value in a chart often sizes several containers, and only one of them was measured to need the new size.
import { SIDES } from '../../kubernetes/objects/amount';
import { containersOf, titleOf } from '../../kubernetes/objects/objects';
import { childOf, isSameOrigin, isWithin, type Origin } from '../../kubernetes/objects/origin';
import { isCompute } from '../../kubernetes/objects/resource-names';
import { quantityOf, smallest, UNIT } from '../../kubernetes/quantity';
import type { Manifest } from '../../manifest/manifest';
import { objectAt } from '../../render/trace';
import type { Edit } from '../../rules/fix';
import { hasWholeCores, resize } from '../../rules/usage/resize';
import { autoscalersOn } from '../../usage/autoscaled';
import type { AnalysisContext } from '../context';
import { measuredOf } from '../measured-use';
import { objectsOf } from '../workspace/workspace';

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
  return objectsOf(workspace, field.document)
    .flatMap((one) => capacity.subjectsOf(one))
    .flatMap((subject) =>
      (subject.prediction.admission?.pod.containers ?? [])
        .filter(({ resources }) => isSameOrigin(childOf(resources.origin, side, resource), field))
        .map((container) => {
          const measured = measuredOf(context, subject).get(container.name);
          const [change] = measured
            ? resize(subject, container, measured, [{ resource, side: 'requests' }]).changes
            : [];
          const held = container.resources[side].get(resource)?.quantity?.nanos ?? 0n;
          const { scaledBy = measured?.[resource]?.use.scaledBy } = autoscalersOn(
            capacity.autoscalersOf(subject),
            container,
            resource,
          );
          return {
            target: subject.targetObject.binding.target.id,
            least: smallest(held, change?.to[side === 'requests' ? 'request' : 'limit']),
            isFixed: side === 'requests' && held > 0n && scaledBy !== undefined,
            needsWholeCores: hasWholeCores(subject, container, resource),
          };
        }),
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
