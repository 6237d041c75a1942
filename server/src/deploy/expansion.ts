// Follows deployers from some roots to all that they deploy, through the outputs that are at hand.
import { getOrCreate, isDeepEqual } from '../base/collections';
import { folderOf, nearestTo } from '../base/paths';
import type { Task } from '../base/task';
import type { Address } from '../render/address';
import type { Deployment } from '../render/deployment';
import type { Gap } from '../render/gap';
import { renderIdOf, type Renderable } from '../render/renderer';
import { planApplication } from './argo/application';
import { planApplicationSet } from './argo/application-set';
import { dataOf, declaredIn, isDeployer, isParsable, type Declared } from './declared';
import { planHelmRelease } from './flux/helm-release';
import { planKustomization } from './flux/kustomization';
import type { FluxObject } from './flux/references';
import type { SourceResolver } from './sources';
import type { DeploySpec } from './tool';
import { createUnparsableOrder } from './unparsable';

export const DEEPEST = 10;
export const MOST_DEPLOYED = 20_000;
/** Stands for an environment that is not known. */
export const ANYWHERE = '';

/** What a deployer asks for and does not get. */
export interface Omission {
  readonly deployment: Deployment;
  readonly gap: Gap;
  /** It gets the rest. */
  readonly isPartial?: boolean;
}

/** Where some objects are, and what leads there. */
export interface Place extends Pick<
  Deployment,
  'environment' | 'home' | 'doubt' | 'ownFiles' | 'namespace' | 'forcesNamespace' | 'isByArgo'
> {
  /** The folder of the root. */
  readonly root: string;
  readonly ancestors: readonly string[];
  /** The root's own deployer that leads here. */
  readonly first?: Address | undefined;
  readonly hasSecrets?: boolean | undefined;
}

interface Waiting {
  readonly declared: Declared;
  readonly place: Place;
}

export class Expansion {
  readonly renderables: Renderable[] = [];
  /** For the files that are applied as they are. */
  readonly placements = new Map<string, Deployment[]>();
  readonly omissions: Omission[] = [];
  /** For each file or folder that is deployed, the roots that lead to it. */
  readonly claims = new Map<string, Set<string>>();
  /** For each file or folder whose objects have come in by way of a deployer, the roots' deployers that lead to it. */
  readonly followed = new Map<string, Set<Address | undefined>>();
  /** The environments in which a ConfigMap or a Secret was not found. */
  readonly lackingStores = new Set<string>();
  hasFlux = false;
  private readonly queue: Waiting[] = [];
  /** By environment, kind and name. */
  private readonly known = new Map<string, Declared[]>();
  /** The different specs of each deployer. */
  private readonly versions = new Map<string, unknown[]>();
  private writtenSources: Declared[] | undefined;
  private readonly ids = new Map<string, number>();
  private count = 0;

  constructor(private readonly sources: SourceResolver) {}

  /** Notes objects that are in a cluster, and puts the deployers among them in line. */
  add(objects: readonly Declared[], place: Place): void {
    for (const written of objects) {
      if (place.isByArgo && written.isSkippedByArgo) continue;
      const namespace = place.forcesNamespace
        ? (place.namespace ?? written.namespace)
        : (written.namespace ?? place.namespace);
      const declared = { ...written, namespace };
      if (isDeployer(declared)) this.queue.push({ declared, place });
      else
        getOrCreate(this.known, [place.environment, declared.kind, declared.name].join('\0'), () => []).push(declared);
    }
  }

  /** One that refers to an object which is not known yet waits, since another may deploy that. */
  *run(): Task {
    for (let mustGoOn = false; this.queue.length > 0;) {
      const round = this.queue.splice(0);
      const stuck: Waiting[] = [];
      for (const waiting of round) {
        const { orders, isLacking } = this.ordersOf(waiting);
        // Kustomizations go first, since a release deploys nothing that another refers to.
        const mayWait: boolean =
          !mustGoOn ||
          (waiting.declared.kind === 'HelmRelease' && round.some(({ declared }) => declared.kind === 'Kustomization'));
        if (isLacking && mayWait) stuck.push(waiting);
        else yield* this.carryOut(waiting, orders);
        yield;
      }
      mustGoOn = stuck.length === round.length;
      for (const waiting of stuck) this.queue.push(waiting);
    }
  }

  private ordersOf({ declared, place }: Waiting): { orders: DeploySpec[]; isLacking: boolean } {
    const { kind, name, namespace, address } = declared;
    const object = { by: { kind, name, address }, data: dataOf(declared), home: place.home, namespace };
    if (!isParsable(declared)) return { orders: [createUnparsableOrder(declared)], isLacking: false };
    if (declared.role === 'argo')
      return {
        orders: (kind === 'Application' ? planApplication : planApplicationSet)(object, this.sources),
        isLacking: false,
      };
    this.hasFlux = true;
    let isLacking = false;
    const find: FluxObject['find'] = (itsKind, itsName, itsNamespace, files = []) => {
      const isIt = (one: Declared): boolean =>
        one.kind === itsKind &&
        one.name === itsName &&
        (one.namespace ?? itsNamespace) === (itsNamespace ?? one.namespace);
      const deployed = this.known.get([place.environment, itsKind, itsName].join('\0'))?.findLast(isIt);
      if (deployed) return deployed;
      isLacking = true;
      const { declared: byFile } = this.sources.workspace;
      // A source is the same in every cluster, as a rule. Values are not.
      const isStore = itsKind === 'ConfigMap' || itsKind === 'Secret';
      if (isStore) this.lackingStores.add(place.environment);
      const written = (
        isStore
          ? files.flatMap((file) => byFile.get(file) ?? [])
          : (this.writtenSources ??= [...byFile.values()].flat().filter(({ role }) => role === 'source'))
      ).filter(isIt);
      return nearestTo(place.root, written, (one) => folderOf(one.address.file))[0];
    };
    const findOptional: FluxObject['findOptional'] = (...reference) => {
      const wasLacking = isLacking;
      const found = find(...reference);
      isLacking = wasLacking;
      return found;
    };
    const order = (kind === 'HelmRelease' ? planHelmRelease : planKustomization)(
      { ...object, find, findOptional },
      this.sources,
    );
    return { orders: order ? [order] : [], isLacking };
  }

