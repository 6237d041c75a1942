// Decides what is deployed where. Deployers, such as Argo CD Applications, are followed first. A chart or a
// kustomization that none of them deploys is rendered by itself.
import { groupBy } from '../base/collections';
import { uniqueBy } from '../base/collections';
import { getFolder } from '../base/paths';
import type { Task } from '../base/task';
import type { Deployment } from '../render/deployment';
import { helm } from '../render/helm/renderer';
import { kustomize } from '../render/kustomize/renderer';
import type { Remote } from '../render/remotes';
import { NO_PATHS, type Renderable, type RenderInputs } from '../render/renderer';
import type { NotDeployedReason } from '../targets/target-object';
import type { AssumedRoots } from './alternatives';
import { isDeployer, isParsable } from './declarations';
import type { DeployRoot } from './deploy-root';
import { EnvironmentNames } from './environment-names';
import { NOT_YAML, UNKNOWN_ENVIRONMENT, type Expansion, type PlanGap, type PlanInputs } from './expansion';
import { classifyStandalone, listDescribedProjects, markNotDeployed } from './not-deployed';
import { NO_TEMPLATES, planTemplates, type TemplatePlan } from './openshift-templates';
import { expandInPasses, listWrittenSettings, type FinalPass } from './passes';
import type { RevisionQuery } from './revisions';
import { findRootCandidates } from './roots';
import type { AssumedSource } from './sources';
import type { DeployedFolder } from './tool';
import { guessReleases } from './values/guess';
import { matchFilesInUse } from './values/in-use';

export interface Plan {
  readonly renderables: readonly Renderable[];
  /** The deployments of each file that is applied without rendering. */
  readonly placements: ReadonlyMap<string, readonly Deployment[]>;
  readonly gaps: readonly PlanGap[];
  /** What the deployers in the user's files do to folders, whether or not those deployers have been reached. */
  readonly deployedFolders: readonly DeployedFolder[];
  /** The folder of each environment that is named after the folder of its deployers. */
  readonly environmentFolders: Readonly<Record<string, string>>;
  /** The folders of examples and test fixtures. */
  readonly exampleFolders: readonly string[];
  /** The roots of the projects in which deployers say what is deployed. */
  readonly describedProjects: readonly string[];
  /** The folders of the top-level deployers that are plain files. Other files there are applied with them. */
  readonly appliedFolders: readonly string[];
  readonly hasDeployers: boolean;
  /** The plan may change with a ConfigMap or a Secret. */
  readonly readsStores: boolean;
  /** The plan may change when any file is created or deleted. */
  readonly listsFolders: boolean;
  /** The plan may change with the keys of any file that may be values, and with those of the charts too. */
  readonly readsKeys: 'none' | 'files' | 'files and charts';
  /** The folders of the charts whose keys fit each file that no deployer uses, even if no release is guessed from it. */
  readonly fittingCharts: Readonly<Record<string, readonly string[]>>;
  /** The remotes that deployers take from the cache. */
  readonly remotes: readonly Remote[];
  readonly assumedSources: readonly AssumedSource[];
  readonly assumedRoots: readonly AssumedRoots[];
  /** The revisions that deployers name in this repository, and that may be tags or commits. */
  readonly revisionQueries: readonly RevisionQuery[];
  /** The paths that planning has read or looked for, beyond the inputs of `renderables`. */
  readonly reads: RenderInputs;
  /** The files among `reads` that hold values. */
  readonly valuesFiles: readonly string[];
  readonly templates: Omit<TemplatePlan, 'renderables'>;
}

export const EMPTY_PLAN: Plan = {
  renderables: [],
  placements: new Map(),
  gaps: [],
  deployedFolders: [],
  environmentFolders: {},
  exampleFolders: [],
  describedProjects: [],
  appliedFolders: [],
  hasDeployers: false,
  readsStores: false,
  listsFolders: false,
  readsKeys: 'none',
  fittingCharts: {},
  remotes: [],
  assumedSources: [],
  assumedRoots: [],
  revisionQueries: [],
  reads: { sources: NO_PATHS, data: NO_PATHS },
  valuesFiles: [],
  templates: NO_TEMPLATES,
};

