import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pod, range } from '../support/manifests';
import { folderWith, startLanguageServer, writeFiles } from '../support/on-disk';
import { skipDelay } from '../support/preload';

const CHANGED = 2;
const WEB = pod('limits: { cpu: 2 }', { name: 'web@shop' });
const atMost = (cpu) => range(`max: { cpu: ${cpu} }`, { name: 'bounds@shop' });
const REFUSED = ['limit-range'];

test('survives a burst of 5,000 events, files that vanish or turn unreadable while indexing, and a binary file', async () => {
  const names = Array.from({ length: 5000 }, (_, index) => `many/${index}.yaml`);
  const many = Object.fromEntries(names.map((name, index) => [name, pod('', { name: `pod-${index}` })]));
  const root = folderWith({
    ...many,
    'web.yaml': WEB,
    'image.yaml': Buffer.from([0, 1, 0xff]),
    'zone.yaml': atMost(1),
  });
  // Progress is otherwise reported only after 200 ms of work.
  const server = await startLanguageServer(root, { nodeFlags: skipDelay(200) });
  await server.open(server.uri('web.yaml'), WEB);
  const expectRules = (rules) => expect.poll(() => server.rules('web.yaml')).toEqual(rules);
  await expect.poll(() => server.sent('$/progress').length).toBeGreaterThan(0);
  for (const name of names.slice(4000)) rmSync(join(root, name));
  mkdirSync(join(root, names[4500]));
  await expectRules(REFUSED);
  writeFiles(root, { 'zone.yaml': atMost(4) });
  await Promise.all([...names, 'zone.yaml'].map((name) => server.changedOnDisk(CHANGED, name)));
  await expectRules([]);
  expect(server.sent('$/progress').at(-1).value.kind).toBe('end');
  expect(server.sent('window/logMessage')).toEqual([]);
  expect((await server.request('kubeHeadroom/checkWorkspace', {})).files).toBe(4003);
});
