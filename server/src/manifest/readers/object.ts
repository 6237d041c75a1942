import { getBaseName } from '../../base/paths';
import type { KubernetesObject, ObjectHeader } from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import { getEntry } from '../../syntax/tree';
import type { Field } from '../field';
import { findWorkloadKind, getApiGroup, isClusterWide, WORKLOAD_KINDS, type WorkloadKind } from '../kinds';
import { findDefinition, readOperatorWorkload } from '../operators/read';
import { findClosestSpelling } from '../spelling';
import { readHorizontalAutoscaler, readScaledObject, readVerticalAutoscaler } from './autoscaler';
import { readNode, readPriorityClass, readRuntimeClass } from './cluster';
import { noteMisplacedBlocks } from './misplaced-blocks';
import { readNamespace, readPlainObject, readResourceClaim, readService } from './other';
import { readLimitRange, readQuota } from './policy';
import { readClaimSpec } from './requirements';
import { readWorkload, type ObjectBody } from './workload';

export interface ObjectType {
  readonly group: string;
  readonly kind: string;
}

const READERS = new Map<string, (object: Field) => ObjectBody<KubernetesObject>>([
  ['/PersistentVolumeClaim', (object) => ({ type: 'claim', spec: readClaimSpec(object, false) })],
  ['/LimitRange', readLimitRange],
  ['/ResourceQuota', readQuota],
  ['/Namespace', readNamespace],
  ['/Node', readNode],
  ['/Service', readService],
  ['node.k8s.io/RuntimeClass', readRuntimeClass],
  ['scheduling.k8s.io/PriorityClass', readPriorityClass],
  ['resource.k8s.io/ResourceClaim', readResourceClaim],
  ['autoscaling/HorizontalPodAutoscaler', readHorizontalAutoscaler],
  ['autoscaling.k8s.io/VerticalPodAutoscaler', readVerticalAutoscaler],
  ['keda.sh/ScaledObject', readScaledObject],
]);

/** The kinds that have a reader, each in its current API group. */
const MODELLED_TYPES: readonly ObjectType[] = [
  ...WORKLOAD_KINDS.map(({ groups, kind }) => ({ group: groups?.[0] ?? '', kind })),
  ...[...READERS.keys()].map((key) => ({ group: getApiGroup(key), kind: getBaseName(key) })),
];

const LINTER_ANNOTATION = /^kube-headroom\/ignore$|kube-linter\.io\/|^kube-score\/ignore$|^polaris\.fairwinds\.com\//;
/** The current version of each API group that people mix up. */
const CURRENT_VERSIONS = new Map([
  ['', 'v1'],
  ['apps', 'apps/v1'],
  ['batch', 'batch/v1'],
  ['autoscaling', 'autoscaling/v2'],
  ['argoproj.io', 'argoproj.io/v1alpha1'],
  ['apps.openshift.io', 'apps.openshift.io/v1'],
]);
/** The group of a custom resource must contain a dot, so a group without one is built in or misspelt. */
const BUILT_IN_GROUPS = ['core', ...[...CURRENT_VERSIONS.keys()].filter((group) => !group.includes('.'))];
/** Other programs' files have a `kind` and an `apiVersion` too, but none of these keys in their `spec`. */
const KUBERNETES_SPEC_KEYS = [
  'template',
  'jobTemplate',
  'containers',
  'workloadRef',
  'scaleTargetRef',
  'hard',
  'limits',
  'accessModes',
  'ports',
];

export function readObjectType(object: Field): ObjectType | undefined {
  const apiVersion = object.get('apiVersion');
  const kind = object.get('kind').string();
  const version = apiVersion.string();
  if (!version || !kind) return undefined;
  return { group: apiVersion.unknown ? guessGroup(kind) : getApiGroup(version), kind };
}

/** Guesses the group from the kind, because charts often choose the API version with a template. */
function guessGroup(kind: string): string {
  const isKnown = (group: string): boolean => isModelled({ group, kind }, []);
  return ['', 'apps', 'batch', 'autoscaling'].find(isKnown) ?? '';
}

export function isModelled({ group, kind }: ObjectType, customKinds: readonly WorkloadKind[]): boolean {
  return READERS.has(`${group}/${kind}`) || findWorkloadKind(group, kind, customKinds) !== undefined;
}

/** If `written` is a typo of a known type, notes the error and returns that type. Otherwise returns `written`. */
export function correctMisspeltType(object: Field, written: ObjectType): ObjectType {
  const apiVersion = object.get('apiVersion');
  const version = apiVersion.string() ?? '';
  const isKubernetes =
    (/(?:^|\/)v\d\w*$/i.test(version) || BUILT_IN_GROUPS.includes(version)) &&
    KUBERNETES_SPEC_KEYS.some((key) => getEntry(object.get('spec').node, key));
  const meant = isKubernetes ? MODELLED_TYPES.find((modelled) => isTypoOf(written, modelled)) : undefined;
  if (!meant) return written;
  const noteTypo = (field: Field, text = ''): void => {
    field.noteError({ kind: 'type', written: field.string() ?? '', meant: text });
  };
  if (meant.kind !== written.kind) noteTypo(object.get('kind'), meant.kind);
  if (meant.group !== written.group) noteTypo(apiVersion, CURRENT_VERSIONS.get(meant.group));
  return meant;
}

