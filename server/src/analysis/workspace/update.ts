import { isDeepEqual } from '../../base/collections';
import type { Memo } from '../../base/memo';
import type { OnFailure, Task } from '../../base/task';
import { isConfigFile } from '../../config/config';
import { Layout } from '../../deploy/layout';
import { EMPTY_PLAN } from '../../deploy/plan';
import type { SourceFile } from '../../manifest/source-file';
import { isFetchedPath } from '../../render/remotes';
import { Catalog, findRendererByEntryFile, RENDERERS } from '../../render/renderers';
import { bindDeployed, bindFile } from '../../targets/bindings';
import { bindSource } from '../../targets/bound-source';
import { guessFileNamespace, updateFolderNamespaces } from '../../targets/folder-namespaces';
import { updateIndex, type Replacement } from '../../targets/object-index';
import { isUsageFile, readUsageFile } from '../../usage/usage-file';
import type { Inputs } from '../inputs';
import { isPlanOutdated, updateDeclarations, updatePlan } from './planning';
import { createLocator, type ProjectIndex } from './project-index';
import { WorkspaceReader, type ParsedFile } from './reader';
import { updateRenders } from './renders';
import { listActiveRenders, type Workspace } from './workspace';

/** Builds the workspace for `inputs`. `previous` and `similar` only save work, and do not affect the result. */
export function* updateWorkspace(
  previous: Workspace,
  inputs: Inputs,
  { onFailure, memo }: { onFailure: OnFailure; memo: Memo },
  similar?: Workspace,
): Task<Workspace> {
  if (inputs === previous.inputs) return previous;
  const { disk, buffers } = previous.inputs;
  const edited = [...new Set([...inputs.disk.changedSince(disk), ...inputs.buffers.changedSince(buffers)])];
  const reader = new WorkspaceReader(inputs, [previous, similar ?? previous], onFailure, memo);
  const listAllPaths = (): string[] => [...new Set([...edited, ...inputs.disk.keys(), ...inputs.buffers.keys()])];

  // Config files and the entry files of renderers decide how every other file is read.
  const projects = previous.projects.with(
    inputs.roots,
    new Map(edited.filter(isConfigFile).map((path) => [path, reader.getText(path)])),
  );
  const summaries = yield* updateSummaries(previous.summaries, edited, projects, reader);
  let { layout } = previous;
  const isRestructured =
    projects !== previous.projects ||
    summaries !== previous.summaries ||
    inputs.links.changedSince(previous.inputs.links).some((path) => layout.catalog.ownsFolder(path)) ||
    inputs.cache !== previous.inputs.cache ||
    inputs.repositories !== previous.inputs.repositories;
  const isIgnored = (path: string): boolean => projects.isIgnored(path) || isFetchedPath(inputs.cache, path);
  if (isRestructured) {
    const sorted = summaries.sortedKeys().flatMap((path) => summaries.get(path) ?? []);
    const locate = createLocator(projects, inputs.cache);
    layout = new Layout(
      new Catalog(sorted, { projects: projects.listConfigured(), links: inputs.links, locate }),
      layout.plan,
    );
  }
  const parsed = new Map<string, ParsedFile | undefined>();
  function* read(paths: readonly string[]): Task {
    for (const path of paths) {
      parsed.set(path, yield* reader.readFile(path, projects, layout, parsed.get(path)));
      yield;
    }
  }
  yield* read(isRestructured ? listAllPaths() : edited);

  // Deployers (HelmReleases, say) may be in any file or output. They decide what goes where, and what holds values.
  const declared = updateDeclarations(previous, parsed, { inputs, projects, reader });
  const basis = { inputs, projects, declared, reader };
  let plan = inputs.isPartlyRead ? EMPTY_PLAN : layout.plan;
  if (
    !inputs.isPartlyRead &&
    (previous.inputs.isPartlyRead ||
      isRestructured ||
      inputs.revisions !== previous.inputs.revisions ||
      isPlanOutdated(previous, basis, edited))
  )
    plan = yield* updatePlan(plan, layout.catalog, basis);
  if (plan !== layout.plan) {
    layout = new Layout(layout.catalog, plan);
    yield* read(listAllPaths());
  }

  // A file outside every workspace folder takes no namespace from its neighbours.
  const hasNeighbours = (path: string): boolean => !isIgnored(path) && projects.getProject(path).root !== path;
  const { folders: folderNamespaces, affected } = updateFolderNamespaces(
    previous.folderNamespaces,
    [...parsed].map(([path, file]) => [path, hasNeighbours(path) ? file?.source : undefined]),
  );
  for (const path of affected) if (!parsed.has(path)) parsed.set(path, previous.files.get(path));
  const files = yield* updateFiles(previous.files, parsed, { inputs, projects, layout, folderNamespaces });
  const renders = yield* updateRenders(previous, { inputs, projects, layout, files }, edited, reader);
  const objects = yield* updateIndex(previous.objects, listReplacements(previous, { files, renders }));
  const usageFiles = yield* updateUsageFiles(previous.usageFiles, edited.filter(isUsageFile), reader);
  const derived = { projects, summaries, declared, layout, folderNamespaces, files, renders, objects, usageFiles };
  return { ...derived, inputs, parsedOutputs: reader.parsedOutputs };
}

