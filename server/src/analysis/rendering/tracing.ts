import { getOrCreate } from '../../base/collections';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import type { Renderable } from '../../render/renderer';
import type { Trace, Tracer } from '../../render/trace';
import type { AnalysisContext } from '../context';
import type { Render } from '../workspace/workspace';

/** The same tracer, with all that it has found, until one of the render's own sources changes. */
export function tracerOf(context: AnalysisContext, render: Render): Tracer {
  return context.once(currentTracer, render);
}

function currentTracer(context: AnalysisContext, render: Render): Tracer {
  const { renderable, result } = render;
  const paths = new Set([...renderable.sources.files, ...result.job.inputs.keys()]);
  const sources = [...paths].flatMap((path) => context.workspace.files.get(path)?.source ?? []);
  return context.services.memo.get(result, createTracer, { renderable, sources });
}

function createTracer({ renderable, sources }: { renderable: Renderable; sources: readonly SourceFile[] }): Tracer {
  const byPath = new Map(sources.map((source) => [source.path, source]));
  const trace = renderable.renderer.tracerOf(renderable, (path) => byPath.get(path));
  const traces = new WeakMap<Manifest, Map<string, { found: Trace | undefined }>>();
  return (rendered, path) => {
    const known = getOrCreate(traces, rendered, () => new Map<string, { found: Trace | undefined }>());
    return getOrCreate(known, path.join('\0'), () => ({ found: trace(rendered, path) })).found;
  };
}
