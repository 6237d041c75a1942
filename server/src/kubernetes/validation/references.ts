import { SIDES, type Amount, type Side } from '../objects/amount';
import type { ResourceReference } from '../objects/pod';
import { CONTAINER_RESOURCES, isHugePages } from '../objects/resource-names';
import { formatQuantity, quantityOf } from '../quantity';
import { listed } from '../units';
import type { Problem } from './problem';

const CPU_DIVISORS = ['1m', '1'];
const SIZE_DIVISORS = ['1', '1k', '1M', '1G', '1T', '1P', '1E', '1Ki', '1Mi', '1Gi', '1Ti', '1Pi', '1Ei'];

/** Returns the request or limit that a `resourceFieldRef` names, or undefined if the name is invalid. */
export function referredTo({ resource }: ResourceReference): { side: Side; resource: string } | undefined {
  const side = SIDES.find((candidate) => resource?.value.startsWith(`${candidate}.`));
  const name = resource?.value.slice(`${side ?? ''}.`.length) ?? '';
  return side && (CONTAINER_RESOURCES.includes(name) || isHugePages(name)) ? { side, resource: name } : undefined;
}

export function validateReference(reference: ResourceReference): Problem[] {
  const { origin, resource, containerName, divisor, reader } = reference;
  if (!containerName && reader === undefined)
    return [
      { code: 'reference', origin, onKey: true, message: 'In a volume, resourceFieldRef needs a containerName.' },
    ];
  if (!resource) {
    const message = 'resourceFieldRef needs a resource, such as limits.memory.';
    return [{ code: 'reference', origin, onKey: true, message }];
  }
  if (resource.unknown) return [];
  const referred = referredTo(reference);
  if (referred) return divisor ? checkDivisor(divisor, referred.resource) : [];
  const [, side, name] = /^(?:resources\.)?(limit|request)s?[./_-](.+)$/.exec(resource.value.toLowerCase()) ?? [];
  const meant = name && CONTAINER_RESOURCES.includes(name) ? [`${side ?? ''}s.${name}`] : [];
  return [
    {
      code: 'reference',
      origin: resource.origin,
      message: `resourceFieldRef cannot give ${resource.value}. It takes limits or requests, a dot, and cpu, memory, ephemeral-storage or hugepages-SIZE.`,
      remedies: meant.map((text) => ({ title: `Change to ${text}`, origin: resource.origin, text })),
    },
  ];
}

/** The API server compares a divisor's canonical text, so 1024Ki passes and 1048576 does not. */
function checkDivisor({ origin, text, quantity }: Amount, resource: string): Problem[] {
  const exact = quantityOf(text);
  const allowed = resource === 'cpu' ? CPU_DIVISORS : SIZE_DIVISORS;
  if (!quantity || !exact || exact.nanos === 0n || allowed.includes(formatQuantity(exact))) return [];
  const equal = allowed.filter((divisor) => quantityOf(divisor)?.nanos === exact.nanos);
  const usual = resource === 'cpu' ? CPU_DIVISORS : ['1Mi', '1'];
  const choices = resource === 'cpu' ? listed(allowed, 'or') : '1, or 1 with a unit such as 1Mi';
  return [
    {
      code: 'reference',
      origin,
      resource,
      message: `Kubernetes refuses the divisor ${text}. For ${resource} it takes only ${choices}.`,
      remedies: (equal.length > 0 ? equal : usual).map((divisor) => ({
        title: `Change to ${divisor}`,
        origin,
        text: divisor,
      })),
    },
  ];
}
