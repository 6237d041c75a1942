// The requests and limits that an operator or an injector fills in.
import { SIDES, type Amount, type ResourceList, type Side } from '../objects/amount';
import type { Origin } from '../objects/origin';
import type { Container, Requirements } from '../objects/pod';
import { MILLI, roundUp, tryParseQuantity } from '../quantity';

/** A string for each request and limit, in the layout of a `resources` block. */
export type BySideAndResource = Partial<Readonly<Record<Side, Readonly<Record<string, string>>>>>;

export function parseAmount(text: string, origin: Origin): Amount {
  const quantity = tryParseQuantity(text);
  return { origin, text, quantity: quantity && roundUp(quantity, MILLI) };
}

/** Converts default values to amounts. Defaults are not written anywhere, so `getOrigin` supplies their origins. */
export function buildDefaultAmounts(
  defaults: BySideAndResource | undefined,
  getOrigin: (side: Side, resource: string) => Origin,
): Record<Side, Map<string, Amount>> {
  const buildList = (side: Side): Map<string, Amount> =>
    new Map(
      Object.entries(defaults?.[side] ?? {}).map(([resource, text]) => [
        resource,
        { ...parseAmount(text, getOrigin(side, resource)), via: 'tool' },
      ]),
    );
  return { requests: buildList('requests'), limits: buildList('limits') };
}

/** Returns the block with its absent values filled in from `fallback`. */
export function fillBlock(block: Requirements, fallback: Readonly<Record<Side, ResourceList>>): Requirements {
  if (SIDES.every((side) => fallback[side].size === 0)) return block;
  const fill = (side: Side): ResourceList => new Map([...fallback[side], ...block[side]]);
  return { ...block, requests: fill('requests'), limits: fill('limits') };
}

export function createContainer(
  { name, role = 'regular' }: { readonly name: string; readonly role?: Container['role'] },
  origin: Origin,
  resources: Requirements,
): Container {
  return { name, origin, role, resources, settings: [], claims: [], resizePolicy: [] };
}

/** Marks each container that shares its block with a later one, as a tool's init containers often do. */
export function markCopies(containers: readonly Container[]): Container[] {
  const lastByBlock = new Map(containers.map((container) => [container.resources, container]));
  return containers.map((container) =>
    lastByBlock.get(container.resources) === container ? container : { ...container, isCopy: true },
  );
}
