// Collects what one pass over the deployers learns about clusters, and applies what the earlier passes have learnt.
import { getOrCreate } from '../base/collections';
import type { Deployment } from '../render/deployment';
import { toCurrentRevision } from '../targets/pins';
import type { AssumedRoots, ClusterUse } from './alternatives';
import type { FoundSetting, SettingsIndex } from './settings';
import type { Declaration, DeployerObject, DeploySpec } from './tool';

export interface EarlierPasses {
  /** The environments of the roots that nothing but their folder names. */
  readonly unnamedEnvironments?: ReadonlySet<string>;
  readonly settings?: SettingsIndex;
  readonly assumedRoots?: readonly AssumedRoots[];
}

interface Place extends Pick<Deployment, 'environment' | 'home' | 'clusterChoice' | 'notDeployed'> {
  readonly rootFolder: string;
}

export class PassRecord {
  readonly settings: FoundSetting[] = [];
  /** The kinds of the deployers that each root leads to, by the root's folder. */
  readonly kindsByRoot = new Map<string, Set<string>>();
  readonly clusterUses: ClusterUse[] = [];
  /** For an environment that has no name, the names that its deployers know their own cluster by. */
  readonly ownClusters = new Map<string, Set<string>>();
  /** For each source that goes to a selected cluster, the environment of the deployer that selected it. */
  private readonly selectedFrom = new Map<string, string>();

  constructor(private readonly inputs: EarlierPasses) {}

  addDeclaration(declaration: Declaration, { home, rootFolder }: Place): void {
    if (declaration.role === 'deployer')
      getOrCreate(this.kindsByRoot, rootFolder, () => new Set()).add(declaration.kind);
    if (declaration.role === 'setting') this.settings.push({ declaration, home, rootFolder });
  }

  describePlace({ tool, kind }: Declaration, place: Place): Pick<DeployerObject, 'settings' | 'isClusterNamed'> {
    const { environment, rootFolder } = place;
    const settings = this.inputs.settings?.list(rootFolder, kind) ?? [];
    return {
      settings: settings.filter(({ declaration }) => declaration.tool === tool),
      isClusterNamed: !this.inputs.unnamedEnvironments?.has(toCurrentRevision(environment)),
    };
  }

  /** Records the cluster of a spec. Returns the spec as it applies, or nothing if another root deploys to that cluster. */
  admit(spec: DeploySpec, place: Place): DeploySpec[] {
    const { environment, home, rootFolder, notDeployed, clusterChoice: inherited } = place;
    const choice = spec.clusterChoice ?? (spec.cluster === undefined ? inherited : undefined);
    if (choice === undefined) return [spec];
    const cluster = spec.cluster ?? environment;
    const assumed = this.inputs.assumedRoots?.find(
      (roots) => roots.cluster === cluster && [...roots.paths, ...roots.excluded].includes(rootFolder),
    );
    if (assumed?.excluded.includes(rootFolder))
      return choice === 'selected' ? [] : [{ ...spec, cluster: undefined, clusterChoice: undefined }];
    if (notDeployed) return [spec];
    // A deployer that is itself deployed to several clusters would select the same ones from each of them.
    const key = JSON.stringify([rootFolder, cluster, spec.by.name, spec.rank]);
    if (spec.clusterChoice === 'selected' && getOrCreate(this.selectedFrom, key, () => environment) !== environment)
      return [];
    this.clusterUses.push({ cluster, choice, rootFolder, home, name: spec.by.name, source: spec.source });
    if (spec.clusterChoice === 'own') getOrCreate(this.ownClusters, environment, () => new Set()).add(cluster);
    return [{ ...spec, clusterChoice: choice, assumption: spec.assumption ?? assumed?.sentence }];
  }
}
