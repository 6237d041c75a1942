import type { Analysis } from '../../analysis/analysis';
import type { Feed } from '../../analysis/results';
import { groupBy, isDeepEqual, startsWith } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { addInto, SIDES, totalsOf, type Side, type Total } from '../../kubernetes/objects/amount';
import type { PodSet, Workload } from '../../kubernetes/objects/objects';
import { childOf, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import { distinctContainersOf, isWritten, type Container } from '../../kubernetes/objects/pod';
import { inUsualOrder } from '../../kubernetes/objects/resource-names';
import { displayExactly, listed } from '../../kubernetes/units';
import { isHalfTyped, type Manifest } from '../../manifest/manifest';
import { BLOCK_KEY } from '../../manifest/readers/fragments';
import { entriesAlong, isOwnText } from '../../syntax/tree';
import { appendNoun, formatAmounts, formatPercent } from '../figures';
import { containerOf, inEnvironments, isOverriddenCount, subjectsOf, targetsOf } from '../outcomes';
import { findLargestShare, listQuotaShares } from '../quota-share';
import type { FieldHint, HintPart } from './field-hint';
import { classWordings, countWordings, summaryOf, type Summary } from './summary';

/** On a workload: its class and requests, and the defaults that each container is given. */
export function onPodSet(analysis: Analysis, manifest: Manifest, object: Workload, podSet: PodSet): FieldHint[] {
  const deployed = analysis.viewsOf(object, podSet);
  const summary = summaryOf(deployed);
  if (!summary) return [];
  // A set that is an item of a list has no key of its own to stand beside.
  const own =
    typeof podSet.origin.path.at(-1) === 'number' && podSet.count.written ? podSet.count.origin : podSet.origin;
  const after =
    object.podSets.length > 1 && own.path.length > object.origin.path.length ? own : childOf(object.origin, 'kind');
  return [
    summingUp(after.path, deployed, summary, classWordings),
    ...onInjected(manifest, podSet, deployed),
    ...(podSet.spec?.containers ?? [])
      .filter(isWritten)
      .flatMap((container) => SIDES.flatMap((side) => onDefaults(analysis, manifest, deployed, container, side))),
  ];
}

function summingUp(
  after: FieldPath,
  subjects: readonly Subject[],
  summary: Summary,
  wordingsOf: (summary: Summary) => string[],
): FieldHint {
  return { after, subjects, wordings: wordingsOf(summary), briefWordings: wordingsOf({ ...summary, where: '' }) };
}

/** "+ istio-proxy injected: 100m CPU, 128Mi", beside the containers that are written. */
function onInjected(manifest: Manifest, { spec }: PodSet, subjects: readonly Subject[]): FieldHint[] {
  const injectedInto = ({ prediction: { admission } }: Subject): Container[] =>
    admission ? distinctContainersOf(admission.pod).filter(({ addedBy }) => addedBy?.isInjected) : [];
  const affected = subjects.filter((subject) => injectedInto(subject).length > 0);
  const after = spec && childOf(spec.origin, 'containers').path;
  if (!after || !affected[0] || !isOwnText(manifest.root, after)) return [];
  const names = [...new Set(affected.flatMap(injectedInto).map(({ name }) => name))];
  const [size, otherSize] = new Set(
    affected.map((subject) => {
      const requests = injectedInto(subject).map(({ resources }) => totalsOf(resources.requests));
      return formatAmounts(requests.reduce(addInto, new Map<string, Total>())).join(', ');
    }),
  );
  const where = affected.length < subjects.length ? inEnvironments(targetsOf(affected)) : '';
  const wordings = [listed(names), `${names.length} ${names.length > 1 ? 'sidecars' : 'sidecar'}`].flatMap((who) => [
    ...(size && otherSize === undefined ? [`+ ${who} injected${where}: ${size}`] : []),
    `+ ${who} injected${where}`,
  ]);
  return [{ after, wordings }];
}

/** Only where they are the same in every environment. The hover has the rest. */
function onDefaults(
  analysis: Analysis,
  manifest: Manifest,
  subjects: readonly Subject[],
  container: Container,
  side: Side,
): FieldHint[] {
  const [defaults = [], ...others] = subjects.map((subject) => defaultsOf(analysis, subject, container.name, side));
  const textsOf = (parts: readonly HintPart[]): string[] => parts.map(({ text }) => text);
  if (defaults.length === 0 || others.some((other) => !isDeepEqual(textsOf(other), textsOf(defaults)))) return [];
  // Each side gets a line of its own where it can, since a line has little room.
  const places = [
    childOf(container.resources.origin, side),
    ...(side === 'limits' ? [container.resources.origin, childOf(container.origin, 'image')] : []),
  ];
  const wordingWith = (count: number): HintPart[] => [
    ...defaults.slice(0, count).flatMap((part, index) => [{ text: index === 0 ? `default ${side}: ` : ', ' }, part]),
    ...(count < defaults.length ? [{ text: ` +${defaults.length - count}` }] : []),
  ];
  const after = (places.find(({ path }: Origin) => isOwnText(manifest.root, path)) ?? container.origin).path;
  return [
    { after, wordings: [...defaults.map((_, index) => wordingWith(defaults.length - index)), `default ${side}`] },
  ];
}

function defaultsOf(analysis: Analysis, subject: Subject, container: string, side: Side): HintPart[] {
  const amounts = containerOf({ subject, container })?.resources[side];
  return inUsualOrder(amounts?.keys() ?? []).flatMap((resource) => {
    const amount = amounts?.get(resource);
    if (amount?.via !== 'limit-range' && amount?.via !== 'tool') return [];
    const text = appendNoun(resource, amount.quantity ? displayExactly(resource, amount.quantity.nanos) : 'unknown');
    return [{ text, location: analysis.locationOf(amount) }];
  });
}

/** In a values file, a patch or a deployer: what each block and each count comes to. */
export function* onSizes(analysis: Analysis, manifest: Manifest): Task<FieldHint[]> {
  if (isHalfTyped(manifest)) return [];
  // A template's workload has the hint on its kind.
  const described = manifest.parts.filter((part) => analysis.viewsOf(part).length > 0);
  const feeds = (yield* analysis.feedsIn(manifest)).filter(
    ({ place, field }) =>
      field.path.at(-1) !== 'maxReplicas' && !described.some(({ origin }) => startsWith(place.path, origin.path)),
  );
  const blocks = feeds.filter(({ kind }) => kind === 'block').map(({ place }) => place.path);
  const homeOf = ({ place: { path } }: Feed): FieldPath =>
    blocks.find((block) => startsWith(path, block)) ??
    path.slice(0, path.findLastIndex((key) => BLOCK_KEY.test(String(key))) + 1 || path.length);
  return yield* flatMapTask(groupBy(feeds, (feed) => homeOf(feed).join('\0')).values(), function* (own) {
    const [after, subjects] = [homeOf(own[0]), subjectsOf(own)];
    const summary = summaryOf(subjects);
    const isWrittenHere =
      isOwnText(manifest.root, after.slice(0, -1)) && !entriesAlong(manifest.root, after).at(-1)?.merged;
    if (!summary || !isWrittenHere) return [];
    if (own[0].kind !== 'count') return [summingUp(after, subjects, summary, classWordings)];
    if (isOverriddenCount(manifest, own))
      return [{ after, wordings: countWordings(summary, '').map((text) => `overridden · ${text}`) }];
    const percents = yield* flatMapTask(subjects, function* (subject) {
      const share = findLargestShare(yield* listQuotaShares(analysis, subject));
      return share && Number.isFinite(share.workloadPercent) ? [share.workloadPercent] : [];
    });
    const share = percents.length > 0 ? `${subjects.length > 1 ? '≤' : ''}${formatPercent(Math.max(...percents))}` : '';
    return [summingUp(after, subjects, summary, (one) => countWordings(one, share))];
  });
}
