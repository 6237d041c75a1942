import { UNIT } from '../kubernetes/quantity';
import type { Field } from '../manifest/field';
import { readAmounts } from '../manifest/readers/amounts';
import { describeSlip, unitSlipOf } from '../rules/quantity/unit-slips';
import type { Mistake } from './check-schema';

/** A pod that asks for hundreds of cores is a slip, but a node that has them is not. */
const MOST_CORES = 1000n * UNIT;

/** The valid quantities of node pools that nobody means. */
export function unitSlipsIn(root: Field): Mistake[] {
  for (const pool of root.get('nodePools').items()) readAmounts(pool.get('allocatable'), 'requests');
  return root.notes.values.flatMap((value) => {
    const isLargeMachine = value.resource === 'cpu' && (value.amount.quantity?.nanos ?? 0n) < MOST_CORES;
    const slip = isLargeMachine ? undefined : unitSlipOf(value);
    return slip ? [{ path: value.amount.origin.path, message: describeSlip(value, slip) }] : [];
  });
}
