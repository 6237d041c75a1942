// What is deployed where. What is written down comes first, and all that it leaves over stands by itself.
import { compareText, groupBy } from '../base/collections';
import { folderOf } from '../base/paths';
import type { Task } from '../base/task';
import type { Deployment } from '../render/deployment';
import { helm } from '../render/helm/renderer';
import type { Remote } from '../render/remotes';
import { NO_PATHS, type Renderable, type RenderInputs } from '../render/renderer';
import { configuredEnvironmentOf } from '../targets/bindings';
import { declaredIn, isDeployer, type Declared } from './declared';
import { clusterFolderOf, environmentNames } from './environment-names';
import { ANYWHERE, Expansion, type Omission } from './expansion';
import { fluxFoldersOf, type FluxFolder } from './flux/flux';
import type { WorkspaceFiles } from './ground';
import { guessesFor } from './guesses';
import { SourceResolver } from './sources';
import { isUnparsableDeployer, NOT_YAML } from './unparsable';

export interface Plan {
  readonly renderables: readonly Renderable[];
  /** For the files that are applied as they are. */
  readonly placements: ReadonlyMap<string, readonly Deployment[]>;
  readonly omissions: readonly Omission[];
  readonly fluxFolders: ReadonlyMap<string, FluxFolder>;
  /** The environments in which values were not found, which any of their builds may yet supply. */
  readonly lackingStores: readonly string[];
  /** The environments that are named after the folder of their deployers, with that folder. */
  readonly environmentFolders: Readonly<Record<string, string>>;
  readonly hasDeployers: boolean;
  readonly hasFlux: boolean;
  /** The remotes that deployers take from the cache. */
  readonly remotes: readonly Remote[];
  /** What was read or looked for, beyond what the renderables name. */
  readonly reads: RenderInputs;
}

/** A file or a render that nothing is yet known to deploy, with the deployers in it. */
interface Root {
  /** What a claim on it would name. */
  readonly path: string;
  readonly folder: string;
  readonly objects: readonly Declared[];
  readonly renderable?: Renderable;
}

/** Until all roots are known, such an environment goes by its folder. */
const UNNAMED = '\0';

export const EMPTY_PLAN: Plan = {
  renderables: [],
  placements: new Map(),
  omissions: [],
  fluxFolders: new Map(),
  environmentFolders: {},
  hasDeployers: false,
  hasFlux: false,
  lackingStores: [],
  remotes: [],
  reads: { sources: NO_PATHS, data: NO_PATHS },
};

export function* planOf(ground: WorkspaceFiles): Task<Plan> {
  const alone = standingAlone(ground);
  const candidates = [...(yield* renderedRoots(alone, ground)), ...writtenRoots(ground)].sort(
    (left, right) =>
      left.folder.split('/').length - right.folder.split('/').length || compareText(left.path, right.path),
  );
  const { expansion, sources, roots } = yield* expanded(candidates, ground);
  const names = environmentNames(
    roots.map(({ folder, objects }) => ({ folder, deployers: objects.filter(isDeployer) })),
    ground,
  );
  const nameOf = (environment: string): string =>
    environment.startsWith(UNNAMED) ? (names.get(environment.slice(1)) ?? environment) : environment;
  const named = (deployment: Deployment): Deployment => ({
    ...deployment,
    environment: nameOf(deployment.environment),
  });

  const rootsById = new Map(roots.map((root) => [root.renderable?.id, root]));
  const deploying = new Set(candidates.flatMap(({ renderable }) => (renderable?.deployment ? renderable.folder : [])));
  const inKustomizations = new Set(
    alone.flatMap(({ renderer, sources: { folders } }) => (renderer === helm ? [] : folders)),
  );
  const leftOver = alone.flatMap((renderable): Renderable[] => {
    const { id, folder, file, configured, deployment } = renderable;
    const root = rootsById.get(id);
    const isClaimed = expansion.claims.has(folder) || (renderable.renderer === helm && inKustomizations.has(folder));
    if (configured) return [renderable];
    if (!root) return isClaimed || (deploying.has(folder) && !deployment) ? [] : [renderable];
    const own = {
      environment: environmentOf(root, ground),
      home: file,
      namespace: undefined,
      ownFiles: renderable.ownFiles,
      ...deployment,
    };
    // A root that deploys itself is still rendered, to find that out, but its objects count only once.
    return [{ ...renderable, deployment: named({ ...own, isScout: isClaimed }) }];
  });
  const deployed = expansion.renderables.map((one) => ({
    ...one,
    deployment: one.deployment && named(one.deployment),
  }));
  const kustomizations = [...ground.declared].flatMap(([file, all]) =>
    ground.isUserFile(file) ? all.filter(({ kind }) => kind === 'Kustomization') : [],
  );
  return {
    renderables: [...leftOver, ...deployed],
    placements: new Map([...expansion.placements].map(([file, all]) => [file, all.map(named)])),
    omissions: [
      ...expansion.omissions.map((one) => ({ ...one, deployment: named(one.deployment) })),
      ...listUnreachedUnparsable(expansion.omissions, ground),
    ],
    fluxFolders: fluxFoldersOf(kustomizations, ground),
    environmentFolders: Object.fromEntries(
      roots
        .filter((root) => environmentOf(root, ground) === UNNAMED + root.folder)
        .map(({ folder }) => [nameOf(UNNAMED + folder), folder]),
    ),
    hasDeployers: roots.length > 0,
    hasFlux: expansion.hasFlux,
    lackingStores: [...expansion.lackingStores].map(nameOf),
    remotes: [...sources.remotes.values()],
    reads: {
      sources: { files: [...sources.files], folders: [...sources.folders] },
      data: { files: [...sources.remotes.keys()], folders: [] },
    },
  };
}

