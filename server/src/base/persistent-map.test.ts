import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PersistentMap } from './persistent-map';

const anyChanges = fc.array(fc.tuple(fc.nat(400).map(String), fc.option(fc.nat(2), { nil: undefined })), {
  maxLength: 600,
  size: 'max',
});
const asMap = (changes) => new Map([...new Map(changes)].filter(([, value]) => value !== undefined));

test('holds what a Map would, leaves earlier versions as they were, and knows what differs', () => {
  fc.assert(
    fc.property(anyChanges, anyChanges, (first, second) => {
      const earlier = PersistentMap.empty().withAll(first);
      const later = earlier.withAll(second);
      const [before, after] = [asMap(first), asMap([...first, ...second])];
      for (const [map, model] of [
        [earlier, before],
        [later, after],
      ]) {
        expect(
          map
            .keys()
            .sort()
            .map((key) => [key, map.get(key)]),
        ).toEqual([...model.keys()].sort().map((key) => [key, model.get(key)]));
        expect([map.size, map.values().sort()]).toEqual([model.size, [...model.values()].sort()]);
      }
      const keys = [...new Set([...before.keys(), ...after.keys()])];
      expect(later.changedSince(earlier).sort()).toEqual(
        keys.filter((key) => before.get(key) !== after.get(key)).sort(),
      );
    }),
    { seed: 1, numRuns: 30 },
  );
});
