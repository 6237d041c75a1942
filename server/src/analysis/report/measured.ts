import type { Subject } from '../../capacity/predictions';
import { addInto, exactly, scaled, type Total } from '../../kubernetes/objects/amount';
import { isLasting } from '../../kubernetes/objects/objects';
import { isLimitUnsafe, isUnderRequested, sizedIn, wasteIn, type Sized } from '../../rules/usage/misfits';
import { savedBy } from '../../rules/usage/resize';
import type { Measured } from '../../usage/advice';
import { plusPercent } from '../../usage/margins';
import type { AnalysisContext } from '../context';
import { isMeasured, measuredOf } from '../measured-use';
import { compareRisks, type MeasuredEntry, type Risk } from '../report-model';
import { objectsToReport } from './survey';

/** Of the workloads that some files hold or are rendered into, those that were measured. */
export function measuredSubjects(context: AnalysisContext, paths: readonly string[]): Subject[] {
  return (context.workspace.usageFiles.size > 0 ? objectsToReport(context.workspace, paths) : [])
    .flatMap((one) => (one.object.type === 'workload' ? context.capacity.subjectsOf(one) : []))
    .filter((subject) => isMeasured(context, subject));
}

export function measuredEntryOf(context: AnalysisContext, subject: Subject): MeasuredEntry | undefined {
  const measured = measuredOf(context, subject);
  // A template that a Rollout runs is reported under the Rollout.
  if ([...measured.values()].every(({ runBy }) => runBy !== undefined)) return undefined;
  const { object, replicas } = subject.prediction;
  const all = sizedIn(subject, measured);
  const wasteOfOne = new Map<string, Total>();
  for (const sized of all) {
    const [resizing, { resource }] = [wasteIn(sized), sized.advice];
    if (resizing)
      addInto(
        wasteOfOne,
        new Map([[resource, exactly({ nanos: savedBy(subject, resizing, resource), binary: false })]]),
      );
  }
  const waste = scaled(wasteOfOne, replicas ?? 1);
  const kills = killsIn(measured, all);
  const others = all
    .flatMap(risksOf)
    .filter(({ type, container }) => type !== 'near-limit' || !kills.some((kill) => kill.container === container));
  return {
    containers: [...measured.values()],
    waste: new Map([...waste].map(([resource, total]) => [resource, { ...total, exact: replicas !== undefined }])),
    isPriced: isLasting(object),
    risks: [...kills, ...others].sort(compareRisks),
  };
}

/** A kill is a fact, however little else is known. It stays a risk until the limit is known to be well above it. */
function killsIn(measured: Measured, all: readonly Sized[]): Risk[] {
  return [...measured].flatMap(([container, { memory, margins }]): Risk[] => {
    if (!memory?.use.kills) return [];
    const [value, now] = [memory.use.limit, all.find(({ advice }) => advice === memory)];
    if (value && now && (now.limit === undefined || now.limit >= plusPercent(value, margins.killMargin))) return [];
    const percent = value ? Number(((memory.used ?? 0n) * 100n) / value) : 100;
    return [{ type: 'killed', container, resource: 'memory', value, percent }];
  });
}

function risksOf(sized: Sized): Risk[] {
  const { resource, use, used = 0n } = sized.advice;
  const risk = (type: Risk['type'], value = 1n): Risk => ({
    type,
    container: sized.container.name,
    resource,
    value,
    percent: type === 'throttled' ? (use.throttled ?? 0) : Number((used * 100n) / value),
  });
  return [
    ...(isLimitUnsafe(sized) ? [risk(resource === 'cpu' ? 'throttled' : 'near-limit', sized.limit)] : []),
    ...(isUnderRequested(sized) ? [risk('under-requested', sized.request)] : []),
  ];
}
