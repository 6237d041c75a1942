// Which files are Helmfiles, and in which environments they are deployed.
import { beforeAll, expect, test } from 'vitest';
import { repositoryWith } from '../support/git';
import { IN_PROD, release, releases, runReport, WEB_CHART } from '../support/helmfiles';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('helmfile', "conda-forge's helmfile");
});

const WEB = releases(release('web'));
const BELOW = WEB.replace('./charts', '../charts');
const PODS = 'values: [{ replicas: {{ .Values.pods }} }]';
const withEnvironments = (text) => ({
  'helmfile.yaml.gotmpl': `environments:\n${text}\n---\n${releases(release('web', PODS))}`,
});

test.each([
  ['a lone Helmfile is named after its repository', { 'helmfile.yaml': WEB }, ['shop web 1']],
  [
    'a kubeContext names the cluster',
    { 'helmfile.yaml': `helmDefaults: { kubeContext: east }\n${WEB}${release('far', 'kubeContext: west')}` },
    ['east web 1', 'west far 1'],
  ],
  [
    'each file under another name is an environment',
    {
      'clusters/prod.yaml': `\uFEFF${BELOW}`,
      'clusters/test.yaml': BELOW,
      'eu/stage.yaml': BELOW,
      'us/stage.yaml': BELOW,
    },
    ['eu/stage web 1', 'prod web 1', 'test web 1', 'us/stage web 1'],
  ],
  [
    'the files of several applications for one stage are one environment',
    { 'api/helmfile-prod.yaml': BELOW.replace('name: web', 'name: api'), 'web/helmfile-prod.yaml': BELOW },
    ['prod api 1', 'prod web 1'],
  ],
  [
    'default is left out if the others only build on it',
    withEnvironments('  default: { values: [{ pods: 1 }] }\n  prod: { values: [{ pods: 1 }, { pods: 3 }] }'),
    ['prod web 3'],
  ],
  [
    'default counts if it has values of its own',
    withEnvironments('  default: { values: [{ pods: 2 }] }\n  prod: { values: [{ pods: 3 }] }'),
    ['default web 2', 'prod web 3'],
  ],
  [
    'an environment of any name takes the names of its files',
    {
      ...withEnvironments('  {{ .Environment.Name }}:\n    values: ["state/{{ .Environment.Name }}.yaml"]'),
      'state/dev.yaml': 'pods: 2',
      'state/prod.yaml': 'pods: 3',
    },
    ['dev web 2', 'prod web 3'],
  ],
  [
    'a Helmfile from before version 1 is a template that sees its own environments',
    { 'helmfile.yaml': `environments:\n  prod: { values: [{ pods: 4 }] }\n${releases(release('web', PODS))}` },
    ['prod web 4'],
  ],
  [
    'a base, a nested file and state values with releases do not stand alone',
    {
      'helmfile.yaml': `environments:\n  prod: { values: [state/list.yaml] }\n---\nbases: [parts/base.yaml]\nhelmfiles: [nested]\n`,
      'parts/base.yaml': releases(release('base')),
      'nested/web.yaml': IN_PROD + BELOW,
      'state/list.yaml': BELOW,
    },
    ['prod base 1', 'prod web 1'],
  ],
  [
    'a release that is switched off leaves neither its chart nor its values to a guess',
    {
      'helmfile.yaml': releases(release('web', 'installed: false', 'values: [large.yaml]')),
      'large.yaml': 'replicas: 9\nresources: { requests: { cpu: 1 } }',
    },
    [],
  ],
  [
    'an OCI chart is read from its copy in the config',
    {
      '.kube-headroom.yaml': 'sources: [{ url: "oci://registry.example.com/charts", path: charts }]',
      'helmfile.yaml': `${IN_PROD}repositories: [{ name: far, url: registry.example.com/charts, oci: true }]
releases: [{ name: a, chart: far/web, version: 1.0.0 }, { name: b, chart: 'oci://registry.example.com/charts/web:1.0.0' }]`,
    },
    ['prod a 1', 'prod b 1'],
  ],
])('%s', async (_, files, expected) => {
  const { pods, gaps } = await runReport(
    repositoryWith({ ...WEB_CHART, ...files }, 'https://git.example.com/team/shop.git'),
  );
  expect({ pods, gaps }).toEqual({ pods: expected, gaps: {} });
});
