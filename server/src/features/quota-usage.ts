import type { Engine } from '../analysis/engine';
import type { Ledger } from '../capacity/totals';
import type { Amount, Total } from '../kubernetes/objects/amount';
import type { ResourceQuota } from '../kubernetes/objects/objects';
import { resourceOfKey } from '../kubernetes/quota/keys';
import { displayTotal } from '../kubernetes/units';
import type { Manifest } from '../manifest/manifest';
import { amountOfKey } from '../rules/quota/overruns';
import { targetName } from '../targets/target-names';
import { isOfType, type Member, type Target } from '../targets/target-object';
import { viewsOf } from './views';

/** One quota as one target uses it. */
export interface QuotaUse {
  readonly quota: Member<ResourceQuota>;
  readonly target: Target;
  readonly ledger: Ledger;
}

export function usesOf({ sums }: Engine, quota: Member<ResourceQuota>): QuotaUse[] {
  const uses = sums.everywhere(quota).map(({ scope, ledger }) => ({ quota, target: scope.target, ledger }));
  const busy = uses.filter(({ ledger }) =>
    ledger.keys().some((key) => ledger.consumers(key).some(({ member }) => member !== quota)),
  );
  return uses.length > 1 && busy.length > 0 ? busy : uses;
}

/** The uses of a quota in a source file: as each target renders it, or else as it is written. */
export function usesOfWritten(engine: Engine, manifest: Manifest, quota: ResourceQuota): QuotaUse[] {
  const { principal, rendered } = viewsOf(engine, manifest, quota);
  const members = rendered.length > 0 ? rendered : principal ? [principal] : [];
  return members.filter((member) => isOfType(member, 'quota')).flatMap((member) => usesOf(engine, member));
}

/** "1500m of 2 used, 500m left". */
export function describeUse(key: string, used: Total, hard: Amount): string {
  const share = `${displayTotal(resourceOfKey(key), used)} of ${hard.text}`;
  if (!hard.quantity) return `${share} used`;
  const left = hard.quantity.nanos - used.nanos;
  if (left < 0n) return `${share} asked for, ${amountOfKey(key, -left)} over`;
  return `${share} used, ${used.exact ? '' : 'at most '}${amountOfKey(key, left)} left`;
}

export function scopeOfUse({ target }: QuotaUse): string {
  const name = targetName({ target });
  return target.kind === 'listed' ? ' (before overlays)' : name ? ` (in ${name})` : '';
}
