// Follows each deployer, such as an Argo CD Application, to all that it deploys, including further deployers.
import { getOrCreate, isDeepEqual, uniqueBy } from '../base/collections';
import type { Task } from '../base/task';
import type { Address } from '../render/address';
import type { Deployment } from '../render/deployment';
import type { Gap } from '../render/gap';
import { createRenderId, type Renderable } from '../render/renderer';
import { isDeployer, isParsable } from './declarations';
import { readData } from './declared-object';
import { DeployedObjects, findNearest } from './deployed-objects';
import { PassRecord, type EarlierPasses } from './pass-record';
import { applyPins, isNextRevision, listSourcePaths, planNextRevision } from './pinned-deployments';
import { SourceResolver, type WorkspaceFiles } from './sources';
import type { Declaration, DeclarationReference, DeploySpec, RenderSource } from './tool';

const MAX_DEPTH = 10;
const MAX_SOURCES = 20_000;
/** The environment of a deployment whose cluster is not known. */
export const UNKNOWN_ENVIRONMENT = '';
/** Separates the folder of a deployer that is only checked from the cluster that it names, until both are named. */
export const SCOPE_SEPARATOR = '\x01';
export const NOT_YAML: Gap = { cause: 'syntax', reason: 'it is not valid YAML' };

/** Everything that a plan is made from. */
export interface PlanInputs extends WorkspaceFiles, EarlierPasses {
  readonly declarations: ReadonlyMap<string, readonly Declaration[]>;
  /** Whether a path is the config, a snapshot or a usage file. */
  isHeadroomFile(path: string): boolean;
  /** The folders of examples and test fixtures, sorted. */
  readonly exampleFolders: readonly string[];
  /** Returns the folder of examples or test fixtures that a file or a folder is in, if any. */
  findExampleFolder(path: string): string | undefined;
  /** Returns the declarations in a render's last output, or undefined if no output can affect the plan. */
  readOutput(renderable: Renderable): Task<readonly Declaration[] | undefined>;
  /** Returns the text of a render's last output, or else the reason why there is none. */
  readRawOutput(renderable: Renderable): string | Gap;
}

/** A source of a deployer that could not be followed. `gap` gives the reason. */
export interface PlanGap {
  readonly deployment: Deployment;
  readonly gap: Gap;
  /** True if the gap covers only part of the source, and the rest was followed. */
  readonly isPartial?: boolean;
}

/** Where some objects are deployed, and through which deployers. */
interface DeployContext extends Deployment {
  /** The folder of the top-level deployer, which no other deployer deploys. */
  readonly rootFolder: string;
  /** If the top-level deployer is only checked, a folder that keeps its clusters apart from the real ones. */
  readonly scope?: string | undefined;
  /** The keys of the deployers that lead here, outermost first. */
  readonly ancestors: readonly string[];
  /** The address of the first of `ancestors`. */
  readonly rootDeployer?: Address | undefined;
  /** True if one of `ancestors` may have substituted values from a Secret into the objects. */
  readonly hasSecrets?: boolean | undefined;
}

interface QueuedDeployer {
  readonly deployer: Declaration;
  readonly context: DeployContext;
  /** The deployer has been followed at its pins, and is now followed in the working tree. */
  readonly isRepeated?: boolean;
}

interface PlannedDeployer {
  readonly specs: readonly DeploySpec[];
  /** The renders whose output the deployer has asked for. */
  readonly renders: readonly Renderable[];
  /** The deployer refers to an object that is not deployed yet. */
  readonly lacksObject: boolean;
}

