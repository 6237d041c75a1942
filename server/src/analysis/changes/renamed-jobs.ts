// A Job cannot be updated, so charts put the image tag or a random suffix into its name. Each such name is the same Job.
import { pairUp } from '../../base/pairs';
import { containersOf, isLasting } from '../../kubernetes/objects/objects';
import type { Manifest } from '../../manifest/manifest';
import type { TargetObject } from '../../targets/target-object';

/** A CronJob can be updated, and keeps its name. */
export function isRenamedWithEachRun({ object }: TargetObject): boolean {
  return object.type === 'workload' && object.kind !== 'CronJob' && !isLasting(object);
}

/** Gives each later Job an earlier one from the same place. `placeOf` stands for its environment, namespace and source. */
export function pairRenamedJobs(
  earlier: readonly TargetObject[],
  later: readonly TargetObject[],
  placeOf: (job: TargetObject) => string,
): Map<TargetObject, TargetObject> {
  const keyOf = (job: TargetObject, ...parts: (string | undefined)[]): string =>
    [placeOf(job), job.object.kind, ...parts].join('\0');
  const templateOf = ({ object }: TargetObject): string | undefined =>
    /^# Source: (.*)/m.exec((object.origin.document as Manifest).text)?.[1];
  const containerNamesOf = ({ object }: TargetObject): string[] => containersOf(object).map(({ name }) => name);
  return pairUp(earlier, later, [
    { keyOf: (job) => keyOf(job, templateOf(job), ...containerNamesOf(job)) },
    { keyOf: (job) => keyOf(job, templateOf(job)), allows: (job) => templateOf(job) !== undefined },
  ]);
}
