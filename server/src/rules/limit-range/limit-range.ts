import type { Subject } from '../../capacity/predictions';
import type { Violation } from '../../kubernetes/admission/limit-range';
import { display, nameValue, resourceNoun } from '../../kubernetes/formatting';
import { SIDES, type Amount, type Side } from '../../kubernetes/objects/amount';
import { getNameOrigin } from '../../kubernetes/objects/objects';
import { childOrigin, isWithin, type Origin } from '../../kubernetes/objects/origin';
import type { Requirements } from '../../kubernetes/objects/pod';
import { toFixText } from '../../kubernetes/round-values';
import type { Problem } from '../../kubernetes/validation/problem';
import { toPortableText } from '../../kubernetes/validation/requirements';
import { findLargestValue, listValueFields } from '../causes';
import { cite } from '../citations';
import { podWith, rangeWith, toExample } from '../examples';
import { set, toFix, unsafeFix, type Fix, type FixContext } from '../fix';
import { explainPodTotal } from '../pod-totals';
import { addMissingRequests } from '../pod/choose-values';
import { computeMaxLimit, computeMinRequest } from '../pod/policy-bounds';
import { getProblemKey } from '../problems';
import { POLICY_TRAITS, type Finding, type FindingPlace, type Rule } from '../rule';
import {
  qualifyDefaults,
  qualifyMissingDefaults,
  qualifyPodCount,
  qualifyPolicyLink,
  withAssumption,
  PENDING_WITHOUT_VOLUME,
} from '../uncertainty';

export const limitRange: Rule = {
  id: 'limit-range',
  severity: 'error',
  ...POLICY_TRAITS,
  summary: 'A LimitRange rejects a pod or a PersistentVolumeClaim.',
  reason:
    "A value is outside the range's min, max or ratio, or conflicts with a default that the LimitRange adds. The most common case is a request above the default limit. kubectl apply accepts such a Deployment, but its pods are rejected later, which shows only in the ReplicaSet's events.",
  example: toExample(
    rangeWith('bounds', 'default: { cpu: 500m, memory: 512Mi }'),
    podWith('requests: { cpu: 700m }', 'limits: «{}→{ cpu: 700m }»'),
  ),
  wrongUnitEffect: 'As written, the value violates a LimitRange, so the object is rejected.',
  awaitsIndex: true,
  *checkWorkload(subject) {
    const { admission, claimViolations } = subject.prediction;
    for (const problem of admission?.injectedProblems ?? []) yield describeInjected(subject, problem);
    for (const violation of [...(admission?.violations ?? []), ...claimViolations])
      yield describeViolation(subject, violation);
  },
};

/** Describes a validation problem that arises only after a LimitRange has filled in its defaults. */
function describeInjected(subject: Subject, problem: Problem): Finding {
  const { object, policy, admission } = subject.prediction;
  const { resource = '', against, remedies = [] } = problem;
  const isInRange = (origin: Origin): boolean => policy.limitRanges.some((range) => isWithin(origin, range.origin));
  const defaultOrigin = [problem.origin, against?.origin].find((origin) => origin && isInRange(origin));
  const range =
    policy.limitRanges.find(({ origin }) => defaultOrigin && isWithin(defaultOrigin, origin)) ?? policy.limitRanges[0];
  const source = range ? cite(subject, range) : 'a LimitRange';
  const container = admission?.pod.containers.find(({ origin }) =>
    remedies.some((remedy) => isWithin(remedy.origin, origin)),
  );
  const request = container?.resources.requests.get(resource);
  const exceedsDefaultLimit =
    problem.code === 'above-limit' && request && against?.via === 'limit-range' && !isInRange(problem.origin);
  const isAboveMax = admission?.violations.some(
    (violation) => violation.resource === resource && violation.bound === 'max',
  );
  const message = exceedsDefaultLimit
    ? `The ${nameValue(resource, 'requests')} of ${request.text} is above the default limit of ${against.text} from ${source}, so the pod is rejected.${isAboveMax ? '' : ` Set a ${nameValue(resource, 'limits')} too.`}`
    : `The defaults from ${source} make the pod invalid. ${problem.message}`;
  const finding = {
    key: `injected ${getProblemKey(problem)}`,
    origin: isInRange(problem.origin) ? (container?.origin ?? getNameOrigin(object)) : problem.origin,
    onKey: problem.onKey && !isInRange(problem.origin),
    message,
    related: defaultOrigin ? [{ origin: defaultOrigin, message: 'The default comes from here.' }] : [],
    fixes: () => remedies.filter(({ origin }) => !isInRange(origin)).map(toFix),
  };
  return withAssumption(
    finding,
    qualifyDefaults(subject) ?? qualifyPodCount(subject) ?? qualifyMissingDefaults(subject),
  );
}

