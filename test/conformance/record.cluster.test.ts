import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { startApiServer } from '../support/api-server';
import { readCases } from './recorder/case-files';
import { differences } from './recorder/differences';
import { survivesRecount } from './recorder/quota-audit';
import { record } from './recorder/record';

afterEach(() => vi.unstubAllEnvs());

/** One case for each family, kind on trial and set of answered fields. */
function sampleOf(cases) {
  const kindOnTrial = (yaml) => yaml.match(/^kind: \w+/gm)?.at(-1);
  const shapeOf = ({ family, yaml, answer }) => [family, kindOnTrial(yaml), ...Object.keys(answer)].join();
  return [...new Map(cases.map((one) => [shapeOf(one), one])).values()];
}

test('a control plane gives the stored answers again for a sample of every family', async () => {
  const sample = sampleOf(readCases());
  const answers = await record(sample.map(({ id, family, yaml, version }) => ({ id, family, yaml, version })));
  const found = sample.flatMap(({ id, answer }) => differences(answer, answers.get(id)).map((one) => ({ id, ...one })));
  expect(found).toEqual([]);
});

test('a recount finds a charge for a pod that does not exist', async () => {
  const api = await startApiServer({ controllers: ['resourcequota'] });
  onTestFinished(api.stop);
  await api.createNamespace('shop');
  const charged = (name, pods) => ({
    metadata: { namespace: 'shop', name },
    spec: { hard: { pods: 5 } },
    status: { used: { pods } },
  });
  expect(await survivesRecount(api, charged('exact', 0))).toBe(true);
  expect(await survivesRecount(api, charged('overcharged', 1))).toBe(false);
});

test('a missing program is named', async () => {
  await expect(startApiServer({ version: '1.0' })).rejects.toThrow('needs kube-apiserver-1.0 on PATH');
  vi.stubEnv('PATH', '');
  await expect(record(readCases().slice(0, 1))).rejects.toThrow('needs kubectl on PATH');
});
