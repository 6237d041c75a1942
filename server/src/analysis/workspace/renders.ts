import { getOrCreate } from '../../base/collections';
import { areSameInputs } from '../../base/memo';
import { finish, type Task } from '../../base/task';
import { readSourceFile, type SourceFile } from '../../manifest/source-file';
import { toMarkedId, toUnmarkedId } from '../../render/markers';
import { getHomeFile, serializeSettings } from '../../render/renderer';
import type { TreeNode } from '../../syntax/tree';
import { bindRender } from '../../targets/bindings';
import { bindSource } from '../../targets/bound-source';
import { toReadableContent } from '../inputs';
import type { WorkspaceReader } from './reader';
import type { Workspace } from './workspace';

/** Returns the renders after an update. Only the renders that the update may affect are examined. */
export function* updateRenders(
  previous: Workspace,
  { inputs, projects, layout, files }: Pick<Workspace, 'inputs' | 'projects' | 'layout' | 'files'>,
  edited: readonly string[],
  reader: WorkspaceReader,
): Task<Workspace['renders']> {
  const affectedIds =
    layout === previous.layout
      ? edited.flatMap((path) => layout.listRendersWithInput(path).map(({ id }) => id))
      : inputs.renders.keys();
  const comparisons = new Map<string, Map<string, boolean>>();
  const isUnchanged = (path: string, text: string): boolean => {
    if (files.get(path)?.content === text) return true;
    const byText = getOrCreate(comparisons, path, () => new Map<string, boolean>());
    return getOrCreate(byText, text, () => hasSameContent(files.get(path)?.source, text));
  };

  let { renders } = previous;
  const arrivedIds = inputs.renders.changedSince(previous.inputs.renders).map(toUnmarkedId);
  for (const id of new Set([...arrivedIds, ...affectedIds.map(toUnmarkedId)])) {
    const [result, renderable, existing] = [inputs.renders.get(id), layout.renderables.get(id), renders.get(id)];
    // Nothing is rendered from an entry file that exists only in an unsaved buffer.
    if (!result || !renderable || inputs.disk.get(getHomeFile(renderable)) === undefined) {
      renders = renders.with(id, undefined);
      continue;
    }
    const { job } = result;
    const source = yield* reader.readOutput(renderable, result, projects);
    const bindings = source ? bindRender(renderable, projects.getProject(getHomeFile(renderable)), source) : [];
    // A marked run is an extra render in which unique numbers replace the sizes, so that they can be traced.
    const markedResult = inputs.renders.get(toMarkedId(id));
    const keepsMarked =
      existing && existing.renderable === renderable && markedResult === previous.inputs.renders.get(toMarkedId(id));
    const markedOutput =
      markedResult && !keepsMarked ? yield* reader.readOutput(renderable, markedResult, projects, source) : undefined;
    const markers = markedResult?.job.markers;
    // Templates rarely read another environment's values file, so its change repeats the render but leaves it usable.
    const isIgnored = renderable.renderer.matchIgnoredFiles?.(renderable);
    const render = {
      renderable,
      result,
      isActive: source !== undefined,
      isStale:
        job.settings !== reader.memo.once(serializeSettings, renderable) ||
        ![...job.inputs].every(
          ([path, { text }]) => text === undefined || isIgnored?.(path) === true || isUnchanged(path, text),
        ),
      output: source && bindSource(source, bindings, existing?.output),
      marked: keepsMarked ? existing.marked : markers && markedOutput && { markers, output: markedOutput },
    };
    if (!existing || !areSameInputs(existing, render)) renders = renders.with(id, render);
    yield;
  }
  return renders;
}

/** Whether a file still has the content of an earlier text, apart from comments and blank lines. */
function hasSameContent(current: SourceFile | undefined, earlierText: string): boolean {
  const text = toReadableContent(earlierText);
  if (typeof text !== 'string' || current?.text === text) return true;
  return (
    current !== undefined &&
    serializeContent(current) ===
      serializeContent(finish(readSourceFile(current.name, text, current.options, [current])))
  );
}

function serializeContent({ manifests }: SourceFile): string {
  const toPlain = (node: TreeNode): unknown =>
    node.kind === 'scalar' ? node.text : [...node.entries].map(([key, { value }]) => [key, toPlain(value)]);
  const documents = manifests.flatMap(({ manifest: { root, syntaxError, directives, text } }) => {
    if (directives.length === 0 && (!root || root.start === root.end)) return [];
    const unparsed = [...(syntaxError ? [syntaxError.span] : []), ...directives].map(({ start, end }) =>
      text.slice(start, end),
    );
    return [[root && toPlain(root), unparsed]];
  });
  return JSON.stringify(documents);
}
