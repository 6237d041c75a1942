import { getOrCreate, groupBy } from '../base/collections';
import { nearestTo } from '../base/paths';
import type { Admission } from '../kubernetes/admission/admit';
import type { Autoscaler, ClusterNode, VolumeClaim, Workload } from '../kubernetes/objects/objects';
import type { PodSpec } from '../kubernetes/objects/pod';
import { predict, type Companions, type Prediction } from '../kubernetes/predict';
import { adopts, possibleAdopters } from '../kubernetes/quota/adoption';
import { place, placeDaemons, type NodeLoad, type Placement } from '../kubernetes/scheduling/placement';
import { inStableOrder } from '../targets/definitions';
import { Interner } from '../targets/interner';
import type { Catalog } from '../targets/object-index';
import type { Setting } from '../targets/policy/effective-policy';
import { Settings } from '../targets/policy/policy-resolver';
import { identityOf, idOf, isOfType, type Member } from '../targets/target-object';

interface Remembered extends Companions {
  epoch: number;
  readonly setting: Setting;
  readonly prediction: Prediction;
}

const NO_COMPANIONS: Companions = { autoscaler: undefined, borrowedPod: undefined, adopted: false };

/** What Kubernetes will do with each member on its own, recomputed only when its inputs change. */
export class Forecast {
  /** How many predictions have been computed. */
  predicted = 0;
  private epoch = -1;
  private readonly settings: Settings;
  private readonly remembered = new WeakMap<Member, Remembered>();
  private readonly loads = new Interner<NodeLoad[]>();
  private readonly placements = new WeakMap<Prediction, { loads: NodeLoad[]; placement: Placement | undefined }>();
  private readonly loadsByCluster = new Map<string, NodeLoad[]>();
  private loadsEpoch = '';

  constructor(private readonly catalog: Catalog) {
    this.settings = new Settings(catalog);
  }

  settingOf(member: Member): Setting {
    if (this.epoch !== this.catalog.epoch) {
      this.epoch = this.catalog.epoch;
      this.settings.reset();
    }
    const known = this.remembered.get(member);
    return known?.epoch === this.epoch ? known.setting : this.settings.of(member);
  }

  /** Under alternative policies, the most lenient outcome, since an error must hold under each. */
  predictionOf(member: Member): Prediction {
    const setting = this.settingOf(member);
    const companions = this.companionsOf(member);
    const known = this.remembered.get(member);
    if (
      known?.setting === setting &&
      known.autoscaler === companions.autoscaler &&
      known.borrowedPod === companions.borrowedPod &&
      known.adopted === companions.adopted
    ) {
      known.epoch = this.epoch;
      return known.prediction;
    }
    this.predicted++;
    const prediction = setting.alternatives
      .map((policy) => predict(member.object, policy, companions))
      .reduce((best, next) => (isMoreLenient(next, best) ? next : best));
    const { autoscaler, borrowedPod, adopted } = companions;
    this.remembered.set(member, { autoscaler, borrowedPod, adopted, epoch: this.epoch, setting, prediction });
    return prediction;
  }

  /** The definitions of the workload that an autoscaler scales. */
  scaledBy(autoscaler: Member<Autoscaler>): Member[] {
    const { scales } = autoscaler.object;
    return scales ? inStableOrder(this.nearestDefinitions(autoscaler, identityOf(autoscaler, scales))) : [];
  }

  /** The nodes that a workload sees, with the pods of DaemonSets already on them. */
  loadsOf(member: Member): NodeLoad[] {
    const { nodes } = this.settingOf(member).cluster;
    if (nodes.length === 0) return [];
    const epoch = `${this.epoch} ${this.catalog.daemonEpoch}`;
    if (this.loadsEpoch !== epoch) {
      this.loadsEpoch = epoch;
      this.loadsByCluster.clear();
      this.loads.rotate();
    }
    const isDaemon = isOfType(member, 'workload') && member.object.shape === 'daemon';
    const key = `${member.target.id}\0${idOf(nodes)}\0${member.folder}\0${isDaemon ? member.identity : ''}`;
    return getOrCreate(this.loadsByCluster, key, () => this.loadDaemons(member, nodes));
  }

