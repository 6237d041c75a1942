// A repository may have several top-level overlays of the same deployers, such as one for staging and one for
// production, each for an installation of its own. Nothing in it says which installation has which clusters, so
// several roots may select one cluster. They are alternatives, and only the one that fits the cluster best counts.
import { compareText, groupBy } from '../base/collections';
import { relativeTo } from '../base/paths';
import { joinWords } from '../kubernetes/formatting';
import type { WorkspaceFiles } from './sources';
import type { DeploySource, DeploySpec } from './tool';

/** One source that a root deploys to a known cluster, without naming that cluster. */
export interface ClusterUse {
  readonly cluster: string;
  readonly choice: NonNullable<DeploySpec['clusterChoice']>;
  readonly rootFolder: string;
  /** The workspace file that the deployer comes from. */
  readonly home: string;
  /** The name of the deployer. */
  readonly name: string;
  readonly source: DeploySource;
}

/** The roots that are assumed to deploy to a cluster. `deployedBy` in the cluster's entry in the config confirms them. */
export interface AssumedRoots {
  readonly cluster: string;
  readonly home: string;
  /** The folders of the roots. */
  readonly paths: readonly string[];
  /** The folders of the roots that are left out. */
  readonly excluded: readonly string[];
  /** The sentence that states the assumption in a finding. Absent if the choice only names the environment. */
  readonly sentence: string | undefined;
}

/** A root, with the figures that say how well it fits one cluster. Each is more important than the next. */
interface Candidate {
  readonly folder: string;
  /** The names of the deployers that go to the cluster. */
  readonly names: ReadonlySet<string>;
  /** The number of sources with a file that is named after the cluster. */
  readonly ownSources: number;
  /** The number of words in the cluster's name and labels that the root's path has too. */
  readonly likeness: number;
  /** The number of sources whose paths exist. */
  readonly validSources: number;
}

/** Returns an entry for each cluster that alternative roots deploy to. */
export function chooseRoots(uses: readonly ClusterUse[], workspace: WorkspaceFiles): AssumedRoots[] {
  const toKey = ({ cluster, home }: ClusterUse): string => `${workspace.findProject(home).root}\0${cluster}`;
  return [...groupBy(uses, toKey).values()].flatMap((inCluster) => {
    const byRoot = groupBy(inCluster, ({ rootFolder }) => rootFolder);
    if (byRoot.size < 2) return [];
    const [{ cluster, home }] = inCluster;
    const candidates = [...byRoot.values()]
      .map((ofRoot) => toCandidate(ofRoot, workspace))
      .sort(
        (left, right) =>
          compareEvidence(right, left) ||
          right.validSources - left.validSources ||
          compareText(left.folder, right.folder),
      );
    const best = selectCompatible(candidates);
    if (best.length === candidates.length) return [];
    // A root that only runs in some cluster keeps an environment of its own, so a tie need not be broken.
    const isSelected = inCluster.some(({ choice }) => choice === 'selected');
    const hasEqual = (candidate: Candidate): boolean =>
      candidates.some(
        (other) => other !== candidate && areAlternatives(candidate, other) && compareEvidence(candidate, other) === 0,
      );
    const paths = best.filter((candidate) => isSelected || !hasEqual(candidate)).map(({ folder }) => folder);
    const names = paths.map((folder) => relativeTo(workspace.findProject(home).root, folder));
    const sentence = isSelected
      ? `Assumes that cluster ${cluster} is deployed by ${joinWords(names)}. To confirm this, set deployedBy in .kube-headroom.yaml.`
      : undefined;
    return { cluster, home, paths, excluded: [...byRoot.keys()].filter((folder) => !paths.includes(folder)), sentence };
  });
}

/** Goes through the candidates from the best one down, and keeps each that is no alternative to one that is kept. */
function selectCompatible(candidates: readonly Candidate[]): Candidate[] {
  const kept: Candidate[] = [];
  for (const candidate of candidates) {
    // Where others have files for the cluster, a root without any is suspect as soon as it repeats one deployer.
    const isSuspect =
      candidate.ownSources === 0 &&
      kept.some(({ ownSources }) => ownSources > 0) &&
      candidates.some((other) => other !== candidate && countSharedNames(candidate, other) > 0);
    if (!isSuspect && !kept.some((other) => areAlternatives(candidate, other))) kept.push(candidate);
  }
  return kept;
}

/** Two roots are alternatives if most deployers of the smaller one have a namesake in the other. */
function areAlternatives(left: Candidate, right: Candidate): boolean {
  return countSharedNames(left, right) * 2 > Math.min(left.names.size, right.names.size);
}

function countSharedNames(left: Candidate, right: Candidate): number {
  return [...left.names].filter((name) => right.names.has(name)).length;
}

function compareEvidence(left: Candidate, right: Candidate): number {
  return left.ownSources - right.ownSources || left.likeness - right.likeness;
}

function toCandidate(uses: readonly [ClusterUse, ...ClusterUse[]], workspace: WorkspaceFiles): Candidate {
  const [{ cluster, home, rootFolder }] = uses;
  const { root, grouping } = workspace.findProject(home);
  const delimit = (text: string): string => `-${text}-`.toLowerCase().replace(/[^a-z\d]+/g, '-');
  const isForCluster = (path: string): boolean =>
    delimit(relativeTo(root, path)).includes(delimit(cluster)) && workspace.exists(path);
  const listFiles = ({ source }: ClusterUse): readonly string[] =>
    'renderable' in source ? source.renderable.sources.files : 'files' in source ? source.files : [];
  const fails = ({ source }: ClusterUse): boolean =>
    'gap' in source ? source.gap.cause === 'failed' : 'renderable' in source && source.lacksValues === true;
  const labels = Object.values(grouping.environments.get(cluster)?.cluster?.labels ?? {});
  const rootWords = listWords(relativeTo(root, rootFolder));
  const isLike = (word: string): boolean => rootWords.some((other) => other.startsWith(word) || word.startsWith(other));
  return {
    folder: rootFolder,
    names: new Set(uses.map(({ name }) => name)),
    ownSources: uses.filter((use) => listFiles(use).some(isForCluster)).length,
    likeness: listWords([cluster, ...labels].join()).filter(isLike).length,
    validSources: uses.filter((use) => !fails(use)).length,
  };
}

function listWords(text: string): string[] {
  return text.toLowerCase().match(/[a-z]{3,}/g) ?? [];
}
