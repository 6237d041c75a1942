// Lowers the requests and limits of a pod's containers until the pod's totals have fallen by given amounts.
import type { Admission } from '../../kubernetes/admission/admit';
import { listContributingContainers, computePodTotals } from '../../kubernetes/admission/aggregate';
import { joinWords, nameValue } from '../../kubernetes/formatting';
import { type Side, SIDES, type ResourceList } from '../../kubernetes/objects/amount';
import { childOrigin } from '../../kubernetes/objects/origin';
import { isWritten, type Container, type PodSpec } from '../../kubernetes/objects/pod';
import { CONTAINER_RESOURCES } from '../../kubernetes/objects/resource-names';
import { smallest, MILLI, MEBI } from '../../kubernetes/quantity';
import { toFixText, roundDownForFix } from '../../kubernetes/round-values';
import { type Edit, type Fix, set, unsafeFix } from '../fix';

/** A pod's largest containers are the likeliest to have been raised, so only those are offered. */
const MAX_FIXES = 2;
/** A value is not lowered to below both a tenth of itself and this amount, because the container could hardly run. */
const PLAUSIBLE_AMOUNTS: Readonly<Record<string, bigint>> = { cpu: 100n * MILLI, memory: 128n * MEBI };

/** The amount by which a pod's total request or limit is too high. */
export interface Excess extends ValueName {
  readonly nanos: bigint;
}

interface ValueName {
  readonly side: Side;
  readonly resource: string;
}

/** Returns a fix for each of the largest containers that can absorb the excesses. */
export function listLoweringFixes({ pod, qos }: Admission, excesses: readonly Excess[]): Fix[] {
  return (excesses[0] ? rankContainers(pod, excesses[0]) : [])
    .flatMap(({ name }) => {
      const lowered = lowerPod(pod, excesses, name, qos.class === 'Guaranteed');
      return lowered ? [buildFix(pod, lowered)] : [];
    })
    .slice(0, MAX_FIXES);
}

function getValue({ resources }: Container, { side, resource }: ValueName): bigint | undefined {
  return resources[side].get(resource)?.quantity?.nanos;
}

/** Lists the user's own containers that add up to a total, the largest first. */
function rankContainers(pod: PodSpec, name: ValueName): Container[] {
  return listContributingContainers(pod, name.side, name.resource)
    .filter(isWritten)
    .sort((left, right) => Number((getValue(right, name) ?? 0n) - (getValue(left, name) ?? 0n)));
}

/** Lowers the preferred container. If an init container or the others then determine the total, they are lowered too. */
function lowerPod(
  original: PodSpec,
  excesses: readonly Excess[],
  preferred: string,
  staysGuaranteed: boolean,
): PodSpec | undefined {
  let pod = original;
  for (const excess of excesses) {
    const { side, resource } = excess;
    const getTotal = (spec: PodSpec): bigint => computePodTotals(spec, side).get(resource)?.nanos ?? 0n;
    const ceiling = getTotal(original) - excess.nanos;
    while (getTotal(pod) > ceiling) {
      const candidates = rankContainers(pod, excess);
      const container = candidates.find(({ name }) => name === preferred) ?? candidates[0];
      const value = container && getValue(container, excess);
      if (!value) return undefined;
      const wanted = value - (getTotal(pod) - ceiling);
      if (wanted <= 0n || wanted < smallest(value / 10n, PLAUSIBLE_AMOUNTS[resource])) return undefined;
      const nanos = roundDownForFix(resource, wanted);
      // A request follows a limit that falls below it, and in a Guaranteed pod each follows the other.
      const isAbove = (other: Side): boolean => (getValue(container, { side: other, resource }) ?? 0n) > nanos;
      const sides = SIDES.filter(
        (other) => (other === side || other === 'requests' || staysGuaranteed) && isAbove(other),
      );
      pod = {
        ...pod,
        containers: pod.containers.map((item) => (item === container ? withValue(item, sides, resource, nanos) : item)),
      };
    }
  }
  return pod;
}

function withValue(container: Container, sides: readonly Side[], resource: string, nanos: bigint): Container {
  const { resources } = container;
  const replace = (side: Side): ResourceList => {
    const origin = childOrigin(resources.origin, side, resource);
    const amount = { origin, text: toFixText(resource, nanos), quantity: { nanos, binary: false } };
    return sides.includes(side) ? new Map([...resources[side], [resource, amount]]) : resources[side];
  };
  return { ...container, resources: { ...resources, requests: replace('requests'), limits: replace('limits') } };
}

function buildFix(before: PodSpec, after: PodSpec): Fix {
  const edits: Edit[] = [];
  const clauses = after.containers.flatMap(({ name, resources }, index) => {
    const earlier = before.containers[index]?.resources;
    const phrases = CONTAINER_RESOURCES.flatMap((resource) => {
      const changed = SIDES.flatMap((side) => {
        const amount = resources[side].get(resource);
        return amount && amount !== earlier?.[side].get(resource) ? [{ side, ...amount }] : [];
      });
      edits.push(...changed.map(({ origin, text }) => set(origin, text)));
      const [first, second] = changed;
      if (first && first.text === second?.text)
        return [`${nameValue(resource, 'requests')} and limit to ${first.text}`];
      return changed.map(({ side, text }) => `${nameValue(resource, side)} to ${text}`);
    });
    return phrases.length > 0 ? [`${name}'s ${phrases.join(', ')}`] : [];
  });
  return { ...unsafeFix(`Lower ${joinWords(clauses)}`, ...edits), interactiveOnly: true };
}
