import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit, repositoryWith, runDiff } from '../support/git';
import { deployment, quota } from '../support/manifests';
import { runCheck, writeFiles } from '../support/on-disk';

const web = (replicas) =>
  deployment(replicas, 'limits: { cpu: 1, memory: 1Gi }', { spec: 'strategy: { type: Recreate }' });

test('a base behind a link takes .. from its real folder, in the cache and in diff', () => {
  const root = repositoryWith({
    'prod/kustomization.yaml': 'namespace: shop\nresources: [base, quota.yaml]\n',
    'prod/quota.yaml': quota('cpu: 4'),
    'lib/base/kustomization.yaml': 'resources: [../common]\n',
    'lib/common/kustomization.yaml': 'resources: [web.yaml]\n',
    'lib/common/web.yaml': web(2),
  });
  symlinkSync('../lib/base', join(root, 'prod/base'));
  commit(root);
  expect(runCheck(root).findings).toEqual([]);
  writeFiles(root, { 'lib/common/web.yaml': web(9) });
  expect(runCheck(root).findings).toEqual([
    'lib/common/web.yaml:4 error quota-exceeded',
    'prod/quota.yaml:4 error quota-exceeded',
  ]);
  const { status, workloads, notCounted } = runDiff(root, ['HEAD']);
  expect([status, notCounted]).toEqual([1, []]);
  expect(workloads.map(({ environment }) => environment)).toContain('prod');
});
