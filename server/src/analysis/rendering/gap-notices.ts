// Where the user is told that something is not counted, and in which words.
import { groupBy, uniqueBy } from '../../base/collections';
import { isDeployer } from '../../deploy/declared';
import { nameOrigin, operatorOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { childOf, type SourceDocument } from '../../kubernetes/objects/origin';
import type { Gap } from '../../render/gap';
import { lineEnd } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import { compareObjects } from '../../targets/definitions';
import { targetName } from '../../targets/target-names';
import type { TargetObject } from '../../targets/target-object';
import { describeUnclaimedFile } from '../accounting/unclaimed';
import type { AnalysisContext } from '../context';
import { locationOf, sourceLocationOf } from '../diagnostics/locations';
import { inTargets } from '../diagnostics/wording';
import type { NotCounted, RenderNotice } from '../results';
import { activeRendersOf } from '../workspace/workspace';
import { addressLookupIn } from './file-view';
import { isNamedBy } from './named-files';
import { uncountedIn, type Uncounted } from './not-counted';
import { rendersLeadingTo } from './planned-renders';

/** What a gap is about: a render or a deployer, or a document of an unknown kind. Results are plain data, and leave this out. */
export interface GapSubject {
  readonly uncounted?: Uncounted;
  readonly document?: SourceDocument;
}

interface Placed extends Uncounted {
  readonly file: string;
  readonly span: Span;
}

/** What is left out of the verdict on some files. */
export function notCountedFor(context: AnalysisContext, paths: readonly string[]): Map<NotCounted, GapSubject> {
  const selected = new Set(paths);
  const all = uncountedIn(context);
  const leading = new Set(all.length > 0 ? paths.flatMap((path) => rendersLeadingTo(context, path)) : []);
  const unrendered = all
    .map((one) => placed(context, one))
    .filter(
      (one) =>
        selected.has(one.file) ||
        selected.has(one.deployment?.home ?? '') ||
        (one.renderable ? leading.has(one.renderable) : paths.some((path) => isNamedBy(context, one, path))),
    )
    .map((uncounted): [NotCounted, GapSubject] => {
      const { file, span, kind, name, environment, namespace, gap } = uncounted;
      return [{ location: locationAt(context, file, span), kind, name, environment, namespace, ...gap }, { uncounted }];
    });
  return new Map([
    ...unrendered,
    ...unknownKindsIn(context, paths).map(({ document, ...gap }) => [gap, { document }] as const),
    ...paths
      .flatMap((path) => [...unparsedIn(context, path), ...describeUnclaimedFile(context, path)])
      .map((gap) => [gap, {}] as const),
  ]);
}

/** One for each place and reason, and one in all for a missing program. What waits its turn, or is turned off, gets none. */
export function renderNotices(context: AnalysisContext): readonly RenderNotice[] {
  return context.once(describeGaps, undefined);
}

function describeGaps(context: AnalysisContext): RenderNotice[] {
  const told = uncountedIn(context).filter(({ gap }) => gap.cause !== 'pending' && gap.cause !== 'off');
  const distinct = uniqueBy(told, (one) => (one.gap.cause === 'missing' ? one.renderable?.renderer : one));
  const groups = groupBy(
    distinct.map((one) => placed(context, one)),
    (one) => [one.file, one.span.start, sentenceOf(one)].join('\0'),
  );
  return [...groups.values()].map((alike) => {
    const [first] = alike;
    const environments =
      first.deployment && first.gap.cause !== 'missing' ? alike.flatMap(({ environment }) => environment ?? []) : [];
    const isSameProgram = ({ gap, renderable }: Uncounted): boolean =>
      gap.cause === 'missing' && renderable?.renderer === first.renderable?.renderer;
    const concerned = first.gap.cause === 'missing' ? told.filter(isSameProgram) : alike;
    return {
      file: first.file,
      span: first.span,
      message: sentenceOf(first) + inTargets(environments),
      remotes: first.gap.remote ? [first.gap.remote] : [],
      renders: concerned.flatMap(({ renderable }) => renderable?.id ?? []),
    };
  });
}

function sentenceOf({ gap: { cause, reason }, kind, name, deployment, renderable, isPartial }: Uncounted): string {
  const cure = cause === 'unfetched' ? ' Fetch it, or run kube-headroom fetch.' : '';
  if (cause === 'missing')
    return `${renderable?.renderer.pluralName ?? ''} are checked file by file, not rendered: ${reason}.`;
  const subject = deployment?.by ? `${kind} ${name}` : name;
  if (isPartial) return `${subject} is counted only in part: ${reason}.${cure}`;
  return `${subject} is ${deployment?.by ? 'not counted' : 'checked file by file, not rendered'}: ${reason}.${cure}`;
}

function placed(context: AnalysisContext, one: Uncounted): Placed {
  const { deployment, renderable } = one;
  const deployer = deployment?.by && addressLookupIn(context.workspace)(deployment.by.address);
  const found = deployer && sourceLocationOf(context, { origin: childOf(deployer, 'metadata', 'name') });
  if (found) return { ...one, file: found.source.path, span: found.span };
  const file = deployment?.guessedFrom ?? deployment?.home ?? renderable?.file ?? '';
  const text = context.workspace.files.get(file)?.source.text ?? '';
  const start = Math.max(0, text.search(/^\w/m));
  return { ...one, file, span: { start, end: lineEnd(text, start) } };
}

function locationAt({ workspace }: AnalysisContext, file: string, span: Span): NotCounted['location'] {
  const start = { line: 0, character: 0 };
  return { file, range: workspace.files.get(file)?.source.lines.rangeOf(span) ?? { start, end: start } };
}

/** A document that does not parse, in a file that is applied as it is. */
function unparsedIn(context: AnalysisContext, path: string): NotCounted[] {
  const { files, layout, declared } = context.workspace;
  const file = files.get(path);
  const [binding] = file?.bindings ?? [];
  if (!file || !binding || binding.target.kind === 'snapshot') return [];
  return file.source.manifests.flatMap(({ manifest, offset }) => {
    const { fault, parts } = manifest;
    if (!fault || layout.withSource(path).length > 0) return [];
    // The plan has an omission for a deployer that does not parse.
    if (declared.get(path)?.some((one) => one.manifest === manifest && isDeployer(one))) return [];
    const [part] = parts;
    return {
      location: locationAt(context, path, { start: offset + fault.span.start, end: offset + fault.span.end }),
      kind: part?.kind,
      name: part?.name,
      environment: binding.target.name,
      namespace: part?.namespace?.value ?? binding.defaultNamespace,
      cause: fault.limit ? 'limit' : 'syntax',
      reason: fault.limit ? `it ${fault.message}` : 'it is not valid YAML',
    };
  });
}

/** Undefined for an object that is counted whole. */
export function gapOfKind(object: KubernetesObject): Gap | undefined {
  const { uncountedBlock, origin } = object;
  if (!uncountedBlock) return undefined;
  const block = uncountedBlock.path.slice(origin.path.length).join('.');
  const fault = operatorOf(object) ? `nothing says which pods ${block} is for` : 'nothing says how many pods it makes';
  return { cause: 'unknown-kind', reason: `${fault}. Describe ${object.kind} under kinds in .kube-headroom.yaml` };
}

/** Those in some files, and in what is rendered from them. */
function unknownKindsIn(
  context: AnalysisContext,
  paths: readonly string[],
): (NotCounted & { document: SourceDocument })[] {
  const { workspace } = context;
  const all = workspace.objects.uncounted.values().flat();
  if (all.length === 0) return [];
  const renders = paths.flatMap((path) => activeRendersOf(workspace, path));
  const sources = new Set([...paths, ...renders.map(({ renderable }) => renderable.id)]);
  const isShown = ({ binding: { source, target }, broken }: TargetObject): boolean =>
    !broken && sources.has(source) && (target.kind !== 'listed' || activeRendersOf(workspace, source).length === 0);
  return all
    .filter(isShown)
    .sort(compareObjects)
    .flatMap(({ object, binding, namespace }) => {
      const [location, gap] = [locationOf(context, { origin: nameOrigin(object) }), gapOfKind(object)];
      const { kind, name } = object;
      return location && gap
        ? [
            {
              location,
              kind,
              name,
              environment: targetName(binding.target),
              namespace,
              ...gap,
              document: object.origin.document,
            },
          ]
        : [];
    });
}
