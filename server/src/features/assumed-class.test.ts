import { expect, test } from 'vitest';
import { Fixture, ROOT } from '../../../test/support/fixture';
import { pod, range } from '../../../test/support/manifests';
import { finish } from '../base/task';
import { runCommand } from './commands/commands';

const WEB = 'apps/web.yaml';
const RANGE = range('default: { cpu: 500m, memory: 512Mi }', { name: 'defaults@shop' });

/** In another folder, only the namespace suggests that the LimitRange applies. */
const withRangeIn = (folder, resources = '') =>
  new Fixture({ [WEB]: pod(resources, { name: 'web@shop' }), [`${folder}/range.yaml`]: RANGE });

const addRequests = (fixture) =>
  finish(runCommand(fixture.analysis, 'addMissingRequests', `${ROOT}/${WEB}`, { line: 0, character: 0 }));

test('a class that rests on a guessed LimitRange is marked as assumed', () => {
  const fixture = withRangeIn('platform');
  expect(fixture.hints(WEB)[0]).toContain('Guaranteed (assumed)');
  for (const place of ['Pod', 'resources']) expect(fixture.hover(place, WEB)).toContain('Guaranteed (assumed)');
  expect(fixture.hover('Pod', WEB)).toContain('Assumes that LimitRange defaults applies here.');
  expect(fixture.findings()).toEqual([]);
});

test('Add Missing Requests writes the requests that were only assumed', () => {
  const fixture = withRangeIn('platform');
  const [choice] = addRequests(fixture).choices;
  expect(fixture.after(choice, WEB)[WEB]).toMatch(/requests: \{ ?cpu: 500m, memory: 512Mi/);
});

test('a class is not marked if the LimitRange is sure to apply, or if it is the same without the LimitRange', () => {
  const certain = withRangeIn('apps');
  expect(certain.hints(WEB)[0] + certain.hover('Pod', WEB)).not.toMatch(/assum/i);
  expect(addRequests(certain).choices).toEqual([]);
  expect(withRangeIn('platform', 'requests: { cpu: 100m }').hints(WEB)[0]).toMatch(/Burstable ·/);
});
