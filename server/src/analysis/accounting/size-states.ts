// Gives every size in a file its state: counted, unused, or not counted with the reason. The hints and the counts in
// the report are both made from these states.
import { uniqueBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import { isWithin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { normalizeValue, type WrittenSize } from '../../manifest/sizes/written-sizes';
import { NOT_RENDERED, type Gap } from '../../render/gap';
import { isSnapshotFile } from '../../targets/snapshot';
import type { Target } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { findUnknownKindGap } from '../rendering/gap-notices';
import { listIncompleteSizes } from '../rendering/pending-sizes';
import { isPlanPending } from '../rendering/planned-renders';
import type { LocatedSizeState, SizeCounts, SizeState } from '../results';
import { listTargetObjects, type Render } from '../workspace/workspace';
import { isCertainSize, listClaimedSizes, type SizeInDocument } from './claimed-sizes';
import { listRendersThatMayRead, scalesNothing } from './claims';
import { findDocumentGap, findFileGap } from './input-gaps';
import { getReachedSizes, type ReachedSizes } from './reached-sizes';
import { describeUnclaimed, findUnclaimedSizes, getSearchedText, locateInFile } from './unclaimed';

interface TracedRender extends ReachedSizes {
  readonly render: Render;
}

const COUNTED: SizeState = { state: 'counted' };
const OVERRIDDEN: SizeState = { state: 'unused', cause: 'overridden' };
const NOT_DEPLOYED: SizeState = { state: 'unused', cause: 'not-deployed' };
const UNREAD: SizeState = { state: 'unused', cause: 'unread' };
const PENDING = toNotCounted(NOT_RENDERED);
const NOT_YAML: Gap = { cause: 'syntax', reason: 'its document is not valid YAML' };
const IN_OTHER_OBJECT: Gap = {
  cause: 'unknown-kind',
  reason: 'it is used only by a custom resource of an unknown kind',
};
const NO_WORKLOAD: Gap = { cause: 'unclaimed', reason: 'the workload that this autoscaler scales was not found' };
const UNREACHED: Gap = {
  cause: 'unclaimed',
  reason: 'it is not used by any known Argo CD, Flux or other deployment configuration',
};
const NOT_TRACED: Gap = {
  cause: 'unclaimed',
  reason: 'a template or a Kustomize replacement may read this file, but the value cannot be traced to a workload',
};

export function listSizeStates(context: AnalysisContext, path: string): Task<LocatedSizeState[]> {
  return context.onceInSteps(findSizeStates, path);
}

export function* countSizes(context: AnalysisContext, paths: readonly string[]): Task<SizeCounts> {
  const counts = { counted: 0, unused: 0, notCounted: 0 };
  for (const path of paths) for (const { state } of yield* listSizeStates(context, path)) counts[state]++;
  return counts;
}

function* findSizeStates(context: AnalysisContext, path: string): Task<LocatedSizeState[]> {
  const { workspace } = context;
  const text = isSnapshotFile(path) || workspace.inputs.isPartlyRead ? undefined : getSearchedText(workspace, path);
  if (!text) return [];
  const claimed = listClaimedSizes(context, path, text);
  const unclaimed = uniqueBy(findUnclaimedSizes(context, path), ({ start, keys }) => `${start} ${keys.at(-1) ?? ''}`);
  if (claimed.length + unclaimed.length === 0) return [];
  const renders = yield* traceRenders(context, path);
  const waiting = new Set<Manifest | undefined>();
  for (const manifest of new Set(claimed.map((entry) => entry.manifest)))
    if (manifest && (yield* listIncompleteSizes(context, manifest)).length > 0) waiting.add(manifest);
  const locate = ({ size, offset }: SizeInDocument, state: SizeState): LocatedSizeState => ({
    ...(state.state !== 'counted' && isPlanPending(context) ? PENDING : state),
    location: locateInFile(context, path, { start: offset + size.start, end: offset + size.end }),
  });
  const ofClaimed = claimed.flatMap((entry) => {
    const state = findClaimedState(context, path, entry, renders);
    if (state === undefined) return [];
    const isNew = state === UNREAD && isNewerThanRenders(path, text, entry, renders);
    return locate(entry, state !== COUNTED && (waiting.has(entry.manifest) || isNew) ? PENDING : state);
  });
  const ofUnclaimed = unclaimed.map((size) => {
    const inFile = workspace.files.get(path)?.source.manifestAt(size.start);
    const offset = inFile?.offset ?? 0;
    const entry = {
      size: { ...size, start: size.start - offset, end: size.end - offset },
      manifest: inFile?.manifest,
      offset,
    };
    return locate(entry, findUnclaimedState(context, path, entry, renders));
  });
  return [...ofClaimed, ...ofUnclaimed];
}

function traceRenders(context: AnalysisContext, path: string): Task<TracedRender[]> {
  const { layout, renders } = context.workspace;
  const readers = new Set([...layout.listDownstreamRenders(path), ...layout.listRendersWithInput(path)]);
  return flatMapTask(readers, function* ({ id }) {
    const render = renders.get(id);
    return render?.isActive ? [{ ...(yield* getReachedSizes(context, render)), render }] : [];
  });
}

/** Returns undefined for a number that has no effect on pods, and that may not be meant as a size. */
function findClaimedState(
  context: AnalysisContext,
  path: string,
  entry: SizeInDocument,
  renders: readonly TracedRender[],
): SizeState | undefined {
  const { size, manifest } = entry;
  const written = manifest && findWrittenState(context, manifest, size);
  if (written) return written;
  const rendered = findRenderedState(context, entry, renders);
  if (rendered && rendered.state !== 'unused') return rendered;
  if (!rendered && !isCertainSize(size)) return undefined;
  const gap = (manifest && findDocumentGap(context, manifest)) ?? findFileGap(context, path);
  if (gap) return toNotCounted(gap);
  if (renders.length === 0) return toNotCounted(describeUnclaimedSize(context, path, size));
  const isInOtherObject = renders.some(({ unread }) => unread.has(normalizeValue(size)));
  return rendered ?? (isInOtherObject ? toNotCounted(IN_OTHER_OBJECT) : UNREAD);
}

function findUnclaimedState(
  context: AnalysisContext,
  path: string,
  entry: SizeInDocument,
  renders: readonly TracedRender[],
): SizeState {
  const mayBeRead = listRendersThatMayRead(context, path).length > 0;
  const rendered = mayBeRead ? findRenderedState(context, entry, renders) : undefined;
  return (
    rendered ??
    toNotCounted(
      findFileGap(context, path) ?? (mayBeRead ? NOT_TRACED : describeUnclaimedSize(context, path, entry.size)),
    )
  );
}

/** Returns the state of a size in a document that does not parse, or in an object that is applied as it is written. */
function findWrittenState(
  context: AnalysisContext,
  manifest: Manifest,
  { path = [] }: WrittenSize,
): SizeState | undefined {
  if (manifest.syntaxError) return toNotCounted(NOT_YAML);
  const object = manifest.objects.find(({ origin }) => isWithin({ document: manifest, path }, origin));
  if (!object) return undefined;
  const isUnknown =
    object.type === 'other' || (object.uncountedBlock && isWithin({ document: manifest, path }, object.uncountedBlock));
  const gap = isUnknown ? findUnknownKindGap(object) : scalesNothing(context, object) ? NO_WORKLOAD : undefined;
  if (gap) return toNotCounted(gap);
  // The output of a kustomization takes the place of the files that it lists.
  const targets = listTargetObjects(context.workspace, manifest)
    .map(({ binding }) => binding.target)
    .filter(({ kind }) => kind !== 'listed');
  if (isUnknown || targets.length === 0) return undefined;
  return judgeTargets(targets);
}

/** Returns the state of a size that reaches a workload or a policy in some targets. */
function judgeTargets(targets: readonly Target[]): SizeState {
  if (targets.some(({ notDeployed }) => !notDeployed)) return COUNTED;
  // A target that no deployer reaches may still be deployed, by a pipeline or by hand.
  return targets.some(({ notDeployed }) => notDeployed === 'unreached') ? toNotCounted(UNREACHED) : NOT_DEPLOYED;
}

/** Returns the state that a size has by what it reaches in any output, or undefined if it reaches nothing. */
function findRenderedState(
  context: AnalysisContext,
  { size, manifest }: SizeInDocument,
  renders: readonly TracedRender[],
): SizeState | undefined {
  const states = renders.flatMap(({ traced, untraced, computed, render }) => {
    const reach = manifest && traced.get(manifest)?.get(size.start);
    // A field that cannot be traced is taken to come from any size that has its value, or that its template refers to.
    const reached = reach?.sets ?? [
      ...(untraced.get(normalizeValue(size)) ?? []),
      ...(computed.get(size.keys.at(-1) ?? '') ?? []),
    ];
    const targets = render.output?.bindings.map(({ target }) => target) ?? [];
    const judge = (document: Manifest): SizeState[] => {
      const isKnown = document.objects.some(({ type }) => type !== 'other');
      if (isKnown) return [judgeTargets(targets)];
      // The size goes on through a deployer, whose own render shows the effect, unless that render is missing.
      const gap = findDocumentGap(context, document) ?? document.objects.map(findUnknownKindGap).find(Boolean);
      return gap ? [toNotCounted(gap)] : [];
    };
    return [...reached.flatMap(judge), ...(reach?.isOverriddenIn.length ? [OVERRIDDEN] : [])];
  });
  return (
    states.find((state) => state === COUNTED) ??
    states.find(({ state }) => state === 'notCounted') ??
    states.find((state) => state === OVERRIDDEN) ??
    states[0]
  );
}

/** Whether a size's line was typed after a render that is still in view. */
function isNewerThanRenders(
  path: string,
  text: string,
  entry: SizeInDocument,
  renders: readonly TracedRender[],
): boolean {
  const end = entry.offset + entry.size.end;
  const line = text.slice(text.lastIndexOf('\n', end - 1) + 1, end);
  const readers = renders.map(({ render }) => render).filter(({ isStale }) => isStale);
  return readers.length > 0 && !readers.some(({ result }) => result.job.inputs.get(path)?.text?.includes(line));
}

function describeUnclaimedSize(context: AnalysisContext, path: string, size: WrittenSize): Gap {
  const { cause, reason } = describeUnclaimed(context, locateInFile(context, path, size), 'it');
  return { cause, reason };
}

function toNotCounted(gap: Gap): SizeState {
  return { state: 'notCounted', gap };
}
