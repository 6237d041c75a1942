import type { Subject } from '../../capacity/predictions';
import { addInto, exactly, scaled, type Total } from '../../kubernetes/objects/amount';
import { isLasting } from '../../kubernetes/objects/objects';
import { isLimitUnsafe, isUnderRequested, sizedIn, wasteIn, type Sized } from '../../rules/usage/misfits';
import { savedBy } from '../../rules/usage/resize';
import type { AnalysisContext } from '../context';
import { measuredOf } from '../measured-use';
import { compareRisks, type MeasuredEntry, type Risk } from '../report-model';
import { objectsToReport } from './survey';

/** Of the workloads that some files hold or are rendered into, those that were measured. */
export function measuredSubjects(context: AnalysisContext, paths: readonly string[]): Subject[] {
  return (context.workspace.usageFiles.size > 0 ? objectsToReport(context.workspace, paths) : [])
    .flatMap((one) => (one.object.type === 'workload' ? context.capacity.subjectsOf(one) : []))
    .filter((subject) => measuredOf(context, subject).size > 0);
}

export function measuredEntryOf(context: AnalysisContext, subject: Subject): MeasuredEntry | undefined {
  const measured = measuredOf(context, subject);
  if (measured.size === 0) return undefined;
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
  return {
    containers: [...measured.values()],
    waste: new Map([...waste].map(([resource, total]) => [resource, { ...total, exact: replicas !== undefined }])),
    isPriced: isLasting(object),
    risks: all.flatMap(risksOf).sort(compareRisks),
  };
}

function risksOf(sized: Sized): Risk[] {
  const { resource, use, used = 0n } = sized.advice;
  const risk = (type: Risk['type'], value = 1n): Risk => ({
    type,
    container: sized.container.name,
    resource,
    value: (type === 'killed' && use.limit) || value,
    percent: type === 'throttled' ? (use.throttled ?? 0) : Number((used * 100n) / value),
  });
  const ofLimit = resource === 'cpu' ? 'throttled' : use.kills ? 'killed' : 'near-limit';
  return [
    ...(isLimitUnsafe(sized) ? [risk(ofLimit, sized.limit)] : []),
    ...(isUnderRequested(sized) ? [risk('under-requested', sized.request)] : []),
  ];
}
