import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Lexer } from 'yaml';
import { blockPod } from '../../../../test/support/manifests';
import { simpleLexemesOf } from './lex';

const SIMPLE = [
  'a:',
  'a: b',
  'cpu: 1',
  '- a',
  '- a:',
  '- a: b',
  '- ',
  'a: b:c d',
  'a: "x #y"',
  "- 'x'",
  '- --a=1',
  '',
  '# c',
];
const OTHER = [
  'b',
  '---',
  '...',
  '-',
  '--a: b',
  'a:b',
  'a: ',
  'a: b: c',
  'a: b # c',
  'a: |',
  'a: []',
  'a: "x',
  'a: b\r',
  '\ta: b',
];
const anyLine = fc
  .tuple(fc.nat(4), fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...SIMPLE) }, fc.constantFrom(...OTHER)))
  .map(([indent, content]) => `${' '.repeat(indent)}${content}\n`);

test("simple lines give the very lexemes of the library's lexer", () => {
  let simple = 0;
  fc.assert(
    fc.property(fc.constantFrom('', '---\n'), fc.array(anyLine, { maxLength: 6 }), (marker, lines) => {
      const text = marker + lines.join('');
      const lexemes = simpleLexemesOf(text);
      if (!lexemes) return;
      simple++;
      expect(lexemes).toEqual([...new Lexer().lex(text)]);
    }),
    { seed: 1, numRuns: 5000 },
  );
  expect(simple).toBeGreaterThan(2000);
});

test('an ordinary manifest is simple', () => {
  expect(
    simpleLexemesOf(blockPod('image: example.test/web:1.2', 'resources:', '  limits:', "    cpu: '1'")),
  ).toBeDefined();
});
