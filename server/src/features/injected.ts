import { locationOf, type Location } from '../analysis/diagnostics/locations';
import type { Engine } from '../analysis/engine';
import { SIDES, type Side } from '../kubernetes/objects/amount';
import type { Member } from '../targets/target-object';
import { inUsualOrder } from './figures';

export interface Injected {
  readonly side: Side;
  readonly resource: string;
  readonly text: string;
  readonly location: Location | undefined;
}

/** The values that LimitRanges give to one container. */
export function injectedInto({ forecast, workspace }: Engine, member: Member, containerName: string): Injected[] {
  const container = forecast.predictionOf(member).admission?.pod.containers.find(({ name }) => name === containerName);
  return SIDES.flatMap((side) =>
    inUsualOrder(container?.resources[side].keys() ?? []).flatMap((resource) => {
      const amount = container?.resources[side].get(resource);
      return amount?.via === 'limit-range'
        ? [{ side, resource, text: amount.text, location: locationOf(workspace, amount) }]
        : [];
    }),
  );
}
