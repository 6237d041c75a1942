// The objects that say what is deployed, and those that they refer to.
import { getOrCreate } from '../base/collections';
import type { KubernetesObject } from '../kubernetes/objects/objects';
import { expectsObjects, type Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import type { Address } from '../render/address';
import { Data } from '../render/data';
import { plainDataIn } from '../syntax/parse/plain-values';

export interface Declared {
  /** A store is a ConfigMap or a Secret. */
  readonly role: 'argo' | 'flux' | 'source' | 'store';
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly address: Address;
  readonly manifest: Manifest;
  readonly isSkippedByArgo?: boolean | undefined;
}

type ObjectIdentity = Pick<
  KubernetesObject,
  'type' | 'group' | 'kind' | 'name' | 'namespace' | 'origin' | 'isSkippedByArgo'
>;

const DEPLOYER_ROLES: readonly (Declared['role'] | undefined)[] = ['argo', 'flux'];
const ROLES = new Map<string, Declared['role']>([
  ['argoproj.io/Application', 'argo'],
  ['argoproj.io/ApplicationSet', 'argo'],
  ['kustomize.toolkit.fluxcd.io/Kustomization', 'flux'],
  ['helm.toolkit.fluxcd.io/HelmRelease', 'flux'],
  ['source.extensions.fluxcd.io/ArtifactGenerator', 'source'],
  ['/ConfigMap', 'store'],
  ['/Secret', 'store'],
]);
const DEPLOYER_KIND = /\bkind["']?:\s*["']?(Application|ApplicationSet|HelmRelease|Kustomization)\b/;
const DEPLOYER_GROUP = /^[^#\n]{0,200}apiVersion["']?:.{0,200}?(argoproj\.io|\w*\.?toolkit\.fluxcd\.io)\//m;

const wholeData = new WeakMap<Manifest, Data>();

/** A quick look at a text, which may be a template. */
export function mayHoldDeployer(text: string): boolean {
  return /argoproj\.io|fluxcd\.io/.test(text) && DEPLOYER_KIND.test(text) && DEPLOYER_GROUP.test(text);
}

export function isDeployer({ role }: Declared): boolean {
  return DEPLOYER_ROLES.includes(role);
}

export function declaredIn({ name: document, manifests, options }: SourceFile): Declared[] {
  const declared: Declared[] = [];
  for (const { manifest, index } of manifests) {
    const unparsable = expectsObjects(options.role) ? listUnparsableDeployers(manifest) : [];
    for (const object of [...manifest.objects, ...unparsable]) {
      const role = roleOf(object);
      if (!role) continue;
      const { kind, name = '', namespace, origin, isSkippedByArgo } = object;
      const address = { ...document, index, path: origin.path };
      const one = { role, kind, name, namespace: namespace?.value, address, manifest, isSkippedByArgo };
      declared.push(...(kind === 'ArtifactGenerator' ? artifactsOf(one) : [one]));
    }
  }
  return declared;
}

/** All of the object, with paths that start at it. */
export function dataOf({ manifest, address }: Declared): Data {
  return new Data(parseWhole(manifest).get(...address.path).value);
}

/** Whether kubectl would accept the object's YAML. An unquoted `{{name}}` is a map with a map as its key, which it rejects. */
export function isParsable({ manifest }: Pick<Declared, 'manifest'>): boolean {
  const { value } = parseWhole(manifest);
  return !manifest.fault && value !== undefined && !(manifest.text.includes('{{') && hasMapAsKey(value));
}

function parseWhole(manifest: Manifest): Data {
  return getOrCreate(wholeData, manifest, () => new Data(plainDataIn(manifest.text)));
}

function hasMapAsKey(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(
    ([key, member]) => (member === null && /^\{(?!\{)/.test(key)) || hasMapAsKey(member),
  );
}

/** The decoder keeps what it can read of such a document as parts. Where it has none, the text tells the kind. */
function listUnparsableDeployers(manifest: Manifest): ObjectIdentity[] {
  const { fault, directives, parts, text } = manifest;
  if ((!fault && directives.length === 0) || !mayHoldDeployer(text) || isParsable({ manifest })) return [];
  const deployers = parts.filter((part) => DEPLOYER_ROLES.includes(roleOf(part)));
  if (deployers.length > 0) return deployers;
  const [kind = '', group = ''] = [DEPLOYER_KIND, DEPLOYER_GROUP].map((pattern) => pattern.exec(text)?.[1]);
  return [
    { type: 'other', group, kind, name: undefined, namespace: undefined, origin: { document: manifest, path: [] } },
  ];
}

/** A generator stands for each artifact that it makes. */
function artifactsOf(generator: Declared): Declared[] {
  const artifacts = dataOf(generator).get('spec', 'artifacts').items();
  return artifacts.map((one) => ({ ...generator, kind: 'ExternalArtifact', name: one.get('name').string() ?? '' }));
}

function roleOf({ type, group, kind }: ObjectIdentity): Declared['role'] | undefined {
  if (type !== 'other') return undefined;
  return group === 'source.toolkit.fluxcd.io' ? 'source' : ROLES.get(`${group}/${kind}`);
}
