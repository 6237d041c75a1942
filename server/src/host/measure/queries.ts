// The PromQL. Several figures travel in one query, and are told apart by the label `figure`.
import { NOTICEABLE_THROTTLING } from '../../usage/measurement';

export const SERIES = {
  owners: 'kube_pod_owner',
  cpu: 'container_cpu_usage_seconds_total',
  memory: 'container_memory_working_set_bytes',
  periods: 'container_cpu_cfs_periods_total',
  throttled: 'container_cpu_cfs_throttled_periods_total',
  terminated: 'kube_pod_container_status_last_terminated_reason',
  limits: 'kube_pod_container_resource_limits',
};

/** For each kind that may have an owner, kube-state-metrics' series, and the label of its own name. */
export const OWNER_SERIES: Readonly<Record<string, readonly [series: string, label: string]>> = {
  Pod: [SERIES.owners, 'pod'],
  ReplicaSet: ['kube_replicaset_owner', 'replicaset'],
  Job: ['kube_job_owner', 'job_name'],
  ReplicationController: ['kube_replicationcontroller_owner', 'replicationcontroller'],
};

const HPA = 'kube_horizontalpodautoscaler';
const ROLES = ['container', 'init_container'];
const KILL_SERIES = ROLES.flatMap((role) =>
  ['last_terminated', 'terminated'].map((state) => `kube_pod_${role}_status_${state}_reason`),
);
/** Two scrapes fall into this, at any usual interval. */
const STEP = '5m';
/** cAdvisor also reports each pod as a whole, and its sandbox. */
const CONTAINERS = ['container!=""', 'container!="POD"'];

/** What a query is about. `seconds` is the length of its window. */
export interface Scope {
  readonly labels: Readonly<Record<string, string>>;
  readonly seconds: number;
  readonly pods?: readonly string[] | undefined;
}

export function selectorOf(series: string, { labels, pods }: Omit<Scope, 'seconds'>, ...more: string[]): string {
  const matchers = Object.entries(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const anyPod = pods?.map((pod) => pod.replace(/[^\w-]/g, '\\$&')).join('|');
  return `${series}{${[...matchers, ...(anyPod ? [`pod=~${JSON.stringify(anyPod)}`] : []), ...more].join()}}`;
}

function together(figures: Record<string, string>): string {
  return Object.entries(figures)
    .map(([name, query]) => `label_replace(${query}, "figure", "${name}", "", "")`)
    .join(' or ');
}

/** Two jobs may scrape one container, and each restart begins a new series. */
function perContainer(query: string): string {
  return `max by (pod, container) (${query})`;
}

/** Who owns what, which pods were killed, and what the autoscalers scale on. Owners keep the labels that may name a cluster. */
export function objectsQuery(scope: Scope): string {
  const ever = (series: string, ...more: string[]): string =>
    `max_over_time(${selectorOf(series, scope, ...more)}[${scope.seconds}s])`;
  const owners = Object.entries(OWNER_SERIES).map(([kind, [series]]): [string, string] => [
    kind,
    `max without (container) (${ever(series, 'owner_is_controller!="false"')})`,
  ]);
  const ofStatus = (suffix: string): string =>
    perContainer(ROLES.map((role) => ever(`kube_pod_${role}_status_${suffix}`)).join(' or '));
  const duplicatesAt = (offset: string): string =>
    `count by (pod) (count by (pod, uid) (${selectorOf(SERIES.owners, scope, 'uid!=""')}${offset})) > 1`;
  const targets = `max by (horizontalpodautoscaler, metric_name) (${selectorOf(`${HPA}_spec_target_metric`, scope)})`;
  const scaled = `max by (horizontalpodautoscaler, scaletargetref_kind, scaletargetref_name) (${selectorOf(`${HPA}_info`, scope)})`;
  return together({
    ...Object.fromEntries(owners),
    killed: perContainer(KILL_SERIES.map((series) => `${ever(series, 'reason="OOMKilled"')} > 0`).join(' or ')),
    lastTerminated: `count(${ofStatus('last_terminated_reason')})`,
    terminated: ofStatus('terminated_reason'),
    restarts: ofStatus('restarts_total'),
    // A pod that is replaced under its old name overlaps with its successor for minutes, not for an hour.
    duplicates: `(${duplicatesAt('')}) and (${duplicatesAt(' offset 1h')})`,
    targets,
    scaled,
  });
}

/** Unlike a rate, a slope is right for a container that ran for only a part of the step. It falls where a counter starts anew. */
function cpuOver(scope: Scope, seconds: number): string {
  return `${perContainer(`deriv(${selectorOf(SERIES.cpu, scope, ...CONTAINERS)}[${STEP}]) >= 0`)}[${seconds}s:${STEP}]`;
}

export function wholeWindowQuery(scope: Scope): string {
  const cpu = cpuOver(scope, scope.seconds);
  const memory = selectorOf(SERIES.memory, scope, ...CONTAINERS);
  const total = (series: string): string =>
    `sum by (pod, container) (increase(${selectorOf(series, scope, ...CONTAINERS)}[${scope.seconds}s]))`;
  return together({
    typical: `quantile_over_time(0.5, ${cpu})`,
    p95: `quantile_over_time(0.95, ${cpu})`,
    peak: `max_over_time(${cpu})`,
    periods: total(SERIES.periods),
    throttled: total(SERIES.throttled),
    samples: perContainer(`count_over_time(${memory}[${scope.seconds}s])`),
    latestMemory: perContainer(`max_over_time(${memory}[1h])`),
  });
}

export function cpuByStepQuery(scope: Scope, step: number): string {
  return together({ cpuByDay: `quantile_over_time(0.95, ${cpuOver(scope, step)})` });
}

export function memoryByStepQuery(scope: Scope, step: number): string {
  return together({
    memoryByHour: perContainer(`max_over_time(${selectorOf(SERIES.memory, scope, ...CONTAINERS)}[${step}s])`),
  });
}

/** The limits at which pods were throttled or killed. A StatefulSet's pod keeps its name when it gets another limit. */
export function limitsQuery(scope: Scope): string {
  const limitWhile = (resource: string, labels: string, condition: string): string => {
    const limits = ROLES.map((role) =>
      selectorOf(`kube_pod_${role}_resource_limits`, scope, `resource="${resource}"`),
    ).map((selector) => `min_over_time(${selector}[${STEP}])`);
    return `(min by (${labels}) (${limits.join(' or ')}) and on (${labels}) (${condition}))[${scope.seconds}s:${STEP}]`;
  };
  const rateOf = (series: string): string => `rate(${selectorOf(series, scope, ...CONTAINERS)}[${STEP}])`;
  const throttled = `100 * ${rateOf(SERIES.throttled)} / ${rateOf(SERIES.periods)} >= ${NOTICEABLE_THROTTLING}`;
  const killed = KILL_SERIES.map(
    (series) => `max_over_time(${selectorOf(series, { labels: scope.labels }, 'reason="OOMKilled"')}[${STEP}]) > 0`,
  );
  return together({
    cpuLimit: `quantile_over_time(0.5, ${limitWhile('cpu', 'pod, container', throttled)})`,
    memoryLimit: perContainer(`min_over_time(${limitWhile('memory', 'pod, container, uid', killed.join(' or '))})`),
  });
}
