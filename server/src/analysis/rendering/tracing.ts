// Leads from a rendered field to a file of the user's, through as many renders as lie between.
import { getOrCreate } from '../../base/collections';
import type { Memo } from '../../base/memo';
import { finish } from '../../base/task';
import type { Origin, RenderId } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { readSourceFile, type SourceFile } from '../../manifest/source-file';
import type { AddressLookup } from '../../render/address';
import { chainTracer } from '../../render/chained-trace';
import type { ValueReferences } from '../../render/idle';
import type { RenderResult } from '../../render/job';
import { isFetchedPath } from '../../render/remotes';
import { addressesOf, type RunView } from '../../render/renderer';
import type { Trace, Tracer } from '../../render/trace';
import type { AnalysisContext } from '../context';
import { toReadableContent } from '../inputs';
import { sourceAround, type Render } from '../workspace/workspace';
import { fileViewOf } from './file-view';

interface Tracing {
  readonly run: RunView;
  /** Into the render's own sources, which may be rendered in turn. */
  readonly direct: Tracer;
  readonly whole: Tracer;
  /** Filled in when it is first asked for. */
  usage?: ValueReferences;
}

export interface TracedOutput extends Pick<Render, 'output'> {
  readonly trace: Tracer;
}

interface TracingInputs extends Pick<Render, 'renderable' | 'result' | 'marked' | 'isStale'> {
  readonly output: SourceFile | undefined;
  readonly sources: readonly SourceFile[];
  /** The renders that hold its deployer or its values, and in the same order their tracers. */
  readonly parents: readonly RenderId[];
  readonly parentTracers: readonly Tracer[];
  readonly cache: string;
}

/** The same tracer, with all that it has found, until one of the render's own sources changes. */
export function tracerOf(context: AnalysisContext, render: Render): Tracer {
  return tracingOf(context, render).whole;
}

export function tracingOf(context: AnalysisContext, render: Render): Tracing {
  return context.once(currentTracing, render);
}

/** Which of a render's settings do nothing. */
export function usageOf(context: AnalysisContext, render: Render): ValueReferences {
  const tracing = tracingOf(context, render);
  const [{ renderable }, { run, direct }] = [render, tracing];
  // The templates that it reads beside the sources are among the inputs of the result.
  return (tracing.usage ??= renderable.renderer.findUnusedValues(renderable, run, direct, fileViewOf(context)));
}

function currentTracing(context: AnalysisContext, { renderable, result, marked, isStale, output }: Render): Tracing {
  const { workspace } = context;
  const paths = new Set([...renderable.sources.files, ...result.job.inputs.keys()]);
  const addresses = addressesOf(renderable);
  const parents = [...new Set(addresses.flatMap(({ render }) => (render && workspace.renders.get(render)) ?? []))];
  const sources = [
    ...[...paths].flatMap((path) => workspace.files.get(path)?.source ?? []),
    ...new Set(addresses.flatMap((address) => sourceAround(workspace, address)?.source ?? [])),
  ];
  return context.services.memo.get(result, createTracing, {
    renderable,
    result,
    marked,
    isStale,
    output: output?.source,
    sources,
    parents: parents.map((parent) => parent.renderable.id),
    parentTracers: parents.map((parent) => tracerOf(context, parent)),
    cache: workspace.inputs.cache,
  });
}

function createTracing(inputs: TracingInputs, memo: Memo): Tracing {
  const { renderable, result, marked, isStale, output, sources, parents, parentTracers, cache } = inputs;
  const current = new Map(sources.map((source) => [source.name.render ?? source.path, source]));
  const asRendered = isStale ? versionsIn(result, current) : current;
  const resolveAddress: AddressLookup = ({ file, render, index, path }) => {
    const document = current.get(render ?? file)?.manifests[index]?.manifest;
    return document && { document, path };
  };
  const run: RunView = {
    memo,
    getFile: (path) => asRendered.get(path),
    resolveAddress,
    output,
    marked,
    isStale,
    failure: 'failure' in result.outcome ? result.outcome.failure : undefined,
    isPartial: result.job.gaps.length > 0,
  };
  const own = remembering(renderable.renderer.createTracer(renderable, run));
  const asItIsNow = (origin: Origin): Origin => {
    const { file, render } = origin.document;
    const index = render ? undefined : asRendered.get(file)?.manifestOf(origin.document)?.index;
    return (index === undefined ? undefined : resolveAddress({ file, index, path: origin.path })) ?? origin;
  };
  const direct: Tracer = (rendered, path) => {
    const trace = own(rendered, path);
    return trace && isStale
      ? { ...trace, origin: asItIsNow(trace.origin), places: trace.places.map(asItIsNow) }
      : trace;
  };
  const whole = chainTracer(direct, renderable, {
    resolveAddress,
    getTracer: (id) => parentTracers[parents.indexOf(id)],
    isFetched: (path) => isFetchedPath(cache, path),
  });
  return { run, direct, whole: remembering(whole) };
}

/** While a new run is under way, the old output is traced through the texts that it was made from. */
function versionsIn({ job }: RenderResult, current: ReadonlyMap<string, SourceFile>): Map<string, SourceFile> {
  const versions = new Map(current);
  for (const [path, source] of current) {
    const text = toReadableContent(job.inputs.get(path)?.text ?? source.text);
    if (typeof text === 'string')
      versions.set(path, finish(readSourceFile(source.name, text, source.options, [source])));
  }
  return versions;
}

function remembering(trace: Tracer): Tracer {
  const traces = new WeakMap<Manifest, Map<string, { found: Trace | undefined }>>();
  return (rendered, path) => {
    const known = getOrCreate(traces, rendered, () => new Map<string, { found: Trace | undefined }>());
    return getOrCreate(known, path.join('\0'), () => ({ found: trace(rendered, path) })).found;
  };
}
