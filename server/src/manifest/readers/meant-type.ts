import { entryOf } from '../../syntax/tree';
import type { Field } from '../field';
import { nearMiss } from '../near-miss';
import { MODELLED_TYPES, type ObjectType } from './object';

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

/**
 * If an unknown type is a typo of a known type, notes the error and returns the known type. Otherwise returns
 * `written`.
 */
export function correctMisspeltType(object: Field, written: ObjectType): ObjectType {
  const apiVersion = object.get('apiVersion');
  const version = apiVersion.string() ?? '';
  const isKubernetes =
    (/(?:^|\/)v\d\w*$/i.test(version) || BUILT_IN_GROUPS.includes(version)) &&
    KUBERNETES_SPEC_KEYS.some((key) => entryOf(object.get('spec').node, key));
  const meant = isKubernetes ? MODELLED_TYPES.find((modelled) => isTypoOf(written, modelled)) : undefined;
  if (!meant) return written;
  const noteTypo = (field: Field, text: string | undefined): void => {
    const { notes, origin } = field;
    notes.fieldErrors.push({
      kind: 'type',
      origin,
      certainty: 'whole',
      written: field.string() ?? '',
      meant: text ?? '',
    });
  };
  if (meant.kind !== written.kind) noteTypo(object.get('kind'), meant.kind);
  if (meant.group !== written.group) noteTypo(apiVersion, CURRENT_VERSIONS.get(meant.group));
  return meant;
}

function isTypoOf({ group, kind }: ObjectType, modelled: ObjectType): boolean {
  if (group === modelled.group) return nearMiss(kind, [modelled.kind]) !== undefined;
  const isBuiltIn = !group.includes('.') && nearMiss(group, BUILT_IN_GROUPS) !== undefined;
  return isBuiltIn && CURRENT_VERSIONS.has(modelled.group) && kind.toLowerCase() === modelled.kind.toLowerCase();
}
