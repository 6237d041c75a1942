// A Job cannot be updated, so charts put the image tag or a random suffix into its name. Each such name is the same Job.
import { pairUp } from '../../base/pairs';
import { containersOf, isLasting } from '../../kubernetes/objects/objects';
import type { Manifest } from '../../manifest/manifest';
import type { TargetObject } from '../../targets/target-object';

/**
 * Whether an object is a Job, whose name may change with each release. A Job cannot be updated, so charts put the image
 * tag or a random suffix into its name. A CronJob can be updated, and keeps its name.
 */
export function isRenamedWithEachRun({ object }: TargetObject): boolean {
  return object.type === 'workload' && object.kind !== 'CronJob' && !isLasting(object);
}

/**
 * Maps each later Job to an earlier one with the same source key, which identifies environment, namespace and source.
 */
export function pairRenamedJobs(
  earlier: readonly TargetObject[],
  later: readonly TargetObject[],
  toSourceKey: (job: TargetObject) => string,
): Map<TargetObject, TargetObject> {
  const toKey = (job: TargetObject, ...parts: (string | undefined)[]): string =>
    [toSourceKey(job), job.object.kind, ...parts].join('\0');
  const findTemplatePath = ({ object }: TargetObject): string | undefined =>
    /^# Source: (.*)/m.exec((object.origin.document as Manifest).text)?.[1];
  const listContainerNames = ({ object }: TargetObject): string[] => containersOf(object).map(({ name }) => name);
  return pairUp(earlier, later, [
    { keyOf: (job) => toKey(job, findTemplatePath(job), ...listContainerNames(job)) },
    { keyOf: (job) => toKey(job, findTemplatePath(job)), allows: (job) => findTemplatePath(job) !== undefined },
  ]);
}
