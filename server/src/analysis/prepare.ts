import type { Manifest } from '../manifest/manifest';
import { traceFindings } from './diagnostics/located-findings';
import type { Engine } from './engine';

/** For each document, the state of policy under which its findings are cached. */
const checkedAt = new WeakMap<Manifest, number>();

/** Does in small steps what a question about a file would otherwise do at once. */
export function* prepare(engine: Engine, path: string): Generator<void> {
  const { workspace, sums } = engine;
  yield* workspace.catchUp();
  const renders = workspace.renders.activeHolding(path);
  const written = workspace.sourceAt(path)?.manifests.map(({ manifest }) => manifest) ?? [];
  const booked = new Set<unknown>();
  for (const manifest of [...written, ...renders.flatMap((render) => workspace.renders.manifestsOf(render))]) {
    for (const member of engine.membersOf(manifest)) {
      const scope = workspace.catalog.scopeOf(member.target, member.scope);
      if (booked.size < booked.add(scope).size) yield* sums.prepare(member);
    }
    if (checkedAt.get(manifest) === workspace.catalog.epoch) continue;
    engine.findingsOf(manifest);
    checkedAt.set(manifest, workspace.catalog.epoch);
    yield;
  }
  for (const render of renders) yield* traceFindings(engine, render);
}
