import { isSameOrigin, type FieldPath, type Origin } from '../kubernetes/origin';
import type { Manifest } from '../manifest/manifest';
import type { Edit } from '../rules/support/fix';
import { isNull } from '../syntax/scalars';
import { nodeAt } from '../syntax/tree';
import { objectAt } from '../targets/trace';
import type { Render } from './renders';
import type { Workspace } from './workspace';

/**
 * An edit to rendered output is made in its source, and so shows in every render that takes the field from there.
 * `home` is where the finding is shown. Undefined when the edit has no sure source.
 */
export function withSource(
  { placements, renders }: Workspace,
  edit: Edit,
  home: Origin | undefined,
): Edit[] | undefined {
  const render = renders.at(edit.document.file);
  const rendered = placements.placeOf(edit.document)?.manifest;
  if (!render || !rendered) return [edit];
  const sourceOf = (of: Render, manifest: Manifest, path: FieldPath): Origin | undefined => {
    const traced = renders.tracerOf(of)(manifest, path, home);
    return traced?.exact ? traced.origin : undefined;
  };
  const origin = sourceOf(render, rendered, edit.path);
  const source = origin && placements.placeOf(origin.document)?.manifest;
  if (!source) return undefined;

  // What the source has and the output lacks, something in between has removed.
  const written = nodeAt(source.root, origin.path);
  if (written && !isNull(written) && !nodeAt(rendered.root, edit.path)) return undefined;
  const holders = renders.activeHolding(source.file);
  const isUnseenElsewhere = source.file !== home?.document.file && holders.length < renders.holding(source.file).length;
  if (isUnseenElsewhere) return undefined;

  const into = edit.kind === 'move' ? sourceOf(render, rendered, edit.into) : origin;
  if (into?.document !== source) return undefined;
  const kind = objectAt(rendered, edit.path)?.kind;
  const twins = holders.flatMap((other) =>
    renders.manifestsOf(other).filter((manifest) => {
      const twin = objectAt(manifest, edit.path)?.kind === kind ? sourceOf(other, manifest, edit.path) : undefined;
      return twin && isSameOrigin(twin, origin);
    }),
  );
  const inSource: Edit = edit.kind === 'move' ? { ...edit, ...origin, into: into.path } : { ...edit, ...origin };
  return [inSource, ...twins.map((document) => ({ ...edit, document }))];
}