export class Expansion {
  readonly sources: SourceResolver;
  readonly record: PassRecord;
  readonly renderables: Renderable[] = [];
  /** The deployments of each file that is applied without rendering. */
  readonly placements = new Map<string, Deployment[]>();
  readonly gaps: PlanGap[] = [];
  /** The deployers with a source that could not be followed, each with one of its gaps. */
  readonly unfollowed = new Map<Declaration, PlanGap>();
  /** For each deployed (claimed) file or folder, the folders of the top-level deployers that lead to it. */
  readonly claims = new Map<string, Set<string>>();
  /** The claimed files and folders, without those that only an example or a stray deployer leads to. */
  readonly deployedPaths = new Set<string>();
  /** For each file or folder whose objects were added through a deployer, the top-level deployers that lead to it. */
  readonly rootDeployers = new Map<string, Set<Address | undefined>>();
  /** For each top-level deployer, the folders from which it has a whole cluster synced. */
  readonly clusterFolders = new Map<Address | undefined, { environment: string; folder: string }[]>();
  /** True once a deployer has looked up a ConfigMap or a Secret. */
  readsStores = false;
  private readonly queue: QueuedDeployer[] = [];
  /** The pinned deployers, which are followed again once `queue` is empty. */
  private readonly repeated: QueuedDeployer[] = [];
  private readonly deployed = new DeployedObjects();
  /** Each distinct `spec` field (or whole text, if it cannot be read) with which a deployer has been followed. */
  private readonly followedSpecs = new Map<string, unknown[]>();
  /** The repositories that are declared in any workspace file, whether or not they are deployed. */
  private readonly sourcesInFiles: Declaration[];
  /** How many renders each deployer has so far, which makes their ids unique. */
  private readonly renderCounts = new Map<string, number>();
  private sourceCount = 0;

  constructor(private readonly inputs: PlanInputs) {
    this.sources = new SourceResolver(inputs);
    this.record = new PassRecord(inputs);
    this.sourcesInFiles = [...inputs.declarations.values()].flat().filter(({ role }) => role === 'source');
  }

  /** Records that some objects are in a cluster, and queues the deployers among them. */
  add(declarations: readonly Declaration[], context: DeployContext): void {
    for (const written of declarations) {
      if (context.skipsNonSyncHooks && written.isNonSyncHook) continue;
      const namespace = context.forcesNamespace
        ? (context.namespace ?? written.namespace)
        : (written.namespace ?? context.namespace);
      const declaration = { ...written, namespace };
      this.record.addDeclaration(declaration, context);
      if (declaration.role === 'setting') continue;
      if (isDeployer(declaration)) this.queue.push({ deployer: declaration, context });
      else this.deployed.add(declaration, context);
    }
  }

  *run(): Task {
    yield* this.followQueued();
    for (const pinned of this.repeated.splice(0)) {
      this.queue.push(pinned);
      yield* this.followQueued();
    }
  }

  /**
   * Follows the queued deployers in rounds. A deployer that refers to a missing object waits for the next round, since
   * another deployer may deploy that object. If a round makes no progress, the waiting deployers are followed anyway.
   * Those that deploy folders go first, because a folder may contain the objects that the others need.
   */
  private *followQueued(): Task {
    for (let isStalled = false; this.queue.length > 0;) {
      const round = this.queue.splice(0);
      const hasFolderDeployer = round.some(({ deployer }) => deployer.deploysFolders);
      const waiting: QueuedDeployer[] = [];
      for (const queued of round) {
        const planned = this.planDeployer(queued);
        const mayWait: boolean = !isStalled || (hasFolderDeployer && !queued.deployer.deploysFolders);
        if (planned.lacksObject && mayWait) waiting.push(queued);
        else yield* this.followDeployer(queued, planned);
        yield;
      }
      isStalled = waiting.length === round.length;
      for (const queued of waiting) this.queue.push(queued);
    }
  }

