// The containers that an operator makes of its own, of the custom resource's, and of both.
import { uniqueBy } from '../../base/collections';
import { buildDefaultAmounts, createContainer, fillBlock, markCopies } from '../../kubernetes/estimates/defaults';
import { findSettingsForFlag } from '../../kubernetes/heaps/settings';
import { SIDES } from '../../kubernetes/objects/amount';
import { childOf, type Origin } from '../../kubernetes/objects/origin';
import { isEmptyBlock, type Container } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { opened, readBlockAt } from '../readers/requirements';
import type { ContainerDefinition, PodSetDefinition } from './definition';
import type { Scope } from './scope';

const NO_FIELDS: ReadonlyMap<string, Origin> = new Map();

export interface Making {
  readonly scope: Scope;
  readonly definition: PodSetDefinition;
  readonly operator: string;
  /** Stands for what is written nowhere. */
  readonly place: Origin;
}

export function withOperatorsContainers(making: Making, written: readonly Container[]): Container[] {
  const { scope, definition } = making;
  const rows = uniqueBy(
    (definition.containers ?? []).filter(({ when }) => scope.holds(when)),
    ({ name }) => name,
  );
  const own = rows.map((row) =>
    written.find(({ name, role }) => (row.isFirst ? role === 'regular' : name === row.name)),
  );
  const all = [
    ...rows.map((row, index) => containerOf(making, row, own[index])),
    ...written.filter((one) => !own.includes(one)),
  ];
  const modelOf = (container: Container): Container | undefined => {
    const isBare = container.role !== 'regular' && isEmptyBlock(container.resources);
    const model = rows.find(({ name }) => name === container.name)?.sameAs ?? definition.initContainersCopy;
    return isBare ? all.find(({ name }) => name === model) : undefined;
  };
  // Init containers first, as in any pod.
  const ordered = all.toSorted((left, right) => Number(left.role === 'regular') - Number(right.role === 'regular'));
  return markCopies(ordered.map((one) => ({ ...one, resources: (modelOf(one) ?? one).resources })));
}

function containerOf(making: Making, row: ContainerDefinition, own: Container | undefined): Container {
  const { scope, operator, place } = making;
  const field = row.resources === undefined ? undefined : scope.at(row.resources);
  const atPath = field && readBlockAt(field);
  const layers = (row.resourcesWin ? [atPath, own?.resources] : [own?.resources, atPath]).filter((one) => !!one);
  // A fix goes where the winning values are, or else where the kind expects them.
  const top =
    layers.find((block) => !isEmptyBlock(block)) ?? (row.resourcesWin ? layers.at(-1) : (atPath ?? layers[0]));
  if (!top) {
    const values = buildDefaultAmounts(row.defaults, () => place);
    const block = { origin: childOf(place, row.name), ...values, open: false, fields: NO_FIELDS };
    return { ...createContainer(row, place, block), addedBy: { tool: operator, isInjected: false } };
  }
  const merged = layers.reduce(fillBlock, top);
  const isUnknown = row.unknownWhen !== undefined && scope.holds(row.unknownWhen);
  const hasDefaults = { empty: isEmptyBlock(merged), absent: isEmptyBlock(merged) && !field?.present, always: true }[
    row.defaultsOnlyIf ?? 'always'
  ];
  const defaults = buildDefaultAmounts(hasDefaults ? row.defaults : undefined, (side, resource) =>
    childOf(top.origin, side, resource),
  );
  const inTemplate = row.resourcesWin && !own && !field?.present && { fields: fieldsOfNewContainer(making) };
  const resources = isUnknown
    ? opened(merged)
    : { ...fillBlock(merged, defaults), dropsDefaults: row.defaultsOnlyIf !== undefined, ...inTemplate };
  const container = own ? { ...own, resources } : createContainer(row, top.origin, resources);
  const options = row.runtimeOptions === undefined ? [] : scope.at(row.runtimeOptions).members();
  const settings = options.flatMap((option) => {
    const value = option.text();
    return value ? findSettingsForFlag(option.key, value) : [];
  });
  return { ...container, settings: [...container.settings, ...settings] };
}

/** Older releases of an operator may know only the template. A list that holds other containers gets no new one. */
function fieldsOfNewContainer({ scope, definition: { template } }: Making): ReadonlyMap<string, Origin> {
  const list = template === undefined ? undefined : scope.at(template).at(['spec', 'containers']);
  if (!list || list.unknown || list.items().length > 0) return NO_FIELDS;
  const values = SIDES.flatMap((side) =>
    COMPUTE.map((resource) => [`${side}.${resource}`, childOf(list.origin, 0, 'resources', side, resource)] as const),
  );
  return new Map([['name', childOf(list.origin, 0, 'name')], ...values]);
}
