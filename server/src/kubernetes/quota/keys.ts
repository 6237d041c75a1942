import type { Side } from '../objects/amount';
import { CONTAINER_RESOURCES, isExtended, isHugePages, isQualifiedName } from '../objects/resource-names';

export const POD_COUNT = 'count/pods';
export const STORAGE_CLASS_SUFFIX = '.storageclass.storage.k8s.io/';
export const DEVICE_CLASS_SUFFIX = '.deviceclass.resource.k8s.io/devices';

const COUNTED_BY_NAME = [
  'pods',
  'services',
  'secrets',
  'configmaps',
  'persistentvolumeclaims',
  'replicationcontrollers',
  'resourcequotas',
];
const CORE_COUNTABLE = [...COUNTED_BY_NAME, 'serviceaccounts', 'endpoints', 'limitranges', 'podtemplates'];
const SERVICE_KEYS = ['services.nodeports', 'services.loadbalancers'];

export const STANDARD_QUOTA_NAMES: readonly string[] = [
  ...CONTAINER_RESOURCES.flatMap((name) => [`requests.${name}`, `limits.${name}`, name]),
  'requests.storage',
  ...COUNTED_BY_NAME,
  ...SERVICE_KEYS,
];

export function isStandardQuotaName(key: string): boolean {
  return STANDARD_QUOTA_NAMES.includes(key) || isHugePages(key.replace(/^requests\./, ''));
}

export function isQuotaName(key: string): boolean {
  return isQualifiedName(key) && (key.includes('/') || isStandardQuotaName(key));
}

export function mustBeWhole(key: string): boolean {
  return COUNTED_BY_NAME.includes(key) || SERVICE_KEYS.includes(key) || isExtended(key);
}

/** Returns a quota key's canonical form (`requests.cpu` for `cpu`), or undefined if nothing is ever charged to it. */
export function normalizeQuotaKey(key: string): string | undefined {
  if (CONTAINER_RESOURCES.includes(key) || isHugePages(key)) return `requests.${key}`;
  if (COUNTED_BY_NAME.includes(key)) return `count/${key}`;
  if (!key.includes('/')) return isStandardQuotaName(key) ? key : undefined;
  if (key.startsWith('count/')) {
    const counted = key.slice('count/'.length);
    return counted.includes('.') || CORE_COUNTABLE.includes(counted) ? key : undefined;
  }
  const [, keyInClass] = key.split(STORAGE_CLASS_SUFFIX);
  if (keyInClass !== undefined)
    return ['requests.storage', 'persistentvolumeclaims'].includes(keyInClass) ? key : undefined;
  if (key.endsWith(DEVICE_CLASS_SUFFIX)) return key;
  return key.startsWith('requests.') && isExtended(key.slice('requests.'.length)) ? key : undefined;
}

/** Returns the resource whose unit a key is measured in: `memory` for `limits.memory`. */
export function getQuotaKeyResource(key: string): string {
  return (key.split(STORAGE_CLASS_SUFFIX)[1] ?? key).replace(/^(?:requests|limits)\./, '');
}

export function getQuotaKeySide(key: string): Side {
  return key.startsWith('limits.') ? 'limits' : 'requests';
}

/** Returns the object count key of a kind, such as `count/deployments.apps`. */
export function buildCountKey(group: string, kind: string): string {
  return `count/${pluralizeKind(kind.toLowerCase())}${group === '' ? '' : `.${group}`}`;
}

function pluralizeKind(kind: string): string {
  if (kind === 'endpoints') return kind;
  if (/[^aeiou]y$/.test(kind)) return `${kind.slice(0, -1)}ies`;
  return /(?:s|x|ch|sh)$/.test(kind) ? `${kind}es` : `${kind}s`;
}
