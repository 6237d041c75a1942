import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { expectSoundFixes, Fixture, MAIN } from '../support/fixture';
import { quota, range } from '../support/manifests';
import { anyLayout, anyObject, PLAIN_LAYOUT, written } from './layouts';
import { sample } from './sample';

// Each test here runs many cases.
vi.setConfig({ testTimeout: 600_000 });

const anyPolicy = fc.constantFrom(
  '',
  '',
  range('min: { cpu: 200m }, max: { memory: 512Mi }'),
  quota('limits.memory: 2Gi, requests.cpu: 4'),
);
const summary = (fixture) =>
  [...new Set(fixture.diagnostics().map(({ rule, severity, message }) => `${severity} ${rule.id} ${message}`))].sort();

test('every fix parses, keeps comments and line ends, clears its finding and raises no error', () => {
  const drawn = sample(2, 50);
  let tried = 0;
  fc.assert(
    fc.property(anyObject, anyLayout, anyPolicy, (object, layout, policy) => {
      const fixture = new Fixture({ [MAIN]: written(object, layout), 'policy.yaml': policy });
      for (const text of expectSoundFixes(fixture)) {
        tried++;
        expect(text.startsWith('\uFEFF')).toBe(layout.bom);
        expect(
          () => (layout.format === 'json' ? JSON.parse(text.replace('\uFEFF', '')) : parse(text)),
          text,
        ).not.toThrow();
      }
    }),
    drawn,
  );
  expect(tried).toBeGreaterThan(7.5 * drawn.numRuns);
});

test('every layout gives the same findings, and the same result when all is fixed', () => {
  fc.assert(
    fc.property(anyObject, anyLayout, (object, layout) => {
      const [plain, other] = [PLAIN_LAYOUT, layout].map((one) => new Fixture(written(object, one)));
      expect(summary(other)).toEqual(summary(plain));
      const [expected, actual] = [plain, other].map(
        (fixture) => new Fixture(fixture.fixedAll((_, { safe }) => safe)).report().workloads[0].pod,
      );
      expect(actual).toEqual(expected);
    }),
    sample(3, 50),
  );
});

test('a safe fix changes no accepted value, and fixing twice changes nothing', () => {
  fc.assert(
    fc.property(anyObject, anyLayout, (object, layout) => {
      const before = new Fixture(written(object, layout));
      const after = new Fixture(before.fixedAll((_, { safe }) => safe));
      if (before.diagnostics().every(({ severity }) => severity !== 'error'))
        expect(after.report()).toEqual(before.report());
      const once = before.fixedAll(() => true);
      expect(new Fixture(once).fixedAll(() => true)).toBe(once);
    }),
    sample(4, 50),
  );
});
