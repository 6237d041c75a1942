import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Fixture, MAIN } from '../../../test/support/fixture';
import {
  autoscaler,
  claim,
  deployment,
  documents,
  job,
  node,
  pod,
  quota,
  range,
  workload,
} from '../../../test/support/manifests';
import { RULES } from '../rules/registry';
import { diagnose } from './diagnostics/diagnose';
import { Engine } from './engine';
import { prepare } from './prepare';

const many = (count, cpu = (index) => `${index + 1}m`) =>
  Array.from({ length: count }, (_, index) =>
    deployment(1, `requests: { cpu: ${cpu(index)} }`, { name: `web-${index}` }),
  );

function countsDuring(fixture, edit) {
  const counts = () => {
    fixture.findings();
    return [fixture.engine.workspace.staging.parsed, fixture.engine.forecast.predicted];
  };
  const [parsed, predicted] = counts();
  edit();
  return { parsed: counts()[0] - parsed, predicted: counts()[1] - predicted };
}

test('a keystroke reparses one document and readmits one pod', () => {
  const fixture = new Fixture({
    [MAIN]: documents(...many(200)),
    'quota.yaml': quota('cpu: 100'),
    'range.yaml': range('max: { cpu: 1 }'),
  });
  expect(countsDuring(fixture, () => fixture.type(MAIN, fixture.files[MAIN].replace('77m', '78m')))).toEqual({
    parsed: 1,
    predicted: 1,
  });
});

test('an edit to policy readmits only what it governs', () => {
  const fixture = new Fixture({
    'a/apps.yaml': documents(...many(5)),
    'a/quota.yaml': quota('cpu: 9'),
    'b/apps.yaml': documents(...many(100)),
    'b/quota.yaml': quota('cpu: 9'),
  });
  expect(countsDuring(fixture, () => fixture.type('a/quota.yaml', quota('cpu: 8')))).toEqual({
    parsed: 1,
    predicted: 6,
  });
});

test('documents that cannot matter are not parsed', () => {
  const fixture = new Fixture({});
  const crd = 'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: {}\n';
  expect(countsDuring(fixture, () => fixture.save(MAIN, documents(crd, 'on: push\n', pod(''), crd))).parsed).toBe(1);
});

test('two callers who wait for one file share its parse', () => {
  const { engine } = new Fixture(documents(...many(20)));
  const callers = [prepare(engine, '/repo/app.yaml'), prepare(engine, '/repo/app.yaml')];
  while (callers.map((caller) => caller.next().done).includes(false));
  expect(engine.workspace.staging.parsed).toBe(20);
});

test('a rule that throws is reported and spares the others', () => {
  const failures = [];
  const faulty = { id: 'faulty', severity: 'error', alone: () => JSON.parse('{'), value: () => JSON.parse('{') };
  const engine = new Engine((where) => failures.push(where), [faulty, ...RULES]);
  engine.workspace.setBuffer('/a.yaml', { text: pod('limits: { cpu: 1x, memory: 1Gi }') });
  expect(diagnose(engine, '/a.yaml').map(({ rule }) => rule.id)).toEqual(['invalid-quantity']);
  expect(failures).toEqual(['Rule faulty on /a.yaml', 'Rule faulty on /a.yaml']);
});

const names = fc.constantFrom('web', 'web@shop', 'api@shop', 'api');
const cpus = fc.constantFrom('500m', '1', '3', '1x', '"${CPU}"');
const anyDocument = fc.oneof(
  fc
    .tuple(fc.nat(4), cpus, names)
    .map(([replicas, cpu, name]) => deployment(replicas, `requests: { cpu: ${cpu} }`, { name })),
  fc.tuple(cpus, names).map(([cpu, name]) => quota(`cpu: ${cpu}, pods: 5, persistentvolumeclaims: 1`, { name })),
  fc.tuple(cpus, names).map(([cpu, name]) => range(`max: { cpu: ${cpu} }`, { name })),
  fc.tuple(cpus, names).map(([cpu, name]) => job(`limits: { cpu: ${cpu} }`, { name })),
  names.map((name) => workload('DaemonSet', 'requests: { cpu: 1 }', { name })),
  fc.constantFrom(
    autoscaler('minReplicas: 2, maxReplicas: 6'),
    claim('1Gi', 'data-web-0'),
    workload('StatefulSet', '', { spec: 'volumeClaimTemplates: [{ metadata: { name: data } }]' }),
    node('cpu: 9', { name: 'kept', spec: 'unschedulable: true' }),
    node('cpu: 4'),
    node('cpu: 2', { name: 'small' }),
    `${quota('cpu: 1')}  broken: [\n`,
  ),
);
const anyEdit = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.tuple(
      fc.constantFrom('a.yaml', 'dev/a.yaml', 'dev/b.yaml', 'prod/a.yaml', 'prod/x/a.yaml'),
      fc.option(
        fc.array(anyDocument, { maxLength: 3 }).map((list) => documents(...list)),
        { nil: undefined },
      ),
    ),
  },
  {
    weight: 1,
    arbitrary: fc.tuple(
      fc.constantFrom('dev/kustomization.yaml', 'kustomization.yaml'),
      fc.constantFrom(
        undefined,
        'resources: [a.yaml]',
        'namespace: shop\nresources: [a.yaml, dev]',
        'patches: [{ path: a.yaml }]',
      ),
    ),
  },
  {
    weight: 1,
    arbitrary: fc.tuple(
      fc.constant('.kube-headroom.yaml'),
      fc.constantFrom(
        undefined,
        'ignore: [dev]',
        'paths: [{ match: prod, namespace: shop }]',
        'targets: [{ name: all, paths: [dev, prod] }]',
      ),
    ),
  },
);

test("after random edits across files, results equal a fresh engine's", () => {
  const results = (fixture) => ({
    diagnostics: Object.keys(fixture.files)
      .sort()
      .map((name) =>
        fixture
          .diagnostics(name)
          .map(({ range: at, severity, message, related }) => ({ at, severity, message, related })),
      ),
    report: fixture.report(),
  });
  fc.assert(
    fc.property(fc.array(anyEdit, { minLength: 8, maxLength: 20 }), (edits) => {
      const fixture = new Fixture({});
      for (const [name, text] of edits) {
        fixture.save(name, text);
        // Trying fixes swaps files in and out, which must leave no trace.
        if (text) fixture.actions(name);
        expect(results(fixture)).toEqual(results(new Fixture(fixture.files)));
      }
    }),
    { seed: 7, numRuns: 120 },
  );
});
