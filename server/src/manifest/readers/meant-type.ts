import type { Field } from '../field';
import { nearMiss } from '../near-miss';
import { MODELLED_TYPES, type ObjectType } from './object';

/** The API groups with no dot, which no custom resource can be in, and the current version of each. */
const BUILT_IN_VERSIONS = new Map([
  ['', 'v1'],
  ['apps', 'apps/v1'],
  ['batch', 'batch/v1'],
  ['autoscaling', 'autoscaling/v2'],
]);

/** For a type that is not modelled: the one that it is a slip for, which is noted, or else itself. */
export function meantTypeOf(object: Field, written: ObjectType): ObjectType {
  const meant = MODELLED_TYPES.find((known) => isSlipFor(written, known));
  // Other programs' files have an apiVersion of v1 too.
  if (!meant || !object.get('spec').isMap || !object.get('metadata').isMap) return written;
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
  if (meant.group !== written.group) note(object.get('apiVersion'), BUILT_IN_VERSIONS.get(meant.group));
  return meant;
}

function isSlipFor({ group, kind }: ObjectType, known: ObjectType): boolean {
  const isSameWord = kind.toLowerCase().replace(/s$/, '') === known.kind.toLowerCase().replace(/s$/, '');
  // A group with a dot may gain kinds that we do not know.
  if (!BUILT_IN_VERSIONS.has(known.group)) return group === known.group && isSameWord;
  if (group === known.group) return nearMiss(kind, [known.kind]) !== undefined;
  return (
    isSameWord && (BUILT_IN_VERSIONS.has(group) || group === 'core' || nearMiss(group, [known.group]) !== undefined)
  );
}