function describeViolation(subject: Subject, violation: Violation): Finding {
  const { range, allowed, bound, actual } = violation;
  const amount = findOffendingAmount(subject, violation);
  const isInjected = amount?.via === 'limit-range';
  const isPvc = violation.subject === 'PersistentVolumeClaim';
  const isEphemeral = isPvc && violation.claim.ephemeral;
  const finding = {
    key: [violation.subject, bound, violation.side, violation.resource, actual ? 'outside' : 'absent'].join(' '),
    origin: amount && !isInjected ? amount.origin : findHolder(subject, violation),
    causes: listContributors(subject, violation),
    excess: { amount: violation.distance },
    message: formatViolation(subject, violation, amount) + (isEphemeral ? ` ${PENDING_WITHOUT_VOLUME}` : ''),
    uncertain: isEphemeral,
    related: [
      { origin: allowed.origin, message: `The ${bound} is set here.` },
      ...(isInjected ? [{ origin: amount.origin, message: 'The default comes from here.' }] : []),
    ],
    fixes: (context: FixContext) => [
      ...addAbsentValues(subject, violation, context),
      ...moveIntoRange(subject, violation),
    ],
  };
  // A default could change the result if the value is absent or injected, or is part of a pod's total or a ratio.
  const reliesOnDefaults =
    !isPvc && (!actual || isInjected || violation.subject === 'Pod' || bound === 'maxLimitRequestRatio');
  const assumption =
    qualifyPolicyLink(subject, range) ??
    qualifyPodCount(subject) ??
    (reliesOnDefaults ? (qualifyDefaults(subject) ?? qualifyMissingDefaults(subject)) : undefined);
  return withAssumption(finding, assumption);
}

function addAbsentValues(subject: Subject, violation: Violation, context: FixContext): Fix[] {
  if (violation.actual || violation.subject === 'PersistentVolumeClaim') return [];
  const container =
    violation.subject === 'Container' ? violation.container : subject.prediction.admission?.pod.containers.at(-1);
  return container ? addMissingRequests(subject, container, context) : [];
}

/** Lists the values that contribute to a violation, since a pod's total and a ratio are made of several. */
function listContributors({ prediction }: Subject, violation: Violation): FindingPlace[] {
  const { bound, side, resource } = violation;
  const sides = bound === 'maxLimitRequestRatio' ? SIDES : [side];
  const values = sides.flatMap((valueSide) => listValueFields(prediction, valueSide, resource));
  if (violation.subject === 'Container')
    return values.filter(({ origin }) => isWithin(origin, violation.container.origin));
  return violation.subject === 'Pod' ? values : [];
}

function findOffendingAmount({ prediction }: Subject, violation: Violation): Amount | undefined {
  const { side, resource } = violation;
  if (violation.subject === 'Container') return violation.container.resources[side].get(resource);
  if (violation.subject === 'PersistentVolumeClaim') return violation.claim.requests.get(resource);
  return prediction.admission && findLargestValue(prediction.admission.pod, side, resource)?.amount;
}

function findHolder({ prediction }: Subject, violation: Violation): Origin {
  if (violation.subject === 'Container') return violation.container.origin;
  return violation.subject === 'Pod' ? getNameOrigin(prediction.object) : violation.claim.origin;
}

