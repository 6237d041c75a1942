// Describes what a change touches and could not be compared, with each size that has changed there.
import type { NotCompared, WrittenSizeChange } from '../../analysis/change-model';
import { groupBy, uniqueBy } from '../../base/collections';
import { listedBriefly, plural } from '../../kubernetes/units';
import { line, strong, words, type Line } from '../markup';
import { titleOfNotCounted, UNCLAIMED_REMEDY } from '../not-counted';
import { linkTo, type Presentation } from './presentation';

const SIDES = { before: 'before the change', after: 'after the change', both: 'on either side' };
const MOST_SIZES = 20;
const LONGEST_VALUE = 60;

/** What blocks the gate comes first. */
export function describeNotCompared(
  gaps: readonly NotCompared[],
  presentation: Presentation,
  namesEnvironment: boolean,
): Line[] {
  // One chart may lack several dependencies in a dozen environments.
  const groups = groupBy(
    gaps
      .filter(({ hasFinding }) => !hasFinding)
      .toSorted((left, right) => Number(right.isBlocking) - Number(left.isBlocking)),
    ({ kind, name, namespace, side, cause, location }) =>
      [kind, name, namespace, side, cause, location.file].join('\0'),
  );
  return [...groups.values()].flatMap((alike) => {
    const sizes = listChangedSizes(alike);
    const rest = sizes.length - MOST_SIZES;
    return [
      describeGroup(alike, presentation, namesEnvironment),
      ...sizes.slice(0, MOST_SIZES).map((size) => describeSize(size, presentation)),
      ...(rest > 0 ? [[`${plural(rest, 'more changed size')} there.`]] : []),
    ];
  });
}

/** The sizes that the gate could not judge. A file that several environments read is listed once. */
export function listChangedSizes(gaps: readonly NotCompared[]): WrittenSizeChange[] {
  return uniqueBy(
    gaps.flatMap(({ sizes, isBlocking }) => (isBlocking ? sizes : [])),
    (size) => JSON.stringify(size),
  );
}

function describeGroup(
  alike: readonly [NotCompared, ...NotCompared[]],
  presentation: Presentation,
  namesEnvironment: boolean,
): Line {
  const [{ name, namespace, side, reason, location, cause }] = alike;
  const label = strong('Not compared');
  const place = linkTo(location, presentation, side !== 'before' && alike[0].kind !== 'Submodule');
  if (cause === 'unclaimed')
    return line`${label}: ${place} is not counted, because ${words(reason)}. ${UNCLAIMED_REMEDY}`;
  const environments = [
    ...new Set(alike.flatMap(({ environment = name }) => (environment === name ? [] : (environment ?? [])))),
  ];
  const places = [listedBriefly(environments.sort()), namespace && `namespace ${namespace}`].filter(Boolean).join(', ');
  const title = titleOfNotCounted(alike[0]) + (namesEnvironment && places ? ` (${places})` : '');
  const others = new Set(alike.map((one) => one.reason)).size - 1;
  const why = reason + (others > 0 ? `, and has ${plural(others, 'more such reason')}` : '');
  return line`${label}: ${words(title)} at ${place} is not counted ${SIDES[side]}: ${words(why)}.`;
}

function describeSize({ key, location, before, after }: WrittenSizeChange, presentation: Presentation): Line {
  const show = (value = 'not set'): string =>
    value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value;
  const place = linkTo(location, presentation, after !== undefined);
  return line`Unchecked size at ${place}: ${{ text: key, style: 'code' }} ${show(before)} → ${show(after)}`;
}
