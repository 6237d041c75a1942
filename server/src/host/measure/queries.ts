// Builds the PromQL queries. One query returns several statistics, which the label `figure` tells apart.
import { NOTICEABLE_THROTTLING } from '../../usage/measurement';
import { DAY, HOUR } from './reading';

export const SERIES = {
  owners: 'kube_pod_owner',
  replicaSetOwners: 'kube_replicaset_owner',
  cpu: 'container_cpu_usage_seconds_total',
  memory: 'container_memory_working_set_bytes',
  periods: 'container_cpu_cfs_periods_total',
  throttled: 'container_cpu_cfs_throttled_periods_total',
  terminated: 'kube_pod_container_status_last_terminated_reason',
  limits: 'kube_pod_container_resource_limits',
};

/** For each kind that can have an owner: the kube-state-metrics series, and the label with the object's name. */
export const OWNER_SERIES: Readonly<Record<string, readonly [series: string, label: string]>> = {
  Pod: [SERIES.owners, 'pod'],
  ReplicaSet: [SERIES.replicaSetOwners, 'replicaset'],
  Job: ['kube_job_owner', 'job_name'],
  ReplicationController: ['kube_replicationcontroller_owner', 'replicationcontroller'],
};

const HPA = 'kube_horizontalpodautoscaler';
const ROLES = ['container', 'init_container'];
const KILL_SERIES = ROLES.flatMap((role) =>
  ['last_terminated', 'terminated'].map((state) => `kube_pod_${role}_status_${state}_reason`),
);
/** This range contains at least two scrapes at any usual scrape interval. */
const STEP = '5m';
/** cAdvisor also reports each pod as a whole, and its sandbox. */
const CONTAINERS = ['container!=""', 'container!="POD"'];

/** The labels and pods that a query selects, and the length of its window in seconds. */
export interface QueryScope {
  readonly labels: Readonly<Record<string, string>>;
  readonly seconds: number;
  readonly pods?: readonly string[] | undefined;
}

