// Helmfile as a deployment tool. The helmfile program would run a repository's hooks and commands if it loaded that
// repository's Helmfile. This folder therefore loads the files, and helmfile evaluates only their templates, in a sandbox.
import { getBaseName, relativeTo } from '../../base/paths';
import type { SourceFile } from '../../manifest/source-file';
import type { DeclaredObject, DeployerObject, DeploymentTool, DeploySpec } from '../tool';
import { listRepositories } from './charts';
import { findEnvironments } from './environments';
import { Evaluator } from './evaluator';
import { planRelease } from './plan-release';
import {
  groupRoots,
  guessNamedPaths,
  hasDefaultName,
  HELMFILE_KIND,
  isHelmfile,
  listMatchingFolders,
  removeExtension,
} from './recognition';
import { listReleases, type Release } from './releases';
import { DEFAULT_ENVIRONMENT, loadStates, type StateGap } from './state';
import { SECRET_REFERENCE } from './unknowns';

export const helmfile: DeploymentTool = {
  kinds: [],
  findDeclarations,
  plan,
  // Each gap has `namedPaths`.
  listPaths: () => [],
  isSourceField: () => false,
  affectsPlan: (path, ...texts) => path.endsWith('.gotmpl') || texts.some((text) => SECRET_REFERENCE.test(text ?? '')),
};

interface PlannedEnvironment {
  readonly specs: DeploySpec[];
  /** The Helmfiles that define the environment, or that may do so. */
  readonly files: string[];
}

function findDeclarations({ name, path, text }: SourceFile): DeclaredObject[] {
  if (name.render !== undefined || !isHelmfile(path, text)) return [];
  const address = { ...name, index: 0, path: [] };
  return [{ role: 'deployer', kind: HELMFILE_KIND, name: path, namespace: undefined, address, namingPriority: 1 }];
}

function plan(deployer: DeployerObject): DeploySpec[] {
  const { sources, by } = deployer;
  const roots = sources.workspace.memo.once(groupRoots, sources).get(by.address.file);
  if (!roots) return [];
  const home = { ...deployer, home: by.address.file };
  const { named, usesDefault } = findEnvironments(home, roots);
  const planned = named.map((name) => planEnvironment(home, roots, name, name));
  // Helmfile skips a file in every environment that the file does not define, except in `default`.
  const covered = new Set(usesDefault ? [] : planned.flatMap(({ files }) => files));
  const name = named.length > 0 ? DEFAULT_ENVIRONMENT : nameAfterFile(by.address.file);
  const remaining = roots.filter((file) => !covered.has(file));
  return [...planned, planEnvironment(home, remaining, DEFAULT_ENVIRONMENT, name)].flatMap(({ specs }) => specs);
}

/** Returns `prod` for clusters/prod.yaml or helmfile-prod.yaml. A file with the usual name is named after its folder. */
function nameAfterFile(file: string): string | undefined {
  const name = removeExtension(getBaseName(file)).replace(/^helmfile[._-]?|[._-]helmfile$/i, '');
  return hasDefaultName(file) || name === '' ? undefined : name;
}

function planEnvironment(
  deployer: DeployerObject,
  roots: readonly string[],
  environment: string,
  name: string | undefined,
): PlannedEnvironment {
  const evaluator = new Evaluator(deployer, `environment ${environment}`);
  return evaluator.complete(() => {
    const { states, gaps } = loadStates(evaluator, roots, environment);
    const releases = states.flatMap((state) => listReleases(evaluator, state));
    const [repositories, findCluster] = [listRepositories(states), createClusterNamer(releases, name)];
    const specs = [
      ...releases.flatMap((release) => planRelease(release, findCluster(release), repositories)),
      ...gaps.flatMap((gap) => planGap(evaluator, gap, name)),
    ];
    return { specs, files: [...states, ...gaps].map(({ file }) => file) };
  });
}

/** An environment is one cluster, so a release with another context than the rest goes to an environment of that name. */
function createClusterNamer(
  releases: readonly Release[],
  name: string | undefined,
): (release: Release) => string | undefined {
  const getInherited = ({ state }: Release): string =>
    state.fields.text('kubeContext') ??
    state.fields.get('helmDefaults').text('kubeContext') ??
    state.values.kubeContext;
  const getContext = (release: Release): string => {
    const context = release.data.KubeContext || getInherited(release);
    return release.evaluator.unknowns.find(context) ? '' : context;
  };
  const deployed = releases.filter(({ status }) => status !== false);
  const contexts = new Set(deployed.map(getContext).filter(Boolean));
  const main = deployed.map(getInherited).find(Boolean) ?? (contexts.size === 1 ? [...contexts][0] : undefined);
  return (release) => {
    const context = getContext(release);
    return context === '' || context === main ? name : context;
  };
}

function planGap(
  { deployer: { sources }, files }: Evaluator,
  { file, gap }: StateGap,
  cluster: string | undefined,
): DeploySpec[] {
  const name = relativeTo(sources.workspace.findProject(file).root, file);
  const destination = {
    by: { kind: HELMFILE_KIND, name, address: { file, index: 0, path: [] } },
    cluster,
    namespace: undefined,
  };
  const { paths, charts } = guessNamedPaths(file, sources);
  const claimedPaths = [
    ...listMatchingFolders(charts, sources.workspace),
    ...paths.flatMap((path) => (path.includes('*') ? files.expand(path) : path)),
  ];
  return [
    { ...destination, namedPaths: paths, source: { gap } },
    { ...destination, source: { claimedPaths } },
  ];
}
