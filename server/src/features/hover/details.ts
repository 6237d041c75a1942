// The details of a workload's hover: cgroup values, eviction, and the policy and nodes that were taken into account.
import type { Analysis } from '../../analysis/analysis';
import { groupBy, uniqueBy } from '../../base/collections';
import { relativeTo } from '../../base/paths';
import type { Subject } from '../../capacity/predictions';
import type { Admission } from '../../kubernetes/admission/admit';
import { joinWords, plural } from '../../kubernetes/formatting';
import type { Amount } from '../../kubernetes/objects/amount';
import { getNameOrigin } from '../../kubernetes/objects/objects';
import type { Container } from '../../kubernetes/objects/pod';
import { divideUp, UNIT, ZERO, type Quantity } from '../../kubernetes/quantity';
import {
  CPU_PERIOD_MICROS,
  cpuQuotaMicros,
  cpuShares,
  findExclusiveCoreContainers,
  oomScoreAdjustment,
  quadraticCpuWeight,
} from '../../kubernetes/runtime';
import { cite, citeNodes } from '../../rules/citations';
import { listEstimateAssumptions } from '../../rules/estimates';
import { getPolicyName, isCertainLink, listPolicySources } from '../../targets/policy/effective-policy';
import { code, joinLines, line, link, toPlainText, type Block, type Line, words } from '../markup';
import { createLabeller, type Outcome } from '../outcomes';

const MAX_POLICIES_LISTED = 10;
const MAX_DETAIL_ROWS = 30;

export const NOT_MODELLED = 'Pod affinity, topology spread, host ports and volumes are not checked.';

export function describeDetails(analysis: Analysis, allOutcomes: readonly Outcome[]): Block[] {
  const outcomes = allOutcomes.slice(0, MAX_DETAIL_ROWS);
  const perOutcome = outcomes.flatMap(({ subject, container }) => {
    const { admission } = subject.prediction;
    if (!admission) return [];
    return admission.pod.containers
      .filter(({ name }) => name === (container ?? name))
      .map((admitted) => ({
        subject,
        container: admitted.name,
        cells: buildCgroupCells(subject, admission, admitted),
      }));
  });
  // Each environment gets its own rows only if a container's values differ between environments.
  const distinct = uniqueBy(perOutcome, ({ container, cells }) => toPlainText([[container], ...cells]));
  const containers =
    new Set(distinct.map(({ container }) => container)).size === distinct.length ? distinct : perOutcome;
  const getRowLabel =
    containers.length > 1 ? createLabeller(containers) : ({ container = '' }: Outcome): string => container;
  const rows = containers.slice(0, MAX_DETAIL_ROWS).map((row) => [[getRowLabel(row)], ...row.cells]);
  const getLabel = createLabeller(outcomes);
  /** Returns each distinct text once, prefixed with the outcomes that it applies to unless it applies to all. */
  const buildParagraphs = (describe: (subject: Subject) => Line): Line[] => {
    const texts = outcomes.map((outcome) => ({ label: getLabel(outcome), text: describe(outcome.subject) }));
    return [...groupBy(texts, ({ text }) => toPlainText([text]))].flatMap(([words, group]) => {
      const labels = group.length < texts.length ? `${group.map(({ label }) => label).join(', ')}: ` : '';
      return words ? [line`${labels}${group[0].text}`] : [];
    });
  };
  return [
    { table: [[[], ...CGROUP_FILES.map((name) => [code(name)])], ...rows], figuresFrom: 1 },
    ...buildParagraphs(({ prediction: { admission } }) => (admission ? [describeRunTime(admission)] : [])),
    ...buildParagraphs(({ prediction }) => words(listEstimateAssumptions(prediction).join(' '))),
    ...buildParagraphs((subject) => describeCountedPolicy(analysis, subject)),
    ...buildParagraphs((subject) => describeNodes(analysis, subject)),
    ...buildParagraphs((subject) => [analysis.describeMissingMeasurement(subject) ?? '']),
  ];
}

