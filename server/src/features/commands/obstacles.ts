// What keeps any command from seeing a file's workloads.
import type { Analysis } from '../../analysis/analysis';
import type { Obstacle } from '../../analysis/results';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { nameOrigin, titleOf } from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import { titleOfNotCounted } from '../not-counted';
import { subjectsOf } from '../outcomes';

/** Nothing in the file can be changed. */
export function obstacleToFile(analysis: Analysis, path: string): Obstacle | undefined {
  const refusal = analysis.refusalOf(path);
  const reason = analysis.isIgnored(path) ? 'the config ignores it' : refusal && `it ${refusal}`;
  return reason ? { location: undefined, about: 'this file', reason } : undefined;
}

/** The documents that do not parse. */
export function syntaxObstacles(analysis: Analysis, path: string): Obstacle[] {
  const source = analysis.fileAt(path);
  return (source?.manifests ?? []).flatMap(({ manifest, offset }) => {
    const { parts, faultAsValues, fault = analysis.rendersOf(path).length > 0 ? faultAsValues : undefined } = manifest;
    if (!fault || !source) return [];
    const range = source.lines.rangeOf({ start: offset + fault.span.start, end: offset + fault.span.end });
    const reason = fault.limit ? `it ${fault.message}` : `line ${range.start.line + 1} is not valid YAML`;
    return { location: { file: path, range }, about: parts[0] ? titleOf(parts[0]) : 'a document', reason };
  });
}

/** What the file is part of, and that is not rendered as it stands. */
export function renderObstacles(analysis: Analysis, path: string): Obstacle[] {
  if (syntaxObstacles(analysis, path).length > 0) return [];
  if (analysis.isOutdated(path))
    return [{ location: undefined, about: 'this file', reason: 'its latest text has not been rendered' }];
  return analysis
    .notCounted([path])
    .filter(({ cause }) => cause !== 'syntax' && cause !== 'unclaimed')
    .map((gap) => ({ location: gap.location, about: titleOfNotCounted(gap), reason: gap.reason }));
}

/** The workloads that a file holds or feeds. */
export function* subjectsIn(analysis: Analysis, path: string): Task<Subject[]> {
  return yield* flatMapTask(analysis.fileAt(path)?.manifests ?? [], function* ({ manifest }) {
    const own = [...manifest.objects, ...manifest.parts].flatMap((object) =>
      object.type === 'workload' ? object.podSets.flatMap((podSet) => analysis.viewsOf(object, podSet)) : [],
    );
    return [...own, ...subjectsOf(yield* analysis.feedsIn(manifest))];
  });
}

/** Why it cannot be known what a workload's containers lack. */
export function obstacleIn(analysis: Analysis, { prediction }: Subject): Obstacle | undefined {
  const { object, admission, policy } = prediction;
  const at = (origin: Origin, reason: string): Obstacle => ({
    location: analysis.locationOf({ origin }),
    about: titleOf(object),
    reason,
  });
  const unread = admission?.pod.containers.find(({ resources }) => resources.open);
  if (unread)
    return at(unread.resources.origin, `the resources of ${unread.name} have a mistake or a placeholder in them`);
  if (!admission || admission.pod.open) return at(nameOrigin(object), 'its containers cannot all be read');
  return policy.rangesUnknown
    ? at(nameOrigin(object), 'a LimitRange that may give it defaults cannot be read')
    : undefined;
}
