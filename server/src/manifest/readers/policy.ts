import { defaultRangeItem } from '../../kubernetes/admission/defaulting';
import { NO_RESOURCES } from '../../kubernetes/objects/amount';
import { BOUNDS, type LimitRange, type QuotaScope, type ResourceQuota } from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import { findClosestSpelling } from '../spelling';
import { readAmounts } from './amounts';
import type { ObjectBody } from './workload';

export function readLimitRange(object: Field): ObjectBody<LimitRange> {
  noteUnknownKeys(object.get('spec'), ['limits']);
  const limits = object.at(['spec', 'limits']);
  const items = limits.items().filter(({ isMap }) => isMap);
  const itemFields = items.flatMap((item) => ['type', ...BOUNDS].map((key) => item.get(key)));
  return {
    type: 'limit-range',
    items: items.map((item) => {
      noteUnknownKeys(item, ['type', ...BOUNDS]);
      return defaultRangeItem({
        origin: item.origin,
        appliesTo: item.get('type').text(),
        min: readAmounts(item.get('min'), 'min'),
        max: readAmounts(item.get('max'), 'max'),
        default: readAmounts(item.get('default'), 'default'),
        defaultRequest: readAmounts(item.get('defaultRequest'), 'defaultRequest'),
        maxLimitRequestRatio: readAmounts(item.get('maxLimitRequestRatio'), 'maxLimitRequestRatio'),
      });
    }),
    partlyUnknown: [limits, ...limits.items(), ...itemFields].some((field) => field.partlyUnknown),
  };
}

export function readQuota(object: Field): ObjectBody<ResourceQuota> {
  const spec = object.get('spec');
  noteUnknownKeys(spec, ['hard', 'scopes', 'scopeSelector']);
  const scopes = spec.get('scopes');
  const expressions = spec.at(['scopeSelector', 'matchExpressions']);
  const toPlainScope = (name: Field): QuotaScope => ({ name: name.textOrEmpty(), operator: undefined, values: [] });
  const used = object.at(['status', 'used']);
  return {
    type: 'quota',
    hard: readAmounts(spec.get('hard'), 'hard'),
    scopes: [
      // A list that is a placeholder counts as one unknown scope.
      ...[scopes, expressions].filter(({ unknown }) => unknown).map(toPlainScope),
      ...scopes.items().map(toPlainScope),
      ...expressions.items().map(readScopeSelector),
    ],
    // The server writes the status, so errors in it are not reported.
    used: used.isMap ? readAmounts(used.withoutNotes(), 'hard') : NO_RESOURCES,
  };
}

function readScopeSelector(term: Field): QuotaScope {
  const [name, operator] = [term.get('scopeName').textOrEmpty(), term.get('operator').textOrEmpty()];
  const values = term.items('values');
  return { name, operator, values: values.map((value) => value.textOrEmpty()) };
}

function noteUnknownKeys(field: Field, allowed: readonly string[]): void {
  if (field.partlyUnknown) return;
  for (const member of field.members()) {
    if (allowed.includes(member.key)) continue;
    const meant = findClosestSpelling(member.key, allowed);
    member.noteError(meant ? { kind: 'misspelt', meant } : { kind: 'unknown', allowed });
  }
}
