import { readdirSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { groupBy } from '../../server/src/base/collections';
import { toComparableQuantities } from '../support/by-value';
import { Fixture, MAIN } from '../support/fixture';

// Each test here runs many cases.
vi.setConfig({ testTimeout: 600_000 });

const cases = readdirSync('test/conformance')
  .filter((name) => name.endsWith('.jsonl'))
  .flatMap((name) => readFileSync(`test/conformance/${name}`, 'utf8').trim().split('\n'))
  .map((line) => JSON.parse(line));

test('all recorded answers are here', () => {
  expect(cases).toHaveLength(2611);
});

test.each([...groupBy(cases, ({ family }) => family)])('agrees with Kubernetes on %s', (_, members) => {
  for (const recorded of members) {
    const fixture = new Fixture({
      [MAIN]: recorded.yaml,
      ...(recorded.version && { '.kube-headroom.yaml': `kubernetesVersion: "${recorded.version}"` }),
    });
    const { workloads, quotas } = fixture.report();
    const workload = workloads.at(-1);
    expect(
      fixture.diagnostics().every(({ severity }) => severity !== 'error'),
      recorded.id,
    ).toBe(recorded.accepted);
    for (const field of ['qosClass', 'replicas', 'admitted', 'schedulable'].filter((name) => name in recorded)) {
      expect(workload?.[field], `${recorded.id} ${field}`).toBe(recorded[field]);
    }
    for (const [name, stored] of Object.entries(recorded.containers ?? {})) {
      const ours = workload.containers.find((container) => container.name === name);
      for (const side of ['requests', 'limits'])
        expect(toComparableQuantities(ours[side]), recorded.id).toEqual(toComparableQuantities(stored[side]));
    }
    for (const [name, used] of Object.entries(recorded.quotaUsed ?? {})) {
      expect(toComparableQuantities(quotas.find((quota) => quota.name === name).used), recorded.id).toEqual(
        toComparableQuantities(used),
      );
    }
  }
});
