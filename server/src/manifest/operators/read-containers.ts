// Builds the containers of an operator's pod from its definition and from those written in the custom resource.
import { uniqueBy } from '../../base/collections';
import { buildDefaultAmounts, createContainer, fillBlock, markCopies } from '../../kubernetes/estimates/defaults';
import { findSettingsForFlag, type RuntimeSetting } from '../../kubernetes/heaps/settings';
import { SIDES } from '../../kubernetes/objects/amount';
import { childOrigin, type Origin } from '../../kubernetes/objects/origin';
import { isEmptyBlock, type Container, type Requirements } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { markPartlyUnknown, readBlockAt } from '../readers/requirements';
import type { ContainerDefinition, PodSetDefinition } from './definition';
import type { PathScope } from './scope';

const NO_FIELDS: ReadonlyMap<string, Origin> = new Map();

export interface PodSetContext {
  readonly scope: PathScope;
  readonly definition: PodSetDefinition;
  readonly operator: string;
  /** The origin that is used for values that are not written anywhere. */
  readonly fallbackOrigin: Origin;
}

export function buildOperatorContainers(context: PodSetContext, writtenContainers: readonly Container[]): Container[] {
  const { scope, definition } = context;
  const rows = uniqueBy(
    (definition.containers ?? []).filter(({ when }) => scope.meets(when)),
    ({ name }) => name,
  );
  const writtenByRow = rows.map((row) =>
    writtenContainers.find(({ name, role }) => (row.isFirst ? role === 'regular' : name === row.name)),
  );
  const containers = [
    ...rows.map((row, index) => buildContainer(context, row, writtenByRow[index])),
    ...writtenContainers.filter((candidate) => !writtenByRow.includes(candidate)),
  ];
  // An init container without values may share another container's `resources` block.
  const findBlockSource = (container: Container): Container | undefined => {
    const isInitWithoutValues = container.role !== 'regular' && isEmptyBlock(container.resources);
    const sourceName = rows.find(({ name }) => name === container.name)?.sameAs ?? definition.initContainersCopy;
    return isInitWithoutValues ? containers.find(({ name }) => name === sourceName) : undefined;
  };
  const isInit = ({ role }: Container): boolean => role !== 'regular';
  const ordered = [...containers.filter(isInit), ...containers.filter((container) => !isInit(container))];
  return markCopies(ordered.map((item) => ({ ...item, resources: (findBlockSource(item) ?? item).resources })));
}

/** Builds one container from its definition, the block at the definition's path, and the written container. */
function buildContainer(context: PodSetContext, row: ContainerDefinition, written: Container | undefined): Container {
  const { scope, operator, fallbackOrigin } = context;
  const field = row.resources === undefined ? undefined : scope.at(row.resources);
  const blockAtPath = field && readBlockAt(field);
  const layers = (row.resourcesWin ? [blockAtPath, written?.resources] : [written?.resources, blockAtPath]).filter(
    (layer) => !!layer,
  );
  // A fix goes into the block whose values win, or else where the kind expects them.
  const primary =
    layers.find((block) => !isEmptyBlock(block)) ?? (row.resourcesWin ? layers.at(-1) : (blockAtPath ?? layers[0]));
  if (!primary) {
    const values = buildDefaultAmounts(row.defaults, () => fallbackOrigin);
    const block: Requirements = {
      origin: childOrigin(fallbackOrigin, row.name),
      ...values,
      partlyUnknown: false,
      fields: NO_FIELDS,
    };
    return { ...createContainer(row, fallbackOrigin, block), addedBy: { tool: operator, isInjected: false } };
  }
  const merged = layers.reduce(fillBlock, primary);
  const isUnknown = row.unknownWhen !== undefined && scope.meets(row.unknownWhen);
  const { defaultsOnlyIf } = row;
  const usesDefaults = !defaultsOnlyIf || (isEmptyBlock(merged) && (defaultsOnlyIf === 'empty' || !field?.present));
  const defaults = buildDefaultAmounts(usesDefaults ? row.defaults : undefined, (side, resource) =>
    childOrigin(primary.origin, side, resource),
  );
  // If neither place is written yet, a fix adds a container to the pod template.
  const templateFields = row.resourcesWin && !written && !field?.present && { fields: listNewContainerFields(context) };
  const resources = isUnknown
    ? markPartlyUnknown(merged)
    : { ...fillBlock(merged, defaults), dropsDefaults: defaultsOnlyIf !== undefined, ...templateFields };
  const container = written ? { ...written, resources } : createContainer(row, primary.origin, resources);
  return { ...container, settings: [...container.settings, ...readRuntimeOptions(scope, row)] };
}

function readRuntimeOptions(scope: PathScope, { runtimeOptions }: ContainerDefinition): RuntimeSetting[] {
  return (runtimeOptions === undefined ? [] : scope.at(runtimeOptions).members()).flatMap((option) => {
    const value = option.text();
    return value ? findSettingsForFlag(option.key, value) : [];
  });
}

/**
 * Returns the fields for adding a container to the pod template, since an operator's older releases may read only the
 * template. A template that already has containers gets no new one.
 */
function listNewContainerFields({ scope, definition: { template } }: PodSetContext): ReadonlyMap<string, Origin> {
  const list = template === undefined ? undefined : scope.at(template).at(['spec', 'containers']);
  if (!list || list.unknown || list.items().length > 0) return NO_FIELDS;
  const values = SIDES.flatMap((side) =>
    COMPUTE.map(
      (resource) => [`${side}.${resource}`, childOrigin(list.origin, 0, 'resources', side, resource)] as const,
    ),
  );
  return new Map([['name', childOrigin(list.origin, 0, 'name')], ...values]);
}
