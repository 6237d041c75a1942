import { groupBy } from '../../../server/src/base/collections';
import { collectionPath, startApiServer } from '../../support/api-server';
import { waitForClass, waitForNodes, waitForPolicy } from '../../support/catch-up';
import { requireProgram } from '../../support/programs.mjs';
import { tryWithApi } from './api-trial';
import { tryWithKubectl } from './kubectl-trial';
import { planOf, sharedClasses } from './plan';
import { WORKLOAD_KINDS } from './workloads';

const CONTROLLERS = [...WORKLOAD_KINDS.map((kind) => kind.toLowerCase()), 'resourcequota'];
const CASES_AT_ONCE = 8;
const ATTEMPTS = 4;

async function sideBySide(plans, work) {
  const waiting = [...plans];
  async function takeTurns() {
    for (let plan; (plan = waiting.shift());) {
      await work(plan).catch((cause) => {
        waiting.length = 0;
        throw new Error(`${plan.id}: ${cause.message}`, { cause });
      });
    }
  }
  await Promise.all(Array.from({ length: CASES_AT_ONCE }, takeTurns));
}

/** Creates everything but the objects on trial, and waits until the cluster acts on it. */
async function setUp(api, plans) {
  const put = (namespace, { object, text }) =>
    api.demand('POST', `${collectionPath(namespace, object)}?fieldValidation=Strict`, text);
  for (const document of sharedClasses(plans)) {
    await put(undefined, document);
    await waitForClass(api, document.object);
  }
  await sideBySide(plans, async ({ namespace, nodes, policy }) => {
    await api.demand('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
    for (const document of nodes) await put(undefined, document);
    for (const document of policy) await put(namespace, document);
  });
  await waitForPolicy(api);
  await waitForNodes(api);
}

async function recordInto(answers, plans, version, report) {
  const kubectl = requireProgram('kubectl', "conda-forge's kubernetes-client");
  const api = await startApiServer({ controllers: CONTROLLERS, scheduler: true, version });
  try {
    report(`Asking Kubernetes ${(await api.demand('GET', '/version')).gitVersion} about ${plans.length} cases.`);
    await setUp(api, plans);
    const tryCase = async (plan) => {
      const answer = await (plan.needsKubectl ? tryWithKubectl(api, kubectl, plan) : tryWithApi(api, plan));
      if (answer) answers.set(plan.id, answer);
    };
    // Cases with Nodes go first: the pods of the others select no Node, and would take up their room.
    const withNodes = plans.filter(({ nodes }) => nodes.length > 0);
    const withoutNodes = plans.filter(({ nodes }) => nodes.length === 0);
    await sideBySide(withNodes, tryCase);
    await sideBySide(withoutNodes, tryCase);
  } finally {
    await api.stop();
  }
}

async function recordUntilSettled(answers, cases, version, report) {
  let plans = cases.map(planOf);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    await recordInto(answers, plans, version, report);
    plans = plans.filter(({ id }) => !answers.has(id));
    if (plans.length === 0) return;
    report(`A quota was charged for more than was created in ${plans.map(({ id }) => id).join(', ')}.`);
  }
  throw new Error(`${plans.map(({ id }) => id).join(', ')} did not settle in ${ATTEMPTS} attempts.`);
}

/** Kubernetes' answer to each case, by id. Of a case it reads only the id, the family, the version and the manifest. */
export async function record(cases, report = console.log) {
  const answers = new Map();
  for (const [version, own] of groupBy(cases, (one) => one.version))
    await recordUntilSettled(answers, own, version, report);
  return answers;
}
