// What finished Jobs and their pods still hold of a quota, against the Job and quota controllers.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { collectionPath, startApiServer } from '../support/api-server';
import { waitForPolicy } from '../support/catch-up';
import { Fixture } from '../support/fixture';
import { documents, object, quota } from '../support/manifests';

const KEPT = 2;
const CRON_JOB = object(
  'batch/v1',
  'CronJob',
  'nightly',
  `spec:
  schedule: 0 0 * * *
  successfulJobsHistoryLimit: ${KEPT}
  jobTemplate: { spec: { template: { spec: { restartPolicy: Never, containers: [{ name: app, image: app }] } } } }`,
);

let api;
let namespaces = 0;
beforeAll(async () => {
  api = await startApiServer({ controllers: ['job', 'resourcequota'] });
});
afterAll(() => api?.stop());

/** Starts a Job as the schedule would, and ends its pod as a kubelet would. False if the quota refuses either. */
async function runs(namespace, name) {
  const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: { name }, ...parse(CRON_JOB).spec.jobTemplate };
  const { ok, body } = await api.create(namespace, job);
  const { pod, refusal } = !ok
    ? { refusal: body }
    : await api.waitFor(`the pod of ${name}`, async () => {
        const pod = (await api.list(namespace, 'Pod')).find(({ status }) => status.phase === 'Pending');
        const refusal = (await api.list(namespace, 'Event')).find(({ reason }) => reason === 'FailedCreate');
        return (pod || refusal) && { pod, refusal };
      });
  if (!pod) {
    expect(refusal.message).toContain('exceeded quota');
    return false;
  }
  const status = { phase: 'Succeeded' };
  await api.demand('PUT', `/api/v1/namespaces/${namespace}/pods/${pod.metadata.name}/status`, { ...pod, status });
  await api.waitFor(`${name} to end, and the quota to be counted again`, async () => {
    const { status } = await api.demand('GET', `${collectionPath(namespace, job)}/${name}`);
    return status.completionTime && (await api.list(namespace, 'ResourceQuota'))[0].status.used.pods === '0';
  });
  return true;
}

// Each quota has `pods`, whose fall to 0 shows that the controller has counted.
test.concurrent.for([
  [`pods: 9, count/jobs.batch: ${KEPT}`, false],
  [`pods: 9, count/jobs.batch: ${KEPT + 1}`, true],
  [`pods: 9, count/pods: ${KEPT}`, false],
  [`pods: 9, count/pods: ${KEPT + 1}`, true],
  [`pods: ${KEPT}`, true],
])('under %s, a run after a full history is admitted: %s', async ([hard, isAdmitted]) => {
  const namespace = `case-${namespaces++}`;
  await api.createNamespace(namespace);
  await api.create(namespace, parse(quota(hard)));
  await waitForPolicy(api);
  for (let run = 0; run < KEPT; run++) expect(await runs(namespace, `kept-${run}`)).toBe(true);
  expect(await runs(namespace, 'next')).toBe(isAdmitted);
  const diagnostics = new Fixture(documents(quota(hard), CRON_JOB)).diagnostics();
  expect(diagnostics.some(({ message }) => message.startsWith('This CronJob will stop running'))).toBe(!isAdmitted);
});