function formatViolation(checked: Subject, violation: Violation, amount: Amount | undefined): string {
  const range = cite(checked, violation.range);
  const { subject, bound, allowed, resource, side, actual } = violation;
  const addedName =
    violation.subject === 'Container' && violation.container.addedBy ? violation.container.name : undefined;
  const holder = { Container: 'container', Pod: 'pod', PersistentVolumeClaim: 'PersistentVolumeClaim' }[subject];
  const noun = nameValue(resource, side);
  const isRatio = bound === 'maxLimitRequestRatio';
  if (!actual || (isRatio && actual.nanos === 0n)) {
    return `${range} sets a ${bound} for ${resourceNoun(resource)}, so each ${holder} needs a ${noun}${isRatio ? ' above 0' : ''}${addedName ? `, including ${addedName}` : ''}.`;
  }
  const adjective =
    subject === 'Pod' ? "pod's total " : amount?.via === 'limit-range' || amount?.via === 'tool' ? 'default ' : '';
  const figure = subject === 'Pod' || !amount ? display(resource, actual.nanos, allowed.quantity?.nanos) : amount.text;
  const containerNote = amount?.via === 'limit' ? ' (copied from the limit)' : '';
  const note = subject === 'Pod' ? explainPodTotal(checked.prediction.admission, side, resource) : containerNote;
  const value = `The ${adjective}${noun} of ${figure}${note}${addedName ? ` for ${addedName}` : ''}`;
  if (isRatio)
    return `${value} is more than ${allowed.text} times the request, which is the highest ratio that ${range} allows.`;
  const relation = bound === 'min' ? 'below the minimum' : 'above the maximum';
  return `${value} is ${relation} of ${allowed.text} that ${range} sets for a ${holder}.`;
}

/** Returns fixes that move a value to the nearest one that the LimitRange allows. */
function moveIntoRange({ prediction: { admission } }: Subject, violation: Violation): Fix[] {
  const { bound, allowed, resource, side, actual } = violation;
  const edge = allowed.quantity?.nanos;
  if (edge === undefined) return [];
  if (violation.subject === 'PersistentVolumeClaim') {
    const origin =
      violation.claim.requests.get(resource)?.origin ?? childOrigin(violation.claim.origin, 'requests', resource);
    return [
      unsafeFix(`Set the ${resource} request to the ${bound}, ${allowed.text}`, set(origin, toPortableText(allowed))),
    ];
  }
  if (!admission) return [];
  const { pod } = admission;
  const block =
    violation.subject === 'Container'
      ? violation.container.resources
      : (findLargestValue(pod, side, resource)?.block ?? pod.containers.at(-1)?.resources);
  if (!block) return [];
  const getCurrent = (blockSide: Side): bigint | undefined => block[blockSide].get(resource)?.quantity?.nanos;
  if (bound !== 'maxLimitRequestRatio') {
    // If the bound is on the pod's total, one container makes up the difference.
    const nanos = edge - (actual?.nanos ?? 0n) + (getCurrent(side) ?? 0n);
    return nanos > 0n ? [setWithPartner(block, side, resource, nanos)] : [];
  }
  const choices = {
    requests: computeMinRequest(resource, getCurrent('limits') || undefined, edge),
    limits: computeMaxLimit(resource, getCurrent('requests'), edge),
  };
  return SIDES.flatMap((blockSide) =>
    choices[blockSide] ? [setWithPartner(block, blockSide, resource, choices[blockSide])] : [],
  );
}

/** Sets one side, the request or the limit, and the other too if the request would otherwise exceed the limit. */
function setWithPartner(block: Requirements, side: Side, resource: string, nanos: bigint): Fix {
  const otherSide = side === 'requests' ? 'limits' : 'requests';
  const partner = block[otherSide].get(resource);
  const partnerNanos = partner?.via === 'limit' ? undefined : partner?.quantity?.nanos;
  const crosses = partnerNanos !== undefined && (side === 'requests' ? nanos > partnerNanos : nanos < partnerNanos);
  const sides = crosses ? SIDES : [side];
  const text = toFixText(resource, nanos);
  const title = `Set the ${resourceNoun(resource)} ${sides.map((name) => name.slice(0, -1)).join(' and ')} to ${text}`;
  return unsafeFix(title, ...sides.map((name) => set(childOrigin(block.origin, name, resource), text)));
}
