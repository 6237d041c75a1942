import { groupBy } from '../base/collections';
import type { Memo } from '../base/memo';
import { nearestTo } from '../base/paths';
import type { Admission } from '../kubernetes/admission/admit';
import { compareSizes } from '../kubernetes/objects/amount';
import type { NodeSet } from '../kubernetes/scheduling/node-set';
import { withDaemonPods } from '../kubernetes/scheduling/placement';
import type { TargetObject } from '../targets/target-object';
import type { Subject } from './predictions';

/** Puts each DaemonSet's pods on the nodes once. A workload that is itself a DaemonSet sees only the earlier ones. */
export function placeDaemonSets(
  memo: Memo,
  workload: TargetObject,
  emptyNodes: NodeSet,
  daemonSets: readonly Subject[],
): NodeSet {
  const position = daemonSets.findIndex(({ targetObject }) => targetObject.identity === workload.identity);
  const earlier = groupBy(
    position < 0 ? daemonSets : daemonSets.slice(0, position),
    ({ targetObject }) => targetObject.identity,
  );
  return [...earlier.values()]
    .flatMap(
      (definitions) =>
        findSmallestAdmission(
          nearestTo(workload.binding.folder, definitions, ({ targetObject }) => targetObject.binding.folder),
        ) ?? [],
    )
    .reduce((nodes, daemon) => memo.get(daemon, withDaemonPods, { nodes, daemon }), emptyNodes);
}

/** Equally near definitions are alternatives, so only the requests of the smallest are certain. */
function findSmallestAdmission(definitions: readonly Subject[]): Admission | undefined {
  const admissions = definitions.flatMap(({ prediction: { admission, refused } }) =>
    admission && !refused ? [admission] : [],
  );
  return admissions.sort((left, right) => compareSizes(left.requests, right.requests))[0];
}
