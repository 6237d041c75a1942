import type { Analysis } from '../../analysis/analysis';
import type { ValueFlow } from '../../analysis/results';
import { groupBy, isDeepEqual, startsWith } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { displayExactly, joinWords, plural } from '../../kubernetes/formatting';
import { SIDES, toTotals, type Side } from '../../kubernetes/objects/amount';
import type { PodSet, Workload } from '../../kubernetes/objects/objects';
import { childOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import { getDistinctContainers, isWritten, type Container } from '../../kubernetes/objects/pod';
import { sortResourceNames } from '../../kubernetes/objects/resource-names';
import { hasSyntaxError, type Manifest } from '../../manifest/manifest';
import { BLOCK_KEY } from '../../manifest/readers/fragments';
import { isWrittenInPlace, listEntriesOnPath } from '../../syntax/tree';
import { addTotals, appendNoun, formatAmounts, formatPercent } from '../figures';
import { describeWhere, findContainer, isOverriddenCount, listDistinctSubjects } from '../outcomes';
import { findLargestShare, listQuotaShares } from '../quota-share';
import type { FieldHint, HintPart } from './hint';
import { listClassWordings, listCountWordings, summarizeSubjects, type HintSummary } from './summary';

/** Returns the hints of a pod set: its QoS class and requests, its injected sidecars, and each container's defaults. */
export function hintPodSet(analysis: Analysis, manifest: Manifest, object: Workload, podSet: PodSet): FieldHint[] {
  const subjects = analysis.listSubjects(object, podSet);
  const summary = summarizeSubjects(subjects);
  if (!summary) return [];
  // A pod set that is an item of a list has no key to put the hint after, so its count is used.
  const anchor =
    typeof podSet.origin.path.at(-1) === 'number' && podSet.count.written ? podSet.count.origin : podSet.origin;
  const hasOwnField = object.podSets.length > 1 && anchor.path.length > object.origin.path.length;
  const after = hasOwnField ? anchor : childOrigin(object.origin, 'kind');
  const hints = [buildSummaryHint(after.path, subjects, summary), ...hintInjected(manifest, podSet, subjects)];
  for (const container of podSet.spec?.containers.filter(isWritten) ?? [])
    for (const side of SIDES) {
      const defaults = subjects.map((subject) => listDefaults(analysis, subject, container.name, side));
      hints.push(...hintDefaults(manifest, container, side, defaults));
    }
  return hints;
}

/** Builds the hint of a replica count if `quotaShare` is given, even empty. Otherwise, the hint shows the QoS class. */
function buildSummaryHint(
  after: FieldPath,
  subjects: readonly Subject[],
  summary: HintSummary,
  quotaShare?: string,
): FieldHint {
  const wordings = quotaShare === undefined ? listClassWordings(summary) : listCountWordings(summary, quotaShare);
  return { after, subjects, wordings };
}

/** Returns a hint such as "+ istio-proxy injected: 100m CPU, 128Mi", after the `containers` key. */
function hintInjected(manifest: Manifest, { spec }: PodSet, subjects: readonly Subject[]): FieldHint[] {
  const listInjected = ({ prediction: { admission } }: Subject): Container[] =>
    admission ? getDistinctContainers(admission.pod).filter(({ addedBy }) => addedBy?.isInjected) : [];
  const injectedSubjects = subjects.filter((subject) => listInjected(subject).length > 0);
  const after = spec && childOrigin(spec.origin, 'containers').path;
  if (!after || !injectedSubjects[0] || !isWrittenInPlace(manifest.root, after)) return [];
  const names = [...new Set(injectedSubjects.flatMap(listInjected).map(({ name }) => name))];
  const [requestsText, otherRequestsText] = new Set(
    injectedSubjects.map((subject) => {
      const requests = listInjected(subject).map(({ resources }) => toTotals(resources.requests));
      return formatAmounts(addTotals(requests)).join(', ');
    }),
  );
  const where = injectedSubjects.length < subjects.length ? describeWhere(injectedSubjects) : '';
  // The sidecars' requests are shown only if they are the same in every environment.
  const suffixes = requestsText && otherRequestsText === undefined ? [`: ${requestsText}`, ''] : [''];
  const wordings = [joinWords(names), plural(names.length, 'sidecar')].flatMap((sidecars) =>
    suffixes.map((suffix) => `+ ${sidecars} injected${where}${suffix}`),
  );
  return [{ after, wordings }];
}

/** Shows a container's defaults, but only if they are the same in every environment. The hover shows the others. */
function hintDefaults(manifest: Manifest, container: Container, side: Side, byEnvironment: HintPart[][]): FieldHint[] {
  const [defaults = [], ...others] = byEnvironment;
  const listTexts = (parts: readonly HintPart[]): string[] => parts.map(({ text }) => text);
  if (defaults.length === 0 || others.some((parts) => !isDeepEqual(listTexts(parts), listTexts(defaults)))) return [];
  // Requests and limits go on separate lines if possible, because a line has little room for hints.
  const places = [
    childOrigin(container.resources.origin, side),
    ...(side === 'limits' ? [container.resources.origin, childOrigin(container.origin, 'image')] : []),
  ];
  const buildWording = (count: number): HintPart[] => [
    ...defaults.slice(0, count).flatMap((part, index) => [{ text: index === 0 ? `default ${side}: ` : ', ' }, part]),
    ...(count < defaults.length ? [{ text: ` +${defaults.length - count}` }] : []),
  ];
  const after = (places.find(({ path }: Origin) => isWrittenInPlace(manifest.root, path)) ?? container.origin).path;
  const wordings = defaults.map((_, index) => buildWording(defaults.length - index));
  return [{ after, wordings: [...wordings, `default ${side}`] }];
}

function listDefaults(analysis: Analysis, subject: Subject, container: string, side: Side): HintPart[] {
  const amounts = findContainer({ subject, container })?.resources[side];
  return sortResourceNames(amounts?.keys() ?? []).flatMap((resource) => {
    const amount = amounts?.get(resource);
    if (amount?.via !== 'limit-range' && amount?.via !== 'tool') return [];
    const text = appendNoun(resource, amount.quantity ? displayExactly(resource, amount.quantity.nanos) : 'unknown');
    return [{ text, location: analysis.locate(amount) }];
  });
}

/** Returns the hints of a values file, a patch or a deployer (such as a HelmRelease) on resources and replicas. */
export function* hintSizeFields(analysis: Analysis, manifest: Manifest): Task<FieldHint[]> {
  if (hasSyntaxError(manifest)) return [];
  // A workload in a template already has a hint on its kind.
  const partsWithHint = manifest.parts.filter((part) => analysis.listSubjects(part).length > 0);
  // A flow links a value in this file (`place`) to a rendered field that it affects (`field`).
  const flows = (yield* analysis.listValueFlows(manifest)).filter(
    ({ place, field }) =>
      field.path.at(-1) !== 'maxReplicas' && !partsWithHint.some(({ origin }) => startsWith(place.path, origin.path)),
  );
  const blockPaths = flows.filter(({ kind }) => kind === 'block').map(({ place }) => place.path);
  // A hint goes on the block of resources around the value, or else on the value itself.
  const findAnchor = ({ place: { path } }: ValueFlow): FieldPath =>
    blockPaths.find((block) => startsWith(path, block)) ??
    path.slice(0, path.findLastIndex((key) => BLOCK_KEY.test(String(key))) + 1 || path.length);
  return yield* flatMapTask(groupBy(flows, (flow) => findAnchor(flow).join('\0')).values(), function* (group) {
    const [after, subjects] = [findAnchor(group[0]), listDistinctSubjects(group)];
    const summary = summarizeSubjects(subjects);
    const isWrittenHere =
      isWrittenInPlace(manifest.root, after.slice(0, -1)) && !listEntriesOnPath(manifest.root, after).at(-1)?.merged;
    if (!summary || !isWrittenHere) return [];
    if (group[0].kind !== 'count') {
      const containers = group.flatMap(({ container }) => container ?? []);
      return [{ ...buildSummaryHint(after, subjects, summary), containers }];
    }
    if (isOverriddenCount(manifest, group))
      return [{ after, wordings: listCountWordings(summary, '').map((text) => `overridden · ${text}`) }];
    const percents = yield* flatMapTask(subjects, function* (subject) {
      const share = findLargestShare(yield* listQuotaShares(analysis, subject));
      return share && Number.isFinite(share.workloadPercent) ? [share.workloadPercent] : [];
    });
    const share = percents.length > 0 ? `${subjects.length > 1 ? '≤' : ''}${formatPercent(Math.max(...percents))}` : '';
    return [buildSummaryHint(after, subjects, summary, share)];
  });
}