  private *carryOut({ declared, place }: Waiting, orders: readonly DeploySpec[]): Task {
    const identity = [place.environment, declared.kind, declared.namespace, declared.name].join('\0');
    const versions = getOrCreate(this.versions, identity, () => []);
    const spec = isParsable(declared) ? dataOf(declared).get('spec').value : declared.manifest.text;
    // A circle ends here, and so does a second way to the same object.
    if (place.ancestors.includes(identity) || versions.some((other) => isDeepEqual(other, spec))) return;
    versions.push(spec);
    const ancestors = [...place.ancestors, identity];
    const { render, file } = declared.address;
    const isWritten = render === undefined && this.sources.workspace.isUserFile(file);
    for (const { source: goods, cluster, takesFrom = [], ...order } of orders) {
      const deployment: Deployment = {
        ...order,
        environment: cluster === null ? ANYWHERE : (cluster ?? place.environment),
        home: isWritten ? file : place.home,
        doubt: order.doubt ?? place.doubt,
        takesFrom: [...takesFrom, ...Object.values(order.parameters ?? {}).flatMap(({ address }) => address ?? [])],
        ownFiles: [
          ...(isWritten ? [file] : place.ownFiles),
          ...takesFrom.flatMap((one) => (one.render ? [] : one.file)),
        ],
      };
      const gap = this.limitAt(ancestors.length) ?? ('gap' in goods ? goods.gap : undefined);
      const hasSecrets = place.hasSecrets === true || order.substitution?.hasSecrets;
      const inner = { ...deployment, root: place.root, ancestors, first: place.first ?? declared.address, hasSecrets };
      if (gap) this.omissions.push({ deployment, gap });
      else if ('files' in goods && goods.partialGap)
        this.omissions.push({ deployment, gap: goods.partialGap, isPartial: true });
      if ('gap' in goods) this.claim(goods.claimedFolder === undefined ? [] : [goods.claimedFolder], place);
      else if (!gap && 'files' in goods) this.apply(goods.files, deployment, inner);
      else if (!gap && !('files' in goods)) yield* this.render(goods, deployment, inner, place.hasSecrets);
    }
  }

  private limitAt(depth: number): Gap | undefined {
    if (depth > DEEPEST)
      return { cause: 'limit', reason: `it is deployed through more than ${DEEPEST} others, which is the limit` };
    return ++this.count > MOST_DEPLOYED
      ? { cause: 'limit', reason: `more than ${MOST_DEPLOYED} sources are deployed, which is the limit` }
      : undefined;
  }

  private apply(files: readonly string[], deployment: Deployment, place: Place): void {
    this.claim(files, place);
    this.noteFollowed(files, place);
    for (const file of files) {
      const placements = getOrCreate(this.placements, file, () => []);
      if (
        placements.some((one) => one.environment === deployment.environment && one.namespace === deployment.namespace)
      )
        continue;
      placements.push(deployment);
      this.add(this.sources.workspace.declared.get(file) ?? [], place);
    }
  }

  private *render(
    goods: Extract<DeploySpec['source'], { options: object }>,
    deployment: Deployment,
    place: Place,
    hasSecrets = false,
  ): Task {
    const { workspace: ground } = this.sources;
    const bare =
      'chart' in goods
        ? ground.catalog.charts.release(
            goods.chart,
            hasSecrets ? { ...goods.options, takesSecrets: true } : goods.options,
          )
        : ground.catalog.builds.build(
            goods.build,
            hasSecrets ? { ...goods.options, takesSecrets: true } : goods.options,
          );
    const name = [place.ancestors.at(-1), deployment.environment, deployment.by?.name].join('\0');
    const position = this.ids.get(name) ?? 0;
    this.ids.set(name, position + 1);
    const ownFiles = [...bare.ownFiles.filter((path) => ground.isUserFile(path)), ...deployment.ownFiles];
    const renderable = { ...bare, id: renderIdOf(bare.folder, name, String(position)), deployment, ownFiles };
    this.renderables.push(renderable);
    // A name that was made from a value which is set elsewhere, as in values-.yaml, shows nothing of what is deployed.
    const lacksValues =
      'chart' in goods &&
      deployment.by?.address.render !== undefined &&
      goods.options.values.some((one) => 'file' in one && !one.isOptional && !ground.exists(one.file));
    if (!lacksValues) this.claim([bare.folder, ...bare.sources.files, ...bare.sources.folders], place);
    const output = yield* ground.outputOf(renderable);
    if (!output) return;
    this.noteFollowed([bare.folder, ...bare.sources.files], place);
    this.add(declaredIn(output), { ...place, ownFiles });
  }

  private noteFollowed(paths: readonly string[], { first }: Place): void {
    for (const path of paths) getOrCreate(this.followed, path, () => new Set()).add(first);
  }

  private claim(paths: readonly string[], { root }: Place): void {
    for (const path of paths) getOrCreate(this.claims, path, () => new Set()).add(root);
  }
}
