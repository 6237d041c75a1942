// The oracle is the YAML library's own reading, and the fixes of the same data written without anchors.
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { finish } from '../../server/src/base/task';
import { EVERYWHERE, Fixture, MAIN } from '../support/fixture';
import { range } from '../support/manifests';
import { sample } from './sample';

// Each test here runs many cases.
vi.setConfig({ testTimeout: 600_000 });

// Few values, so that unrelated fields often have equal ones and can share them.
const quantity = fc.constantFrom('1', '2', '1GB', '512m', '1Gi');
const side = fc.record({ cpu: quantity, memory: quantity }, { requiredKeys: [], noNullPrototype: true });
const anyPod = fc.array(side, { minLength: 2, maxLength: 3 }).chain((sides) => {
  const some = fc.constantFrom({}, ...sides);
  const block = fc.record({ requests: some, limits: some, limit: some }, { requiredKeys: [], noNullPrototype: true });
  return fc.array(block, { minLength: 1, maxLength: 2 }).chain((blocks) =>
    fc
      .record({
        annotations: some,
        value: quantity,
        emptyDir: fc.constantFrom({}, ...blocks.filter((one) => Object.keys(one).length === 0)),
        resources: fc.array(fc.constantFrom({}, ...blocks), { minLength: 2, maxLength: 3 }),
      })
      .map(({ annotations, value, emptyDir, resources }) => ({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'web', annotations },
        spec: {
          containers: resources.map((one, index) => ({
            name: `c${index}`,
            env: [{ name: 'A', value }],
            resources: one,
          })),
          volumes: [{ name: 'scratch', emptyDir }],
        },
      })),
  );
});

/** Writes a value that was written before as a copy, an alias or a merge, as the choices say. */
function withAnchors(object, choices) {
  const anchors = new Map();
  let turn = 0;
  const choose = (...options) => options[choices[turn++ % choices.length] % options.length];
  const write = (value, margin, isFlow) => {
    const text = JSON.stringify(value);
    const isShareable = !Array.isArray(value) && !/"name"|"containers"|"kind"|^"[^\d]/.test(text);
    if (isShareable && anchors.has(text)) {
      const alias = `*${anchors.get(text)}`;
      const merges = typeof value === 'object' ? [`{ <<: ${alias} }`, `{ <<: [${alias}] }`] : [];
      const use = choose(alias, alias, ...merges, undefined);
      if (use) return use;
    }
    const name = isShareable && !anchors.has(text) ? `a${anchors.size}` : undefined;
    const anchor = name ? `&${name} ` : '';
    if (name) anchors.set(text, name);
    if (typeof value !== 'object') return anchor + value;
    const flow = isFlow || Object.keys(value).length === 0 || choose(false, false, true);
    const items = Object.entries(value).map(
      ([key, inner]) => `${Array.isArray(value) ? (flow ? '' : '- ') : `${key}: `}${write(inner, `${margin}  `, flow)}`,
    );
    if (!flow) return anchor + items.map((item) => `\n${margin}${item}`).join('');
    return Array.isArray(value) ? `[${items.join(', ')}]` : `${anchor}{ ${items.join(', ')} }`;
  };
  return `${write(object, '', false).trimStart().replace(/ +$/gm, '')}\n`;
}

function leavesOf(value, path = '') {
  return typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, `${path}/${key}`))
    : [`${path}=${value}`];
}

/** The leaves that one text has and the other lacks. */
function changesBetween(...texts) {
  const [before, after] = texts.map((text) => leavesOf(parse(text, { merge: true, maxAliasCount: -1 })));
  return [
    ...before.filter((leaf) => !after.includes(leaf)).map((leaf) => `-${leaf}`),
    ...after.filter((leaf) => !before.includes(leaf)).map((leaf) => `+${leaf}`),
  ];
}

const fixesOf = (fixture) => [
  ...fixture.diagnostics().flatMap((diagnostic) => finish(fixture.analysis.listFixes(diagnostic))),
  ...fixture.actions(MAIN, EVERYWHERE, ['refactor']),
];

test('through anchors, aliases and merge keys, a fix changes only the fields that it names', () => {
  const drawn = sample(11, 20);
  let tried = 0;
  const anyChoices = fc.array(fc.nat(11), { minLength: 20, maxLength: 20 });
  fc.assert(
    fc.property(anyPod, anyChoices, fc.constantFrom('', range('max: { cpu: 1 }')), (pod, choices, policy) => {
      const [shared, plain] = [withAnchors(pod, choices), `${JSON.stringify(pod, undefined, 1)}\n`].map(
        (text) => new Fixture({ [MAIN]: text, 'policy.yaml': policy }),
      );
      const changesOf = (fixture, text) => changesBetween(fixture.files[MAIN], text);
      expect(changesOf(plain, shared.files[MAIN])).toEqual([]);

      const named = fixesOf(plain).map((action) => ({
        ...action,
        changes: changesOf(plain, plain.after(action)[MAIN]),
      }));
      for (const action of fixesOf(shared)) {
        const text = shared.after(action)[MAIN];
        // One value that several containers share has one diagnostic, and its fix names that field of each.
        const allowed = named.filter(({ title }) => title === action.title).flatMap(({ changes }) => changes);
        tried++;
        expect(allowed, `${action.title}\n${text}`).toEqual(expect.arrayContaining(changesOf(shared, text)));
      }
      const inBulk = changesOf(
        shared,
        shared.fixedAll(() => true),
      );
      expect(inBulk.filter((change) => !change.includes('/resources/'))).toEqual([]);
    }),
    drawn,
  );
  expect(tried).toBeGreaterThan(3 * drawn.numRuns);
});
