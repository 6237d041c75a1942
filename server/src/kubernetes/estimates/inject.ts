// Adds the containers that mutating webhooks would. The API server then applies its defaults and LimitRanges again.
import { uniqueBy } from '../../base/collections';
import { applyApiDefaults, applyRangeDefaults } from '../admission/defaulting';
import type { Namespace, Policy } from '../admission/policy';
import type { ResourceList, Side } from '../objects/amount';
import { getNameOrigin, type ObjectHeader } from '../objects/objects';
import { childOrigin, type Origin } from '../objects/origin';
import type { Container, PodSpec, Requirements } from '../objects/pod';
import { isBefore } from '../version';
import { buildDefaultAmounts, createContainer, fillBlock, markCopies, parseAmount } from './defaults';
import { listSizeAnnotations, type Conditional, type Injector, type PodCondition } from './injectors';
import { matchesValues, type Pattern } from './patterns';

export interface InjectionResult {
  readonly pod: PodSpec;
  /** The injectors that changed the pod. */
  readonly injectors: readonly Injector[];
}

interface PodContext {
  readonly pod: PodSpec;
  readonly workload: ObjectHeader;
  readonly policy: Policy;
}

export function inject(pod: PodSpec, workload: ObjectHeader, policy: Policy): InjectionResult {
  let injected: InjectionResult = { pod, injectors: [] };
  for (const injector of policy.injectors) {
    const context = { pod: injected.pod, workload, policy };
    const changed = isEnabled(injector, context) ? addContainers(injector, context) : undefined;
    if (changed) injected = { pod: changed, injectors: [...injected.injectors, injector] };
  }
  return injected;
}

function isEnabled({ when, unless = [] }: Conditional, context: PodContext): boolean {
  const isMet = (condition: PodCondition): boolean => meetsCondition(condition, context);
  return (when?.some(isMet) ?? true) && !unless.some(isMet);
}

function meetsCondition(condition: PodCondition, { pod, workload, policy }: PodContext): boolean {
  const { namespace, version } = policy;
  const { group, container, hostNetwork, sinceKubernetes } = condition;
  const listContainerNames = (): string[] => pod.containers.map(({ name }) => name);
  return (
    (group === undefined || matchesValues(group, [workload.group])) &&
    matchesKeys(condition.namespaceLabels, namespace.labels) &&
    matchesKeys(condition.podLabels, pod.metadata.labels) &&
    matchesKeys(condition.podAnnotations, pod.metadata.annotations) &&
    matchesKeys(condition.namespaceAnnotations, namespace.annotations) &&
    (condition.namespace === undefined || matchesValues(condition.namespace, namespace.name ? [namespace.name] : [])) &&
    (container === undefined || matchesValues(container, listContainerNames())) &&
    (hostNetwork === undefined || hostNetwork === pod.constraints.hostNetwork) &&
    (sinceKubernetes === undefined || !isBefore(version, sinceKubernetes))
  );
}

function matchesKeys(patterns: Readonly<Record<string, Pattern>> | undefined, texts: Namespace['labels']): boolean {
  for (const key in patterns) {
    const value = texts.get(key)?.value;
    if (!matchesValues(patterns[key] ?? '', value ? [value] : [])) return false;
  }
  return true;
}

/**
 * Returns the pod with the injector's containers, or undefined if there are none to add. If the pod already has a
 * container of the same name, that container's own values win.
 */
