import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { byValue } from '../support/by-value';
import { Fixture, MAIN } from '../support/fixture';
import { documents } from '../support/manifests';
import { startApiServer } from './api-server';
import { generateCases, SANDBOX } from './generate';

const SEED = Number(process.env.SEED ?? 1);
const COUNT = 1000;

let api;
let refusedTexts = [];
let namespaces = 0;

beforeAll(async () => {
  api = await startApiServer();
  await api.create(undefined, SANDBOX);
});
afterAll(() => api?.stop());

const fixtureOf = (texts) => new Fixture({ [MAIN]: documents(...texts), 'class.yaml': stringify(SANDBOX) });
const hasError = (fixture) => fixture.diagnostics().some(({ severity }) => severity === 'error');

/** Gives each case a namespace and its policy. Policy that the server refuses is compared, and then left out. */
async function prepare(cases) {
  const prepared = [];
  for (const texts of cases) {
    const namespace = `case-${namespaces++}`;
    await api.createNamespace(namespace);
    const kept = [];
    for (const text of texts.slice(0, -1)) {
      const { ok, body } = await api.createPolicy(namespace, parse(text), text);
      expect(hasError(fixtureOf([text])), `${text}\n${body.message}`).toBe(!ok);
      if (ok) kept.push(text);
    }
    prepared.push({ namespace, texts: [...kept, texts.at(-1)] });
  }
  await api.letCachesSettle();
  return prepared;
}

/** Creates a workload's pods as its controller would, until one is refused. */
async function createPods(namespace, text) {
  const object = parse(text);
  const created = await api.create(namespace, object, text);
  if (object.kind === 'Pod' || !created.ok)
    return { pods: created.ok ? [created.body] : [], refusal: created.ok ? undefined : created.body.message };
  const pods = [];
  while (pods.length < object.spec.replicas) {
    const { ok, body } = await api.create(namespace, {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: `web-${pods.length}` },
      spec: created.body.spec.template.spec,
    });
    if (!ok) return { pods, refusal: body.message };
    pods.push(body);
  }
  return { pods, refusal: undefined };
}

async function compare({ namespace, texts }) {
  const { pods, refusal } = await createPods(namespace, texts.at(-1));
  const fixture = fixtureOf(texts);
  const [ours] = fixture.report().workloads;
  const context = `Seed ${SEED}\n${documents(...texts)}\nKubernetes: ${refusal ?? 'accepted'}\n${fixture.findings().join('\n')}`;
  expect([hasError(fixture), ours.admitted], context).toEqual([refusal !== undefined, pods.length]);
  for (const { spec, status } of pods.slice(0, 1)) {
    const valuesOf = (containers) =>
      containers.map(({ name, requests, limits }) => [name, byValue(requests), byValue(limits)]);
    const stored = [...(spec.initContainers ?? []), ...spec.containers].map(({ name, resources }) => ({
      name,
      ...resources,
    }));
    expect([ours.qosClass, valuesOf(ours.containers)], context).toEqual([status.qosClass, valuesOf(stored)]);
  }
  return refusal === undefined;
}

test('the server is the version that the manual names', async () => {
  const { gitVersion } = (await api.send('GET', '/version')).body;
  expect(readFileSync('docs/testing.md', 'utf8')).toContain(`Kubernetes ${/[\d.]+/.exec(gitVersion)},`);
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
