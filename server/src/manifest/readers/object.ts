import { nameOf } from '../../base/paths';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import type { Field } from '../field';
import { getApiGroup, isClusterWide, WORKLOAD_KINDS, workloadKindOf, type WorkloadKind } from '../kinds';
import { findDefinition, readOperatorWorkload } from '../operators/read';
import { readHorizontalAutoscaler, readScaledObject, readVerticalAutoscaler } from './autoscaler';
import { readNode, readPriorityClass, readRuntimeClass } from './cluster';
import { readHooks } from './hooks';
import { readNamespace, readPlainObject, readResourceClaim, readService } from './other';
import { readLimitRange, readQuota } from './policy';
import { readClaimSpec } from './requirements';
import { noteMisplacedBlocks } from './stray-blocks';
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
export const MODELLED_TYPES: readonly ObjectType[] = [
  ...WORKLOAD_KINDS.map(({ groups, kind }) => ({ group: groups?.[0] ?? '', kind })),
  ...[...READERS.keys()].map((key) => ({ group: getApiGroup(key), kind: nameOf(key) })),
];

const LINTER_ANNOTATION = /^kube-headroom\/ignore$|kube-linter\.io\/|^kube-score\/ignore$|^polaris\.fairwinds\.com\//;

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
  return READERS.has(`${group}/${kind}`) || workloadKindOf(group, kind, customKinds) !== undefined;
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
  const workloadKind = workloadKindOf(group, kind, customKinds);
  const read = workloadKind
    ? readWorkloadKind(object, workloadKind)
    : (READERS.get(`${group}/${kind}`) ?? readPlainObject)(object);
  const hasFixedSchema = notes.certainty === 'whole' && (workloadKind?.builtIn === true || read.type === 'claim');
  const body = hasFixedSchema ? noteMisplacedBlocks(object, read) : read;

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
