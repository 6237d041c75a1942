import { expect, test } from 'vitest';
import { EVERYWHERE, Fixture, MAIN, ROOT } from '../../../../test/support/fixture';
import { container, deployment, object } from '../../../../test/support/manifests';
import { finish } from '../../base/task';
import { listInlayHints } from './hints';

const listHints = (after, before, name) =>
  finish(listInlayHints(after.analysis, `${ROOT}/${name}`, EVERYWHERE, before.analysis)).map(({ parts }) =>
    parts.map(({ text }) => text).join(''),
  );

test('a change follows the class and the totals', () => {
  const [before, after] = [3, 40].map(
    (count) => new Fixture(deployment(count, 'requests: { cpu: 250m, memory: 128Mi }')),
  );
  expect(listHints(after, before, MAIN)).toEqual(['Burstable · 40 pods: 10 CPU, 5Gi · +9.25 CPU, +4.63Gi']);
});

test("the hint on one container's values shows that container's change", () => {
  const containers = ['app', 'proxy'].map((name) => container('requests: { cpu: 1 }', name)).join(', ');
  const web = object(
    'apps/v1',
    'Deployment',
    'web',
    `spec: { replicas: 2, template: { spec: { containers: [${containers}] } } }`,
  );
  const withPatch = (cpu) =>
    new Fixture({
      'base/kustomization.yaml': 'resources: [web.yaml]',
      'base/web.yaml': web,
      'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: patch.yaml }]',
      'prod/patch.yaml': web.replace('cpu: 1', `cpu: ${cpu}`),
    }).render();
  const [before, after] = [withPatch(1), withPatch(2)];
  const subjects = finish(
    after.analysis.listValueFlows(after.analysis.fileAt(`${ROOT}/prod/patch.yaml`).manifests[0].manifest),
  ).map(({ subject }) => subject);
  const growthOf = (name) =>
    after.analysis.computeGrowth(before.analysis, subjects.slice(0, 1), [name]).requests.get('cpu');
  expect([growthOf('app'), growthOf('proxy')]).toEqual([2_000_000_000n, undefined]);
});