/** Returns a workspace with new texts in some files and outputs, which keep their targets, for validating a fix. */
export function* withEditedFiles(previous: Workspace, sources: readonly SourceFile[]): Task<Workspace> {
  let { files, renders } = previous;
  for (const source of sources) {
    const { file, render: id } = source.name;
    const [written, render] = id === undefined ? [files.get(file)] : [undefined, renders.get(id)];
    if (written) files = files.with(file, { ...written, ...bindSource(source, written.bindings, written) });
    if (render?.output)
      renders = renders.with(render.renderable.id, {
        ...render,
        output: bindSource(source, render.output.bindings, render.output),
      });
  }
  const objects = yield* updateIndex(previous.objects, listReplacements(previous, { files, renders }));
  return { ...previous, files, renders, objects };
}

/** Returns a workspace in which every render that depends on the given files is stale. */
export function withStaleRenders(workspace: Workspace, paths: readonly string[]): Workspace {
  const renders = paths.flatMap((path) => listActiveRenders(workspace, path));
  return {
    ...workspace,
    renders: workspace.renders.withAll(renders.map((render) => [render.renderable.id, { ...render, isStale: true }])),
  };
}

function* updateSummaries(
  summaries: Workspace['summaries'],
  edited: readonly string[],
  projects: ProjectIndex,
  reader: WorkspaceReader,
): Task<Workspace['summaries']> {
  let result = summaries;
  for (const path of edited) {
    const text = reader.getText(path) ?? '';
    const renderer = findRendererByEntryFile(path) ?? RENDERERS.find((candidate) => candidate.mayNameInputs?.(text));
    const source = renderer && (yield* reader.readEntryFile(path, projects));
    const data = source && renderer.summarizeFile(source);
    if (isDeepEqual(data, result.get(path)?.data)) continue;
    result = result.with(path, renderer && data !== undefined ? { path, renderer, data } : undefined);
  }
  return result;
}

function* updateUsageFiles(
  usageFiles: Workspace['usageFiles'],
  edited: readonly string[],
  reader: WorkspaceReader,
): Task<Workspace['usageFiles']> {
  let result = usageFiles;
  for (const path of edited) {
    const text = reader.getText(path);
    result = result.with(path, text === undefined ? undefined : yield* readUsageFile(text));
  }
  return result;
}

function* updateFiles(
  files: Workspace['files'],
  parsed: ReadonlyMap<string, ParsedFile | undefined>,
  workspace: Pick<Workspace, 'inputs' | 'projects' | 'layout' | 'folderNamespaces'>,
): Task<Workspace['files']> {
  const { inputs, projects, layout, folderNamespaces } = workspace;
  let result = files;
  for (const [path, file] of parsed) {
    const existing = files.get(path);
    const placed = layout
      .getPlacements(path)
      .flatMap((placement) => bindDeployed(path, path, placement, projects.getProject(placement.home)));
    let bindings = placed;
    if (!file || projects.isIgnored(path)) bindings = [];
    else if (placed.length === 0 && !isFetchedPath(inputs.cache, path))
      bindings = bindFile(
        path,
        file.source.text,
        projects.getProject(path),
        layout,
        guessFileNamespace(folderNamespaces, path),
      );
    const bound = file && bindSource(file.source, bindings, existing);
    if (bound !== existing || file?.content !== existing?.content)
      result = result.with(
        path,
        file &&
          bound && {
            ...bound,
            content: file.content,
            unreadableReason: file.unreadableReason,
            isOnlySearched: file.isOnlySearched,
          },
      );
    yield;
  }
  return result;
}

function listReplacements(before: Workspace, { files, renders }: Pick<Workspace, 'files' | 'renders'>): Replacement[] {
  return [
    ...files.changedSince(before.files).map((path): Replacement => [before.files.get(path), files.get(path)]),
    ...renders
      .changedSince(before.renders)
      .map((id): Replacement => [before.renders.get(id)?.output, renders.get(id)?.output]),
  ];
}
