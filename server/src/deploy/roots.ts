// Planning starts at the roots: the files and renders that hold deployers, such as Argo CD Applications, and that
// no other deployer deploys.
import { compareText, groupBy } from '../base/collections';
import { getBaseName, getFolder } from '../base/paths';
import type { Task } from '../base/task';
import type { Renderable } from '../render/renderer';
import { findConfiguredEnvironment } from '../targets/bindings';
import { findClusterFolders } from './cluster-folders';
import { isDeployer } from './declarations';
import type { DeployRoot } from './deploy-root';
import { Expansion, SCOPE_SEPARATOR, type PlanInputs } from './expansion';
import { findStrayRoots } from './not-deployed';
import { DEPLOYMENT_TOOLS } from './tools';

/** Starts the placeholder of an environment that is named after its folder. The name depends on all the other roots. */
export const UNNAMED = '\0';

/** Returns the files and the renders that hold deployers, outermost first. Some may be deployed by others. */
export function* findRootCandidates(standalone: readonly Renderable[], inputs: PlanInputs): Task<DeployRoot[]> {
  const countSegments = ({ folder }: DeployRoot): number => folder.split('/').length;
  return [...(yield* findRenderedCandidates(standalone, inputs)), ...findWrittenCandidates(inputs)].sort(
    (left, right) => countSegments(left) - countSegments(right) || compareText(left.path, right.path),
  );
}

/** Follows the candidates that nothing deploys. Starts again if a later candidate deploys an earlier one. */
export function* expandRoots(
  candidates: readonly DeployRoot[],
  inputs: PlanInputs,
): Task<{ expansion: Expansion; roots: DeployRoot[] }> {
  const expansion = new Expansion(inputs);
  // The roots that are only checked come last, and take nothing away from the real ones.
  const real = candidates.filter(({ notDeployed }) => !notDeployed);
  const realFolders = new Set(real.map(({ folder }) => folder));
  const [written, moved] = [real.filter(({ isMoved }) => !isMoved), real.filter(({ isMoved }) => isMoved)];
  const groups = [written, moved, candidates.filter(({ notDeployed }) => notDeployed)].flatMap((tier) => [
    ...groupBy(tier, ({ folder }) => folder).values(),
  ]);
  // A candidate counts as deployed if a root in another folder leads to it, unless the config names it.
  const isDeployed = ({ path, folder, renderable, notDeployed }: DeployRoot): boolean =>
    !renderable?.configured &&
    [...(expansion.claims.get(path) ?? [])].some(
      (rootFolder) => rootFolder !== folder && (notDeployed !== undefined || realFolders.has(rootFolder)),
    );
  const isStillRoot = (root: DeployRoot): boolean =>
    !isDeployed(root) && !(root.isMoved && expansion.claims.has(root.path));
  const roots: DeployRoot[] = [];
  for (const inFolder of groups) {
    for (const root of inFolder.filter(isStillRoot)) {
      const { path, folder, declarations, renderable, environment, notDeployed } = root;
      const { assumption, namespace = renderable?.configured?.namespace } = renderable?.deployment ?? {};
      const [home, ownFiles] = [renderable?.file ?? path, renderable?.ownFiles ?? []];
      expansion.add(declarations, {
        environment,
        home,
        ownFiles,
        assumption,
        namespace,
        notDeployed,
        scope: notDeployed && (inputs.findExampleFolder(renderable?.deployment?.guessedFrom ?? path) ?? folder),
        rootFolder: folder,
        ancestors: [],
      });
      roots.push(root);
    }
    yield* expansion.run();
  }
  const movable = roots.filter((root) => root.environment === UNNAMED + root.folder && !root.isMoved);
  const clusterFolders = findClusterFolders(movable, expansion);
  if (clusterFolders.size > 0) {
    const move = (root: DeployRoot, folder = clusterFolders.get(root)): DeployRoot =>
      folder === undefined ? root : { ...root, folder, environment: UNNAMED + folder, isMoved: true };
    return yield* expandRoots(
      candidates.map((root) => move(root)),
      inputs,
    );
  }
  const deployed = roots.filter(isDeployed);
  // In a cycle every root is deployed by another, and the first one is kept.
  const dropped = new Set(deployed.length === roots.length ? deployed.slice(1) : deployed);
  const remaining = candidates.flatMap((root) => {
    if (dropped.size === 0) return removeRedeployed(root, expansion);
    return dropped.has(root) ? [] : root;
  });
  const isSettled = dropped.size === 0 && remaining.every((root, index) => root === candidates[index]);
  if (!isSettled) return yield* expandRoots(remaining, inputs);
  const strays = new Set(findStrayRoots(roots, expansion, inputs));
  return strays.size === 0
    ? { expansion, roots }
    : yield* expandRoots(markStrays(candidates, strays, expansion), inputs);
}

