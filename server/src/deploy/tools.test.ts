import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROOT } from '../../../test/support/fixture';
import { deployment, object, quota } from '../../../test/support/manifests';
import { chartIn, createCheckout, describePlan, planFiles } from '../../../test/support/plans';
import { describesDeployment } from './declarations';
import { toReleaseSource } from './releases';
import type { DeploymentTool } from './tool';
import { DEPLOYMENT_TOOLS } from './tools';

/** A made-up tool. It reads Shipment objects, and files called shipment.yaml or shipment.tmpl that hold only a `spec`. */
const shipper: DeploymentTool = {
  kinds: [{ group: 'shipper.example.com', kind: 'Shipment', role: 'deployer' }],
  findDeclarations: ({ name, path }) =>
    /\/shipment\.(?:yaml|tmpl)$/.test(path)
      ? [
          {
            role: 'deployer',
            kind: 'Shipment',
            name: 'file',
            namespace: undefined,
            address: { ...name, index: 0, path: [] },
          },
        ]
      : [],
  plan({ by, data, sources: { workspace } }) {
    const [chart, cluster] = data.get('spec').stringsAt('chart', 'cluster');
    const source = chart
      ? toReleaseSource(`${ROOT}/${chart}`, { values: [], parameters: [] }, workspace)
      : { gap: { cause: 'failed', reason: 'it names no chart' } };
    return [{ by, cluster, namespace: 'shop', source }];
  },
  listPaths: () => [],
  isSourceField: (keys) => keys.includes('chart'),
};

beforeAll(() => DEPLOYMENT_TOOLS.push(shipper));
afterAll(() => DEPLOYMENT_TOOLS.pop());

const SPEC = 'spec: { chart: chart, cluster: prod }';
const RELEASE = { folder: 'chart', environment: 'prod', namespace: 'shop' };

test('a tool claims objects by their kind', () => {
  const plan = planFiles({
    'web.yaml': object('shipper.example.com/v1', 'Shipment', 'web', SPEC),
    ...chartIn('chart'),
  });
  expect(plan).toMatchObject({ renders: [{ by: 'Shipment web', ...RELEASE }], standalone: [] });
});

test('a tool claims a YAML file that is not a Kubernetes object, and what it deploys is checked', () => {
  const template = `${deployment(3, 'requests: { cpu: 1 }')}\n---\n${quota('requests.cpu: 2')}`;
  const fixture = createCheckout({ 'shipment.yaml': SPEC, ...chartIn('chart', template) }).render();
  expect(describePlan(fixture).renders).toMatchObject([{ by: 'Shipment file', ...RELEASE }]);
  expect(fixture.message('quota-exceeded', 'chart/templates/all.yaml')).toContain('(in prod)');

  fixture.type('shipment.yaml', 'spec: { cluster: prod }');
  expect(fixture.diagnostics('shipment.yaml').map(({ message }) => message)).toEqual([
    expect.stringContaining('Shipment file is not counted: it names no chart'),
  ]);
});

test('a tool claims a file that is not read as YAML', () => {
  const path = `${ROOT}/shipment.tmpl`;
  expect([describesDeployment(path, SPEC), describesDeployment(`${ROOT}/other.tmpl`, SPEC)]).toEqual([true, false]);
  const fixture = createCheckout(chartIn('chart'));
  fixture.engine.apply({ searchedTexts: [[path, SPEC]] });
  expect(describePlan(fixture).renders).toMatchObject([RELEASE]);
  fixture.engine.apply({ searchedTexts: [[path, undefined]] });
  expect(describePlan(fixture)).toMatchObject({ renders: [], standalone: ['chart'] });
});
