// The objects that say what is deployed, and those that they refer to.
import { getOrCreate } from '../../base/collections';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { plainDataIn } from '../../syntax/parse/plain-values';
import type { Address } from '../address';
import { Data } from '../data';

export interface Declared {
  /** A store is a ConfigMap or a Secret. */
  readonly role: 'argo' | 'flux' | 'source' | 'store';
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly address: Address;
  readonly manifest: Manifest;
}

const ROLES = new Map<string, Declared['role']>([
  ['argoproj.io/Application', 'argo'],
  ['argoproj.io/ApplicationSet', 'argo'],
  ['kustomize.toolkit.fluxcd.io/Kustomization', 'flux'],
  ['helm.toolkit.fluxcd.io/HelmRelease', 'flux'],
  ['source.extensions.fluxcd.io/ArtifactGenerator', 'source'],
  ['/ConfigMap', 'store'],
  ['/Secret', 'store'],
]);
const DEPLOYER_KIND = /\bkind["']?:\s*["']?(?:Application|ApplicationSet|HelmRelease|Kustomization)\b/;
const DEPLOYER_GROUP = /^[^#\n]{0,200}apiVersion["']?:.{0,200}(?:argoproj\.io|toolkit\.fluxcd\.io)\//m;

const wholeData = new WeakMap<Manifest, Data>();

/** A quick look at a text, which may be a template. */
export function mayHoldDeployer(text: string): boolean {
  return /argoproj\.io|fluxcd\.io/.test(text) && DEPLOYER_KIND.test(text) && DEPLOYER_GROUP.test(text);
}

export function isDeployer({ role }: Declared): boolean {
  return role === 'argo' || role === 'flux';
}

export function declaredIn({ name: document, manifests }: SourceFile): Declared[] {
  const declared: Declared[] = [];
  for (const { manifest, index } of manifests) {
    for (const object of manifest.objects) {
      const role = roleOf(object);
      if (!role) continue;
      const { kind, name = '', namespace, origin } = object;
      const address = { ...document, index, path: origin.path };
      const one = { role, kind, name, namespace: namespace?.value, address, manifest };
      declared.push(...(kind === 'ArtifactGenerator' ? artifactsOf(one) : [one]));
    }
  }
  return declared;
}

/** All of the object, with paths that start at it. */
export function dataOf({ manifest, address }: Declared): Data {
  const whole = getOrCreate(wholeData, manifest, () => new Data(plainDataIn(manifest.text)));
  return new Data(whole.get(...address.path).value);
}

/** A generator stands for each artifact that it makes. */
function artifactsOf(generator: Declared): Declared[] {
  const artifacts = dataOf(generator).get('spec', 'artifacts').items();
  return artifacts.map((one) => ({ ...generator, kind: 'ExternalArtifact', name: one.get('name').string() ?? '' }));
}

function roleOf({ type, group, kind }: KubernetesObject): Declared['role'] | undefined {
  if (type !== 'other') return undefined;
  return group === 'source.toolkit.fluxcd.io' ? 'source' : ROLES.get(`${group}/${kind}`);
}
