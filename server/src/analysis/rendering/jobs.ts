// What the host is to run for one render, from the files as the user sees them.
import type { InputVersion, RenderJob } from '../../render/job';
import { markedIdOf } from '../../render/markers';
import { homeOf, settingsTextOf, type Renderable } from '../../render/renderer';
import { bindingsOfRender } from '../../targets/bindings';
import type { AnalysisContext } from '../context';
import { isUnsaved } from '../inputs';
import { fileViewOf } from './file-view';

export function jobFor(context: AnalysisContext, renderable: Renderable, isMarked = false): RenderJob {
  const { inputs, projects } = context.workspace;
  const { id, renderer, folder, mayReadMore } = renderable;
  const files = fileViewOf(context);
  const [binding] = bindingsOfRender(renderable, projects.projectOf(homeOf(renderable)));
  const versionOf = (path: string): InputVersion => {
    const content = isUnsaved(inputs, path) ? inputs.buffers.get(path)?.text : inputs.disk.get(path);
    return { text: typeof content === 'string' ? content : undefined, digest: inputs.digests.get(path) };
  };
  const recipe = renderer.recipeFor(renderable, files, binding?.defaultNamespace, isMarked);
  return {
    ...recipe,
    stage: recipe.stage.map((one) =>
      'from' in one && isUnsaved(inputs, one.from) ? { path: one.path, text: files.textOf(one.from) ?? '' } : one,
    ),
    id: isMarked ? markedIdOf(id) : id,
    renderer: renderer.name,
    folder,
    settings: settingsTextOf(renderable),
    namespace: binding?.defaultNamespace,
    inputs: new Map(inputPathsOf(context, renderable).map((path) => [path, versionOf(path)])),
    wholeDisk: mayReadMore ? [inputs.disk, inputs.digests] : [],
  };
}

/** The files that a render names, present or not, and those in the folders that it reads whole. */
export function inputPathsOf(context: AnalysisContext, renderable: Renderable): readonly string[] {
  return context.once(listInputs, renderable);
}

function listInputs(context: AnalysisContext, renderable: Renderable): string[] {
  const { sources, data, renderer } = renderable;
  const files = fileViewOf(context);
  const isUnread = renderer.ignores?.(renderable, files);
  const inFolders = [...sources.folders, ...data.folders].flatMap(files.filesIn).filter((path) => !isUnread?.(path));
  return [...new Set([...sources.files, ...data.files, ...inFolders])];
}
