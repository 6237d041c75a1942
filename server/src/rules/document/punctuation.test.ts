import { expect, test } from 'vitest';
import { expectSoundFixes, Fixture, MAIN } from '../../../../test/support/fixture';
import { blockPod } from '../../../../test/support/manifests';

const withRequests = (lines) => blockPod('resources:', ...lines.split('\n').map((line) => `  ${line}`));
const MAP = 'requests:\n  cpu: 100m\n  memory: 1Gi';

test.each([
  ['requests:\n  cpu:100m', 'requests:\n  cpu: 100m'],
  ['requests:\n  cpu:100m\n  memory:1Gi', MAP],
  ['requests:\n  cpu:100m\n  memory: 1Gi', MAP],
  ['requests:\n  cpu: 100m\n  memory:1Gi # é', `${MAP} # é`],
  ['requests:\n  cpu: 100m\n  memory:1Gi\nlimits:\n  cpu:1\n  memory: 1Gi', `${MAP}\nlimits:\n  cpu: 1\n  memory: 1Gi`],
  ['requests: cpu:100m', 'requests: { cpu: 100m }'],
  ['requests: { cpu:100m, memory:1Gi }', 'requests: { cpu: 100m, memory: 1Gi }'],
  ['requests:\n  - cpu: 100m', 'requests:\n  cpu: 100m'],
  ['requests:\n  - cpu: 100m\n  # why\n  - memory: 1Gi', 'requests:\n  cpu: 100m\n  # why\n  memory: 1Gi'],
  ['requests:\n  - cpu: 100m\n    memory: 1Gi', MAP],
  ['requests:\n- cpu: 100m\n- memory:1Gi', MAP],
  ['- requests:\n    cpu: 100m\n    memory: 1Gi', MAP],
  ['requests: [cpu: 100m, { memory: 1Gi }]', 'requests: { cpu: 100m, memory: 1Gi }'],
  ['requests:\n- { cpu: 100m }', 'requests:\n  { cpu: 100m }'],
])('fixes %j', (written, meant) => {
  for (const saved of [(text) => text, (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
    const fixture = new Fixture(saved(withRequests(written)));
    expect(fixture.actions()[0].title).toMatch(/^Add a space after the colon|^Remove the dashes/);
    expect(fixture.after(fixture.actions()[0])[MAIN]).toBe(saved(withRequests(meant)));
    expect(fixture.fixedAll((_, { safe }) => safe)).toBe(saved(withRequests(meant)));
  }
});

test.each(['requests:\n  - cpu: 1\n  - cpu: 2', 'requests:\n  - cpu', 'requests: small', 'requests: [[cpu: 1]]'])(
  'offers no fix for %j, where something would be lost',
  (written) => {
    const fixture = new Fixture(withRequests(written));
    expect(fixture.message('misplaced-key')).toContain('must be a map');
    expect(fixture.fixTitles()).toEqual([]);
    expectSoundFixes(fixture);
  },
);

test.each([
  ['requests:\n  cpu: 1\nlim', 'lim needs a colon after it, or a # before it if it is a comment.'],
  ['lim\nrequests:\n  cpu: 1', 'lim needs a colon after it, or a # before it if it is a comment.'],
  ['requests:\n  cpu: 1\n  memory:1Gi', 'Put a space after the colon of memory.'],
  [
    'requests:\n  cpu: 1\n  - memory: 1Gi',
    'This line starts a list item, but the lines around it are keys of a map. Remove the dash, or indent the line.',
  ],
  ['requests:\n    cpu: 1\n  memory: 1Gi', 'This line is not indented like the other keys of its block.'],
  ['requests: { cpu: 1', 'A bracket is opened and never closed. Add the missing }.'],
  ['requests: { cpu: "1 }', expect.stringContaining('never closed')],
  ['requests: { cpu: 1,, memory: 1Gi }', 'Remove this extra comma.'],
  ['requests: @big', 'A value that starts with @ needs quotes.'],
])('says in plain words what is wrong with %j', (written, message) => {
  expect(new Fixture(withRequests(written)).message('yaml-syntax')).toEqual(message);
});

test("no state on the way to a whole block shows the parser's own terms", () => {
  const block =
    '  resources:\n        requests: { cpu: "1" }\n        limits:\n          memory: \'1Gi\'\n      args: [a, b]';
  for (let length = 1; length <= block.length; length++) {
    const text = `${blockPod()}    ${block.slice(0, length)}\n      image: nginx\n`;
    expect(new Fixture(text).message('yaml-syntax') ?? '', text).not.toMatch(/implicit|flow|scalar|token|mapping/i);
  }
});
