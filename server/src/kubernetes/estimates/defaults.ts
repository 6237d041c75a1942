// The requests and limits that an operator or an injector fills in.
import { SIDES, type Amount, type ResourceList, type Side } from '../objects/amount';
import type { Origin } from '../objects/origin';
import type { Container, Requirements } from '../objects/pod';
import { MILLI, quantityOf, roundUp } from '../quantity';

/** A text for each request and limit, laid out as a `resources` block is. */
export type BySideAndResource = Partial<Readonly<Record<Side, Readonly<Record<string, string>>>>>;

export function amountOf(text: string, origin: Origin): Amount {
  const quantity = quantityOf(text);
  return { origin, text, quantity: quantity && roundUp(quantity, MILLI) };
}

/** `originOf` gives the place that stands for a value which is written nowhere. */
export function defaultsOf(
  defaults: BySideAndResource | undefined,
  originOf: (side: Side, resource: string) => Origin,
): Record<Side, Map<string, Amount>> {
  const listOf = (side: Side): Map<string, Amount> =>
    new Map(
      Object.entries(defaults?.[side] ?? {}).map(([resource, text]) => [
        resource,
        { ...amountOf(text, originOf(side, resource)), via: 'tool' },
      ]),
    );
  return { requests: listOf('requests'), limits: listOf('limits') };
}

/** A block, with the values that it lacks taken from another. */
export function laidOver(block: Requirements, below: Readonly<Record<Side, ResourceList>>): Requirements {
  if (SIDES.every((side) => below[side].size === 0)) return block;
  return {
    ...block,
    requests: new Map([...below.requests, ...block.requests]),
    limits: new Map([...below.limits, ...block.limits]),
  };
}

export function addedContainer(
  { name, role = 'regular' }: { readonly name: string; readonly role?: Container['role'] },
  origin: Origin,
  resources: Requirements,
): Container {
  return { name, origin, role, resources, settings: [], claims: [], resizePolicy: [] };
}

/** Tools give their init containers the very block of the container that runs on. */
export function withCopiesMarked(containers: readonly Container[]): Container[] {
  const lastWith = new Map(containers.map((container) => [container.resources, container]));
  return containers.map((one) => (lastWith.get(one.resources) === one ? one : { ...one, isCopy: true }));
}
