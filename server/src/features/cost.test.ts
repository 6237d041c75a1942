import { expect, test } from 'vitest';
import { check, Fixture, MAIN, ROOT } from '../../../test/support/fixture';
import { autoscaler, claim, deployment, documents, job, workload } from '../../../test/support/manifests';
import { finish } from '../base/task';
import { toPlainText } from './markup';
import { reportToBlocks } from './report/to-blocks';

const CONFIG = '.kube-headroom.yaml';
const PRICES = { [CONFIG]: 'prices: { currency: EUR, cpu: 10, memory: 2, storage: 0.5, gpu: 1000 }' };
const SIZE = 'requests: { cpu: 500m, memory: 1Gi }';
const costIn = (text, config = PRICES) => new Fixture({ ...config, [MAIN]: text }).report().namespaces[0].cost;
const reportOf = ({ analysis }) =>
  toPlainText(reportToBlocks(finish(analysis.report(analysis.paths(), { base: ROOT })), { showsDetails: true }));
const DATA =
  'volumeClaimTemplates: [{ metadata: { name: data }, spec: { resources: { requests: { storage: 10Gi } } } }]';

test.each([
  ['requests times replicas, and no limits', deployment(4, `${SIZE}, limits: { cpu: 8 }`), 28, 28],
  ['a limit that stands for a request', deployment(1, 'limits: { cpu: 2 }'), 20, 20],
  ["an autoscaler's range", documents(deployment(4, SIZE), autoscaler('minReplicas: 2, maxReplicas: 10')), 14, 70],
  ['an autoscaler that is switched off', documents(deployment(0, SIZE), autoscaler('maxReplicas: 10')), 0, 0],
  ['a GPU', deployment(2, 'limits: { nvidia.com/gpu: 1 }'), 2000, 2000],
  ['a claim', claim('100Gi'), 50, 50, 50],
  ['a claim for each pod', workload('StatefulSet', SIZE, { spec: `replicas: 2, ${DATA}` }), 24, 24, 10],
  [
    'an adopted claim once',
    documents(workload('StatefulSet', SIZE, { spec: `replicas: 1, ${DATA}` }), claim('10Gi', 'data-web-0')),
    12,
    12,
    5,
  ],
  ['an object that is defined twice once', documents(deployment(1, SIZE), deployment(1, SIZE)), 7, 7],
  ['no Job', job(SIZE), 0, 0],
])('counts %s', (_, text, min, max, storage = 0) => {
  expect(costIn(text)).toEqual({ currency: 'EUR', min, max, storage, complete: true, listPrices: false });
});

test('a Job is not said to be free', () => {
  expect(reportOf(new Fixture(job(SIZE)))).toMatch(/Job web .* not priced/);
});

test('is a lower bound where the number of pods is not known', () => {
  const fixture = new Fixture({ ...PRICES, [MAIN]: workload('DaemonSet', SIZE) });
  expect(fixture.report().workloads[0].cost).toMatchObject({ min: 7, complete: false });
  expect(reportOf(fixture)).toContain('≥€7.00');
});

test("without prices it takes OpenCost's, says so, and stays out of hovers", () => {
  const fixture = new Fixture(deployment(8, 'requests: { cpu: 1, memory: 4864Mi }'));
  expect(fixture.report().environments[0].cost).toMatchObject({ currency: 'USD', max: 302.06, listPrices: true });
  expect(reportOf(fixture)).toMatch(/\$302[^]*rough estimate at OpenCost's default prices/);
  expect(fixture.hover('Deployment')).not.toContain('$');
});

test('with prices it is in hovers, and the report names them', () => {
  const text = documents(deployment(4, SIZE), autoscaler('minReplicas: 2, maxReplicas: 20'));
  const fixture = new Fixture({ ...PRICES, [MAIN]: text });
  expect(fixture.hover('Deployment')).toContain('about €14 to €140 per month.');
  expect(reportOf(fixture)).toMatch(/€14–€140[^]*at €10.00 per core, €2.00 per GiB of memory/);
  expect(reportOf(fixture)).not.toContain('rough estimate');
});

test('a price that is left out is the default in dollars, and nothing in another currency', () => {
  expect(costIn(deployment(2, SIZE), { [CONFIG]: 'prices: { cpu: 10 }' }).max).toBe(16.18);
  expect(costIn(deployment(2, SIZE), { [CONFIG]: 'prices: { currency: CHF, cpu: 10 }' }).max).toBe(10);
});

test('each environment has its cost in its own currency', () => {
  const files = {
    [`a/${CONFIG}`]: PRICES[CONFIG],
    'a/web.yaml': deployment(2, SIZE),
    'b/web.yaml': deployment(2, SIZE),
  };
  expect(reportOf(new Fixture(files))).toMatch(/€14\n.*\$29\n\nCost is/);
});

test('a price must be a number, and a currency a code', () => {
  check({
    [CONFIG]:
      'prices: { currency: «error invalid-config|euro», cpu: «error invalid-config|-1», memory: «error invalid-config|$3» }',
  });
});
