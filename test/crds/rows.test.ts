// The operators' rows, against what `npm run record:crds` found in their CRDs.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { OPERATORS } from '../../server/src/manifest/kinds';
import { isBelow, ITEM, parsePath } from '../../server/src/manifest/operators/definition';
import { rowsFor, TYPES, usesOf } from './uses';

const CRDS = JSON.parse(readFileSync('test/crds/facts.json', 'utf8'));

const keysOf = (path) => parsePath(path).alternatives[0];
const described = (uses) => [...new Set(uses.map(({ path, use, type }) => `${path} (${use}) is ${type}`))];

test('each row has the CRD of the release that it was read from', () => {
  const isRecorded = (row) =>
    CRDS.some((crd) => rowsFor(crd).includes(row) && crd.version.startsWith(`${row.version}.`));
  expect(OPERATORS.filter((row) => !isRecorded(row)).map(({ kind, version }) => `${kind} ${version}`)).toEqual([]);
});

describe.each(CRDS)('$kind of $repository $version', (crd) => {
  const types = new Map(Object.entries(crd.types).flatMap(([type, paths]) => paths.map((path) => [path, type])));
  const uses = rowsFor(crd).flatMap((row) => usesOf(row).map((one) => ({ ...one, row, type: types.get(one.path) })));
  const present = uses.filter(({ type }) => type && type !== 'absent');
  const named = present.filter(({ isOptional }) => !isOptional);

  test('the recorded paths are those that the rows use', () => {
    expect(new Set(types.keys()), 'Run `npm run record:crds`.').toEqual(new Set(uses.map(({ path }) => path)));
  });

  test('each path is in the CRD', () => {
    expect(described(uses.filter(({ type, isOptional }) => type === 'absent' && !isOptional))).toEqual([]);
  });

  test('each path has the type that its use needs', () => {
    expect(described(named.filter(({ type, use }) => type !== 'preserved' && !TYPES[use].includes(type)))).toEqual([]);
  });

  test('refusesDecimals covers exactly the quantities that the schema types', () => {
    const isCovered = ({ path, row: { refusesDecimals = [] } }) => {
      const field = keysOf(path).map((key) => (key === ITEM ? 0 : key));
      return refusesDecimals.some((prefix) => isBelow(field, keysOf(prefix)));
    };
    const quantities = present.filter(({ use }) => use === 'quantity' || use === 'size');
    expect(described(quantities.filter((one) => isCovered(one) === (one.type === 'preserved')))).toEqual([]);
  });
});
