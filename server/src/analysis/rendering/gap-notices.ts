// Decides where, and in which words, the user is told about a gap: the reason why something is not counted.
import { groupBy } from '../../base/collections';
import { getFolder } from '../../base/paths';
import { isDeployer } from '../../deploy/declarations';
import { getNameOrigin, getOperator, type KubernetesObject } from '../../kubernetes/objects/objects';
import { childOrigin, type SourceDocument } from '../../kubernetes/objects/origin';
import type { Gap } from '../../render/gap';
import { lineEnd } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import { compareObjects, describeTarget, type TargetObject } from '../../targets/target-object';
import { describeUnclaimedFile } from '../accounting/unclaimed';
import type { AnalysisContext } from '../context';
import { findLocation, findSourceLocation } from '../diagnostics/locations';
import { formatTargets } from '../diagnostics/wording';
import type { NotCounted, RenderNotice } from '../results';
import { listActiveRenders } from '../workspace/workspace';
import { createAddressLookup } from './file-view';
import { isNamedBy } from './named-files';
import { getUncounted, type Uncounted } from './not-counted';
import { listAffectedRenders } from './planned-renders';

/** What a gap is about: a render, a deployer such as a HelmRelease, or a document of an unknown kind. */
export interface GapSubject {
  readonly uncounted?: Uncounted;
  readonly document?: SourceDocument;
}

interface LocatedUncounted extends Uncounted {
  readonly file: string;
  readonly span: Span;
}

/** Returns everything that a check of some files leaves uncounted. */
export function listNotCounted(context: AnalysisContext, paths: readonly string[]): Map<NotCounted, GapSubject> {
  const selected = new Set(paths);
  const located = getUncounted(context).map((uncounted) => locateUncounted(context, uncounted));
  const affectedRenders = new Set(
    located.length > 0 ? paths.flatMap((path) => listAffectedRenders(context, path)) : [],
  );
  const gaps = new Map<NotCounted, GapSubject>();
  for (const uncounted of located) {
    const { file, span, kind, name, environment, namespace, gap, deployment, renderable, notDeployed } = uncounted;
    const isRelevant =
      selected.has(file) ||
      selected.has(deployment?.home ?? '') ||
      (renderable ? affectedRenders.has(renderable) : paths.some((path) => isNamedBy(context, uncounted, path)));
    if (!isRelevant) continue;
    const location = toLocation(context, file, span);
    gaps.set({ location, kind, name, environment, namespace, notDeployed, ...gap }, { uncounted });
  }
  for (const { object, binding, namespace } of listUnknownObjects(context, paths)) {
    const { kind, name, origin } = object;
    const [location, gap] = [findLocation(context, { origin: getNameOrigin(object) }), findUnknownKindGap(object)];
    const [environment, { notDeployed }] = [describeTarget(binding.target), binding.target];
    if (location && gap)
      gaps.set({ location, kind, name, environment, namespace, notDeployed, ...gap }, { document: origin.document });
  }
  for (const path of paths)
    for (const gap of [...listUnparsedDocuments(context, path), ...describeUnclaimedFile(context, path)])
      gaps.set({ ...gap, notDeployed: findFileReason(context, path) }, {});
  return gaps;
}

/** Says why a file is in no environment. A file that no tool claims may well be deployed, unless it is an example. */
function findFileReason({ workspace }: AnalysisContext, path: string): NotCounted['notDeployed'] {
  const reason = workspace.files.get(path)?.bindings[0]?.target.notDeployed;
  if (reason === 'example' || reason === 'configured') return reason;
  const isUnbound = workspace.files.get(path) === undefined;
  const project = workspace.projects.getProject(path);
  return isUnbound && workspace.layout.findNotDeployed('plain', getFolder(path), project) === 'example'
    ? 'example'
    : undefined;
}

/** Returns one notice for each place and reason, and one for each missing program. Pending or disabled renders get none. */
export function listRenderNotices(context: AnalysisContext): readonly RenderNotice[] {
  return context.once(describeGaps, undefined);
}

function describeGaps(context: AnalysisContext): RenderNotice[] {
  const gaps = getUncounted(context).filter(({ gap }) => gap.cause !== 'pending' && gap.cause !== 'off');
  // All the renders that lack the same program share the notice of the first.
  const byCause = groupBy(gaps, (entry) =>
    entry.gap.cause === 'missing' ? (entry.renderable?.renderer ?? entry) : entry,
  );
  const located = [...byCause.values()].map((covered) => ({ ...locateUncounted(context, covered[0]), covered }));
  const groups = groupBy(located, (entry) => [entry.file, entry.span.start, describeGap(entry)].join('\0'));
  return [...groups.values()].map((group) => {
    const [{ file, span, gap, deployment }] = group;
    const environments =
      deployment && gap.cause !== 'missing' ? group.flatMap(({ environment }) => environment ?? []) : [];
    const renders = group.flatMap(({ covered }) => covered).flatMap(({ renderable }) => renderable?.id ?? []);
    const message = describeGap(group[0]) + formatTargets(environments);
    return { file, span, message, remotes: gap.remote ? [gap.remote] : [], renders };
  });
}

