// Which renders the verdict on some files rests on.
import { getOrCreate, groupBy } from '../../base/collections';
import type { Deployment } from '../../render/deployment';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import type { Workspace } from '../workspace/workspace';
import { prospectsOf } from './prospects';

const leadingByWorkspace = new WeakMap<Workspace, Map<string, readonly Renderable[]>>();

/** The renders that read a file, and those that a deployer in it leads to. */
export function rendersLeadingTo(workspace: Workspace, path: string): readonly Renderable[] {
  const known = getOrCreate(leadingByWorkspace, workspace, () => new Map<string, readonly Renderable[]>());
  return getOrCreate(known, path, () => listLeading(workspace, path));
}

function listLeading({ layout, files }: Workspace, path: string): Renderable[] {
  const readers = layout.withSource(path);
  const source = files.get(path)?.source;
  // Of the many releases in one build, a file that holds objects concerns only those that it names.
  const holdsObjects = source?.manifests.some(({ manifest }) => manifest.objects.length + manifest.parts.length > 0);
  const isConcerned = ({ deployment }: Renderable): boolean =>
    !holdsObjects ||
    (source?.text.includes(deployment?.by?.name ?? '') ?? false) ||
    (deployment?.takesFrom?.length !== 0 && /kind: *(?:ConfigMap|Secret)/.test(source?.text ?? ''));
  return [
    ...new Set([
      ...readers,
      ...layout.orderedIn(path),
      ...readers.flatMap(({ id }) => layout.orderedIn(id).filter(isConcerned)),
    ]),
  ];
}

/** Those, and in their environments the renders that bring policy, or that a quota in the file governs. */
export function rendersWantedFor(context: AnalysisContext, paths: readonly string[]): Renderable[] {
  const { workspace } = context;
  const { layout, files } = workspace;
  const wanted = new Set(paths.flatMap((path) => rendersLeadingTo(workspace, path)));
  if (wanted.size === layout.renderables.size) return [...wanted];
  const byEnvironment = groupBy(layout.renderables.values(), environmentOf);
  const isNear = (one: Deployment | undefined, namespace: string | undefined): boolean =>
    (one?.namespace ?? namespace) === (namespace ?? one?.namespace);
  const seen = new Set<string>();
  for (const path of paths) {
    const quotas =
      files
        .get(path)
        ?.source.manifests.flatMap(({ manifest }) => [...manifest.objects, ...manifest.parts])
        .filter(({ type }) => type === 'quota') ?? [];
    const places = [
      ...layout.placementsOf(path).map(({ environment, namespace }) => ({ environment, namespace, folder: '' })),
      ...rendersLeadingTo(workspace, path).map((one) => ({
        environment: environmentOf(one),
        namespace: one.deployment?.namespace,
        folder: one.folder,
      })),
    ];
    for (const { environment, namespace, folder } of places) {
      const key = [environment, namespace, folder, quotas.length > 0 && path].join('\0');
      if (environment === undefined || seen.has(key)) continue;
      seen.add(key);
      for (const other of byEnvironment.get(environment) ?? []) {
        const isGoverned = quotas.some((quota) =>
          isNear(other.deployment, quota.namespace?.unknown === false ? quota.namespace.value : namespace),
        );
        // One chart that brings a quota for each of its releases brings none for the others.
        const isApart = other.folder === folder && !isNear(other.deployment, namespace);
        if (isGoverned || (!isApart && prospectsOf(context, other).policy)) wanted.add(other);
      }
    }
  }
  return [...wanted];
}

export function environmentOf({ deployment, configured }: Renderable): string | undefined {
  return configured?.environment ?? deployment?.environment;
}
