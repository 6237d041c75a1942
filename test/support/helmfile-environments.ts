// A repository in which a Helmfile deploys the chart `web` to dev and prod.
import { chartFile, chartWith, inFolder } from './deployers';

const CHART = inFolder('web', { 'Chart.yaml': chartFile('web'), ...chartWith(1) });

export const ENVIRONMENTS = `environments:
  dev: { values: [env/common.yaml, env/dev.yaml] }
  prod: { values: [env/common.yaml, env/prod.yaml] }
---
`;

/** A release of the chart, with further lines. */
export const release = (name, ...lines) =>
  [`  - name: ${name}`, 'namespace: shop', 'chart: ./web', ...lines].join('\n    ') + '\n';

export const helmfileWith = (...releases) => `${ENVIRONMENTS}releases:\n${releases.join('')}`;

/** Unless `files` replaces the Helmfile, its one release has the values `web.yaml.gotmpl`. */
export const helmfileRepository = (files) => ({
  ...CHART,
  'helmfile.yaml.gotmpl': helmfileWith(release('web', 'values: [web.yaml.gotmpl]')),
  'env/common.yaml': 'team: shop\n',
  'env/dev.yaml': 'tier: dev\n',
  'env/prod.yaml': 'tier: prod\n',
  ...files,
});

/** A release in prod alone, whose quota allows 4 CPU. */
export const PROD_QUOTA = {
  files: inFolder('policy', {
    'Chart.yaml': chartFile('policy'),
    'templates/quota.yaml':
      'apiVersion: v1\nkind: ResourceQuota\nmetadata: { name: team }\nspec: { hard: { requests.cpu: 4 } }\n',
  }),
  release: '  - { name: policy, namespace: shop, chart: ./policy, installed: {{ eq .Environment.Name "prod" }} }\n',
};
