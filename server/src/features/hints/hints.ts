import type { Analysis } from '../../analysis/analysis';
import { groupBy, startsWith, uniqueBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { ResourceQuota } from '../../kubernetes/objects/objects';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { chargeKey } from '../../kubernetes/quota/keys';
import { locate } from '../../manifest/locate';
import type { Manifest } from '../../manifest/manifest';
import type { Range } from '../../syntax/lines';
import { nodeAt } from '../../syntax/tree';
import { describeQuotaUse, formatPercent } from '../figures';
import { rankLineUses } from '../hover/policy';
import { printable } from '../markup';
import { UNCLAIMED_REMEDY } from '../not-counted';
import { describeEnvironments } from '../outcomes';
import type { FieldHint, Hint, HintPart } from './hint';
import { addChangeToHint } from './summary';
import { hintMeasuredUse } from './usage';
import { hintPodSet, hintSizeFields } from './workload';

/** VS Code cuts off the hints of a line after this many characters. */
const ROOM_ON_A_LINE = 43;

/** `baseline` is the workspace at the last commit. */
export function* hintsIn(analysis: Analysis, path: string, range: Range, baseline?: Analysis): Task<Hint[]> {
  const source = analysis.fileAt(path);
  if (!source) return [];
  const [from, to] = [source.lines.offsetAt(range.start), source.lines.offsetAt(range.end)];
  const visible = source.manifests.filter(
    ({ manifest, offset }) => offset <= to && offset + manifest.text.length >= from,
  );
  const placed = yield* flatMapTask(visible, function* ({ manifest, offset }) {
    const ofObjects = yield* flatMapTask([...manifest.objects, ...manifest.parts], function* (object): Task<
      FieldHint[]
    > {
      yield;
      if (object.type === 'quota') return yield* hintQuota(analysis, manifest, object);
      const ofPods =
        object.type === 'workload'
          ? object.podSets.flatMap((podSet) => hintPodSet(analysis, manifest, object, podSet))
          : [];
      const isLeftOut = object.uncountedBlock && manifest.objects.includes(object);
      return [...ofPods, ...(isLeftOut ? [{ after: object.uncountedBlock.path, wordings: ['(not counted)'] }] : [])];
    });
    // A total would be too small while some of the releases that take the size are not rendered.
    const pending = yield* analysis.listPendingSizes(manifest);
    return [
      ...ofObjects,
      ...(yield* hintSizeFields(analysis, manifest)),
      ...(yield* hintMeasuredUse(analysis, manifest)),
    ]
      .filter(({ after }) => !pending.some((path) => startsWith(path, after)))
      .map((hint) => ({ at: endOfField(manifest, hint.after) + offset, hint }))
      .filter(({ at }) => from <= at && at <= to)
      .map(({ at, hint }) => {
        const { wordings, tooltip, hover } = baseline ? addChangeToHint(analysis, baseline, hint) : hint;
        return {
          position: source.lines.positionAt(at),
          wordings: source.text[at - 1] === ':' ? wordings : wordings.map(setOff),
          tooltip,
          hover,
        };
      });
  });
  const byLine = groupBy(placed, ({ position }) => position.line);
  const unclaimed = hintUnclaimedSizes(analysis, path, range).filter(({ position }) => !byLine.has(position.line));
  return [...[...byLine.values()].flatMap(fitted), ...unclaimed];
}

/** Each hint in the fullest wording that leaves room for the shortest of the next, or for itself at least. */
function fitted(hints: readonly (Omit<Hint, 'parts'> & Pick<FieldHint, 'wordings'>)[]): Hint[] {
  const lengthOf = (parts: readonly HintPart[] = []): number => parts.reduce((sum, { text }) => sum + text.length, 0);
  const choices = hints.map(({ wordings }) => wordings.map((one) => (typeof one === 'string' ? [{ text: one }] : one)));
  let room = ROOM_ON_A_LINE;
  return hints.flatMap(({ position, tooltip, hover }, index) => {
    const within = (most: number): readonly HintPart[] | undefined =>
      choices[index]?.find((parts) => lengthOf(parts) <= most);
    const parts = within(room - lengthOf(choices[index + 1]?.at(-1))) ?? within(room);
    room -= lengthOf(parts);
    return parts
      ? [
          {
            position,
            tooltip: tooltip && printable(tooltip),
            hover,
            parts: parts.map((part) => ({ ...part, text: printable(part.text) })),
          },
        ]
      : [];
  });
}

/** `replicas: 3` and a hint of `3 pods` would read as 33. */
function setOff<T>(wording: T): T | string {
  return typeof wording === 'string' && /^[+-]?\d/.test(wording) ? `· ${wording}` : wording;
}

/** After a value, or after the colon of a key. */
function endOfField(manifest: Manifest, path: FieldPath): number {
  const { end } = locate(manifest, path);
  return end + (/^:(?: *\{ *\})?/.exec(manifest.text.slice(end, end + 20))?.[0].length ?? 0);
}

/** Shows the use of each quota line, in the environment where it is fullest. */
function* hintQuota(analysis: Analysis, manifest: Manifest, quota: ResourceQuota): Task<FieldHint[]> {
  const uses = yield* analysis.usesOf(quota);
  return [...quota.hard].flatMap(([key, { origin }]) => {
    const [fullest] = rankLineUses(analysis, uses, key);
    if (!fullest || !chargeKey(key) || !nodeAt(manifest.root, origin.path)) return [];
    const { use, hard, percent, isComplete } = fullest;
    const used = use.totals.total(key);
    const full = describeQuotaUse(key, used, hard, isComplete);
    const bound = isComplete && used.exact ? '' : 'at least ';
    const short = Number.isFinite(percent) ? `${bound}${formatPercent(percent)} used` : 'over';
    const texts = [full, full.replace(/,.*/, ''), short];
    return [
      { after: origin.path, wordings: [...texts.map((text) => text + describeEnvironments([use.target])), ...texts] },
    ];
  });
}

const UNCLAIMED_TOOLTIP = `No known workload uses this size, so it is in no total and is not checked against quotas. ${UNCLAIMED_REMEDY}`;

/** Marks the sizes that are in no total because nothing is known to deploy their file, with one hint per line. */
function hintUnclaimedSizes(analysis: Analysis, path: string, { start, end }: Range): Hint[] {
  const positions = analysis.locateUnclaimedSizes(path).map(({ range }) => range.end);
  const visible = positions.filter(({ line }) => start.line <= line && line <= end.line);
  return uniqueBy(visible.toReversed(), ({ line }) => line)
    .toReversed()
    .map((position) => ({ position, parts: [{ text: '(not counted)' }], tooltip: UNCLAIMED_TOOLTIP }));
}
