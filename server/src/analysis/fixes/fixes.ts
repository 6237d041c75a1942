import { relativeTo } from '../../base/paths';
import type { Fix } from '../../rules/fix';
import type { Splice } from '../../syntax/edit/splice';
import { lineStart } from '../../syntax/lines';
import { splitDocuments } from '../../syntax/scan/split';
import { diagnose, type Diagnostic } from '../diagnostics/diagnose';
import type { Engine } from '../engine';
import { Trial, type Candidate, type Splices } from './trial';

/** A fix that has been tried, as text edits by file. */
export interface VerifiedFix {
  readonly title: string;
  readonly safe: boolean;
  readonly splices: Splices;
}

export type FixFilter = (diagnostic: Diagnostic, fix: Fix) => boolean;

/** What the user meant is restored in every file before anything is guessed, and a quota is raised only as a last resort. */
const STAGES = ['safe', 'text', 'object', 'shared', 'quota'] as const;
type Stage = (typeof STAGES)[number];

/** A fix can bring out the next finding, as a mended key does a bad value under it. */
const SPARE_ROUNDS = 30;

export function offersFor(engine: Engine, diagnostic: Diagnostic): VerifiedFix[] {
  const { file, removal, cause } = diagnostic;
  if (removal)
    return [{ title: 'Remove this suppression', safe: true, splices: new Map([[file, [{ ...removal, text: '' }]]]) }];
  return fixesOf(engine, diagnostic).flatMap(
    (fix) => offerOf(engine, file, fix, { clears: cause?.found, home: cause?.site.origin }) ?? [],
  );
}

export function offerOf(
  engine: Engine,
  file: string,
  { title, safe, edits }: Fix,
  purpose: Omit<Candidate, 'edits'>,
): VerifiedFix | undefined {
  const splices = Trial.run(engine, (trial) => trial.attempt([{ edits, ...purpose }]));
  if (!splices) return undefined;
  const { root } = engine.workspace.structure.projectOf(file);
  const elsewhere = [...splices.keys()].filter((path) => path !== file).map((path) => relativeTo(root, path));
  return { title: elsewhere.length > 0 ? `${title} in ${elsewhere.join(', ')}` : title, safe, splices };
}

function fixesOf(engine: Engine, { file, cause }: Diagnostic): readonly Fix[] {
  return cause?.site.exact ? (cause.found.finding.fixes?.(engine.startingValuesAt(file)) ?? []) : [];
}

/** Applies the wanted fixes until none is left, and edits only the given files. */
export function fixAll(engine: Engine, paths: readonly string[], isWanted: FixFilter): Splices {
  const editable = new Set(paths);
  return Trial.run(engine, (trial) => {
    for (const last of STAGES.slice(1)) {
      for (const path of paths) {
        for (let round = 0, rounds = SPARE_ROUNDS; round < rounds; round++) {
          const batches = batchesFor(engine, diagnose(engine, path), isWanted, last);
          if (round === 0) rounds += batches.length;
          if (!batches.some((batch) => applySome(engine, trial, batch, editable))) break;
        }
      }
    }
    return new Map(trial.changes().map(({ before, after }) => [before.path, splicesBetween(before.text, after)]));
  });
}

/** Findings about a shared quota or node go one by one, since one remedy may settle them all. */
function batchesFor(
  engine: Engine,
  diagnostics: readonly Diagnostic[],
  isWanted: FixFilter,
  last: Stage,
): Candidate[][][] {
  const choices = diagnostics.flatMap((diagnostic) => {
    const { cause } = diagnostic;
    const fixes = fixesOf(engine, diagnostic).filter((fix) => isWanted(diagnostic, fix));
    const candidates = fixes.map(({ edits }): Candidate => ({ edits, clears: cause?.found, home: cause?.site.origin }));
    return fixes.length > 0 ? [{ candidates, stage: stageOf(diagnostic, fixes) }] : [];
  });
  return STAGES.slice(0, STAGES.indexOf(last) + 1).flatMap((stage) => {
    const batch = choices.filter((choice) => choice.stage === stage).map(({ candidates }) => candidates);
    return stage === 'shared' || stage === 'quota' ? batch.map((candidates) => [candidates]) : [batch];
  });
}

function stageOf({ rule, cause }: Diagnostic, fixes: readonly Fix[]): Stage {
  if (fixes.every(({ safe }) => safe)) return 'safe';
  if (rule.together) return cause?.found.member?.object.type === 'quota' ? 'quota' : 'shared';
  return rule.alone ? 'object' : 'text';
}

/** Tries the first fix of every finding at once, and halves the batch to find those that fail. */
function applySome(engine: Engine, trial: Trial, all: readonly Candidate[][], editable: ReadonlySet<string>): boolean {
  // A document that this round has changed is diagnosed again in the next.
  const choices = all.filter(([first]) => first?.clears && engine.workspace.placements.placeOf(first.clears.manifest));
  const [only] = choices;
  if (!only) return false;
  if (choices.length === 1) return only.some((candidate) => trial.attempt([candidate], editable));
  if (
    trial.attempt(
      choices.flatMap((choice) => choice.slice(0, 1)),
      editable,
    )
  )
    return true;
  const half = choices.length >> 1;
  return [choices.slice(0, half), choices.slice(half)]
    .map((part) => applySome(engine, trial, part, editable))
    .includes(true);
}

/** One splice for each document that differs, of whole lines. Fixes never add or remove a document. */
function splicesBetween(before: string, after: string): Splice[] {
  const changed = splitDocuments(after).map(({ start, end }) => after.slice(start, end));
  return splitDocuments(before).flatMap(({ start, end }, index) => {
    const [old, now = ''] = [before.slice(start, end), changed[index]];
    if (old === now) return [];
    let head = 0;
    while (old[head] === now[head]) head++;
    head = lineStart(old, head);
    let tail = 0;
    while (tail < Math.min(old.length, now.length) - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
    tail = tail === 0 ? 0 : old.length - (old.indexOf('\n', old.length - tail) + 1 || old.length);
    return [{ start: start + head, end: end - tail, text: now.slice(head, now.length - tail) }];
  });
}