  /** Asks the deployer's tool what it deploys. */
  private planDeployer({ deployer, context }: QueuedDeployer): PlannedDeployer {
    const { tool, kind, name, namespace, address } = deployer;
    const by = { kind, name, address };
    if (!isParsable(deployer)) {
      const cluster = tool.deploysToAnyCluster ? null : undefined;
      return {
        specs: [{ by, cluster, namespace: undefined, source: { gap: NOT_YAML } }],
        renders: [],
        lacksObject: false,
      };
    }
    let lacksObject = false;
    // A repository is usually the same in every cluster, so one that is not deployed is taken from any file.
    const findSource = (reference: DeclarationReference, isOptional = false): Declaration | undefined => {
      const found = this.deployed.find(context.environment, reference);
      lacksObject ||= !found && !isOptional;
      return found ?? findNearest(reference, this.sourcesInFiles, context.rootFolder);
    };
    // ConfigMaps and Secrets differ between clusters, so one that is not deployed is taken only from `files`.
    const findStore = (reference: DeclarationReference, files: readonly string[] = []): Declaration | undefined => {
      this.readsStores = true;
      const found = this.deployed.find(context.environment, reference);
      if (found) return found;
      lacksObject = true;
      const written = files.flatMap((file) => this.inputs.declarations.get(file) ?? []);
      return findNearest(reference, written, context.rootFolder);
    };
    const listSources = (sourceKind: string): Declaration[] => {
      lacksObject = true;
      return this.deployed.list(context.environment, sourceKind);
    };
    const renders: Renderable[] = [];
    const readRender = (requested: Renderable): string | Gap => {
      const key = toDeployerKey(deployer, context);
      const position = renders.filter((earlier) => earlier.id.startsWith(`${requested.id}\0`)).length;
      const id = createRenderId(requested.id, key, 'plan', `${this.followedSpecs.get(key)?.length ?? 0}.${position}`);
      const deployment = { ...this.toDeployment({ by, namespace: undefined }, deployer, context), discoveryOnly: true };
      const renderable = markAsSecret(requested, context);
      renders.push({ ...renderable, id, deployment, feedsPlan: true, mayFail: true });
      return this.inputs.readRawOutput({ ...renderable, id });
    };
    const object = { by, data: readData(deployer), home: context.home, namespace, findSource, listSources, findStore };
    const { sources } = this;
    const [planned, pins] = sources.pins.collect(
      () => tool.plan({ ...object, ...this.record.describePlace(deployer, context), readRender, sources }),
      isNextRevision(context),
    );
    const branches = uniqueBy(sources.pins.takeBranches(), ({ name }) => name);
    const specs = planned.map((spec) => ({
      ...spec,
      ...(pins.length > 0 && { writtenPins: [...(spec.writtenPins ?? []), ...pins] }),
      ...(branches.length > 0 && { branches }),
    }));
    return { specs, renders, lacksObject };
  }

  private *followDeployer(
    { deployer, context, isRepeated }: QueuedDeployer,
    { specs, renders }: PlannedDeployer,
  ): Task {
    const key = toDeployerKey(deployer, context);
    const followedSpecs = getOrCreate(this.followedSpecs, key, () => []);
    const ownSpec = deployer.manifest && isParsable(deployer) ? readData(deployer).get('spec').value : deployer.text;
    // Stop at a cycle, or if the same deployer has already been followed with the same spec.
    if (context.ancestors.includes(key) || followedSpecs.some((seen) => isDeepEqual(seen, ownSpec))) return;
    followedSpecs.push(ownSpec);
    this.renderables.push(...renders);
    const pins = specs.flatMap(({ writtenPins = [] }) => writtenPins);
    if (pins.length > 0 && !context.notDeployed)
      this.repeated.push({
        deployer,
        context: { ...context, ...planNextRevision(context.environment, pins) },
        isRepeated: true,
      });
    for (const { source, clusterFolder: folder, ...spec } of specs.flatMap((planned) =>
      this.record.admit(planned, context),
    )) {
      // The working tree's files are not checked again if something else deploys them all.
      if (isRepeated && listSourcePaths(source).every((path) => this.deployedPaths.has(path))) continue;
      const deployment = applyPins(this.toDeployment(spec, deployer, context), source, context, this.inputs);
      const childContext: DeployContext = {
        ...deployment,
        rootFolder: context.rootFolder,
        scope: context.scope,
        ancestors: [...context.ancestors, key],
        rootDeployer: context.rootDeployer ?? deployer.address,
        hasSecrets: context.hasSecrets === true || spec.substitution?.hasSecrets,
      };
      if (folder !== undefined)
        getOrCreate(this.clusterFolders, childContext.rootDeployer, () => []).push({
          environment: deployment.environment,
          folder,
        });
      const limitGap = this.countSource(childContext.ancestors.length);
      if ('claimedPaths' in source) this.claim(source.claimedPaths, context);
      else if ('gap' in source) {
        if (!isNextRevision(context)) this.gaps.push({ deployment, gap: limitGap ?? source.gap });
        this.unfollowed.set(deployer, { deployment, gap: source.gap });
        this.claim(source.claimedFolder === undefined ? [] : [source.claimedFolder], context);
      } else if (limitGap) this.gaps.push({ deployment, gap: limitGap });
      else if ('files' in source) {
        if (source.partialGap && !isNextRevision(context))
          this.gaps.push({ deployment, gap: source.partialGap, isPartial: true });
        this.addFiles(source.files, deployment, childContext);
      } else yield* this.addRender(source, deployment, childContext);
    }
  }

