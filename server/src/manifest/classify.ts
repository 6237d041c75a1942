// What a document is, judged by its parsed tree, so that no text inside a string can change the verdict.
import type { ParsedDocument } from '../syntax/parse/parse';
import { entryOf, nodeAt, type CollectionNode, type TreeNode } from '../syntax/tree';
import type { Field } from './field';
import type { DecodeOptions, FileRole } from './manifest';
import { isModelled, type ObjectType } from './readers/object';

/** `object` is applied as it stands. `fragment` is a patch or a template of one, and `values` are a chart's. */
export type DocumentClass = 'object' | 'fragment' | 'values';

/** Other programs have an `apiVersion` and a `kind` too. */
const FOREIGN_VERSION = /^\d[^/]*$|^backstage\.io\//;
/** A deployer takes a release's values from such a key of a ConfigMap. */
const VALUES_ENTRY = /^ +[\w.-]*values[\w.-]*\.ya?ml: *\|/m;
/** It takes single values and variables from there too. */
const SIZE_ENTRY = /^ +[\w.-]+: *["']?\d[\d.]*(?:m|[KMGT]i?)?["']?[ \t]*(?:#|\r?$)/m;
const STORE_KIND = /^kind: *["']?(?:ConfigMap|Secret)\b/m;
const SELECTED_PODS = ['selector', 'template.spec.containers'];
const REQUIRED_IN_SPEC: Partial<Record<string, readonly string[]>> = {
  Pod: ['containers'],
  Deployment: SELECTED_PODS,
  StatefulSet: SELECTED_PODS,
  DaemonSet: SELECTED_PODS,
  ReplicaSet: SELECTED_PODS,
  Rollout: ['strategy'],
  DeploymentConfig: ['template.spec.containers'],
  Job: ['template.spec.restartPolicy'],
  CronJob: ['schedule', 'jobTemplate.spec.template.spec.restartPolicy'],
  HorizontalPodAutoscaler: ['scaleTargetRef', 'maxReplicas'],
  PersistentVolumeClaim: ['accessModes', 'resources'],
};
const YTT_STATEMENT = /^#@ ?(?:load ?\(|overlay\b|(?:if|for|def)\b.*:\s*$)/;

/** A CRD only describes fields, and is often enormous. */
export function isCrd(kind: string | undefined): boolean {
  return kind === 'CustomResourceDefinition';
}

export function isForeign(apiVersion = '', kind = ''): boolean {
  return FOREIGN_VERSION.test(apiVersion) && !isModelled({ group: '', kind }, []);
}

export function isObject(field: Field, type: ObjectType | undefined): boolean {
  return type !== undefined && !isForeign(field.get('apiVersion').string(), type.kind);
}

/** Whether it is or holds an object whose strings are inline patches or values. */
export function embedsYaml(text: string, { root }: ParsedDocument, { deployers }: DecodeOptions): boolean {
  if (STORE_KIND.test(text) && (VALUES_ENTRY.test(text) || SIZE_ENTRY.test(text))) return true;
  const kinds = ['Kustomization', ...(deployers?.types ?? []).map(({ kind }) => kind)];
  if (!kinds.some((kind) => text.includes(kind))) return false;
  return someMap(root, (map) => {
    const kind = entryOf(map, 'kind')?.value;
    // A reference to such an object has its kind too, but no spec.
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
  const isValues =
    role === 'values' ? !(type && object.at(['metadata', 'name']).present) : !parsed.fault && looksLikeValues(object);
  if (isValues) return 'values';
  const isFragment =
    role === 'fragment' ||
    parsed.directives.length > 0 ||
    hasYttComment(text, parsed) ||
    (text.includes('$patch') && hasKey(object.node, '$patch')) ||
    (role === 'unlisted' && isIdlePatch(object, type));
  return isFragment ? 'fragment' : 'object';
}

/** Some charts let their values choose the `kind`. */
function looksLikeValues(object: Field): boolean {
  const keys = object.keys();
  return keys.includes('resources') && !['metadata', 'spec', 'template'].some((key) => keys.includes(key));
}

/** A patch that its kustomization no longer lists lacks something that Kubernetes requires of a whole object. */
function isIdlePatch({ node }: Field, type: ObjectType | undefined): boolean {
  const required =
    type && (isModelled(type, []) || !type.group.includes('.')) ? (REQUIRED_IN_SPEC[type.kind] ?? []) : [];
  const lacksField = required.some((path) => !nodeAt(node, ['spec', ...path.split('.')]));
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
  return someMap(root, ({ entries }) => entries.has(key));
}

function someMap(node: TreeNode | undefined, isWanted: (map: CollectionNode) => boolean): boolean {
  if (!node || node.kind === 'scalar') return false;
  if (node.kind === 'map' && isWanted(node)) return true;
  // What an alias stands for is visited at its anchor.
  for (const { value, alias } of node.entries.values()) if (!alias && someMap(value, isWanted)) return true;
  return false;
}
