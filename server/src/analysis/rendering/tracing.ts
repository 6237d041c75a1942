// Creates and caches the tracers that lead from a rendered field, through any parent renders, to the user's files.
import { getOrCreate } from '../../base/collections';
import type { Memo } from '../../base/memo';
import { finish } from '../../base/task';
import type { Origin, RenderId } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { readSourceFile, type SourceFile } from '../../manifest/source-file';
import type { AddressLookup } from '../../render/address';
import { chainTracer } from '../../render/chained-trace';
import type { RenderResult } from '../../render/job';
import { isFetchedPath } from '../../render/remotes';
import { listConfiguringDocuments, type RunView } from '../../render/renderer';
import type { Trace, Tracer } from '../../render/trace';
import type { ValueReferences } from '../../render/unused-value';
import type { AnalysisContext } from '../context';
import { toReadableContent } from '../inputs';
import { findSource, type Render } from '../workspace/workspace';
import { getFileView } from './file-view';

interface Tracing {
  readonly run: RunView;
  /** A tracer that leads to the render's own sources, which may be rendered output themselves. */
  readonly direct: Tracer;
  /** A tracer that leads all the way to a file. */
  readonly chained: Tracer;
  usage?: ValueReferences;
}

export interface TracedOutput extends Pick<Render, 'output'> {
  readonly trace: Tracer;
}

interface TracingInputs extends Pick<Render, 'renderable' | 'result' | 'marked' | 'isStale'> {
  readonly output: SourceFile | undefined;
  readonly sources: readonly SourceFile[];
  /** The renders that output this render's values or deployer (a HelmRelease, say), in `parentTracers` order. */
  readonly parents: readonly RenderId[];
  readonly parentTracers: readonly Tracer[];
  readonly cache: string;
}

/** Returns a render's tracer, which keeps its results until one of the render's sources changes. */
export function getTracer(context: AnalysisContext, render: Render): Tracer {
  return getTracing(context, render).chained;
}

export function getTracing(context: AnalysisContext, render: Render): Tracing {
  return context.once(lookUpTracing, render);
}

/** Returns the values and patches of a render that are used and unused. */
export function getValueReferences(context: AnalysisContext, render: Render): ValueReferences {
  const tracing = getTracing(context, render);
  const [{ renderable }, { run, direct }] = [render, tracing];
  // The result can be kept with the tracing, because every template that it depends on is an input of the job.
  return (tracing.usage ??= renderable.renderer.findUnusedValues(renderable, run, direct, getFileView(context)));
}

function lookUpTracing(context: AnalysisContext, { renderable, result, marked, isStale, output }: Render): Tracing {
  const { workspace } = context;
  const paths = new Set([...renderable.sources.files, ...result.job.inputs.keys()]);
  const addresses = listConfiguringDocuments(renderable);
  const parents = [...new Set(addresses.flatMap(({ render }) => (render && workspace.renders.get(render)) ?? []))];
  const sources = [
    ...[...paths].flatMap((path) => workspace.files.get(path)?.source ?? []),
    ...new Set(addresses.flatMap((address) => findSource(workspace, address)?.source ?? [])),
  ];
  return context.services.memo.get(result, createTracing, {
    renderable,
    result,
    marked,
    isStale,
    output: output?.source,
    sources,
    parents: parents.map((parent) => parent.renderable.id),
    parentTracers: parents.map((parent) => getTracer(context, parent)),
    cache: workspace.inputs.cache,
  });
}

function createTracing(inputs: TracingInputs, memo: Memo): Tracing {
  const { renderable, result, marked, isStale, output, sources, parents, parentTracers, cache } = inputs;
  const current = new Map(sources.map((source) => [source.name.render ?? source.path, source]));
  const asRendered = isStale ? parseAsRendered(result, current) : current;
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
  const rendererTracer = cacheTraces(renderable.renderer.createTracer(renderable, run));
  const toCurrentOrigin = (origin: Origin): Origin => {
    const { file, render } = origin.document;
    const index = render ? undefined : asRendered.get(file)?.findManifest(origin.document)?.index;
    return (index === undefined ? undefined : resolveAddress({ file, index, path: origin.path })) ?? origin;
  };
  const direct: Tracer = (rendered, path) => {
    const trace = rendererTracer(rendered, path);
    return trace && isStale
      ? { ...trace, origin: toCurrentOrigin(trace.origin), places: trace.places.map(toCurrentOrigin) }
      : trace;
  };
  const chained = chainTracer(direct, renderable, {
    resolveAddress,
    getTracer: (id) => parentTracers[parents.indexOf(id)],
    isFetched: (path) => isFetchedPath(cache, path),
  });
  return { run, direct, chained: cacheTraces(chained) };
}

/** Parses the sources as they were when the job ran, since a stale output must be traced through those texts. */
function parseAsRendered({ job }: RenderResult, current: ReadonlyMap<string, SourceFile>): Map<string, SourceFile> {
  const versions = new Map(current);
  for (const [path, source] of current) {
    const text = toReadableContent(job.inputs.get(path)?.text ?? source.text);
    if (typeof text === 'string')
      versions.set(path, finish(readSourceFile(source.name, text, source.options, [source])));
  }
  return versions;
}

function cacheTraces(trace: Tracer): Tracer {
  const traces = new WeakMap<Manifest, Map<string, { found: Trace | undefined }>>();
  return (rendered, path) => {
    const byPath = getOrCreate(traces, rendered, () => new Map<string, { found: Trace | undefined }>());
    return getOrCreate(byPath, path.join('\0'), () => ({ found: trace(rendered, path) })).found;
  };
}
