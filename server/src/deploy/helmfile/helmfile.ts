// Helmfile as a deployment tool. The helmfile program would run a repository's hooks and commands if it loaded that
// repository's Helmfile. This folder therefore loads the files, and helmfile evaluates only their templates, in a sandbox.
import { isInside, relativeTo } from '../../base/paths';
import type { SourceFile } from '../../manifest/source-file';
import type { DeclaredObject } from '../declared-object';
import type { DeployerObject, DeploymentTool, DeploySpec } from '../tool';
import { listRepositories } from './charts';
import { findEnvironments } from './environments';
import { Evaluator } from './evaluator';
import { createClusterNamer, nameAfterFile } from './names';
import { planRelease } from './plan-release';
import { groupRoots, guessNamedPaths, HELMFILE_KIND, isHelmfile, listMatchingFolders } from './recognition';
import { listReleases } from './releases';
import { DEFAULT_ENVIRONMENT, loadStates, type StateGap } from './state';
import { summarizeFiles } from './summaries';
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
  const groups = sources.workspace.memo.once(groupRoots, sources);
  const roots = groups.get(by.address.file);
  if (!roots) return [];
  const home = { ...deployer, home: by.address.file };
  const { named, usesDefault, pending } = findEnvironments(home, roots);
  if (pending.length > 0) return pending.flatMap((gap) => planGap(new Evaluator(home, ''), gap, null));
  const planned = named.map((name) => planEnvironment(home, roots, name, name));
  // Helmfile skips a file in every environment that the file does not define, except in `default`.
  const covered = new Set(usesDefault ? [] : planned.flatMap(({ files }) => files));
  const name = planned.some(({ files }) => files.length > 0)
    ? DEFAULT_ENVIRONMENT
    : nameAfterFile(by.address.file, [...groups.keys()], sources.workspace);
  const remaining = roots.filter((file) => !covered.has(file));
  return [...planned, planEnvironment(home, remaining, DEFAULT_ENVIRONMENT, name)].flatMap(({ specs }) => specs);
}

function planEnvironment(
  deployer: DeployerObject,
  roots: readonly string[],
  environment: string,
  name: string | undefined,
): PlannedEnvironment {
  const evaluator = new Evaluator(deployer, `environment ${environment}`);
  const loaded = evaluator.complete(() => {
    const { states, gaps } = loadStates(evaluator, roots, environment);
    const releases = states.flatMap((state) => listReleases(evaluator, state));
    const [repositories, findCluster] = [listRepositories(states), createClusterNamer(releases, name)];
    const specs = releases.flatMap((release) => planRelease(release, findCluster(release), repositories));
    return { states, gaps, specs };
  });
  // A gap claims every file that its Helmfile may name, so only the gaps that remain after the last round are planned.
  return {
    specs: [...loaded.specs, ...loaded.gaps.flatMap((gap) => planGap(evaluator, gap, name))],
    files: [...loaded.states, ...loaded.gaps].map(({ file }) => file),
  };
}

function planGap(
  { deployer: { sources }, files }: Evaluator,
  { file, gap, upstream }: StateGap,
  cluster: DeploySpec['cluster'],
): DeploySpec[] {
  const name = relativeTo(sources.workspace.findProject(file).root, file);
  const by = { kind: HELMFILE_KIND, name, address: { file, index: 0, path: [] } };
  const destination = { by, cluster, namespace: undefined };
  const { paths, charts } = guessNamedPaths(file, sources);
  const named = paths
    .filter((path) => isInside(path, files.root))
    .flatMap((path) => (path.includes('*') ? files.expand(path) : path));
  const summary = summarizeFiles(
    [...new Set([...upstream, ...named.filter((path) => !charts.includes(path))])],
    sources,
  );
  return [
    { ...destination, namedPaths: [...new Set([...paths, ...upstream])], summary, source: { gap } },
    { ...destination, source: { claimedPaths: [...listMatchingFolders(charts, sources.workspace), ...named] } },
  ];
}
