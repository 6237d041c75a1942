// Inlay hints. Each hint comes in several wordings, and this file picks those that fit on the line.
import type { Analysis } from '../../analysis/analysis';
import { groupBy, startsWith } from '../../base/collections';
import type { Task } from '../../base/task';
import type { ResourceQuota } from '../../kubernetes/objects/objects';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { normalizeQuotaKey } from '../../kubernetes/quota/keys';
import { locate } from '../../manifest/locate';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { lineEnd, type Range } from '../../syntax/lines';
import { getNode } from '../../syntax/tree';
import { describeQuotaUse, formatPercent } from '../figures';
import { rankLineUses } from '../hover/policy';
import { toPrintable } from '../markup';
import { explainUncountedSize } from '../not-counted';
import { describeEnvironments } from '../outcomes';
import { explainPinned, listPinnedHintWordings } from '../pins';
import { hintUnfetchedBlocks } from '../unfetched-blocks';
import { type HintChange, describeChangeOfHint } from './change';
import type { FieldHint, Hint, HintPart } from './hint';
import { hintSizeStates } from './sizes';
import { hintMeasuredUse } from './usage';
import { hintPodSet, hintSizeFields } from './workload';

/** VS Code's default length for a line's hints. The extension raises it, to leave room for a change to be appended. */
const MAX_LENGTH_PER_LINE = 43;

interface PlacedHint extends Omit<Hint, 'parts'> {
  readonly wordings: readonly (readonly HintPart[])[];
  readonly change?: HintChange | undefined;
}

/** Lists the hints in a range. `baseline` is the workspace at the last commit, with which changes are shown. */
export function* listInlayHints(analysis: Analysis, path: string, range: Range, baseline?: Analysis): Task<Hint[]> {
  const source = analysis.fileAt(path);
  if (!source) return [];
  const [from, to] = [source.lines.offsetAt(range.start), source.lines.offsetAt(range.end)];
  const placedHints: PlacedHint[] = [];
  for (const { manifest, offset } of source.manifests) {
    if (offset > to || offset + manifest.text.length < from) continue;
    for (const hint of yield* listFieldHints(analysis, manifest)) {
      const end = findEndOfField(manifest, hint.after) + offset;
      if (end < from || end > to) continue;
      const change = baseline && describeChangeOfHint(analysis, baseline, hint);
      const wordings = hint.wordings.map((wording) => toParts(wording, source.text[end - 1] !== ':'));
      placedHints.push({ ...hint, position: source.lines.positionAt(end), wordings, change });
    }
  }
  placedHints.push(...hintPinnedFile(analysis, source, range));
  const byLine: Map<number, PlacedHint[]> = groupBy(placedHints, ({ position }) => position.line);
  for (const { position, word, tooltip } of yield* hintSizeStates(analysis, path, range)) {
    const onLine = byLine.get(position.line) ?? [];
    const said = onLine.find(({ wordings }) => wordings.at(-1)?.some(({ text }) => text.includes(word)));
    const explained = onLine.map((hint) => (hint === said ? { ...hint, tooltip: hint.tooltip ?? tooltip } : hint));
    byLine.set(
      position.line,
      said ? explained : [...onLine, { position, tooltip, wordings: [[{ text: `(${word})` }]] }],
    );
  }
  return [...byLine.values()].flatMap(fitOnLine);
}

function* listFieldHints(analysis: Analysis, manifest: Manifest): Task<FieldHint[]> {
  const hints: FieldHint[] = [];
  for (const object of [...manifest.objects, ...manifest.parts]) {
    yield;
    if (object.type === 'quota') hints.push(...(yield* hintQuota(analysis, manifest, object)));
    if (object.type === 'workload')
      hints.push(...object.podSets.flatMap((podSet) => hintPodSet(analysis, manifest, object, podSet)));
    const gap = object.type !== 'quota' && manifest.objects.includes(object) && analysis.findGap(object);
    if (gap && object.uncountedBlock)
      hints.push({
        after: object.uncountedBlock.path,
        wordings: ['(not counted)'],
        tooltip: explainUncountedSize(gap),
      });
  }
  // Drop the hint of a value while a release that uses it is not rendered yet, because its total would be too small.
  const pendingPaths = yield* analysis.listPendingSizes(manifest);
  return hints
    .concat(yield* hintSizeFields(analysis, manifest), yield* hintMeasuredUse(analysis, manifest))
    .concat(hintUnfetchedBlocks(analysis, manifest))
    .filter(({ after }) => !pendingPaths.some((path) => startsWith(path, after)));
}

