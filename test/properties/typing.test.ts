import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { finish } from '../../server/src/base/task';
import { runCommand } from '../../server/src/features/commands/commands';
import { listCompletions } from '../../server/src/features/completion';
import { findDefinitions } from '../../server/src/features/definition';
import { listInlayHints } from '../../server/src/features/hints/hints';
import { computeHover } from '../../server/src/features/hover/hover';
import { toMarkdown } from '../../server/src/features/markup';
import { buildEditorReport } from '../../server/src/features/report/report';
import { buildStatus } from '../../server/src/features/status';
import { RULES } from '../../server/src/rules/registry';
import { EVERYWHERE, Fixture, MAIN, ROOT } from '../support/fixture';
import { anyLayout, anyObject, written } from './layouts';
import { sample } from './sample';

// Each test here runs many cases.
vi.setConfig({ testTimeout: 600_000 });

const POLICY = {
  'policy.yaml': readFileSync('examples/shop/policy.yaml', 'utf8'),
  '.kube-headroom.yaml': readFileSync('examples/.kube-headroom.yaml', 'utf8'),
};
const NOISE = [
  '',
  '\n',
  ' ',
  '\t',
  ':',
  '- ',
  '#',
  '"',
  "'",
  '{',
  '}',
  '[',
  ']',
  ',',
  '&a ',
  '*a',
  '<<: ',
  '|',
  '{{',
  '}}',
  '${',
  '---\n',
  '...\n',
  '\r',
  '?',
  '!',
  '🚀',
  '0',
  '-',
];

/** The fixture throws whatever the engine would log. */
function askEverything(fixture, name, offset) {
  const { analysis } = fixture;
  const path = `${ROOT}/${name}`;
  const text = fixture.files[name];
  const lines = text.split(/\r\n|\r|\n/);
  const at = analysis.fileAt(path).lines.positionAt(offset);
  const found = finish(computeHover(analysis, path, at));
  const ranges = [
    ...fixture.diagnostics(name),
    ...listCompletions(analysis, path, at).items,
    ...(found ? [found] : []),
  ].map(({ range }) => range);
  const positions = [
    ...ranges.flatMap(({ start, end }) => [start, end]),
    ...finish(listInlayHints(analysis, path, EVERYWHERE)).map(({ position }) => position),
  ];
  const splices = fixture
    .actions(name, { start: at, end: at })
    .flatMap((action) => (typeof action.splices === 'string' ? [] : (action.splices.get(path) ?? [])));
  expect(
    positions.filter(({ line, character }) => !(character >= 0 && character <= lines[line]?.length)),
    text,
  ).toEqual([]);
  expect(
    splices.filter(({ start, end }) => !(start >= 0 && start <= end && end <= text.length)),
    text,
  ).toEqual([]);
  toMarkdown(found?.blocks ?? []);
  finish(findDefinitions(analysis, path, at));
  finish(buildStatus(analysis, path, at));
  finish(buildEditorReport(analysis, { file: path }));
  for (const command of ['addMissingRequests', 'makeGuaranteed']) finish(runCommand(analysis, command, path, at));
}

test.each([
  [MAIN, readFileSync('examples/shop/web.yaml', 'utf8')],
  [MAIN, readFileSync('examples/shop/workers.yaml', 'utf8').replaceAll('\n', '\r\n')],
  [
    MAIN,
    ['namespace', 'database', 'api'].map((name) => readFileSync(`examples/ledger/${name}.yaml`, 'utf8')).join('---\n'),
  ],
  ['policy.yaml', POLICY['policy.yaml']],
  ['.kube-headroom.yaml', POLICY['.kube-headroom.yaml']],
  [
    'kustomization.yaml',
    'resources: [.]\npatches:\n  - patch: |\n      - op: add\n        path: /spec/resources\n        value: { limits: { cpu: 1x } }\n',
  ],
])('typing %s character by character', (name, text) => {
  const fixture = new Fixture(POLICY);
  for (let length = 0; length <= text.length; length++) {
    fixture.type(name, text.slice(0, length));
    askEverything(fixture, name, length);
  }
});

test('mutating valid manifests', () => {
  const examples = fc.constantFrom(...RULES.flatMap(({ example }) => example?.bad ?? []));
  const texts = fc.oneof(
    examples,
    fc.tuple(anyObject, anyLayout).map(([object, layout]) => written(object, layout)),
  );
  const mutations = fc.array(fc.tuple(fc.noBias(fc.nat(9999)), fc.nat(6), fc.constantFrom(...NOISE)), {
    minLength: 3,
    maxLength: 6,
  });
  fc.assert(
    fc.property(texts, mutations, fc.constantFrom(MAIN, MAIN, 'values.yaml'), (original, edits, name) => {
      const fixture = new Fixture(POLICY);
      for (const [place, removed, inserted] of edits) {
        const text = fixture.files[name] ?? original;
        const offset = place % text.length;
        fixture.type(name, text.slice(0, offset) + inserted + text.slice(offset + removed));
        askEverything(fixture, name, Math.min(offset, fixture.files[name].length));
      }
    }),
    sample(5, 200),
  );
});