  private loadDaemons(member: Member, nodes: readonly ClusterNode[]): NodeLoad[] {
    const all = inStableOrder(this.catalog.daemonSets.get(member.target.id));
    const sharing = all.filter((daemon) => this.settingOf(daemon).cluster.nodes === nodes);
    const ownIndex = sharing.findIndex(({ identity }) => identity === member.identity);
    // Each DaemonSet counts once, by its nearest and then smallest definition, and meets only those placed before it.
    const earlier = groupBy(ownIndex < 0 ? sharing : sharing.slice(0, ownIndex), ({ identity }) => identity);
    const admissions = [...earlier.values()].flatMap((definitions) =>
      nearestTo(member.folder, definitions, ({ folder }) => folder)
        .map((daemon) => this.predictionOf(daemon))
        .flatMap(({ admission, refused }) => (admission && !refused ? [admission] : []))
        .sort(bySize)
        .slice(0, 1),
    );
    return this.loads.get([nodes, ...admissions].map(idOf).join(), () => placeDaemons(nodes, admissions));
  }

  /** Where the pods that are admitted can go; undefined with no nodes in view. */
  placementOf(member: Member): Placement | undefined {
    const prediction = this.predictionOf(member);
    const { admission, object, policy } = prediction;
    if (!admission || policy.cluster.nodes.length === 0) return undefined;
    const loads = this.loadsOf(member);
    const known = this.placements.get(prediction);
    if (known?.loads === loads) return known.placement;
    const isDaemon = object.type === 'workload' && object.shape === 'daemon';
    const placement = place(admission, podsCreated(prediction), isDaemon, loads);
    this.placements.set(prediction, { loads, placement });
    return placement;
  }

  private companionsOf(member: Member): Companions {
    if (isOfType(member, 'claim')) return { ...NO_COMPANIONS, adopted: this.isAdopted(member) };
    const referrers = this.catalog.scopeOf(member.target, member.scope)?.referrers;
    if (!referrers?.size || !isOfType(member, 'workload')) return NO_COMPANIONS;
    const autoscalers = inStableOrder(referrers.get(member.identity)).filter((one) => isOfType(one, 'autoscaler'));
    // Of autoscalers that tie, only the smallest minimum is sure.
    const nearest = nearestTo(member.folder, autoscalers, ({ folder }) => folder).sort(
      (left, right) => (left.object.min.value ?? 0) - (right.object.min.value ?? 0),
    );
    const autoscaler = nearest.find((one) => this.nearestDefinitions(one, member.identity).includes(member))?.object;
    return { autoscaler, borrowedPod: this.borrowedPodOf(member), adopted: false };
  }

  private isAdopted(claim: Member<VolumeClaim>): boolean {
    return possibleAdopters(claim.object)
      .flatMap((reference) => this.nearestDefinitions(claim, identityOf(claim, reference)))
      .some(({ object }) => object.type === 'workload' && adopts(object, claim.object));
  }

  private borrowedPodOf(member: Member<Workload>): PodSpec | undefined {
    const { templateFrom } = member.object;
    const [lender] = templateFrom
      ? inStableOrder(this.nearestDefinitions(member, identityOf(member, templateFrom)))
      : [];
    return lender && isOfType(lender, 'workload') ? lender.object.pod : undefined;
  }

  private nearestDefinitions({ target, scope, folder, file }: Member, identity: string): Member[] {
    const definitions = this.catalog.scopeOf(target, scope)?.members.get(identity) ?? [];
    const inFile = definitions.filter((definition) => definition.file === file);
    return inFile.length > 0 ? inFile : nearestTo(folder, definitions, (definition) => definition.folder);
  }
}

/** The pods that get past admission, as far as is known. With an unknown count, one. */
export function podsCreated({ refused, replicas, room }: Prediction): number {
  return refused ? 0 : Math.min(replicas ?? 1, room);
}

function bySize({ requests: left }: Admission, { requests: right }: Admission): number {
  const excess = (resource: string): bigint => (left.get(resource)?.nanos ?? 0n) - (right.get(resource)?.nanos ?? 0n);
  return Number(excess('cpu') || excess('memory'));
}

function isMoreLenient(left: Prediction, right: Prediction): boolean {
  return left.refused === right.refused ? left.room > right.room : right.refused;
}
