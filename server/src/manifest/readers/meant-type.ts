import { entryOf } from '../../syntax/tree';
import type { Field } from '../field';
import { nearMiss } from '../near-miss';
import { MODELLED_TYPES, type ObjectType } from './object';

/** The current version of each API group that people mix up. */
const VERSIONS = new Map([
  ['', 'v1'],
  ['apps', 'apps/v1'],
  ['batch', 'batch/v1'],
  ['autoscaling', 'autoscaling/v2'],
  ['argoproj.io', 'argoproj.io/v1alpha1'],
  ['apps.openshift.io', 'apps.openshift.io/v1'],
]);
/** No custom resource can be in a group without a dot. */
const BUILT_IN_GROUPS = ['core', ...[...VERSIONS.keys()].filter((group) => !group.includes('.'))];
/** Other programs' files have a `kind` and an `apiVersion` too, but none of these in their `spec`. */
const TELLING_KEYS = [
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

/** For a type that is not modelled: the one that it is a slip for, which is noted, or else itself. */
export function meantTypeOf(object: Field, written: ObjectType): ObjectType {
  const apiVersion = object.get('apiVersion');
  const version = apiVersion.string() ?? '';
  const isKubernetes =
    (/(?:^|\/)v\d\w*$/i.test(version) || BUILT_IN_GROUPS.includes(version)) &&
    TELLING_KEYS.some((key) => entryOf(object.get('spec').node, key));
  const meant = isKubernetes ? MODELLED_TYPES.find((known) => isSlipFor(written, known)) : undefined;
  if (!meant) return written;
  const note = (field: Field, text: string | undefined): void => {
    const { notes, origin } = field;
    notes.fieldErrors.push({
      kind: 'type',
      origin,
      certainty: 'whole',
      written: field.string() ?? '',
      meant: text ?? '',
    });
  };
  if (meant.kind !== written.kind) note(object.get('kind'), meant.kind);
  if (meant.group !== written.group) note(apiVersion, VERSIONS.get(meant.group));
  return meant;
}

function isSlipFor({ group, kind }: ObjectType, known: ObjectType): boolean {
  if (group === known.group) return nearMiss(kind, [known.kind]) !== undefined;
  const isBuiltIn = !group.includes('.') && nearMiss(group, BUILT_IN_GROUPS) !== undefined;
  return isBuiltIn && VERSIONS.has(known.group) && kind.toLowerCase() === known.kind.toLowerCase();
}
