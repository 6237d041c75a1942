// Builds a git repository whose deployers are pinned to its own tags and commits.
import { expect } from 'vitest';
import { commit, git, PLAIN_GIT, repositoryWith } from './git';
import { CHART, REPO } from './gitops';
import { object } from './manifests';
import { cli } from './on-disk';

/** The revision is on line 8. `more` continues the source. */
export function pinnedApplication(revision, { path = 'chart', cluster = 'prod', more = '' } = {}) {
  return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: web, namespace: ${cluster} }
spec:
  destination: { name: ${cluster}, namespace: shop }
  source:
    repoURL: ${REPO}
    targetRevision: '${revision}'
    path: ${path}
${more && `    ${more}\n`}`;
}

export const gitRepository = (ref, name = 'flux-system') =>
  object('source.toolkit.fluxcd.io/v1', 'GitRepository', `${name}@shop`, `spec:\n  url: ${REPO}\n  ref: { ${ref} }`);

export const chartValues = (replicas, memory = '128Mi') => ({
  'chart/values.yaml': `replicas: ${replicas}\nresources:\n  requests: { cpu: 100m, memory: ${memory} }\n  limits: { memory: 256Mi }\n`,
});

/** Commits each set of files and tags it. Then commits `current`, and returns the checkout. */
export function taggedRepository(versions, current = {}) {
  const root = repositoryWith({}, REPO);
  for (const [tag, files] of Object.entries(versions)) {
    commit(root, files);
    git(root, 'tag', '--annotate', '--message', tag, tag);
  }
  commit(root, current);
  return root;
}

/** The chart has 2 replicas at v1.0.0, 3 at v1.1.0, 4 at v2.0.0 and 9 in the working tree. */
export const chartHistory = (current) =>
  taggedRepository(
    { 'v1.0.0': { ...CHART, ...chartValues(2) }, 'v1.1.0': chartValues(3), 'v2.0.0': chartValues(4) },
    { ...chartValues(9), ...current },
  );

export function runReport(root, flags = [], env = {}) {
  const { stdout, stderr } = cli(root, ['report', '--format', 'json', ...flags], { env: { ...PLAIN_GIT, ...env } });
  expect(stdout, stderr).not.toBe('');
  return JSON.parse(stdout);
}

/** Returns each deployed workload as "environment name replicas revision", followed by everything that is not counted. */
export function listRunning(root, flags = [], env = {}) {
  const { workloads, notCounted } = runReport(root, flags, env);
  return [
    ...workloads
      .filter(({ deployed }) => deployed !== false)
      .map(({ environment, name, replicas, revisions = [] }) =>
        [environment, name, replicas, ...revisions.map((revision) => revision.name)].join(' '),
      )
      .sort(),
    ...notCounted.map(({ environment, name, cause, reason }) => `${environment} ${name} ${cause}: ${reason}`),
  ];
}