export function* createPlan(inputs: PlanInputs): Task<Plan> {
  const { standalone, candidates, expansion, roots, assumedRoots, readsKeys, fittingCharts } =
    yield* followAndGuess(inputs);
  const { sources } = expansion;
  const describedProjects = listDescribedProjects(expansion, inputs);
  const classify = classifyStandalone(standalone, describedProjects, inputs);
  const names = new EnvironmentNames(roots, listDeployments(expansion), expansion.record.ownClusters, inputs);
  const withName = (deployment: Deployment): Deployment => names.apply(deployment);
  const renders = [...selectUndeployed(standalone, candidates, roots, expansion, classify), ...expansion.renderables];
  const { renderables: processed, ...templates } = planTemplates(inputs, renders, expansion.placements);
  return {
    renderables: [...renders, ...processed.map((template) => markNotDeployed(template, classify(template)))].map(
      (renderable) =>
        renderable.deployment ? { ...renderable, deployment: withName(renderable.deployment) } : renderable,
    ),
    placements: namePlacements(expansion, names, inputs),
    gaps: [
      ...expansion.gaps.map((gap) => ({ ...gap, deployment: withName(gap.deployment) })),
      ...listUnreachedUnparsable(expansion.gaps, inputs),
    ],
    deployedFolders: [...inputs.declarations]
      .flatMap(([file, declarations]) => (inputs.isUserFile(file) ? declarations.filter(isDeployer) : []))
      .flatMap((deployer) => deployer.tool.describeFolder?.(deployer, inputs) ?? []),
    environmentFolders: Object.fromEntries(names.folders),
    exampleFolders: inputs.exampleFolders,
    describedProjects,
    appliedFolders: [
      ...new Set(
        roots.flatMap(({ renderable, notDeployed, path }) => ((renderable ?? notDeployed) ? [] : getFolder(path))),
      ),
    ],
    hasDeployers: roots.length > 0,
    readsStores: expansion.readsStores,
    listsFolders: roots.length > 0 || standalone.some(({ renderer }) => renderer === helm),
    readsKeys,
    fittingCharts,
    remotes: [...sources.remotes.values()],
    revisionQueries: [...sources.pins.queries.values()],
    assumedRoots: assumedRoots.filter(({ sentence }) => sentence),
    assumedSources: [...sources.assumed.values()],
    reads: {
      sources: { files: [...sources.files], folders: [...sources.folders] },
      data: { files: [...sources.remotes.keys(), ...sources.probedFiles], folders: [] },
    },
    valuesFiles: [...sources.valuesFiles],
    templates,
  };
}

/** Returns the paths that the host must read for the deployers and the guessed releases of a plan. */
export function listPlanInputPaths({ reads, renderables, templates }: Plan): RenderInputs[] {
  return [
    reads,
    { sources: { files: templates.reads, folders: [] }, data: NO_PATHS },
    ...renderables.filter(({ deployment }) => deployment),
  ];
}

/** Returns every remote that the plan's deployers and renders take from the cache, whether or not it is fetched. */
export function listRemotesInUse({ remotes, renderables }: Plan): Remote[] {
  return [...remotes, ...renderables.flatMap((renderable) => renderable.renderer.listRemotes(renderable))];
}

interface Followed extends FinalPass {
  readonly standalone: readonly Renderable[];
  readonly candidates: readonly DeployRoot[];
}

/** Follows the deployers, and then matches the files that they leave to charts. Those releases may hold deployers too. */
function* followAndGuess(inputs: PlanInputs): Task<Followed & Pick<Plan, 'readsKeys' | 'fittingCharts'>> {
  function* follow(guessed: readonly Renderable[]): Task<Followed> {
    const standalone = listStandaloneRenders(inputs, guessed);
    const candidates = yield* findRootCandidates(standalone, inputs);
    return { standalone, candidates, ...(yield* expandInPasses(standalone, candidates, inputs)) };
  }
  const first = yield* follow((yield* guessReleases(inputs)).releases);
  if (first.standalone.every(({ renderer, folder }) => renderer !== helm || first.expansion.claims.has(folder)))
    return { ...first, readsKeys: 'none', fittingCharts: {} };
  const isUsed = matchFilesInUse(first.expansion, inputs);
  const { releases, fittingCharts, readsCharts } = yield* guessReleases(inputs, (path) => !isUsed(path));
  const second = fittingCharts.size > 0 ? yield* follow(releases) : first;
  const isUsedNow = second === first ? isUsed : matchFilesInUse(second.expansion, inputs);
  const rootIds = new Set(second.roots.map(({ renderable }) => renderable?.id));
  const isWithdrawn = ({ id, deployment }: Renderable): boolean => {
    const file = deployment?.guessedFrom ?? '';
    return fittingCharts.has(file) && isUsedNow(file) && !rootIds.has(id);
  };
  return {
    ...second,
    standalone: second.standalone.filter((renderable) => !isWithdrawn(renderable)),
    readsKeys: readsCharts ? 'files and charts' : 'files',
    fittingCharts: Object.fromEntries(fittingCharts),
  };
}

function listDeployments({ renderables, placements, gaps }: Expansion): Deployment[] {
  return [
    ...[...renderables, ...gaps].flatMap(({ deployment }) => deployment ?? []),
    ...[...placements.values()].flat(),
  ];
}

