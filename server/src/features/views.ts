// An object in a source file may be seen as written, and once in each target that renders it.
import type { Engine } from '../analysis/engine';
import type { Render } from '../analysis/workspace/renders';
import { compareText, getOrCreate } from '../base/collections';
import type { KubernetesObject } from '../kubernetes/objects/objects';
import { isSameOrigin, type Origin, type SourceDocument } from '../kubernetes/objects/origin';
import type { Manifest } from '../manifest/manifest';
import { targetName } from '../targets/target-names';
import type { Member } from '../targets/target-object';

export interface Views {
  /** The one to describe in full. Undefined for a fragment that is not rendered exactly once. */
  readonly principal: Member | undefined;
  readonly rendered: readonly Member[];
}

type BySource = Map<SourceDocument, { origin: Origin; member: Member }[]>;

const sourcesByRender = new WeakMap<Render, { revision: number; bySource: BySource }>();

export function viewsOf(engine: Engine, manifest: Manifest, object: KubernetesObject): Views {
  const rendered = engine.workspace.renders
    .activeHolding(manifest.file)
    .flatMap((render) => sourcesOf(engine, render).get(manifest) ?? [])
    .filter(({ origin, member }) => member.object.kind === object.kind && isSameOrigin(origin, object.origin))
    .map(({ member }) => member)
    .sort((left, right) => compareText(targetName(left) ?? '', targetName(right) ?? ''));
  const written = engine.membersOf(manifest).find((member) => member.object === object && !member.broken);
  return { principal: rendered.length === 1 ? rendered[0] : written, rendered };
}

/** "before overlays", "in overlays/prod", or nothing for a plain file. */
export function scopeOf(member: Member): string | undefined {
  const name = targetName(member);
  return member.target.kind === 'listed' ? 'before overlays' : name && `in ${name}`;
}

function sourcesOf(engine: Engine, render: Render): BySource {
  const { placements, renders } = engine.workspace;
  const known = sourcesByRender.get(render);
  if (known?.revision === placements.revision) return known.bySource;
  const bySource: BySource = new Map();
  for (const manifest of renders.manifestsOf(render)) {
    for (const member of engine.membersOf(manifest)) {
      const origin =
        member.object.type === 'other'
          ? undefined
          : renders.tracerOf(render)(manifest, member.object.origin.path)?.origin;
      if (origin)
        getOrCreate(bySource, origin.document, (): { origin: Origin; member: Member }[] => []).push({ origin, member });
    }
  }
  sourcesByRender.set(render, { revision: placements.revision, bySource });
  return bySource;
}
