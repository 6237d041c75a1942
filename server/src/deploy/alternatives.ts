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

interface Candidate {
  readonly folder: string;
  readonly names: ReadonlySet<string>;
  /** Figures in order of importance, of which higher is better. */
  readonly fit: readonly number[];
}

/** Returns an entry for each cluster that alternative roots deploy to. */
export function chooseRoots(uses: readonly ClusterUse[], workspace: WorkspaceFiles): AssumedRoots[] {
  const toKey = ({ cluster, home }: ClusterUse): string => `${workspace.findProject(home).root}\0${cluster}`;
  return [...groupBy(uses, toKey).values()].flatMap((inCluster) => {
    const byRoot = groupBy(inCluster, ({ rootFolder }) => rootFolder);
    if (byRoot.size < 2) return [];
    const [{ cluster, home }] = inCluster;
    const candidates = [...byRoot]
      .map(([folder, ofRoot]) => ({
        folder,
        names: new Set(ofRoot.map(({ name }) => name)),
        fit: measureFit(ofRoot, workspace),
      }))
      .sort((left, right) => compareFit(right, left) || compareText(left.folder, right.folder));
    const best: Candidate[] = [];
    for (const candidate of candidates)
      if (!best.some((other) => areAlternatives(candidate, other))) best.push(candidate);
    if (best.length === candidates.length) return [];
    // A root that only runs in some cluster keeps an environment of its own, so a tie need not be broken.
    const isSelected = inCluster.some(({ choice }) => choice === 'selected');
    const hasEqual = (candidate: Candidate): boolean =>
      candidates.some(
        (other) => other !== candidate && areAlternatives(candidate, other) && compareFit(candidate, other) === 0,
      );
    const paths = best.filter((candidate) => isSelected || !hasEqual(candidate)).map(({ folder }) => folder);
    const names = paths.map((folder) => relativeTo(workspace.findProject(home).root, folder));
    const sentence = isSelected
      ? `Assumes that cluster ${cluster} is deployed by ${joinWords(names)}. Set deployedBy in .kube-headroom.yaml to confirm.`
      : undefined;
    return { cluster, home, paths, excluded: [...byRoot.keys()].filter((folder) => !paths.includes(folder)), sentence };
  });
}

/** Two roots are alternatives if most deployers of the smaller one have a namesake in the other. */
function areAlternatives(left: Candidate, right: Candidate): boolean {
  const shared = [...left.names].filter((name) => right.names.has(name));
  return shared.length * 2 > Math.min(left.names.size, right.names.size);
}

function compareFit(left: Candidate, right: Candidate): number {
  return left.fit.map((figure, index) => figure - (right.fit[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

/** A root fits a cluster if it has files named after the cluster, is named like it, and has few sources that fail. */
function measureFit(uses: readonly [ClusterUse, ...ClusterUse[]], workspace: WorkspaceFiles): number[] {
  const [{ cluster, home, rootFolder }] = uses;
  const { root, grouping } = workspace.findProject(home);
  const isForCluster = (path: string): boolean => relativeTo(root, path).includes(cluster) && workspace.exists(path);
  const hasOwnFiles = ({ source }: ClusterUse): boolean =>
    ('renderable' in source ? source.renderable.sources.files : 'files' in source ? source.files : []).some(
      isForCluster,
    );
  const fails = ({ source }: ClusterUse): boolean =>
    'gap' in source ? source.gap.cause === 'failed' : 'renderable' in source && source.lacksValues === true;
  const rootWords = listWords(relativeTo(root, rootFolder));
  const clusterWords = listWords(
    [cluster, ...Object.values(grouping.environments.get(cluster)?.cluster?.labels ?? {})].join(),
  );
  const isLike = (word: string): boolean => rootWords.some((other) => other.startsWith(word) || word.startsWith(other));
  const failures = uses.filter(fails).length;
  return [uses.filter(hasOwnFiles).length - failures, clusterWords.filter(isLike).length, -failures];
}

function listWords(text: string): string[] {
  return text.toLowerCase().match(/[a-z]{3,}/g) ?? [];
}