/** Several folders of deployers may be one environment, which then applies a file only once. */
function namePlacements({ placements }: Expansion, names: EnvironmentNames, inputs: PlanInputs): Plan['placements'] {
  const named = [...placements].map(([file, deployments]): [string, Deployment[]] => {
    // An example that refers to a real file does not make that file an example.
    const isRealFile = inputs.isInWorkspace(file) && inputs.findExampleFolder(file) === undefined;
    const kept = deployments
      .map((deployment) => names.apply(deployment))
      .filter(({ notDeployed }) => !isRealFile || notDeployed !== 'example');
    return [
      file,
      uniqueBy(kept, ({ environment, namespace, notDeployed }) => [environment, namespace, notDeployed].join('\0')),
    ];
  });
  return new Map(named.filter(([, deployments]) => deployments.length > 0));
}

/** Returns what would be rendered if no deployer were followed. */
function listStandaloneRenders(inputs: PlanInputs, guessed: readonly Renderable[]): Renderable[] {
  const { catalog, declarations } = inputs;
  const installed = listWrittenSettings(inputs).filter(({ declaration }) => declaration.buildOptions);
  const guessesByChart = groupBy(guessed, ({ folder }) => folder);
  return catalog.renderables
    .filter(({ file }) => inputs.isUserFile(file))
    .flatMap((renderable): Renderable[] => {
      const { renderer, folder, sources, configured } = renderable;
      if (renderer === kustomize) {
        const objects = sources.files.flatMap((file) => declarations.get(file) ?? []);
        const { root } = inputs.findProject(renderable.file);
        const options =
          objects.find(({ role, tool }) => role !== 'store' && tool.buildOptions)?.tool.buildOptions ??
          installed.find(({ home }) => inputs.findProject(home).root === root)?.declaration.buildOptions;
        return [options ? catalog.get(kustomize).build(folder, options) : renderable];
      }
      const guesses = renderer === helm ? (guessesByChart.get(folder) ?? []) : [];
      // A chart that the config lists has a renderable for each of its targets.
      if (renderer === helm) guessesByChart.delete(folder);
      const examples = inputs.findExampleFolder(renderable.file);
      const hasRealValues = guesses.some(({ ownFiles: [file = ''] }) => inputs.findExampleFolder(file) === examples);
      return [hasRealValues && !configured ? { ...renderable, mayFail: true } : renderable, ...guesses];
    });
}

/** Returns the standalone renders that are still needed once the deployers have been followed. */
function selectUndeployed(
  standalone: readonly Renderable[],
  candidates: readonly DeployRoot[],
  roots: readonly DeployRoot[],
  { claims, deployedPaths }: Expansion,
  classify: (renderable: Renderable) => NotDeployedReason | undefined,
): Renderable[] {
  const rootsById = new Map(roots.map((root) => [root.renderable?.id, root]));
  const foldersWithEnvironments = new Set(
    candidates.flatMap(({ renderable, path, notDeployed }) => (renderable?.deployment && !notDeployed ? path : [])),
  );
  // A kustomization can render a chart, through `helmCharts`.
  const inflatedCharts = new Set(
    standalone.flatMap((build) =>
      build.renderer === helm || classify(build) === 'example' ? [] : build.sources.folders,
    ),
  );
  return standalone.flatMap((renderable): Renderable[] => {
    const { id, folder, file, ownFiles, configured, deployment } = renderable;
    const root = rootsById.get(id);
    const notDeployed = root ? root.notDeployed : classify(renderable);
    // An example or a stray deployer replaces only a render that is no environment either.
    const isClaimed = notDeployed && notDeployed !== 'defaults' ? claims.has(folder) : deployedPaths.has(folder);
    const isDeployed = isClaimed || (renderable.renderer === helm && inflatedCharts.has(folder));
    if (configured) return [renderable];
    if (!root) {
      if (isDeployed || (foldersWithEnvironments.has(folder) && !deployment)) return [];
      return [markNotDeployed(renderable, notDeployed)];
    }
    const defaults = { home: file, namespace: undefined, ownFiles };
    // A root that deploys itself is still rendered, to discover that, but its objects must count only once.
    const role = { environment: root.environment, notDeployed, discoveryOnly: isDeployed };
    return [{ ...renderable, deployment: { ...defaults, ...deployment, ...role } }];
  });
}

/** Returns a gap for each deployer that does not parse: it fails the build that lists it, and so is never reached. */
function listUnreachedUnparsable(gaps: readonly PlanGap[], inputs: PlanInputs): PlanGap[] {
  const reached = new Set(gaps.map(({ deployment }) => deployment.by?.address));
  return [...inputs.declarations]
    .flatMap(([file, objects]) =>
      inputs.isUserFile(file) && inputs.catalog.findIncluders(file).length > 0 ? objects : [],
    )
    .filter((object) => !reached.has(object.address) && isDeployer(object) && !isParsable(object))
    .map(({ kind, name, address }) => {
      const destination = { environment: UNKNOWN_ENVIRONMENT, namespace: undefined, home: address.file };
      return { deployment: { ...destination, by: { kind, name, address }, ownFiles: [address.file] }, gap: NOT_YAML };
    });
}
