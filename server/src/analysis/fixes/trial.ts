import { getOrCreate, groupBy } from '../../base/collections';
import { finish } from '../../base/task';
import type { Origin } from '../../kubernetes/objects/origin';
import { locate } from '../../manifest/locate';
import type { Manifest } from '../../manifest/manifest';
import { readSourceFile, type SourceFile } from '../../manifest/source-file';
import type { Edit } from '../../rules/fix';
import { applySplices, splice, type Splice } from '../../syntax/edit/splice';
import { parse } from '../../syntax/parse/parse';
import { isSnapshotFile } from '../../targets/snapshot';
import type { Found } from '../diagnostics/checker';
import type { Engine } from '../engine';
import { withSource } from './rendered-edits';

export type Splices = ReadonlyMap<string, readonly Splice[]>;

export interface Candidate {
  readonly edits: readonly Edit[];
  /** The finding that must go. A refactoring has none. */
  readonly clears?: Found | undefined;
  /** Where the user sees the finding. */
  readonly home?: Origin | undefined;
}

type Tally = Map<string, number>;
const ERROR = 'error ';

/** Applies fixes to the engine's copy of the files, to see whether they keep their promise. */
export class Trial {
  private readonly originals = new Map<string, SourceFile>();

  private constructor(private readonly engine: Engine) {}

  /** All that `work` applies is undone afterwards. */
  static run<T>(engine: Engine, work: (trial: Trial) => T): T {
    engine.workspace.refresh();
    const trial = new Trial(engine);
    try {
      return work(trial);
    } finally {
      for (const source of trial.originals.values()) engine.workspace.placements.swap(source);
    }
  }

  /** The written files that differ from how the trial found them. */
  changes(): { before: SourceFile; after: string }[] {
    const { placements, renders } = this.engine.workspace;
    return [...this.originals.values()]
      .map((before) => ({ before, after: placements.sourceAt(before.path)?.text ?? before.text }))
      .filter(({ before, after }) => after !== before.text && !renders.at(before.path));
  }

  /** Keeps the candidates only if each clears its finding and none raises an error. Returns the edits to written files. */
  attempt(candidates: readonly Candidate[], editable?: ReadonlySet<string>): Splices | undefined {
    const { placements, renders } = this.engine.workspace;
    const edits = candidates.flatMap(({ edits: own, home }) =>
      own.map((edit) => withSource(this.engine.workspace, edit, home)),
    );
    const spliced = edits.includes(undefined)
      ? undefined
      : splicesFor(
          this.engine,
          edits.flatMap((list) => list ?? []),
        );
    const isOutside = (path: string): boolean => editable?.has(path) === false && !renders.at(path);
    if (!spliced || [...spliced.byFile.keys()].some(isOutside)) return undefined;
    const watched = new Set([...spliced.manifests, ...candidates.flatMap(({ clears }) => clears?.manifest ?? [])]);
    const before = [...watched].map((manifest) => ({
      manifest,
      index: placements.placeOf(manifest)?.index,
      tally: this.tally(manifest),
    }));
    const previous = [...spliced.byFile].flatMap(([path, splices]) => this.write(path, splices) ?? []);

    const byManifest = groupBy(
      candidates.flatMap(({ clears }) => clears ?? []),
      ({ manifest }) => manifest,
    );
    const isSound = before.every(({ manifest, index = -1, tally }) => {
      const now = placements.sourceAt(manifest.file)?.manifests[index]?.manifest;
      if (!now || (now.fault && !manifest.fault)) return false;
      for (const { rule } of byManifest.get(manifest) ?? []) tally.set(rule.id, (tally.get(rule.id) ?? 0) - 1);
      const cleared = new Set(byManifest.get(manifest)?.map(({ rule }) => rule.id));
      return [...this.tally(now)].every(
        ([key, count]) => (!key.startsWith(ERROR) && !cleared.has(key)) || count <= (tally.get(key) ?? 0),
      );
    });
    if (isSound) return new Map([...spliced.byFile].filter(([path]) => !renders.at(path)));
    for (const source of previous) placements.swap(source);
    return undefined;
  }

  private write(path: string, splices: readonly Splice[]): SourceFile | undefined {
    const { placements } = this.engine.workspace;
    const previous = placements.sourceAt(path);
    if (!previous) return undefined;
    getOrCreate(this.originals, path, () => previous);
    placements.swap(
      finish(readSourceFile({ file: path }, applySplices(previous.text, splices), previous.options, [previous])),
    );
    return previous;
  }

  /** Findings by rule, counted as the user sees them, and again for those that are or may become errors. */
  private tally(manifest: Manifest): Tally {
    const seen = new Set<string>();
    const tally: Tally = new Map();
    for (const { rule, finding } of this.engine.findingsOf(manifest)) {
      const { start } = finding.span ?? locate(manifest, finding.origin.path, finding.onKey);
      const isError = rule.severity === 'error' && !(finding.uncertain && rule.together);
      // One error must not be traded for another, though its figures may change.
      const wording = rule.together ? '' : finding.message.replace(/\S*\d\S*/g, '');
      for (const key of isError ? [rule.id, ERROR + rule.id + wording] : [rule.id]) {
        if (seen.size < seen.add(`${key} ${start} ${finding.message}`).size) tally.set(key, (tally.get(key) ?? 0) + 1);
      }
    }
    return tally;
  }
}

/** The text edits for some intents, by file; undefined when one cannot be made. */
export function splicesFor(
  { workspace }: Engine,
  edits: readonly Edit[],
): { byFile: Splices; manifests: Manifest[] } | undefined {
  const byFile = new Map<string, Splice[]>();
  const manifests: Manifest[] = [];
  for (const [document, changes] of groupBy(edits, (edit) => edit.document)) {
    const placed = workspace.placements.placeOf(document);
    if (!placed || isSnapshotFile(document.file)) return undefined;
    const { manifest, offset } = placed;
    // The manifest keeps only a map of the fields that were read, and splicing needs the whole tree.
    const { root } = parse(manifest.text, manifest.opensEmbedded);
    const splices = root && splice(manifest.text, root, changes);
    if (!splices?.length) return undefined;
    const list = getOrCreate(byFile, document.file, (): Splice[] => []);
    for (const { start, end, text } of splices) list.push({ start: start + offset, end: end + offset, text });
    manifests.push(manifest);
  }
  for (const list of byFile.values()) list.sort((left, right) => left.start - right.start);
  return byFile.size > 0 ? { byFile, manifests } : undefined;
}
