// Decides what a document is from its parsed tree, so that text inside a string cannot change the result.
import type { ParsedDocument } from '../syntax/parse/parse';
import { getEntry, getNode, type CollectionNode, type Key, type TreeNode } from '../syntax/tree';
import type { Field } from './field';
import type { DecodeOptions, FileRole } from './manifest';
import { isModelled, type ObjectType } from './readers/object';

/** An `object` is applied as written. A `fragment` is a patch or a template, and `values` are Helm values. */
export type DocumentClass = 'object' | 'fragment' | 'values';

/** Matches the `apiVersion` of programs other than Kubernetes, whose files have a `kind` too. */
const FOREIGN_VERSION = /^\d[^/]*$|^backstage\.io\//;
/** Matches a ConfigMap key from which a deployer, such as a Flux HelmRelease, may take a release's values. */
const VALUES_ENTRY = /^ +[\w.-]*values[\w.-]*\.ya?ml: *\|/m;
/** Matches a ConfigMap key with a quantity or count, which a deployer may use as a single value or a variable. */
const SIZE_ENTRY = /^ +[\w.-]+: *["']?\d[\d.]*(?:m|[KMGT]i?)?["']?[ \t]*(?:#|\r?$)/m;
/** An ApplicationSet may take a size from a label or an annotation of such a Secret. */
const CLUSTER_SECRET = /\/secret-type["']?:\s*["']?cluster\b/;
const CONFIG_KIND = /^kind: *["']?(?:ConfigMap|Secret)\b/m;
const SELECTOR_AND_PODS = ['selector', 'template.spec.containers'];
const REQUIRED_IN_SPEC: Partial<Record<string, readonly string[]>> = {
  Pod: ['containers'],
  Deployment: SELECTOR_AND_PODS,
  StatefulSet: SELECTOR_AND_PODS,
  DaemonSet: SELECTOR_AND_PODS,
  ReplicaSet: SELECTOR_AND_PODS,
  Rollout: ['strategy'],
  DeploymentConfig: ['template.spec.containers'],
  Job: ['template.spec.restartPolicy'],
  CronJob: ['schedule', 'jobTemplate.spec.template.spec.restartPolicy'],
  HorizontalPodAutoscaler: ['scaleTargetRef', 'maxReplicas'],
  PersistentVolumeClaim: ['accessModes', 'resources'],
};
const INLINE_PATCH_KEYS: ReadonlySet<Key> = new Set(['patch', 'patchesStrategicMerge']);
const YTT_STATEMENT = /^#@ ?(?:load ?\(|overlay\b|(?:if|for|def)\b.*:\s*$)/;

/** A CRD only describes fields, and is often enormous. */
export function isCrd(kind: string | undefined): boolean {
  return kind === 'CustomResourceDefinition';
}

export function isForeignApi(apiVersion = '', kind = ''): boolean {
  return FOREIGN_VERSION.test(apiVersion) && !isModelled({ group: '', kind }, []);
}

export function isObject(field: Field, type: ObjectType | undefined): boolean {
  return type !== undefined && !isForeignApi(field.get('apiVersion').string(), type.kind);
}

/** Whether a document has an object, at any depth, whose strings may be inline patches or values. */
export function embedsYaml(text: string, { root }: ParsedDocument, { deployers }: DecodeOptions): boolean {
  if (CONFIG_KIND.test(text) && (VALUES_ENTRY.test(text) || SIZE_ENTRY.test(text) || CLUSTER_SECRET.test(text)))
    return true;
  const kinds = ['Kustomization', ...(deployers?.types ?? []).map(({ kind }) => kind)];
  if (!kinds.some((kind) => text.includes(kind))) return false;
  return containsMap(root, (map) => {
    const kind = getEntry(map, 'kind')?.value;
    // A reference to such an object has the same kind, but no spec.
    return kind?.kind === 'scalar' && kinds.includes(kind.text) && (map === root || map.entries.has('spec'));
  });
}

export function classify(
  text: string,
  parsed: ParsedDocument,
  object: Field,
  type: ObjectType | undefined,
  role: FileRole,
): DocumentClass {
  // A document in a values file is values unless it has a type and a name. Any other is judged by its keys.
  const isValues =
    role === 'values'
      ? !(type && object.at(['metadata', 'name']).present)
      : !parsed.syntaxError && looksLikeValues(object);
  if (isValues) return 'values';
  const isFragment =
    role === 'fragment' ||
    parsed.directives.length > 0 ||
    hasYttComment(text, parsed) ||
    (text.includes('$patch') && hasKey(object.node, '$patch')) ||
    (role === 'unlisted' && isUnlistedPatch(object, type));
  return isFragment ? 'fragment' : 'object';
}

/** A values file may have a `kind` too, since some charts let their values choose it. */
function looksLikeValues(object: Field): boolean {
  const keys = object.keys();
  return keys.includes('resources') && !['metadata', 'spec', 'template'].some((key) => keys.includes(key));
}

/** Whether a file that no kustomization lists is a leftover patch: it lacks a field that a complete object needs. */
function isUnlistedPatch({ node }: Field, type: ObjectType | undefined): boolean {
  // A custom resource that only shares a kind's name, such as Job, need not have that kind's fields.
  const required =
    type && (isModelled(type, []) || !type.group.includes('.')) ? (REQUIRED_IN_SPEC[type.kind] ?? []) : [];
  const lacksField = required.some((path) => !getNode(node, ['spec', ...path.split('.')]));
  return lacksField || (hasKey(node, 'containers') && !hasKey(node, 'image'));
}

/** ytt keeps its code in comments: a statement on a line of its own, or an expression in place of a value. */
function hasYttComment(text: string, { comments }: ParsedDocument): boolean {
  return comments.some(
    ({ start, end }) =>
      YTT_STATEMENT.test(text.slice(start, end)) || (start > 1 && text.startsWith(': #@ ', start - 2)),
  );
}

function hasKey(root: TreeNode | undefined, key: string): boolean {
  return containsMap(root, ({ entries }) => entries.has(key));
}

/** Searches a tree for a map, except in its inline patches, which describe other objects. */
function containsMap(node: TreeNode | undefined, isWanted: (map: CollectionNode) => boolean): boolean {
  if (!node || node.kind === 'scalar') return false;
  if (node.kind === 'map' && isWanted(node)) return true;
  // An aliased value is visited at its anchor.
  for (const { key, value, alias } of node.entries.values())
    if (!alias && !INLINE_PATCH_KEYS.has(key) && containsMap(value, isWanted)) return true;
  return false;
}
