// Explains a pod's total request or limit, wherever that is not a single value that the user wrote.
import type { Admission } from '../kubernetes/admission/admit';
import { listContributingContainers, computePodTotals } from '../kubernetes/admission/aggregate';
import { display, joinWords, resourceNoun } from '../kubernetes/formatting';
import type { Amount, Side } from '../kubernetes/objects/amount';
import type { Container, PodSpec } from '../kubernetes/objects/pod';
import { COMPUTE } from '../kubernetes/objects/resource-names';

const MAX_NAMED_CONTAINERS = 3;

/** Returns a text such as " (256Mi plus 1Gi for istio-proxy)", or an empty string if the total needs no explanation. */
export function explainPodTotal(admission: Admission | undefined, side: Side, resource: string): string {
  const total = admission?.[side].get(resource);
  if (!admission || !total?.exact) return '';
  const parts = listContributingContainers(admission.pod, side, resource).flatMap((container): Part[] => {
    const amount = container.resources[side].get(resource);
    return amount?.quantity ? [{ container, via: amount.via, nanos: amount.quantity.nanos }] : [];
  });
  const overhead = total.nanos - (computePodTotals(admission.pod, side).get(resource)?.nanos ?? 0n);
  const [only, second] = parts;
  if (!second && overhead === 0n) return only ? explainSolePart(only) : '';
  const phrases = [
    ...(only ? describeParts(parts, resource) : [display(resource, total.nanos - overhead)]),
    ...(overhead > 0n ? [`${display(resource, overhead)} of pod overhead`] : []),
  ];
  return ` (${phrases.join(' plus ')})`;
}

interface Part extends Pick<Amount, 'via'> {
  readonly container: Container;
  readonly nanos: bigint;
}

function explainSolePart({ container: { name, role, addedBy }, via }: Part): string {
  if (role === 'init') return ` (determined by init container ${name})`;
  if (addedBy) return ` (for ${name})`;
  if (via === 'limit') return ' (copied from its limit)';
  return via ? ` (${nameDefault(via)})` : '';
}

/** The user's own values come first. They are named only if there are a few of them. */
function describeParts(parts: readonly Part[], resource: string): string[] {
  const isOwn = ({ container, via }: Part): boolean => !via && !container.addedBy && container.role !== 'init';
  const [own, others] = [parts.filter(isOwn), parts.filter((part) => !isOwn(part))];
  const describeSum = (group: readonly Part[]): string => {
    const sum = group.reduce((nanos, part) => nanos + part.nanos, 0n);
    return `${display(resource, sum)}${group.length > 1 ? ` for ${group.length} containers` : ''}`;
  };
  const describeGroup = (group: readonly Part[]): string[] =>
    group.length > MAX_NAMED_CONTAINERS ? [describeSum(group)] : group.map((part) => describePart(part, resource));
  return [
    ...(own.length === 1 && own[0]?.container.role === 'regular' ? [describeSum(own)] : describeGroup(own)),
    ...describeGroup(
      others.sort((left, right) => Number(!!left.container.addedBy) - Number(!!right.container.addedBy)),
    ),
  ];
}

function describePart({ container: { name, role, addedBy }, via, nanos }: Part, resource: string): string {
  const phrase = `${display(resource, nanos)} for ${role === 'init' ? 'init container ' : ''}${name}`;
  if (!via || (addedBy && via === 'tool')) return phrase;
  return via === 'limit' ? `${name}'s limit of ${display(resource, nanos)}` : `${nameDefault(via)} of ${phrase}`;
}

function nameDefault(via: Amount['via']): string {
  return via === 'limit-range' ? 'the LimitRange default' : "the operator's default";
}

/** Names the first init container that needs more than the running containers, and the totals that it decides. */
export function findDecidingInitContainer(pod: PodSpec): { name: string; values: string } | undefined {
  if (!pod.containers.some(({ role }) => role === 'init')) return undefined;
  const decided = COMPUTE.flatMap((resource) => {
    const [first] = listContributingContainers(pod, 'requests', resource);
    return first?.role === 'init' ? [{ name: first.name, resource }] : [];
  });
  const name = decided[0]?.name;
  const nouns = decided.filter((item) => item.name === name).map(({ resource }) => resourceNoun(resource));
  return name === undefined ? undefined : { name, values: `${joinWords(nouns)} request${nouns.length > 1 ? 's' : ''}` };
}
