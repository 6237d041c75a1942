// Whether the target of a patch is sure to select nothing.
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { Field } from '../../manifest/field';
import type { Manifest } from '../../manifest/manifest';
import { nearMiss } from '../../manifest/near-miss';
import { parse } from '../../syntax/parse/parse';
import { nodeAt } from '../../syntax/tree';
import type { Idle } from '../idle';
import { sizesIn } from '../markers';
import { onlyOne } from '../trace';
import { literalNameOf, selects } from './patch-targets';

const SIZE_POINTER = /\/(?:resources|replicas|replicaCount)(?:\/|$)/;
const LITERAL = /^[\w.-]+$/;
const SELECTORS = ['labelSelector', 'annotationSelector'];

export interface Candidate {
  readonly manifest: Manifest;
  readonly object: KubernetesObject;
  /** Those that it may have had when the patch was applied. */
  readonly names: readonly string[];
}

export function setsSizes(body: Field): boolean {
  // A patch in quotes is not parsed.
  if (body.node?.kind === 'scalar')
    return /\/(?:resources|replicas)\b|\b(?:resources|replicas)"?:/.test(body.node.text);
  return (
    body.items().some((operation) => SIZE_POINTER.test(operation.get('path').string() ?? '')) ||
    sizesIn(body.node).some(({ kind, path }) => kind === 'count' || (kind === 'block' && path.length > 0))
  );
}

/** `holders` are the kustomizations of the build, which may give an object labels and namespaces for a while. */
export function selectsNothing(target: Field, candidates: readonly Candidate[], holders: readonly Field[]): boolean {
  const givesLabels = holders.some((holder) =>
    ['labels', 'commonLabels', 'commonAnnotations'].some((key) => holder.get(key).present),
  );
  if (givesLabels && SELECTORS.some((key) => target.get(key).present)) return false;
  const allows = (key: string, values: readonly (string | undefined)[]): boolean => {
    const wanted = target.get(key).string() ?? '';
    return !LITERAL.test(wanted) || values.includes(wanted);
  };
  const namespaces = holders.map((holder) => holder.get('namespace').string());
  const wantedName = literalNameOf(target);
  return !candidates.some(({ manifest, object, names }) => {
    if (wantedName !== undefined && !names.includes(wantedName)) return false;
    const apiVersion = nodeAt(manifest.root, [...object.origin.path, 'apiVersion']);
    return (
      selects(target, { object: { ...object, name: names[0] }, names, wholeTree: () => parse(manifest.text).root }) &&
      allows('group', [object.group]) &&
      allows('version', [apiVersion?.kind === 'scalar' ? apiVersion.text.split('/').at(-1) : undefined]) &&
      (object.namespace?.unknown === true || allows('namespace', [object.namespace?.value ?? 'default', ...namespaces]))
    );
  });
}

/** `whole` is the target, or the patch that names its own object. */
export function describeMiss(whole: Field, name: Field, candidates: readonly Candidate[], fails: boolean): Idle {
  const kind = whole.get('kind').string();
  const alike = candidates.filter(({ object }) =>
    kind === undefined ? object.type === 'workload' : object.kind === kind,
  );
  const names = [...new Set(alike.flatMap((one) => one.names.slice(0, 1)))];
  const isName = name.present && !names.includes(name.string() ?? '');
  const terms = ['group', 'version', 'namespace', ...SELECTORS].flatMap((key) => {
    const value = whole.get(key).string();
    return value === undefined || (isName && !SELECTORS.includes(key)) ? [] : `${key} ${value}`;
  });
  return {
    kind: 'no-object',
    origin: (isName ? name : whole).origin,
    wanted: [kind ?? 'object', name.string() ?? [], terms.length > 0 ? `with ${terms.join(', ')}` : []]
      .flat()
      .join(' '),
    meant: isName ? (nearMiss(name.string() ?? '', names) ?? onlyOne(names)) : undefined,
    fails,
  };
}
