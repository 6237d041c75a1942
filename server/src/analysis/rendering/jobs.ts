import { compareText, groupByEach } from '../../base/collections';
import { ancestorsOf, folderOf } from '../../base/paths';
import type { RenderId } from '../../kubernetes/objects/origin';
import { isSameJob, type InputVersion, type RenderFailure, type RenderJob, type RenderResult } from '../../render/job';
import type { Layout } from '../../render/layout';
import type { Renderable } from '../../render/renderer';
import { rendererOfEntry } from '../../render/renderers';
import { bindingsOfRender } from '../../targets/bindings';
import type { AnalysisContext } from '../context';
import { isUnsaved, type Inputs } from '../inputs';
import type { Workspace } from '../workspace/workspace';

/** The runs that some files wait for, in the files' order, and then those whose output counts but is out of date. */
export function rendersDue(
  context: AnalysisContext,
  paths: Iterable<string>,
  retried: readonly RenderFailure['cause'][],
): RenderJob[] {
  const { inputs, layout, renders } = context.workspace;
  const counted = renders
    .values()
    .filter(({ isActive }) => isActive)
    .map(({ renderable }) => renderable);
  const wanted = new Set([
    ...[...paths].flatMap((path) => layout.withSource(path)),
    ...counted.sort((left, right) => compareText(left.id, right.id)),
  ]);
  return [...wanted]
    .filter(({ file }) => inputs.disk.get(file) !== undefined)
    .map((renderable) => jobFor(context, renderable))
    .filter((job) => {
      const result = inputs.renders.get(job.id);
      return (
        !result ||
        !isSameJob(result.job, job) ||
        ('failure' in result.outcome && retried.includes(result.outcome.failure.cause))
      );
    });
}

/** One notice stands for all the targets that lack a program, and it must be on one that is shown. */
export function rendersToForget({ inputs, layout }: Workspace, shown: readonly string[] | undefined): RenderId[] {
  const wanted = new Set(shown?.flatMap((path) => layout.withSource(path)).map(({ id }) => id));
  const lacksProgram = ({ outcome }: RenderResult): boolean =>
    'failure' in outcome && outcome.failure.cause === 'missing';
  return inputs.renders
    .values()
    .filter((result) => !shown || (lacksProgram(result) && !wanted.has(result.job.id)))
    .map(({ job }) => job.id);
}

function jobFor(context: AnalysisContext, renderable: Renderable): RenderJob {
  const { inputs, projects } = context.workspace;
  const { id, renderer, folder, file, obstacle, mayReadMore } = renderable;
  const [binding] = bindingsOfRender(renderable, projects.projectOf(file));
  const versionOf = (path: string): InputVersion => {
    const content = inputs.disk.get(path);
    return { text: typeof content === 'string' ? content : undefined, digest: inputs.digests.get(path) };
  };
  const paths = inputPathsOf(context, renderable);
  return {
    id,
    renderer: renderer.name,
    folder,
    obstacle,
    commands: renderer.commandsFor(renderable, binding?.defaultNamespace),
    inputs: new Map(paths.map((path) => [path, versionOf(path)])),
    wholeDisk: mayReadMore || paths.some((path) => isUnsavedEntry(inputs, path)) ? [inputs.disk, inputs.digests] : [],
  };
}

/** What a render reads is worked out from such a file as it is typed, while the program goes by the one on disk. */
function isUnsavedEntry(inputs: Inputs, path: string): boolean {
  return rendererOfEntry(path) !== undefined && isUnsaved(inputs, path);
}

/** The files that a render names, present or not, and those in the folders that it reads whole. */
export function inputPathsOf(
  { workspace: { inputs, layout }, services: { memo } }: AnalysisContext,
  { sources, data }: Renderable,
): string[] {
  const folders = [...sources.folders, ...data.folders];
  const contents =
    folders.length > 0
      ? memo.get(layout, listFolders, { layout, disk: inputs.disk, digests: inputs.digests })
      : undefined;
  return [...sources.files, ...data.files, ...folders.flatMap((folder) => contents?.get(folder) ?? [])];
}

function listFolders({
  layout,
  disk,
  digests,
}: Pick<Inputs, 'disk' | 'digests'> & { layout: Layout }): Map<string, string[]> {
  const folders = new Set(
    [...layout.renderables.values()].flatMap(({ sources, data }) => [...sources.folders, ...data.folders]),
  );
  return groupByEach(new Set([...disk.keys(), ...digests.keys()].sort()), (path) =>
    [...ancestorsOf(folderOf(path))].filter((folder) => folders.has(folder)),
  );
}
