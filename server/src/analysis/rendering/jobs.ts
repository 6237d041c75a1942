// Builds the job that the host runs for a render, from the files as the user sees them.
import { getOrCreate } from '../../base/collections';
import { DEPLOYER_TYPES } from '../../deploy/declarations';
import type { InputVersion, JobBasis, RenderJob } from '../../render/job';
import { toMarkedId } from '../../render/markers';
import { getHomeFile, serializeSettings, type Renderable } from '../../render/renderer';
import { bindRender, findKubernetesVersion } from '../../targets/bindings';
import type { AnalysisContext } from '../context';
import { isUnsaved } from '../inputs';
import { getFileView, getSavedFiles } from './file-view';

/** Returns what identifies a job: equal bases give equal results. A marked job has unique numbers for its sizes. */
export function buildJobBasis(context: AnalysisContext, renderable: Renderable, isMarked: boolean): JobBasis {
  const { projects, objects } = context.workspace;
  const { id, renderer, folder } = renderable;
  const home = getHomeFile(renderable);
  const project = projects.getProject(home);
  const [binding] = bindRender(renderable, project);
  return {
    id: isMarked ? toMarkedId(id) : id,
    renderer: renderer.name,
    folder,
    settings: context.services.memo.once(serializeSettings, renderable),
    namespace: binding?.defaultNamespace,
    kubernetesVersion:
      binding && findKubernetesVersion(binding, objects.snapshots.get(binding.target.project.root) ?? []),
    decoding: {
      role: 'manifest',
      customKinds: projects.getConfig(home).customKinds,
      injectors: project.grouping.injectors,
      deployers: DEPLOYER_TYPES,
    },
    inputs: new Map(listInputPaths(context, renderable).map((path) => [path, context.once(getInputVersion, path)])),
  };
}

/** Adds the renderer's recipe (the commands and the files to stage) to a basis. An unsaved file is staged as typed. */
export function buildJob(context: AnalysisContext, renderable: Renderable, basis: JobBasis): RenderJob {
  const files = getFileView(context);
  const recipe = renderable.renderer.createRecipe(renderable, files, {
    ...basis,
    isMarked: basis.id !== renderable.id,
  });
  const stage = recipe.stage.map((file) =>
    'from' in file && isUnsaved(context.workspace.inputs, file.from)
      ? { path: file.path, text: files.getText(file.from) ?? '' }
      : file,
  );
  return { ...basis, ...recipe, stage };
}

/** Returns the files that a render names, even if they do not exist, and those in the folders that it reads whole. */
export function listInputPaths(context: AnalysisContext, renderable: Renderable): readonly string[] {
  const { view, inputPaths } = getSavedFiles(context);
  return getOrCreate(inputPaths, renderable, () => {
    const { sources, data } = renderable;
    const inFolders = [...sources.folders, ...data.folders].flatMap(view.listFiles);
    return [...new Set([...sources.files, ...data.files, ...inFolders])];
  });
}

function getInputVersion({ workspace: { inputs } }: AnalysisContext, path: string): InputVersion {
  const content = isUnsaved(inputs, path) ? inputs.buffers.get(path)?.text : inputs.disk.get(path);
  return { text: typeof content === 'string' ? content : undefined, digest: inputs.digests.get(path) };
}