/** Names the environments that an edit to the file does not reach, once, on its first line of content. */
function hintPinnedFile(analysis: Analysis, { path, text, lines }: SourceFile, { start, end }: Range): PlacedHint[] {
  const position = lines.positionAt(lineEnd(text, Math.max(0, text.search(/^(?!---)[^\s#]/m))));
  const pinned = start.line <= position.line && position.line <= end.line ? analysis.listPinnedEnvironments(path) : [];
  if (pinned.length === 0) return [];
  return [
    {
      position,
      wordings: listPinnedHintWordings(pinned).map((wording) => toParts(wording, false)),
      tooltip: explainPinned(pinned),
    },
  ];
}

/** Gives each hint of a line its longest wording that leaves room for the next hint or, failing that, fits at all. */
function fitOnLine(hints: readonly PlacedHint[]): Hint[] {
  const measure = (parts: readonly HintPart[] = []): number => parts.reduce((sum, { text }) => sum + text.length, 0);
  let room = MAX_LENGTH_PER_LINE;
  return hints.flatMap(({ position, wordings, change, tooltip = change?.tooltip, hover }, index) => {
    const findWithin = (length: number): readonly HintPart[] | undefined =>
      wordings.find((parts) => measure(parts) <= length);
    const chosen = findWithin(room - measure(hints[index + 1]?.wordings.at(-1))) ?? findWithin(room);
    room -= measure(chosen);
    const parts = chosen
      ?.concat(change ? { text: ` · ${change.text}` } : [])
      .map((part) => ({ ...part, text: toPrintable(part.text) }));
    return parts ? { position, tooltip: tooltip && toPrintable(tooltip), hover, parts } : [];
  });
}

/** A number that follows a value gets a separator, because `replicas: 3` and the hint `3 pods` would read as 33. */
function toParts(wording: string | readonly HintPart[], followsValue: boolean): readonly HintPart[] {
  if (typeof wording !== 'string') return wording;
  return [{ text: followsValue && /^[+-]?\d/.test(wording) ? `· ${wording}` : wording }];
}

/** Returns the offset after a field's value, or after the colon of its key. */
function findEndOfField(manifest: Manifest, path: FieldPath): number {
  const { end } = locate(manifest, path);
  // An empty map (`{}`) after the colon is skipped too.
  return end + (/^:(?: *\{ *\})?/.exec(manifest.text.slice(end, end + 20))?.[0].length ?? 0);
}

/** Shows the use of each quota line, in the environment where it is fullest. */
function* hintQuota(analysis: Analysis, manifest: Manifest, quota: ResourceQuota): Task<FieldHint[]> {
  const uses = yield* analysis.listQuotaUses(quota);
  return [...quota.hard].flatMap(([key, { origin }]) => {
    const [fullest] = rankLineUses(analysis, uses, key);
    if (!fullest || !normalizeQuotaKey(key) || !getNode(manifest.root, origin.path)) return [];
    const { use, hard, percent, isComplete } = fullest;
    const used = use.totals.total(key);
    const fullText = describeQuotaUse(key, used, hard, isComplete);
    const bound = isComplete && used.exact ? '' : 'at least ';
    const shortText = Number.isFinite(percent) ? `${bound}${formatPercent(percent)} used` : 'over';
    const texts = [fullText, fullText.replace(/,.*/, ''), shortText];
    const where = describeEnvironments([use.target]);
    return [{ after: origin.path, wordings: [...texts.map((text) => text + where), ...texts] }];
  });
}