function describeGap({ gap: { cause, reason }, kind, name, deployment, renderable, isPartial }: Uncounted): string {
  const hint = cause === 'unfetched' ? ' Use the quick fix to fetch it, or run kube-headroom fetch.' : '';
  if (cause === 'missing' && renderable)
    return `${renderable.renderer.pluralName} are not rendered, so their files are checked individually: ${reason}.`;
  const subject = deployment?.by ? `${kind} ${name}` : name;
  if (isPartial) return `${subject} is only partly counted: ${reason}.${hint}`;
  return `${subject} is ${deployment?.by ? 'not counted' : 'not rendered, so its files are checked individually'}: ${reason}.${hint}`;
}

/** Locates a gap at its deployer's name, or else on the first line of content in the file that it stems from. */
function locateUncounted(context: AnalysisContext, uncounted: Uncounted): LocatedUncounted {
  const { deployment, renderable } = uncounted;
  const deployer = deployment?.by && createAddressLookup(context.workspace)(deployment.by.address);
  const nameLocation = deployer && findSourceLocation(context, { origin: childOrigin(deployer, 'metadata', 'name') });
  if (nameLocation) return { ...uncounted, file: nameLocation.source.path, span: nameLocation.span };
  const file = deployment?.guessedFrom ?? deployment?.home ?? renderable?.file ?? '';
  const text = context.workspace.files.get(file)?.source.text ?? '';
  const start = Math.max(0, text.search(/^\w/m));
  return { ...uncounted, file, span: { start, end: lineEnd(text, start) } };
}

function toLocation({ workspace }: AnalysisContext, file: string, span: Span): NotCounted['location'] {
  const start = { line: 0, character: 0 };
  return { file, range: workspace.files.get(file)?.source.lines.toRange(span) ?? { start, end: start } };
}

/** Returns a gap for each document that does not parse, in a file that is applied without rendering. */
function listUnparsedDocuments(context: AnalysisContext, path: string): NotCounted[] {
  const { files, layout, declared } = context.workspace;
  const file = files.get(path);
  const [binding] = file?.bindings ?? [];
  if (!file || !binding || binding.target.kind === 'snapshot') return [];
  return file.source.manifests.flatMap(({ manifest, offset }) => {
    const { syntaxError, parts } = manifest;
    if (!syntaxError || layout.listRendersWithSource(path).length > 0) return [];
    // The plan already has a gap for a deployer that does not parse.
    if (declared.get(path)?.some((object) => object.text === manifest.text && isDeployer(object))) return [];
    const [part] = parts;
    return {
      location: toLocation(context, path, {
        start: offset + syntaxError.span.start,
        end: offset + syntaxError.span.end,
      }),
      kind: part?.kind,
      name: part?.name,
      environment: binding.target.name,
      namespace: part?.namespace?.value ?? binding.defaultNamespace,
      cause: syntaxError.limit ? 'limit' : 'syntax',
      reason: syntaxError.limit ? `the document ${syntaxError.message}` : 'the document is not valid YAML',
    };
  });
}

/** Returns the gap of a custom resource with a `resources` block that nothing describes, or else undefined. */
export function findUnknownKindGap(object: KubernetesObject): Gap | undefined {
  const { uncountedBlock, origin } = object;
  if (!uncountedBlock) return undefined;
  const block = uncountedBlock.path.slice(origin.path.length).join('.');
  const problem = getOperator(object)
    ? `the pods that ${block} applies to are unknown`
    : 'the number of pods that this kind creates is unknown';
  return { cause: 'unknown-kind', reason: `${problem}. Describe ${object.kind} under kinds in .kube-headroom.yaml` };
}

/** Returns the custom resources of unknown kinds in some files, and in the renders that read those files. */
function listUnknownObjects({ workspace }: AnalysisContext, paths: readonly string[]): TargetObject[] {
  const objects = workspace.objects.uncounted.values().flat();
  if (objects.length === 0) return [];
  const renders = paths.flatMap((path) => listActiveRenders(workspace, path));
  const sources = new Set([...paths, ...renders.map(({ renderable }) => renderable.id)]);
  // Once a kustomization is rendered, its output takes the place of the files that it lists.
  const isShown = ({ binding: { source, target }, broken }: TargetObject): boolean =>
    !broken && sources.has(source) && (target.kind !== 'listed' || listActiveRenders(workspace, source).length === 0);
  return objects.filter(isShown).sort(compareObjects);
}