  private toDeployment(spec: Omit<DeploySpec, 'source'>, { address }: Declaration, context: DeployContext): Deployment {
    const { cluster, takesFrom = [], ...settings } = spec;
    const isInUserFile = address.render === undefined && this.inputs.isUserFile(address.file);
    const parameterAddresses = Object.values(spec.parameters ?? {}).flatMap((variable) => variable.address ?? []);
    const unrenderedValueFiles = takesFrom.flatMap(({ render, file }) => (render ? [] : file));
    return {
      ...settings,
      environment: toEnvironment(cluster, context),
      notDeployed: context.notDeployed ?? spec.notDeployed,
      home: isInUserFile ? address.file : context.home,
      assumption: spec.assumption ?? context.assumption,
      takesFrom: [...takesFrom, ...parameterAddresses],
      ownFiles: [...(isInUserFile ? [address.file] : context.ownFiles), ...unrenderedValueFiles],
    };
  }

  /** Counts one more source, and returns a gap if the plan has become too deep or too large. */
  private countSource(depth: number): Gap | undefined {
    if (depth > MAX_DEPTH)
      return {
        cause: 'limit',
        reason: `Applications or Kustomizations are nested more than ${MAX_DEPTH} levels deep`,
      };
    return ++this.sourceCount > MAX_SOURCES
      ? { cause: 'limit', reason: `the limit of ${MAX_SOURCES} deployed sources was exceeded` }
      : undefined;
  }

  private addFiles(files: readonly string[], deployment: Deployment, context: DeployContext): void {
    this.claim(files, context);
    this.recordRootDeployer(files, context);
    const isSameDestination = ({ environment, namespace }: Deployment): boolean =>
      environment === deployment.environment && namespace === deployment.namespace;
    for (const file of files) {
      const placements = getOrCreate(this.placements, file, () => []);
      if (placements.some(isSameDestination)) continue;
      placements.push(deployment);
      this.add(this.inputs.declarations.get(file) ?? [], context);
    }
  }

  private *addRender(source: RenderSource, deployment: Deployment, context: DeployContext): Task {
    const base = markAsSecret(source.renderable, context);
    const { folder, sources } = base;
    const deployerKey = [context.ancestors.at(-1), deployment.environment, deployment.by?.name].join('\0');
    const position = this.renderCounts.get(deployerKey) ?? 0;
    this.renderCounts.set(deployerKey, position + 1);
    const ownFiles = [...base.ownFiles.filter((path) => this.inputs.isUserFile(path)), ...deployment.ownFiles];
    const renderable = { ...base, id: createRenderId(folder, deployerKey, String(position)), deployment, ownFiles };
    // A pinned deployer may name a values file that the working tree no longer has.
    this.renderables.push(
      source.lacksValues && isNextRevision(deployment) ? { ...renderable, mayFail: true } : renderable,
    );
    // A template that is rendered without one of its values can produce a deployer whose values file does not exist,
    // such as values-.yaml. The chart is then left unclaimed, so that it is still checked as a standalone chart.
    const isIncompleteDeployer = source.lacksValues && deployment.by?.address.render !== undefined;
    if (!isIncompleteDeployer) this.claim([folder, ...sources.files, ...sources.folders], context);
    const declarations = yield* this.inputs.readOutput(renderable);
    if (!declarations) return;
    this.recordRootDeployer([folder, ...sources.files], context);
    this.add(declarations, { ...context, ownFiles });
  }

  private recordRootDeployer(paths: readonly string[], { rootDeployer }: DeployContext): void {
    for (const path of paths) getOrCreate(this.rootDeployers, path, () => new Set()).add(rootDeployer);
  }

  private claim(paths: readonly string[], { rootFolder, scope }: DeployContext): void {
    for (const path of paths) getOrCreate(this.claims, path, () => new Set()).add(rootFolder);
    if (scope === undefined) for (const path of paths) this.deployedPaths.add(path);
  }
}

function toEnvironment(cluster: DeploySpec['cluster'], { environment, scope }: DeployContext): string {
  if (scope === undefined) return cluster === null ? UNKNOWN_ENVIRONMENT : (cluster ?? environment);
  return cluster ? scope + SCOPE_SEPARATOR + cluster : environment;
}

function toDeployerKey({ kind, namespace, name }: Declaration, { environment }: DeployContext): string {
  return [environment, kind, namespace, name].join('\0');
}

/** Tells the renderer if its settings may hold values from a Secret. */
function markAsSecret(renderable: Renderable, { hasSecrets }: DeployContext): Renderable {
  return hasSecrets
    ? { ...renderable, settings: { ...(renderable.settings as object), takesSecrets: true } }
    : renderable;
}
