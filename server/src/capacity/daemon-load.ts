import { groupBy } from '../base/collections';
import type { Memo } from '../base/memo';
import { nearestTo } from '../base/paths';
import type { Admission } from '../kubernetes/admission/admit';
import { compareSizes } from '../kubernetes/objects/amount';
import type { NodeSet } from '../kubernetes/scheduling/node-set';
import { withDaemonPods } from '../kubernetes/scheduling/placement';
import type { TargetObject } from '../targets/target-object';
import type { Subject } from './predictions';

/** The nodes as a workload finds them. Each DaemonSet counts once, and itself meets only those placed before it. */
export function loadedFor(memo: Memo, workload: TargetObject, empty: NodeSet, daemonSets: readonly Subject[]): NodeSet {
  const own = daemonSets.findIndex(({ targetObject }) => targetObject.identity === workload.identity);
  const earlier = groupBy(own < 0 ? daemonSets : daemonSets.slice(0, own), ({ targetObject }) => targetObject.identity);
  return [...earlier.values()]
    .flatMap(
      (definitions) =>
        smallestOf(
          nearestTo(workload.binding.folder, definitions, ({ targetObject }) => targetObject.binding.folder),
        ) ?? [],
    )
    .reduce((nodes, daemon) => memo.get(daemon, withDaemonPods, { nodes, daemon }), empty);
}

/** Of definitions that tie, only the smallest is sure to be there. */
function smallestOf(definitions: readonly Subject[]): Admission | undefined {
  const admissions = definitions.flatMap(({ prediction: { admission, refused } }) =>
    admission && !refused ? [admission] : [],
  );
  return admissions.sort((left, right) => compareSizes(left.requests, right.requests))[0];
}