function describeCountedPolicy(analysis: Analysis, subject: Subject): Line {
  const { targetObject, effectivePolicy, prediction } = subject;
  const counted = listPolicySources(effectivePolicy)
    .slice(0, MAX_POLICIES_LISTED)
    .map((source) => {
      const policy = source.object;
      const definitionCount = effectivePolicy.byName.get(getPolicyName(policy))?.variantCount ?? 0;
      const location = analysis.locate({ origin: getNameOrigin(policy) });
      const file = link(relativeTo(targetObject.binding.target.project.root, location?.file ?? ''), location);
      const notes = [
        isCertainLink(targetObject, source) ? '' : ' (assumed to apply)',
        definitionCount > 1 ? ' (one of several definitions)' : '',
      ];
      return line`${cite(subject, policy)} in ${file}${notes}`;
    });
  const { limitRangesUnknown, quotasUnknown } = prediction.policy;
  const unknown = limitRangesUnknown || quotasUnknown ? ' Some LimitRanges or quotas could not be read.' : '';
  if (counted.length === 0) return [`No LimitRange or quota was found for this workload.${unknown}`];
  return line`Checked against ${joinLines(counted, '; ')}.${unknown}`;
}

function describeNodes(analysis: Analysis, subject: Subject): Line {
  const placement = analysis.predictPlacement(subject);
  if (!placement?.wanted) return [];
  const { fitting, wanted, nodeCount, exact } = placement;
  return line`${exact ? '' : 'At most '}${fitting} of ${plural(wanted, 'pod')} would fit the ${plural(nodeCount, 'known node')}${citeNodes(subject)}. ${NOT_MODELLED}`;
}

const CGROUP_FILES = ['cpu.weight', 'cpu.max', 'memory.max', 'oom_score_adj'];

function buildCgroupCells(subject: Subject, admission: Admission, container: Container): Line[] {
  const { requests, limits } = container.resources;
  const findLimit = (resource: string): Amount | undefined =>
    limits.get(resource) ?? admission.pod.resources?.limits.get(resource);
  const formatLimit = (limit: Amount | undefined, spell: (quantity: Quantity) => string): string => {
    if (!limit || limit.quantity?.nanos === 0n) return 'unlimited';
    return limit.quantity ? spell(limit.quantity) : 'unknown';
  };
  const request = requests.has('cpu') ? requests.get('cpu')?.quantity : ZERO;
  return [
    [request ? String(quadraticCpuWeight(cpuShares(request))) : 'unknown'],
    [formatLimit(findLimit('cpu'), (limit) => `${cpuQuotaMicros(limit)} ${CPU_PERIOD_MICROS}`)],
    [formatLimit(findLimit('memory'), ({ nanos }) => String(divideUp(nanos, UNIT)))],
    [admission.qos.class ? formatOomScore(subject, admission, container) : 'unknown'],
  ];
}

function describeRunTime(admission: Admission): string {
  if (!admission.qos.class) return '';
  const cores = findExclusiveCoreContainers(admission).map(({ name }) => name);
  const exclusive =
    cores.length > 0 ? ` Under the static CPU policy, ${joinWords(cores)} can get exclusive cores.` : '';
  return describeEviction(admission) + exclusive;
}

/** The `oom_score_adj` depends on the node's memory, so it is a range if the nodes differ or are unknown. */
function formatOomScore({ effectivePolicy }: Subject, admission: Admission, container: Container): string {
  const { all: nodes } = effectivePolicy.cluster.nodes;
  const sizes = new Set(nodes.map((node) => (node.memoryCapacity ?? node.allocatable.get('memory'))?.quantity?.nanos));
  if (sizes.size === 0) sizes.add(undefined);
  const scores = [...sizes].map((size) => oomScoreAdjustment(admission, container, size));
  const knownScores = scores.filter((score) => score !== undefined).sort((left, right) => left - right);
  if (knownScores.length < scores.length) return '3 to 999';
  return [...new Set([knownScores[0], knownScores.at(-1)])].join(' to ');
}

function describeEviction({ requests, qos, priorityClass }: Admission): string {
  if (priorityClass?.startsWith('system-')) return 'The kubelet does not evict a system-critical pod.';
  if (qos.class === 'Guaranteed')
    return 'The pod cannot exceed its memory request, so it is among the last to be evicted.';
  return requests.get('memory')?.nanos
    ? 'Under memory pressure, the pod is evicted early only if it uses more than it requests.'
    : 'With no memory request, the pod is among the first to be evicted under memory pressure.';
}