function addContainers(injector: Injector, context: PodContext): PodSpec | undefined {
  const { pod } = context;
  const enabledRows = injector.containers.filter((row) => isEnabled(row, context));
  const rows = uniqueBy(enabledRows, ({ name }) => name);
  if (rows.length === 0) return undefined;
  const origin = findSidecarOrigin(injector, context);
  const block = buildSidecarBlock(injector, context, origin);
  const podContainers = pod.containers.map((container) =>
    rows.some(({ name }) => name === container.name)
      ? { ...container, resources: fillBlock(container.resources, selectAbsent(block, container, context)) }
      : container,
  );
  const buildAdded = (isWanted: (row: (typeof rows)[number]) => boolean): Container[] =>
    rows
      .filter((row) => isWanted(row) && !podContainers.some(({ name }) => name === row.name))
      .map((row) => ({ ...createContainer(row, origin, block), addedBy: { tool: injector.name, isInjected: true } }));
  const isInit = ({ role = 'regular' }: Partial<Pick<Container, 'role'>>): boolean => role !== 'regular';
  const containers = [
    ...buildAdded((row) => isInit(row) && !row.startsLast),
    ...podContainers.filter(isInit),
    ...buildAdded((row) => isInit(row) && row.startsLast === true),
    ...podContainers.filter((container) => !isInit(container)),
    ...buildAdded((row) => !isInit(row)),
  ];
  return { ...pod, containers: markCopies(containers) };
}

/** Returns the values of `block` that a container lacks when the webhook sees it, after the API server's defaults. */
function selectAbsent(block: Requirements, container: Container, context: PodContext): Record<Side, ResourceList> {
  const defaultedPod = applyApiDefaults({ ...context.pod, containers: [container] });
  const [defaultedContainer = container] = applyRangeDefaults(defaultedPod, context.policy.limitRanges).containers;
  const selectSide = (side: Side): ResourceList =>
    new Map([...block[side]].filter(([name]) => !defaultedContainer.resources[side].has(name)));
  return { requests: selectSide('requests'), limits: selectSide('limits') };
}

/**
 * Returns the field on which a sidecar's findings are reported: an annotation that sizes it, or else the label or
 * annotation that enables it, or else the workload's name.
 */
function findSidecarOrigin(injector: Injector, context: PodContext): Origin {
  const { labels, annotations } = context.pod.metadata;
  const { podLabels = {}, podAnnotations = {} } =
    injector.when?.find((condition) => meetsCondition(condition, context)) ?? {};
  const annotationKeys = [...listSizeAnnotations(injector).map(([key]) => key), ...Object.keys(podAnnotations)];
  const labelKeys = Object.keys(podLabels);
  const fields = [...annotationKeys.map((key) => annotations.get(key)), ...labelKeys.map((key) => labels.get(key))];
  return fields.find(Boolean)?.origin ?? getNameOrigin(context.workload);
}

/** Returns the sidecar's requests and limits: the injector's defaults, overridden by annotations. */
function buildSidecarBlock(injector: Injector, { pod, policy }: PodContext, origin: Origin): Requirements {
  const { metadata } = pod;
  const sizeAnnotations = listSizeAnnotations(injector);
  const dropsDefaults = injector.annotationsDropDefaults === true;
  const areDefaultsDropped = dropsDefaults && sizeAnnotations.some(([key]) => metadata.annotations.has(key));
  const values = buildDefaultAmounts(areDefaultsDropped ? undefined : injector.resources, () => origin);
  const fields = new Map<string, Origin>();
  for (const [key, { side, resource }] of sizeAnnotations) {
    const podAnnotation = metadata.annotations.get(key);
    const text = podAnnotation ?? (injector.inheritsAnnotations ? policy.namespace.annotations.get(key) : undefined);
    // An empty annotation removes the value. A value from the namespace's annotation counts as the injector's default.
    if (text?.value === '') values[side].delete(resource);
    else if (podAnnotation) values[side].set(resource, parseAmount(podAnnotation.value, podAnnotation.origin));
    else if (text) values[side].set(resource, { ...parseAmount(text.value, origin), via: 'tool' });
    if (metadata.annotationsOrigin) fields.set(`${side}.${resource}`, childOrigin(metadata.annotationsOrigin, key));
  }
  return { origin: childOrigin(origin, injector.name), ...values, partlyUnknown: false, fields, dropsDefaults };
}
