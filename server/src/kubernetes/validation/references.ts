import { SIDES, type Amount, type Side } from '../objects/amount';
import type { ResourceReference } from '../objects/pod';
import { CONTAINER_RESOURCES, isHugePages } from '../objects/resource-names';
import { formatQuantity, tryParseQuantity } from '../quantity';
import { joinWords } from '../units';
import { suggestChanges, type Problem } from './problem';

const CPU_DIVISORS = ['1m', '1'];
const SIZE_DIVISORS = ['1', '1k', '1M', '1G', '1T', '1P', '1E', '1Ki', '1Mi', '1Gi', '1Ti', '1Pi', '1Ei'];

/** Returns the request or limit that a `resourceFieldRef` names, or undefined if the name is invalid. */
export function parseResourceReference({ resource }: ResourceReference): { side: Side; resource: string } | undefined {
  const side = SIDES.find((candidate) => resource?.value.startsWith(`${candidate}.`));
  const name = resource?.value.slice(`${side ?? ''}.`.length) ?? '';
  return side && (CONTAINER_RESOURCES.includes(name) || isHugePages(name)) ? { side, resource: name } : undefined;
}

export function validateReference(reference: ResourceReference): Problem[] {
  const { origin, resource, containerName, divisor, reader } = reference;
  const reportOnKey = (message: string): Problem[] => [{ code: 'reference', origin, onKey: true, message }];
  if (!containerName && reader === undefined)
    return reportOnKey('In a volume, resourceFieldRef needs a containerName.');
  if (!resource) return reportOnKey('resourceFieldRef needs a resource, such as limits.memory.');
  if (resource.unknown) return [];
  const referred = parseResourceReference(reference);
  if (referred) return divisor ? checkDivisor(divisor, referred.resource) : [];
  const [, side, name] = /^(?:resources\.)?(limit|request)s?[./_-](.+)$/.exec(resource.value.toLowerCase()) ?? [];
  const meant = name && CONTAINER_RESOURCES.includes(name) ? [`${side ?? ''}s.${name}`] : [];
  const message = `resourceFieldRef cannot give ${resource.value}. It takes limits or requests, a dot, and cpu, memory, ephemeral-storage or hugepages-SIZE.`;
  return [{ code: 'reference', origin: resource.origin, message, remedies: suggestChanges(resource.origin, meant) }];
}

/** The API server compares a divisor's canonical text, so 1024Ki passes and 1048576 does not. */
function checkDivisor({ origin, text, quantity }: Amount, resource: string): Problem[] {
  const exact = tryParseQuantity(text);
  const allowed = resource === 'cpu' ? CPU_DIVISORS : SIZE_DIVISORS;
  if (!quantity || !exact || exact.nanos === 0n || allowed.includes(formatQuantity(exact))) return [];
  const equal = allowed.filter((divisor) => tryParseQuantity(divisor)?.nanos === exact.nanos);
  const usual = resource === 'cpu' ? CPU_DIVISORS : ['1Mi', '1'];
  const choices = resource === 'cpu' ? joinWords(allowed, 'or') : '1, or 1 with a unit such as 1Mi';
  const message = `Kubernetes refuses the divisor ${text}. For ${resource} it takes only ${choices}.`;
  const remedies = suggestChanges(origin, equal.length > 0 ? equal : usual);
  return [{ code: 'reference', origin, resource, message, remedies }];
}
