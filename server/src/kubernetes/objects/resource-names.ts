export const COMPUTE = ['cpu', 'memory'] as const;
export type ComputeResource = (typeof COMPUTE)[number];

export const CONTAINER_RESOURCES: readonly string[] = [...COMPUTE, 'ephemeral-storage'];

const NAME_PART = /^[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?$/;
const DNS_LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;

export function isCompute(name: string): name is ComputeResource {
  return name === 'cpu' || name === 'memory';
}

export function isHugePages(name: string): boolean {
  return name.startsWith('hugepages-');
}

export function isMeasuredInBytes(name: string): boolean {
  return name === 'memory' || name === 'storage' || name === 'ephemeral-storage' || isHugePages(name);
}

export function isDnsLabel(name: string): boolean {
  return name.length <= 63 && DNS_LABEL.test(name);
}

export function isQualifiedName(name: string): boolean {
  const slash = name.indexOf('/');
  if (!NAME_PART.test(name.slice(slash + 1))) return false;
  if (slash < 0) return true;
  const domainLabels = name.slice(0, slash).split('.');
  return slash <= 253 && domainLabels.every((label) => DNS_LABEL.test(label));
}

function isNative(name: string): boolean {
  return !name.includes('/') || name.includes('kubernetes.io/');
}

export function isExtended(name: string): boolean {
  return !isNative(name) && !name.startsWith('requests.') && isQualifiedName(`requests.${name}`);
}

/** Whether a request may be lower than its limit. */
export function allowsOvercommit(name: string): boolean {
  return isNative(name) && !isHugePages(name);
}

export function isContainerResource(name: string): boolean {
  if (CONTAINER_RESOURCES.includes(name)) return true;
  if (!isQualifiedName(name)) return false;
  return name.includes('/') ? isNative(name) || isExtended(name) : isHugePages(name);
}

export function isPodLevelResource(name: string): boolean {
  return isCompute(name) || (isHugePages(name) && isQualifiedName(name));
}

/** Returns the distinct names, with cpu and memory first and the rest in alphabetical order. */
export function sortResourceNames(names: Iterable<string>): string[] {
  const distinct = [...new Set(names)];
  return [...COMPUTE.filter((name) => distinct.includes(name)), ...distinct.filter((name) => !isCompute(name)).sort()];
}
