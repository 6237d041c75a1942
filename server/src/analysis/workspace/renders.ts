import { getOrCreate } from '../../base/collections';
import { areSameInputs } from '../../base/memo';
import { finish, type Task } from '../../base/task';
import { readSourceFile, type SourceFile } from '../../manifest/source-file';
import { markedIdOf, unmarkedIdOf } from '../../render/markers';
import { homeOf, settingsTextOf } from '../../render/renderer';
import type { TreeNode } from '../../syntax/tree';
import { bindingsOfRender } from '../../targets/bindings';
import { bindSource } from '../../targets/bound-source';
import { toReadableContent } from '../inputs';
import type { Reader } from './reader';
import type { Workspace } from './workspace';

/** The renders after an update. Only those that it may concern are looked at. */
export function* rendersWith(
  previous: Workspace,
  { inputs, projects, layout, files }: Pick<Workspace, 'inputs' | 'projects' | 'layout' | 'files'>,
  edited: readonly string[],
  reader: Reader,
): Task<Workspace['renders']> {
  const concerned =
    layout === previous.layout
      ? edited.flatMap((path) => layout.withInput(path).map(({ id }) => id))
      : inputs.renders.keys();
  const comparisons = new Map<string, Map<string, boolean>>();
  const stillSays = (path: string, text: string): boolean => {
    if (files.get(path)?.content === text) return true;
    const byText = getOrCreate(comparisons, path, () => new Map<string, boolean>());
    return getOrCreate(byText, text, () => saysTheSame(files.get(path)?.source, text));
  };

  let { renders } = previous;
  const arrived = inputs.renders.changedSince(previous.inputs.renders).map(unmarkedIdOf);
  for (const id of new Set([...arrived, ...concerned.map(unmarkedIdOf)])) {
    const [result, renderable, known] = [inputs.renders.get(id), layout.renderables.get(id), renders.get(id)];
    // Nothing is rendered from a kustomization that is only open.
    if (!result || !renderable || inputs.disk.get(homeOf(renderable)) === undefined) {
      renders = renders.with(id, undefined);
      continue;
    }
    const { job } = result;
    const source = yield* reader.output(renderable, result, projects);
    const bindings = source ? bindingsOfRender(renderable, projects.projectOf(homeOf(renderable)), source) : [];
    const markedResult = inputs.renders.get(markedIdOf(id));
    const isMarkedAlike =
      known && known.renderable === renderable && markedResult === previous.inputs.renders.get(markedIdOf(id));
    const markedOutput =
      markedResult && !isMarkedAlike ? yield* reader.output(renderable, markedResult, projects, source) : undefined;
    const markers = markedResult?.job.markers;
    // A template seldom reads the values file of another environment. The render is repeated, but stays usable meanwhile.
    const isIgnored = renderable.renderer.ignores?.(renderable);
    const render = {
      renderable,
      result,
      isActive: source !== undefined,
      isStale:
        job.settings !== reader.memo.once(settingsTextOf, renderable) ||
        ![...job.inputs].every(
          ([path, { text }]) => text === undefined || isIgnored?.(path) === true || stillSays(path, text),
        ),
      output: source && bindSource(source, bindings, known?.output),
      marked: isMarkedAlike ? known.marked : markers && markedOutput && { markers, output: markedOutput },
    };
    if (!known || !areSameInputs(known, render)) renders = renders.with(id, render);
    yield;
  }
  return renders;
}

/** Comments and blank lines change nothing that was rendered. */
function saysTheSame(now: SourceFile | undefined, then: string): boolean {
  const text = toReadableContent(then);
  if (typeof text !== 'string' || now?.text === text) return true;
  return (
    now !== undefined && substanceOf(now) === substanceOf(finish(readSourceFile(now.name, text, now.options, [now])))
  );
}

function substanceOf({ manifests }: SourceFile): string {
  const plain = (node: TreeNode): unknown =>
    node.kind === 'scalar' ? node.text : [...node.entries].map(([key, { value }]) => [key, plain(value)]);
  const documents = manifests.flatMap(({ manifest: { root, fault, directives, text } }) => {
    if (directives.length === 0 && (!root || root.start === root.end)) return [];
    const unparsed = [...(fault ? [fault.span] : []), ...directives].map(({ start, end }) => text.slice(start, end));
    return [[root && plain(root), unparsed]];
  });
  return JSON.stringify(documents);
}
