// The details of a workload's hover: cgroup values, eviction, and the policy and nodes that were taken into account.
import type { Analysis } from '../../analysis/analysis';
import { groupBy, uniqueBy } from '../../base/collections';
import { relativeTo } from '../../base/paths';
import type { Subject } from '../../capacity/predictions';
import { nameOrigin } from '../../kubernetes/objects/objects';
import { plural } from '../../kubernetes/units';
import { cite } from '../../rules/citations';
import { assumptionOf } from '../../rules/estimates';
import { citeNodes } from '../../rules/scheduling/node-words';
import { isCertainLink, sourcesOf } from '../../targets/policy/effective-policy';
import { policyNameOf } from '../../targets/policy/named-policy';
import { joinLines, line, link, toPlainText, type Block, type Line } from '../markup';
import { createLabeller, type Outcome } from '../outcomes';
import { buildCgroupCells, CGROUP_HEADER, describeRunTime } from './runtime';

const MAX_POLICIES_LISTED = 10;
const MAX_DETAIL_ROWS = 30;

export const NOT_MODELLED = 'Pod affinity, topology spread, host ports and volumes are not modelled.';

export function describeDetails(analysis: Analysis, allOutcomes: readonly Outcome[]): Block[] {
  const outcomes = allOutcomes.slice(0, MAX_DETAIL_ROWS);
  const perOutcome = outcomes.flatMap(({ subject, container }) => {
    const { admission } = subject.prediction;
    return (admission?.pod.containers ?? [])
      .filter(({ name }) => name === (container ?? name))
      .map((admitted) => ({
        subject,
        container: admitted.name,
        cells: admission ? buildCgroupCells(subject, admission, admitted) : [],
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
    { table: [[[], ...CGROUP_HEADER], ...rows], figuresFrom: 1 },
    ...buildParagraphs(({ prediction: { admission } }) => (admission ? [describeRunTime(admission)] : [])),
    ...buildParagraphs(({ prediction }) => [assumptionOf(prediction) ?? '']),
    ...buildParagraphs((subject) => describeCountedPolicy(analysis, subject)),
    ...buildParagraphs((subject) => describeNodes(analysis, subject)),
    ...buildParagraphs((subject) => [analysis.describeMissingMeasurement(subject) ?? '']),
  ];
}

/** Lists the policy objects that a prediction took into account, with their files. */
function describeCountedPolicy(analysis: Analysis, subject: Subject): Line {
  const { targetObject, effectivePolicy, prediction } = subject;
  const counted = sourcesOf(effectivePolicy)
    .slice(0, MAX_POLICIES_LISTED)
    .map((source) => {
      const policy = source.object;
      const definitionCount = effectivePolicy.byName.get(policyNameOf(policy))?.rivalCount ?? 0;
      const location = analysis.locationOf({ origin: nameOrigin(policy) });
      const file = link(relativeTo(targetObject.binding.target.project.root, location?.file ?? ''), location);
      const notes = [
        isCertainLink(targetObject, source) ? '' : ', a guess',
        definitionCount > 1 ? ', one of several definitions' : '',
      ];
      return line`${cite(subject, policy)} in ${file}${notes}`;
    });
  const { rangesUnknown, quotasUnknown } = prediction.policy;
  const unknown = rangesUnknown || quotasUnknown ? ' Some policy could not be read.' : '';
  if (counted.length === 0) return [`No LimitRange or quota in view applies.${unknown}`];
  return line`Policy counted: ${joinLines(counted, '; ')}.${unknown}`;
}

function describeNodes(analysis: Analysis, subject: Subject): Line {
  const placement = analysis.placementOf(subject);
  if (!placement?.wanted) return [];
  const { fitting, wanted, nodeCount, exact } = placement;
  return line`${exact ? '' : 'At most '}${fitting} of ${plural(wanted, 'pod')} would fit the ${plural(nodeCount, 'known node')}${citeNodes(subject)}. ${NOT_MODELLED}`;
}
