import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { startApiServer } from '../support/api-server';
import { waitForClass, waitForPolicy } from '../support/catch-up';
import { Fixture, MAIN } from '../support/fixture';
import { documents, object } from '../support/manifests';
import { generateCases, SANDBOX } from './generate';
import { createPods, predictedValues, storedValues } from './pods';

const SEED = Number(process.env.SEED ?? 1);
const COUNT = 1000;

let api;
let config;
let refusedTexts = [];
let namespaces = 0;

const fixtureOf = (texts) =>
  new Fixture({ [MAIN]: documents(...texts), 'class.yaml': stringify(SANDBOX), '.kube-headroom.yaml': config });
const hasError = (fixture) => fixture.diagnostics().some(({ severity }) => severity === 'error');

async function newNamespace() {
  const namespace = `case-${namespaces++}`;
  await api.createNamespace(namespace);
  return namespace;
}

/** Gives each case a namespace and its policy. Policy that the server refuses is compared, and then left out. */
async function prepare(cases) {
  const prepared = [];
  for (const texts of cases) {
    const namespace = await newNamespace();
    const kept = [];
    for (const text of texts.slice(0, -1)) {
      const { ok, body } = await api.createPolicy(namespace, parse(text), text);
      expect(hasError(fixtureOf([text])), `${text}\n${body.message}`).toBe(!ok);
      if (ok) kept.push(text);
    }
    prepared.push({ namespace, texts: [...kept, texts.at(-1)] });
  }
  await waitForClass(api, SANDBOX);
  await waitForPolicy(api);
  return prepared;
}

async function compare({ namespace, texts }) {
  const { pods, refusal } = await createPods(api, namespace, texts.at(-1));
  const fixture = fixtureOf(texts);
  const [ours] = fixture.report().workloads;
  const context = `Seed ${SEED}\n${documents(...texts)}\nKubernetes: ${refusal ?? 'accepted'}\n${fixture.findings().join('\n')}`;
  expect([hasError(fixture), ours.admitted], context).toEqual([refusal !== undefined, pods.length]);
  for (const pod of pods.slice(0, 1)) expect(predictedValues(ours), context).toEqual(storedValues(pod));
  return refusal === undefined;
}

const podWith = (container, spec) =>
  object('v1', 'Pod', 'web', `spec: { containers: [{ name: app, image: app, ${container} }], ${spec} }`);
const resizePolicy = (policy) => `resizePolicy: [{ resourceName: cpu, restartPolicy: ${policy} }]`;
const GPU_CLAIM = 'resourceClaims: [{ name: gpu, resourceClaimName: gpu }]';
const GATED_FIELDS = [
  ['pod-level resources', '', 'resources: { limits: { cpu: 1 } }', (spec) => spec.resources],
  ['resourceClaims', '', GPU_CLAIM, (spec) => spec.resourceClaims],
  ['claims', 'resources: { claims: [{ name: gpu }] }', GPU_CLAIM, (spec) => spec.containers[0].resources.claims],
  ['resizePolicy', resizePolicy('RestartContainer'), '', (spec) => spec.containers[0].resizePolicy],
];

describe.each([
  { name: 'the tested version', version: undefined, dropped: [] },
  { name: '1.33', version: '1.33', dropped: ['pod-level resources', 'resourceClaims', 'claims'] },
])('on $name', ({ version, dropped }) => {
  beforeAll(async () => {
    config = version ? `kubernetesVersion: "${version}"` : '';
    api = await startApiServer({ version });
    await api.create(undefined, SANDBOX);
    return api.stop;
  });

  test('the server is the version that the manual names', async () => {
    const { gitVersion } = (await api.send('GET', '/version')).body;
    expect(readFileSync('docs/testing.md', 'utf8')).toContain(`Kubernetes ${/[\d.]+/.exec(gitVersion)}`);
  });

  test(`${COUNT} generated manifests get the API server's verdict, stored values and QoS class`, async () => {
    const cases = await prepare(
      generateCases(SEED, COUNT).map((objects) => objects.map((object) => stringify(object, { version: '1.1' }))),
    );
    refusedTexts = [];
    for (const one of cases) if (!(await compare(one))) refusedTexts.push(one.texts);
    console.log(`Seed ${SEED}: ${COUNT} agree, of which ${refusedTexts.length} are refused.`);
    expect(refusedTexts.length / COUNT).toBeGreaterThan(0.25);
    expect(refusedTexts.length / COUNT).toBeLessThan(0.75);
  });

  test('the API server accepts a refused manifest after our fixes', async () => {
    const fixed = refusedTexts.map((texts) =>
      fixtureOf(texts)
        .fixedAll(({ severity }) => severity === 'error')
        .split('---\n'),
    );
    let accepted = 0;
    for (const one of await prepare(fixed)) accepted += Number(await compare(one));
    console.log(
      `${accepted} of ${fixed.length} refused manifests are accepted after fixing; the rest are still reported.`,
    );
    expect(accepted).toBeGreaterThan(fixed.length * 0.7);
  });

  test.each(GATED_FIELDS)('%s is reported exactly where it is dropped', async (name, container, spec, fieldOf) => {
    const text = podWith(container, spec);
    const { pods } = await createPods(api, await newNamespace(), text);
    const isDropped = dropped.includes(name);
    expect(fieldOf(pods[0].spec) === undefined).toBe(isDropped);
    expect(fixtureOf([text]).message('unsupported-field') !== undefined).toBe(isDropped);
  });

  test.each([
    ['claims', 'resources: { claims: [{ name: undeclared }] }', ''],
    ['resourceClaims', '', 'resourceClaims: [{ name: gpu }]'],
    ['resizePolicy', resizePolicy('Sometimes'), ''],
  ])('a mistake in %s is refused only where the field is kept', async (name, container, spec) => {
    const isAccepted = await compare({ namespace: await newNamespace(), texts: [podWith(container, spec)] });
    expect(isAccepted).toBe(dropped.includes(name));
  });
});