/** Marks the stray roots, and the candidates that only they lead to, as not deployed. */
function markStrays(
  candidates: readonly DeployRoot[],
  strays: ReadonlySet<DeployRoot>,
  { claims }: Expansion,
): DeployRoot[] {
  const strayFolders = new Set([...strays].map(({ folder }) => folder));
  return candidates.map((root) => {
    const claimedFrom = [...(claims.get(root.path) ?? [])];
    const isReachedByStrays = claimedFrom.length > 0 && claimedFrom.every((folder) => strayFolders.has(folder));
    const isStray = strays.has(root) || (isReachedByStrays && !root.isConfigured);
    return isStray ? { ...root, notDeployed: root.notDeployed ?? 'unreached' } : root;
  });
}

function* findRenderedCandidates(standalone: readonly Renderable[], inputs: PlanInputs): Task<DeployRoot[]> {
  const roots: DeployRoot[] = [];
  for (const renderable of standalone) {
    const declarations = (yield* inputs.readOutput(renderable)) ?? [];
    if (declarations.some(isDeployer))
      roots.push(createRoot({ path: renderable.folder, folder: renderable.folder, declarations, renderable }, inputs));
  }
  // If an app of apps has a values file for each environment, its default values alone describe no cluster.
  const foldersWithEnvironments = new Set(
    roots.flatMap(({ renderable, path, notDeployed }) => (renderable?.deployment && !notDeployed ? path : [])),
  );
  return roots.filter(({ renderable, path }) => renderable?.deployment ?? !foldersWithEnvironments.has(path));
}

/** The plain files of a folder are applied together, so each deployer there sees the sources and stores beside it. */
function findWrittenCandidates(inputs: PlanInputs): DeployRoot[] {
  const files = [...inputs.declarations].filter(
    ([file]) => inputs.isUserFile(file) && inputs.catalog.findIncluders(file).length === 0,
  );
  return [...groupBy(files, ([file]) => getFolder(file))].flatMap(([folder, inFolder]) => {
    const shared = inFolder.flatMap(([, declarations]) => declarations.filter((object) => !isDeployer(object)));
    return inFolder.flatMap(([path, declarations]) => {
      const deployers = declarations.filter(isDeployer);
      return deployers.length > 0 ? createRoot({ path, folder, declarations: [...shared, ...deployers] }, inputs) : [];
    });
  });
}

function createRoot(
  root: Pick<DeployRoot, 'path' | 'folder' | 'declarations' | 'renderable'>,
  inputs: PlanInputs,
): DeployRoot {
  const { path, renderable } = root;
  const isBootstrap = DEPLOYMENT_TOOLS.some(({ bootstrapFolder }) => bootstrapFolder === getBaseName(root.folder));
  const folder = isBootstrap ? getFolder(root.folder) : root.folder;
  const file = renderable?.file ?? path;
  const configured = findConfiguredEnvironment(file, inputs.findProject(file), renderable?.configured);
  const { environment = configured ?? UNNAMED + folder, guessedFrom } = renderable?.deployment ?? {};
  const isConfigured = configured !== undefined;
  if (isConfigured || inputs.findExampleFolder(guessedFrom ?? file) === undefined)
    return { ...root, folder, environment, isConfigured, notDeployed: undefined };
  const scoped = guessedFrom === undefined ? environment : getFolder(guessedFrom) + SCOPE_SEPARATOR + environment;
  return { ...root, folder, environment: scoped, isConfigured, notDeployed: 'example' };
}

/**
 * If one of a root's deployers deploys the root itself, the other deployers come back through it, with its patches and
 * variables applied. This removes their unpatched versions from the root.
 */
function removeRedeployed(root: DeployRoot, { rootDeployers }: Expansion): DeployRoot {
  const selfDeployers = rootDeployers.get(root.path);
  const declarations = root.declarations.filter(
    (object) => !selfDeployers || !isDeployer(object) || selfDeployers.has(object.address),
  );
  return declarations.length < root.declarations.length ? { ...root, declarations } : root;
}
