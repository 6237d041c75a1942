// What few people need of a workload: cgroup values, eviction, and the policy and nodes that were counted.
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
import { labellerOf, type Outcome } from '../outcomes';
import { CGROUP_HEAD, cgroupCells, describeRunTime } from './runtime';

const MOST_LISTED = 10;
const MOST_ROWS = 30;

export const NOT_MODELLED = 'Pod affinity, topology spread, host ports and volumes are not modelled.';

export function describeDetails(analysis: Analysis, all: readonly Outcome[]): Block[] {
  const outcomes = all.slice(0, MOST_ROWS);
  const inEach = outcomes.flatMap(({ subject, container }) => {
    const { admission } = subject.prediction;
    return (admission?.pod.containers ?? [])
      .filter(({ name }) => name === (container ?? name))
      .map((one) => ({ subject, container: one.name, cells: admission ? cgroupCells(subject, admission, one) : [] }));
  });
  // Environments need rows of their own only where a container's values differ between them.
  const distinct = uniqueBy(inEach, ({ container, cells }) => toPlainText([[container], ...cells]));
  const containers = new Set(distinct.map(({ container }) => container)).size === distinct.length ? distinct : inEach;
  const nameOf = containers.length > 1 ? labellerOf(containers) : ({ container = '' }: Outcome): string => container;
  const rows = containers.slice(0, MOST_ROWS).map((one) => [[nameOf(one)], ...one.cells]);
  const labelOf = labellerOf(outcomes);
  /** Says each thing once, and names the outcomes that it holds for unless that is all. */
  const paragraphs = (describe: (subject: Subject) => Line): Line[] => {
    const texts = outcomes.map((outcome) => ({ label: labelOf(outcome), text: describe(outcome.subject) }));
    return [...groupBy(texts, ({ text }) => toPlainText([text]))].flatMap(([words, own]) => {
      const labels = own.length < texts.length ? `${own.map(({ label }) => label).join(', ')}: ` : '';
      return words ? [line`${labels}${own[0].text}`] : [];
    });
  };
  return [
    { table: [[[], ...CGROUP_HEAD], ...rows], figuresFrom: 1 },
    ...paragraphs(({ prediction: { admission } }) => (admission ? [describeRunTime(admission)] : [])),
    ...paragraphs(({ prediction }) => [assumptionOf(prediction) ?? '']),
    ...paragraphs((subject) => describeCounted(analysis, subject)),
    ...paragraphs((subject) => describeNodes(analysis, subject)),
    ...paragraphs((subject) => [analysis.describeMissingMeasurement(subject) ?? '']),
  ];
}

/** Which policy files a prediction took into account. */
function describeCounted(analysis: Analysis, subject: Subject): Line {
  const { targetObject, effectivePolicy, prediction } = subject;
  const counted = sourcesOf(effectivePolicy)
    .slice(0, MOST_LISTED)
    .map((source) => {
      const policy = source.object;
      const rivals = effectivePolicy.byName.get(policyNameOf(policy))?.rivalCount ?? 0;
      const location = analysis.locationOf({ origin: nameOrigin(policy) });
      const file = link(relativeTo(targetObject.binding.target.project.root, location?.file ?? ''), location);
      const notes = [
        isCertainLink(targetObject, source) ? '' : ', a guess',
        rivals > 1 ? ', one of several definitions' : '',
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
