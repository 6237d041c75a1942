// Describes the gaps that a change touches: things that could not be counted, such as a chart that failed to render.
// Each gap is followed by its changed sizes, which are requests, limits, replica counts and quotas.
import type { NotCompared, WrittenSizeChange } from '../../analysis/change-model';
import { groupBy, uniqueBy } from '../../base/collections';
import { joinBriefly, plural } from '../../kubernetes/formatting';
import { line, strong, words, type Line } from '../markup';
import { formatNotCountedTitle, UNCLAIMED_REMEDY } from '../not-counted';
import { formatLocation, type Presentation } from './presentation';

const SIDE_PHRASES = { before: 'before the change', after: 'after the change', both: 'before or after the change' };
const MAX_SIZES = 20;
const MAX_VALUE_LENGTH = 60;

/** Returns a line for each gap, followed by its changed sizes. The gaps that fail the comparison come first. */
export function describeNotCompared(gaps: readonly NotCompared[], presentation: Presentation): Line[] {
  // Similar gaps share a line, because one chart may lack several dependencies in a dozen environments.
  const groups = groupBy(
    gaps
      .filter(({ hasFinding }) => !hasFinding)
      .toSorted((left, right) => Number(right.isBlocking) - Number(left.isBlocking)),
    ({ kind, name, namespace, side, cause, location }) =>
      [kind, name, namespace, side, cause, location.file].join('\0'),
  );
  return [...groups.values()].flatMap((group) => {
    const sizes = listChangedSizes(group);
    const omittedCount = sizes.length - MAX_SIZES;
    return [
      describeGroup(group, presentation),
      ...sizes.slice(0, MAX_SIZES).map((size) => describeSize(size, presentation)),
      ...(omittedCount > 0 ? [[`And ${plural(omittedCount, 'more changed resource setting')}.`]] : []),
    ];
  });
}

/** Lists the changed sizes that could not be checked. A file that several environments read is listed once. */
export function listChangedSizes(gaps: readonly NotCompared[]): WrittenSizeChange[] {
  const blocking = gaps.flatMap(({ sizes, isBlocking }) => (isBlocking ? sizes : []));
  return uniqueBy(blocking, (size) => JSON.stringify(size));
}

function describeGroup(group: readonly [NotCompared, ...NotCompared[]], presentation: Presentation): Line {
  const [{ name, namespace, side, reason, location, cause }] = group;
  const label = strong('Not compared');
  // The location is linked only if it is a line of a file that still exists.
  const place = formatLocation(location, presentation, side !== 'before' && group[0].kind !== 'Submodule');
  // An unclaimed file has sizes, but nothing is known to deploy it.
  if (cause === 'unclaimed')
    return line`${label}: ${place} is not counted, because ${words(reason)}. ${UNCLAIMED_REMEDY}`;
  const environments = [
    ...new Set(group.flatMap(({ environment = name }) => (environment === name ? [] : (environment ?? [])))),
  ];
  const places = [joinBriefly(environments.sort()), namespace && `namespace ${namespace}`].filter(Boolean).join(', ');
  const title = formatNotCountedTitle(group[0]) + (places && !presentation.isInNamespace ? ` (${places})` : '');
  const otherReasons = new Set(group.map((gap) => gap.reason)).size - 1;
  const explanation = reason + (otherReasons > 0 ? ` (and ${plural(otherReasons, 'similar reason')})` : '');
  return line`${label}: ${words(title)} at ${place} is not counted ${SIDE_PHRASES[side]}: ${words(explanation)}.`;
}

function describeSize({ key, location, before, after }: WrittenSizeChange, presentation: Presentation): Line {
  const shorten = (value = 'not set'): string =>
    value.length > MAX_VALUE_LENGTH ? `${value.slice(0, MAX_VALUE_LENGTH)}…` : value;
  const place = formatLocation(location, presentation, after !== undefined);
  return line`Unchecked change at ${place}: ${{ text: key, style: 'code' }} ${shorten(before)} → ${shorten(after)}`;
}