export function buildSelector(
  series: string,
  { labels, pods }: Omit<QueryScope, 'seconds'>,
  ...extraMatchers: string[]
): string {
  const matchers = Object.entries(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const anyPod = pods?.map((pod) => pod.replace(/[^\w-]/g, '\\$&')).join('|');
  return `${series}{${[...matchers, ...(anyPod ? [`pod=~${JSON.stringify(anyPod)}`] : []), ...extraMatchers].join()}}`;
}

function combineFigures(figures: Record<string, string>): string {
  return Object.entries(figures)
    .map(([name, query]) => `label_replace(${query}, "figure", "${name}", "", "")`)
    .join(' or ');
}

/** Merges the series of one container: two jobs may scrape it, and each restart begins a new series. */
function perContainer(query: string): string {
  return `max by (pod, container) (${query})`;
}

/** Queries owners, OOM kills and HPA targets. The owner series keep the labels that may identify a cluster. */
export function buildObjectsQuery(scope: QueryScope): string {
  const overWindow = (series: string, ...extraMatchers: string[]): string =>
    `max_over_time(${buildSelector(series, scope, ...extraMatchers)}[${scope.seconds}s])`;
  const owners = Object.entries(OWNER_SERIES).map(([kind, [series]]): [string, string] => [
    kind,
    `max without (container) (${overWindow(series, 'owner_is_controller!="false"')})`,
  ]);
  const queryStatus = (suffix: string): string =>
    perContainer(ROLES.map((role) => overWindow(`kube_pod_${role}_status_${suffix}`)).join(' or '));
  const queryDuplicates = (offset: string): string =>
    `count by (pod) (count by (pod, uid) (${buildSelector(SERIES.owners, scope, 'uid!=""')}${offset})) > 1`;
  const targets = `max by (horizontalpodautoscaler, metric_name) (${buildSelector(`${HPA}_spec_target_metric`, scope)})`;
  const scaled = `max by (horizontalpodautoscaler, scaletargetref_kind, scaletargetref_name) (${buildSelector(`${HPA}_info`, scope)})`;
  return combineFigures({
    ...Object.fromEntries(owners),
    killed: perContainer(KILL_SERIES.map((series) => `${overWindow(series, 'reason="OOMKilled"')} > 0`).join(' or ')),
    lastTerminated: `count(${queryStatus('last_terminated_reason')})`,
    terminated: queryStatus('terminated_reason'),
    restarts: queryStatus('restarts_total'),
    // A pod that is replaced under its old name overlaps with its successor for minutes, not for an hour.
    duplicates: `(${queryDuplicates('')}) and (${queryDuplicates(' offset 1h')})`,
    targets,
    scaled,
  });
}

/** Unlike `rate`, `deriv` is right for a container that ran for part of a step. It is negative at a counter reset. */
function buildCpuSubquery(scope: QueryScope, seconds: number): string {
  return `${perContainer(`deriv(${buildSelector(SERIES.cpu, scope, ...CONTAINERS)}[${STEP}]) >= 0`)}[${seconds}s:${STEP}]`;
}

export function buildWholeWindowQuery(scope: QueryScope): string {
  const cpu = buildCpuSubquery(scope, scope.seconds);
  const memory = buildSelector(SERIES.memory, scope, ...CONTAINERS);
  const total = (series: string): string =>
    `sum by (pod, container) (increase(${buildSelector(series, scope, ...CONTAINERS)}[${scope.seconds}s]))`;
  return combineFigures({
    typical: `quantile_over_time(0.5, ${cpu})`,
    p95: `quantile_over_time(0.95, ${cpu})`,
    peak: `max_over_time(${cpu})`,
    periods: total(SERIES.periods),
    throttled: total(SERIES.throttled),
    samples: perContainer(`count_over_time(${memory}[${scope.seconds}s])`),
    latestMemory: perContainer(`max_over_time(${memory}[1h])`),
  });
}

export function buildDailyCpuQuery(scope: QueryScope): string {
  return combineFigures({ cpuByDay: `quantile_over_time(0.95, ${buildCpuSubquery(scope, DAY)})` });
}

export function buildHourlyMemoryQuery(scope: QueryScope): string {
  const memory = buildSelector(SERIES.memory, scope, ...CONTAINERS);
  return combineFigures({ memoryByHour: perContainer(`max_over_time(${memory}[${HOUR}s])`) });
}

/** Queries the limits in force while pods were throttled or killed, since a StatefulSet's pod can have several. */
export function buildLimitsQuery(scope: QueryScope): string {
  const limitWhile = (resource: string, labels: string, condition: string): string => {
    const limits = ROLES.map((role) =>
      buildSelector(`kube_pod_${role}_resource_limits`, scope, `resource="${resource}"`),
    ).map((selector) => `min_over_time(${selector}[${STEP}])`);
    return `(min by (${labels}) (${limits.join(' or ')}) and on (${labels}) (${condition}))[${scope.seconds}s:${STEP}]`;
  };
  const queryRate = (series: string): string => `rate(${buildSelector(series, scope, ...CONTAINERS)}[${STEP}])`;
  const throttled = `100 * ${queryRate(SERIES.throttled)} / ${queryRate(SERIES.periods)} >= ${NOTICEABLE_THROTTLING}`;
  const killConditions = KILL_SERIES.map(
    (series) => `max_over_time(${buildSelector(series, { labels: scope.labels }, 'reason="OOMKilled"')}[${STEP}]) > 0`,
  );
  return combineFigures({
    cpuLimit: `quantile_over_time(0.5, ${limitWhile('cpu', 'pod, container', throttled)})`,
    memoryLimit: perContainer(
      `min_over_time(${limitWhile('memory', 'pod, container, uid', killConditions.join(' or '))})`,
    ),
  });
}
