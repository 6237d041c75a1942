import { expect, test } from 'vitest';
import { Fixture } from '../../../../test/support/fixture';
import { deployment } from '../../../../test/support/manifests';

// Charts are rendered in the order of their folders, so one parent comes before its subchart and the other after it.
test.each(['all', 'zoo'])(
  'a helper of the parent chart %s does not count for a subchart that is rendered alone',
  (parent) => {
    const fixture = new Fixture(
      {
        'web/Chart.yaml': 'name: web',
        'web/values.yaml': 'replicas: 1\nworker:\n  resources: { limits: { cpu: 1 } }\n',
        'web/templates/web.yaml': deployment('{{ .Values.replicas }}', 'limits: { cpu: 1, memory: 1Gi }'),
        [`${parent}/Chart.yaml`]: `name: ${parent}\ndependencies: [{ name: web, repository: "file://../web" }]`,
        [`${parent}/values.yaml`]: 'web:\n  replicas: 2\n',
        [`${parent}/templates/_sizes.tpl`]: '{{ toYaml .Values.worker.resources }}',
      },
      { 'missing-request': 'off' },
    );
    expect(fixture.render().findings()).toEqual(['web/values.yaml:3 warning unused-values resources']);
  },
);
