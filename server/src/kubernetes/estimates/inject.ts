// Adds the containers that admission webhooks would. The API server applies its defaults and LimitRanges again afterwards.
import { uniqueBy } from '../../base/collections';
import { applyApiDefaults, applyRangeDefaults } from '../admission/defaulting';
import type { Namespace, Policy } from '../admission/policy';
import type { ResourceList, Side } from '../objects/amount';
import { nameOrigin, type ObjectHeader } from '../objects/objects';
import { childOf, type Origin } from '../objects/origin';
import type { Container, PodSpec, Requirements } from '../objects/pod';
import { isBefore } from '../version';
import { addedContainer, amountOf, defaultsOf, laidOver, withCopiesMarked } from './defaults';
import { sizeAnnotationsOf, type Conditional, type Injector, type PodCondition } from './injector';
import { matches, type Pattern } from './patterns';

export interface Injected {
  readonly pod: PodSpec;
  /** Those that have changed it. */
  readonly injectors: readonly Injector[];
}

interface Scene {
  readonly pod: PodSpec;
  readonly workload: ObjectHeader;
  readonly policy: Policy;
}

export function inject(pod: PodSpec, workload: ObjectHeader, policy: Policy): Injected {
  let injected: Injected = { pod, injectors: [] };
  for (const injector of policy.injectors) {
    const scene = { pod: injected.pod, workload, policy };
    const changed = applies(injector, scene) ? withContainersOf(injector, scene) : undefined;
    if (changed) injected = { pod: changed, injectors: [...injected.injectors, injector] };
  }
  return injected;
}

function applies({ when, unless = [] }: Conditional, scene: Scene): boolean {
  return (when?.some((one) => holds(one, scene)) ?? true) && !unless.some((one) => holds(one, scene));
}

function holds(condition: PodCondition, { pod, workload, policy: { namespace, version } }: Scene): boolean {
  const { group, container, hostNetwork, sinceKubernetes } = condition;
  return (
    (group === undefined || matches(group, [workload.group])) &&
    haveKeys(condition.namespaceLabels, namespace.labels) &&
    haveKeys(condition.podLabels, pod.metadata.labels) &&
    haveKeys(condition.podAnnotations, pod.metadata.annotations) &&
    haveKeys(condition.namespaceAnnotations, namespace.annotations) &&
    (condition.namespace === undefined || matches(condition.namespace, namespace.name ? [namespace.name] : [])) &&
    (container === undefined ||
      matches(
        container,
        pod.containers.map(({ name }) => name),
      )) &&
    (hostNetwork === undefined || hostNetwork === pod.constraints.hostNetwork) &&
    (sinceKubernetes === undefined || !isBefore(version, sinceKubernetes))
  );
}

function haveKeys(patterns: Readonly<Record<string, Pattern>> | undefined, texts: Namespace['labels']): boolean {
  for (const key in patterns) {
    const value = texts.get(key)?.value;
    if (!matches(patterns[key] ?? '', value ? [value] : [])) return false;
  }
  return true;
}

/** Undefined where it has none to add. A container that the pod already has is laid over the injected one. */
function withContainersOf(injector: Injector, scene: Scene): PodSpec | undefined {
  const { pod } = scene;
  const rows = uniqueBy(
    injector.containers.filter((row) => applies(row, scene)),
    ({ name }) => name,
  );
  if (rows.length === 0) return undefined;
  const place = placeOf(injector, scene);
  const block = blockOf(injector, scene, place);
  const own = pod.containers.map((one) =>
    rows.some(({ name }) => name === one.name)
      ? { ...one, resources: laidOver(one.resources, stillAbsent(block, one, scene)) }
      : one,
  );
  const added = (isWanted: (row: (typeof rows)[number]) => boolean): Container[] =>
    rows
      .filter((row) => isWanted(row) && !own.some(({ name }) => name === row.name))
      .map((row) => ({ ...addedContainer(row, place, block), addedBy: { tool: injector.name, isInjected: true } }));
  const isInit = ({ role = 'regular' }: Partial<Pick<Container, 'role'>>): boolean => role !== 'regular';
  const containers = [
    ...added((row) => isInit(row) && !row.startsLast),
    ...own.filter(isInit),
    ...added((row) => isInit(row) && row.startsLast === true),
    ...own.filter((one) => !isInit(one)),
    ...added((row) => !isInit(row)),
  ];
  return { ...pod, containers: withCopiesMarked(containers) };
}

/** The values of a block that a container lacks when the webhook sees it, which is after the API server's defaults. */
function stillAbsent(block: Requirements, container: Container, { pod, policy }: Scene): Record<Side, ResourceList> {
  const [seen = container] = applyRangeDefaults(
    applyApiDefaults({ ...pod, containers: [container] }),
    policy.limitRanges,
  ).containers;
  const on = (side: Side): ResourceList =>
    new Map([...block[side]].filter(([name]) => !seen.resources[side].has(name)));
  return { requests: on('requests'), limits: on('limits') };
}

/** What stands for the sidecar in the file: an annotation that sizes it, else what asks for it, else the workload's name. */
function placeOf(injector: Injector, scene: Scene): Origin {
  const { labels, annotations } = scene.pod.metadata;
  const { podLabels = {}, podAnnotations = {} } = injector.when?.find((one) => holds(one, scene)) ?? {};
  const written = [
    ...[...sizeAnnotationsOf(injector).map(([key]) => key), ...Object.keys(podAnnotations)].map((key) =>
      annotations.get(key),
    ),
    ...Object.keys(podLabels).map((key) => labels.get(key)),
  ];
  return written.find(Boolean)?.origin ?? nameOrigin(scene.workload);
}

function blockOf(injector: Injector, { pod: { metadata }, policy }: Scene, place: Origin): Requirements {
  const sizes = sizeAnnotationsOf(injector);
  const dropsDefaults = injector.annotationsDropDefaults === true;
  const isDropped = dropsDefaults && sizes.some(([key]) => metadata.annotations.has(key));
  const values = defaultsOf(isDropped ? undefined : injector.resources, () => place);
  const fields = new Map<string, Origin>();
  for (const [key, { side, resource }] of sizes) {
    const own = metadata.annotations.get(key);
    const text = own ?? (injector.inheritsAnnotations ? policy.namespace.annotations.get(key) : undefined);
    if (text?.value === '') values[side].delete(resource);
    else if (own) values[side].set(resource, amountOf(own.value, own.origin));
    else if (text) values[side].set(resource, { ...amountOf(text.value, place), via: 'tool' });
    if (metadata.annotationsOrigin) fields.set(`${side}.${resource}`, childOf(metadata.annotationsOrigin, key));
  }
  return { origin: childOf(place, injector.name), ...values, open: false, fields, dropsDefaults };
}
