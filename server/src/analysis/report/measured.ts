import type { Subject } from '../../capacity/predictions';
import type { Total } from '../../kubernetes/objects/amount';
import { isLongRunning } from '../../kubernetes/objects/objects';
import {
  findWaste,
  isLimitUnsafe,
  isUnderRequested,
  listMeasuredResources,
  type MeasuredResource,
} from '../../rules/usage/mismatches';
import { computeSaving } from '../../rules/usage/resize';
import { addPercent, type Measured } from '../../usage/recommendation';
import type { AnalysisContext } from '../context';
import { findMeasuredUse, isMeasured } from '../measured-use';
import { compareRisks, type MeasuredEntry, type Risk } from '../report-model';
import { listObjectsToReport } from './selection';

/** Lists the measured workloads that the given files define or are rendered into. */
export function listMeasuredSubjects(context: AnalysisContext, paths: readonly string[]): Subject[] {
  return (context.workspace.usageFiles.size > 0 ? listObjectsToReport(context.workspace, paths) : [])
    .filter(({ object }) => object.type === 'workload')
    .flatMap((workload) => context.capacity.getSubjects(workload))
    .filter((subject) => isMeasured(context, subject));
}

export function buildMeasuredEntry(context: AnalysisContext, subject: Subject): MeasuredEntry | undefined {
  const measured = findMeasuredUse(context, subject);
  // A template that a Rollout runs is reported under the Rollout.
  if ([...measured.values()].every(({ runBy }) => runBy !== undefined)) return undefined;
  const { object, replicas } = subject.prediction;
  const resources = listMeasuredResources(subject, measured);
  const waste = new Map<string, Total>();
  for (const sized of resources) {
    const [resizing, { resource }] = [findWaste(sized), sized.recommendation];
    if (!resizing) continue;
    const nanos =
      (waste.get(resource)?.nanos ?? 0n) + computeSaving(subject, resizing, resource) * BigInt(replicas ?? 1);
    waste.set(resource, { nanos, binary: false, exact: replicas !== undefined });
  }
  const oomKills = listOomKills(measured, resources);
  const otherRisks = resources
    .flatMap(listRisks)
    .filter(({ type, container }) => type !== 'near-limit' || !oomKills.some((kill) => kill.container === container));
  return {
    containers: [...measured.values()],
    waste,
    isPriced: isLongRunning(object),
    risks: [...oomKills, ...otherRisks].sort(compareRisks),
  };
}

/** Reports each OOM kill as a risk, unless the limit has since been removed or raised by the margin for kills. */
function listOomKills(measured: Measured, resources: readonly MeasuredResource[]): Risk[] {
  return [...measured].flatMap(([container, { memory, margins }]): Risk[] => {
    if (!memory?.use.kills) return [];
    const [value, current] = [memory.use.limit, resources.find(({ recommendation }) => recommendation === memory)];
    if (value && current && (current.limit === undefined || current.limit >= addPercent(value, margins.killMargin)))
      return [];
    const percent = value ? Number(((memory.used ?? 0n) * 100n) / value) : 100;
    return [{ type: 'killed', container, resource: 'memory', value, percent }];
  });
}

function listRisks(sized: MeasuredResource): Risk[] {
  const { resource, use, used = 0n } = sized.recommendation;
  const buildRisk = (type: Risk['type'], value = 1n): Risk => ({
    type,
    container: sized.container.name,
    resource,
    value,
    percent: type === 'throttled' ? (use.throttled ?? 0) : Number((used * 100n) / value),
  });
  return [
    ...(isLimitUnsafe(sized) ? [buildRisk(resource === 'cpu' ? 'throttled' : 'near-limit', sized.limit)] : []),
    ...(isUnderRequested(sized) ? [buildRisk('under-requested', sized.request)] : []),
  ];
}