/** Whether the kind is misspelt in the right group, or is the right kind in a wrong or misspelt built-in group. */
function isTypoOf({ group, kind }: ObjectType, modelled: ObjectType): boolean {
  if (group === modelled.group) return findClosestSpelling(kind, [modelled.kind]) !== undefined;
  const isBuiltIn = !group.includes('.') && findClosestSpelling(group, BUILT_IN_GROUPS) !== undefined;
  return isBuiltIn && CURRENT_VERSIONS.has(modelled.group) && kind.toLowerCase() === modelled.kind.toLowerCase();
}

/** Reads an object's header, and its body with the reader for its kind. */
export function readObject(
  object: Field,
  { group, kind }: ObjectType,
  customKinds: readonly WorkloadKind[],
  isMisspelt = false,
): KubernetesObject {
  const { notes, origin } = object;
  const [valuesBefore, errorsBefore] = [notes.values.length, notes.fieldErrors.length];
  const workloadKind = findWorkloadKind(group, kind, customKinds);
  const rawBody = workloadKind
    ? readWorkloadKind(object, workloadKind)
    : (READERS.get(`${group}/${kind}`) ?? readPlainObject)(object);
  const hasFixedSchema = notes.certainty === 'whole' && (workloadKind?.builtIn === true || rawBody.type === 'claim');
  const body = hasFixedSchema ? noteMisplacedBlocks(object, rawBody) : rawBody;

  const metadata = object.get('metadata');
  const annotations = metadata.get('annotations');
  noteIgnoreAnnotations(annotations, origin);
  for (const { template } of workloadKind?.podSets ?? [])
    if (template.length > 0) noteIgnoreAnnotations(object.at([...template, 'metadata', 'annotations']), origin);
  return {
    origin,
    group,
    kind,
    name: metadata.get('name').string(),
    namespace: metadata.get('namespace').text(),
    ...readHooks(annotations),
    uncharged:
      isClusterWide(group, kind) ||
      (kind === 'Pod' && ['Succeeded', 'Failed'].includes(object.at(['status', 'phase']).string() ?? '')) ||
      metadata.items('ownerReferences').some((owner) => owner.get('controller').boolean()),
    malformed:
      isMisspelt ||
      notes.fieldErrors.length > errorsBefore ||
      notes.values.slice(valuesBefore).some(({ state, takes }) => state === 'invalid' && takes !== 'text'),
    ...body,
  };
}

function readWorkloadKind(object: Field, kind: WorkloadKind): ObjectBody<KubernetesObject> {
  if (!kind.definitions) return readWorkload(object, kind);
  const definition = findDefinition(object, kind.definitions);
  const workload = definition && readOperatorWorkload(object, definition);
  return workload?.podSets.length ? workload : readPlainObject();
}

function noteIgnoreAnnotations(annotations: Field, object: Origin): void {
  for (const key of annotations.keys().filter((name) => LINTER_ANNOTATION.test(name))) {
    annotations.notes.ignoreAnnotations.push({ object, key, value: annotations.get(key).textOrEmpty() });
  }
}

const ARGO_PHASE = /^(?:PreSync|Sync|PostSync|SyncFail|PreDelete|PostDelete)$/;
/** Argo CD has no equivalent of Helm's other hooks, such as `test` and `pre-rollback`. */
const HELM_PHASE_IN_ARGO = /^(?:(?:pre|post)-(?:install|upgrade|delete)|crd-install)$/;

function readHooks(annotations: Field): Pick<ObjectHeader, 'hook' | 'isNonSyncHook'> {
  const [helm, argo] = [annotations.get('helm.sh/hook'), annotations.get('argocd.argoproj.io/hook')];
  if (!helm.present && !argo.present) return { hook: false, isNonSyncHook: false };
  const [helmTypes, argoTypes] = [listHookTypes(helm), listHookTypes(argo)];
  // Argo CD runs a hook that names one of its phases, or a Helm hook that maps to one and is not marked Skip.
  const runsInSyncPhase =
    argoTypes.some((type) => ARGO_PHASE.test(type)) ||
    (!argoTypes.includes('Skip') && helmTypes.some((type) => HELM_PHASE_IN_ARGO.test(type)));
  return { hook: true, isNonSyncHook: !runsInSyncPhase && !helm.unknown && !argo.unknown };
}

function listHookTypes(annotation: Field): string[] {
  return (annotation.string() ?? '').split(',').map((type) => type.trim());
}
