// Summarises a release or a Helmfile that is not counted, so that `diff` can tell whether a change may affect its sizes.
import { groupBy } from '../../base/collections';
import { hashText } from '../../base/sha256';
import type { GapSummary } from '../../render/deployment';
import type { SourceResolver } from '../sources';
import { getData, type Place } from './documents';
import type { ReleaseValues } from './release-values';
import type { Release } from './releases';
import { getMergedValues, listLayers, type StateValues } from './state-values';
import { SIZE_KEY } from './unknowns';

/** A count, a quantity or a switch. A state value that holds one may become a size under any name. */
const AMOUNT = String.raw`(?:\d+(?:\.\d+)?(?:m|[kKMGT]i?)?|true|false)`;
const IS_AMOUNT = new RegExp(`^${AMOUNT}$`);
const DECIDING_LINE = new RegExp(
  [
    String.raw`\b(?:chart|version|installed\w*|condition|template)["']?:`,
    String.raw`^ {0,4}- +name:|\.ya?ml\b|\{\{-?\s*(?:if|else|range|with)\b`,
    String.raw`(?<!(?:tag|timeout)["']?): +["']?${AMOUNT}["']?\s*(?:[,}\]]|$)`,
  ].join('|'),
);

export function summarizeRelease(release: Release, values: ReleaseValues): GapSummary {
  const { data, state, place } = release;
  const places = [place, ...values.places];
  const skipped = [...values.failedTemplates, ...places.flatMap((item) => listSkippedActions(item, release))];
  const text = [...new Set(skipped)].join('\n');
  const usesAll = /Values(?![.\w])/.test(text);
  const digests =
    text === '' ? [] : release.evaluator.deployer.sources.workspace.memo.once(digestAmounts, state.values);
  const amounts = digests.filter(([key]) => usesAll || text.includes(key));
  const evaluated = values.places.filter(({ document }) => document.segments.length > 0 && !document.isStale);
  return {
    source: JSON.stringify([data.Chart, data.ChartVersion, listDecidingLines(text, SIZE_KEY), amounts]),
    values: values.values.filter((source) => 'text' in source),
    parameters: values.parameters,
    evaluatedFiles: [
      ...new Set([...evaluated, ...listLayers(state.values)].map(({ document }) => document.file)),
    ].filter((file) => !values.values.some((source) => 'file' in source && source.file === file)),
  };
}

/** Returns each top-level key of the state values that holds amounts or lists, with a digest of them. */
function digestAmounts(state: StateValues): [key: string, digest: string][] {
  const amounts = getMergedValues(state)
    .leaves()
    .filter(([, leaf]) => IS_AMOUNT.test(leaf.string() ?? '') || leaf.items().length > 0);
  return [...groupBy(amounts, ([[key = '']]) => key)].map(([key, leaves]) => {
    const text = JSON.stringify(leaves.map(([keys, { value }]) => [keys, value]));
    return [key, hashText(text)];
  });
}

/** Nothing is known of a Helmfile that could not be loaded, so each line that may decide a size counts. */
export function summarizeFiles(files: readonly string[], sources: SourceResolver): GapSummary {
  const source = JSON.stringify(files.flatMap((file) => listDecidingLines(sources.readFile(file) ?? '')));
  return { source, values: [], parameters: [], evaluatedFiles: [] };
}

/** Returns the text of the actions that became placeholders at a place, if they may set a size. */
function listSkippedActions(place: Place, { evaluator: { unknowns } }: Release): string[] {
  const { text, source, segments } = place.document;
  const content = segments.length > 0 ? JSON.stringify(getData(place).value ?? null) : '';
  if (!unknowns.find(content)) return [];
  return segments.flatMap(({ at, from, to }, index) => {
    const placeholder = unknowns.findPlaceholder(text.slice(at, segments[index + 1]?.at));
    const written = source.slice(source.lastIndexOf('\n', from) + 1, to);
    return placeholder !== undefined && content.includes(placeholder) && SIZE_KEY.test(written) ? written : [];
  });
}

function listDecidingLines(text: string, alsoWanted?: RegExp): string[] {
  const lines = text.split(/\r?\n/).map((line) => line.replace(/(?:^|\s)#.*/, '').trimEnd());
  return lines.filter((line) => DECIDING_LINE.test(line) || alsoWanted?.test(line)).map((line) => line.trim());
}
