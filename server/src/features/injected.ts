import type { Analysis } from '../analysis/analysis';
import type { Location } from '../analysis/results';
import type { Subject } from '../capacity/predictions';
import { SIDES, type Side } from '../kubernetes/objects/amount';
import { inUsualOrder } from '../kubernetes/objects/resource-names';

export interface Injected {
  readonly side: Side;
  readonly resource: string;
  readonly text: string;
  readonly location: Location | undefined;
}

/** The values that LimitRanges give to one container. */
export function injectedInto(analysis: Analysis, { prediction }: Subject, containerName: string): Injected[] {
  const container = prediction.admission?.pod.containers.find(({ name }) => name === containerName);
  return SIDES.flatMap((side) =>
    inUsualOrder(container?.resources[side].keys() ?? []).flatMap((resource) => {
      const amount = container?.resources[side].get(resource);
      return amount?.via === 'limit-range'
        ? [{ side, resource, text: amount.text, location: analysis.locationOf(amount) }]
        : [];
    }),
  );
}