/** A deployer that does not parse fails the build that lists it, and so is never reached. Its own file is named all the same. */
function listUnreachedUnparsable(omissions: readonly Omission[], ground: WorkspaceFiles): Omission[] {
  const reached = new Set(omissions.map(({ deployment }) => deployment.by?.address));
  return [...ground.declared]
    .flatMap(([file, objects]) =>
      ground.isUserFile(file) && ground.catalog.builds.listersOf(file).length > 0 ? objects : [],
    )
    .filter((declared) => !reached.has(declared.address) && isUnparsableDeployer(declared))
    .map(({ kind, name, address }) => ({
      deployment: {
        by: { kind, name, address },
        environment: ANYWHERE,
        home: address.file,
        namespace: undefined,
        ownFiles: [address.file],
      },
      gap: NOT_YAML,
    }));
}

function standingAlone(ground: WorkspaceFiles): Renderable[] {
  const { builds, charts } = ground.catalog;
  const releases = charts.renderables.flatMap((release): Renderable[] => {
    const guesses = release.configured || !ground.isUserFile(release.file) ? [] : guessesFor(release, ground);
    return [guesses.length > 0 ? { ...release, mayFail: true } : release, ...guesses];
  });
  // What holds Flux's objects is for Flux to build, whether or not the way to it is known yet.
  const isForFlux = ({ sources }: Renderable): boolean =>
    sources.files.some((file) => ground.declared.get(file)?.some(({ role }) => role === 'flux' || role === 'source'));
  const built = builds.renderables.map((one) => (isForFlux(one) ? builds.build(one.folder, { isByFlux: true }) : one));
  return [...built, ...releases].filter(({ file }) => ground.isUserFile(file));
}

function* renderedRoots(alone: readonly Renderable[], ground: WorkspaceFiles): Task<Root[]> {
  const roots: Root[] = [];
  for (const renderable of alone) {
    const output = yield* ground.outputOf(renderable);
    const objects = output ? declaredIn(output) : [];
    if (objects.some(isDeployer))
      roots.push({ path: renderable.folder, folder: clusterFolderOf(renderable.folder), objects, renderable });
  }
  // The default values of an app of apps are for no cluster, where each has values of its own.
  const withGuesses = new Set(roots.flatMap(({ renderable, path }) => (renderable?.deployment ? path : [])));
  return roots.filter(({ renderable, path }) => renderable?.deployment ?? !withGuesses.has(path));
}

/** The objects of a folder are applied together, so each deployer there sees its neighbours' sources and values. */
function writtenRoots(ground: WorkspaceFiles): Root[] {
  const files = [...ground.declared].filter(
    ([file]) => ground.isUserFile(file) && ground.catalog.builds.listersOf(file).length === 0,
  );
  return [...groupBy(files, ([file]) => folderOf(file))].flatMap(([folder, inFolder]) => {
    const around = inFolder.flatMap(([, objects]) => objects.filter((one) => !isDeployer(one)));
    return inFolder
      .filter(([, objects]) => objects.some(isDeployer))
      .map(([path, objects]) => ({
        path,
        folder: clusterFolderOf(folder),
        objects: [...around, ...objects.filter(isDeployer)],
      }));
  });
}

function environmentOf({ path, folder, renderable }: Root, ground: WorkspaceFiles): string {
  const file = renderable?.file ?? path;
  return (
    renderable?.deployment?.environment ??
    configuredEnvironmentOf(file, ground.findProject(file), renderable?.configured) ??
    UNNAMED + folder
  );
}

/** Follows the candidates that nothing deploys. Where one turns out to be deployed by a later one, it starts again without it. */
function* expanded(
  all: readonly Root[],
  ground: WorkspaceFiles,
): Task<{ expansion: Expansion; sources: SourceResolver; roots: Root[] }> {
  for (let candidates = all; ;) {
    const sources = new SourceResolver(ground);
    const expansion = new Expansion(sources);
    const isDeployed = ({ path, folder, renderable }: Root): boolean =>
      !renderable?.configured && [...(expansion.claims.get(path) ?? [])].some((root) => root !== folder);
    const roots: Root[] = [];
    for (const inFolder of groupBy(candidates, ({ folder }) => folder).values()) {
      for (const root of inFolder.filter((one) => !isDeployed(one))) {
        const { path, folder, objects, renderable } = root;
        const { doubt, namespace = renderable?.configured?.namespace } = renderable?.deployment ?? {};
        const [home, ownFiles] = [renderable?.file ?? path, renderable?.ownFiles ?? []];
        expansion.add(objects, {
          environment: environmentOf(root, ground),
          home,
          ownFiles,
          doubt,
          namespace,
          root: folder,
          ancestors: [],
        });
        roots.push(root);
      }
      yield* expansion.run();
    }
    const late = roots.filter(isDeployed);
    // In a circle of roots, each is deployed by another, and the first stays.
    const dropped = new Set(late.length === roots.length ? late.slice(1) : late);
    const next = candidates
      .filter((one) => !dropped.has(one))
      .map((one) => (dropped.size > 0 ? one : withoutRepeats(one, expansion)));
    if (dropped.size === 0 && next.every((one, index) => one === candidates[index]))
      return { expansion, sources, roots };
    candidates = next;
  }
}

/** Where a root's objects come back by way of one of its deployers, with patches and variables, only that one starts anything. */
function withoutRepeats(root: Root, { followed }: Expansion): Root {
  const ways = followed.get(root.path);
  const objects = root.objects.filter((one) => !ways || !isDeployer(one) || ways.has(one.address));
  return objects.length < root.objects.length ? { ...root, objects } : root;
}

export function inputsOfPlan({ reads, renderables }: Plan): RenderInputs[] {
  return [reads, ...renderables.filter(({ deployment }) => deployment)];
}
