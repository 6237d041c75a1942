import { isSameOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { isSameLiteral, objectAt } from '../../render/trace';
import type { Edit } from '../../rules/fix';
import { isNull } from '../../syntax/parse/scalars';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { tracerOf } from '../rendering/tracing';
import { activeRendersOf, manifestOf, manifestsOf, type Render } from '../workspace/workspace';

/**
 * An edit to rendered output is made in its source, and so shows in every render that takes the field from there.
 * `home` is where the finding is shown. Undefined when the edit has no sure source.
 */
export function editsInSource(context: AnalysisContext, edit: Edit, home: Origin | undefined): Edit[] | undefined {
  const { workspace } = context;
  const render = edit.document.render && workspace.renders.get(edit.document.render);
  const rendered = manifestOf(workspace, edit.document)?.manifest;
  if (!render || !rendered) return [edit];
  const sourceOf = (of: Render, manifest: Manifest, path: FieldPath): Origin | undefined => {
    const traced = tracerOf(context, of)(manifest, path, home);
    return traced?.exact ? traced.origin : undefined;
  };
  const origin = sourceOf(render, rendered, edit.path);
  const source = origin && manifestOf(workspace, origin.document)?.manifest;
  if (!source) return undefined;

  // What the source has and the output lacks, something in between has removed.
  const written = nodeAt(source.root, origin.path);
  if (written && !isNull(written) && !nodeAt(rendered.root, edit.path)) return undefined;
  const holders = activeRendersOf(workspace, source.file);
  const isUnseenElsewhere =
    source.file !== home?.document.file && holders.length < workspace.layout.withSource(source.file).length;
  if (isUnseenElsewhere) return undefined;

  const into = edit.kind === 'move' ? sourceOf(render, rendered, edit.into) : origin;
  if (into?.document !== source) return undefined;
  const twins = holders.flatMap((other) =>
    manifestsOf(other.output).flatMap((document) =>
      pathsLike(edit, rendered, document)
        .filter((path) => {
          const twin = sourceOf(other, document, path);
          return twin && isSameOrigin(twin, origin);
        })
        .map((path) => ({ render: other, document, path })),
    ),
  );
  // A patch that several objects share must not replace a value that one of them has from elsewhere.
  const current = nodeAt(rendered.root, edit.path);
  const differs = (node: TreeNode | undefined): boolean => node?.kind === 'scalar' && !isSameLiteral(node, current);
  if (twins.some(({ document, path }) => differs(nodeAt(document.root, path)))) return undefined;
  // Nor is one overlay's finding a reason to change what its siblings run with.
  const concerned = new Set(home ? activeRendersOf(workspace, home.document.file) : holders);
  const changesWorkload = written !== undefined && objectAt(rendered, edit.path)?.type === 'workload';
  if (changesWorkload && twins.some((twin) => !concerned.has(twin.render))) return undefined;

  const inSource: Edit = edit.kind === 'move' ? { ...edit, ...origin, into: into.path } : { ...edit, ...origin };
  return [inSource, ...twins.map(({ document, path }) => ({ ...edit, document, path }))];
}

/** The same field in another object of the same kind, in whichever of its containers. */
function pathsLike({ kind, path }: Edit, rendered: Manifest, other: Manifest): FieldPath[] {
  if (objectAt(other, path)?.kind !== objectAt(rendered, path)?.kind) return [];
  const depth = path.indexOf('containers') + 1;
  const list =
    depth > 0 && depth < path.length && kind !== 'move' ? nodeAt(other.root, path.slice(0, depth)) : undefined;
  return list?.kind === 'list' ? [...list.entries.keys()].map((index) => path.with(depth, index)) : [path];
}
