import { readFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { Fixture, ROOT } from '../../../../test/support/fixture';
import { pod } from '../../../../test/support/manifests';
import { folderWith } from '../../../../test/support/on-disk';
import { finish } from '../../base/task';
import { buildEditorReport } from '../../features/report/report';
import { importCluster } from './import-cluster';
import { Kubectl } from './kubectl';

const SNAPSHOT = '.kube-headroom/staging.yaml';
/** Written by release 0.1.0 on 2026-12-26, from a real cluster. */
const RELEASED = readFileSync('test/support/snapshot-0.1.0.txt', 'utf8');
const RUNNING = {
  kind: 'Pod',
  spec: { nodeName: 'worker', containers: [{ name: 'app', resources: { requests: { cpu: '3' } } }] },
};
const OBJECTS = [...parseAllDocuments(RELEASED).map((document) => document.toJS()), RUNNING];

const bodyOf = (text) => text.slice(text.indexOf('---'));
const headerOf = (text) =>
  text
    .split('---')[0]
    .trim()
    .split('\n')
    .slice(3)
    .filter((line) => !line.includes('part: Namespace'));

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

/** `refused` is matched against kubectl's arguments. The context's own namespace is shop. */
function projectWith(snapshot) {
  const root = folderWith(snapshot === undefined ? {} : { [SNAPSHOT]: snapshot });
  const text = () => readFileSync(`${root}/${SNAPSHOT}`, 'utf8');
  async function importOn(
    day,
    {
      namespace = undefined,
      refused = /^$/,
      objects = OBJECTS,
      existing = ['shop', 'other'],
      version = undefined,
    } = {},
  ) {
    vi.setSystemTime(`${day}T00:00:00Z`);
    vi.spyOn(Kubectl.prototype, 'getDefaultNamespace').mockResolvedValue('shop');
    vi.spyOn(Kubectl.prototype, 'getServerVersion').mockResolvedValue(version);
    vi.spyOn(Kubectl.prototype, 'hasNamespace').mockImplementation(async (_, name) =>
      refused.test('get namespace') ? 'unknown' : existing.includes(name),
    );
    vi.spyOn(Kubectl.prototype, 'list').mockImplementation(async (_, args) => {
      if (refused.test(args.join(' '))) return { refusal: 'you may not list them' };
      const only = args[1]?.split('--namespace=')[1];
      const isListed = ({ kind, metadata }) =>
        args[0].startsWith(kind.toLowerCase()) &&
        (!only || metadata.namespace === only) &&
        (kind !== 'Namespace' || (args[1] ?? metadata.name) === metadata.name);
      return { items: objects.filter(isListed) };
    });
    return importCluster({ root, folder: root, timeoutSeconds: 1, context: 'staging', namespace });
  }
  return { text, importOn };
}

function judgedBy(snapshot) {
  return new Fixture({
    [SNAPSHOT]: snapshot,
    '.kube-headroom.yaml': 'paths: [{ match: ., context: staging }]',
    'large.yaml': pod('limits: { cpu: 7 }', { name: 'large@shop' }),
    'late.yaml': pod('limits: { cpu: 2 }', { name: 'late@other' }),
    'wide.yaml': pod('limits: { cpu: 5 }', { name: 'wide@other' }),
  });
}

/** The dates that are cited for the LimitRange of shop, the quota of other, the nodes, and the pods on them. */
function datesCited(snapshot) {
  const fixture = judgedBy(snapshot);
  const texts = [
    fixture.message('limit-range', 'large.yaml'),
    fixture.hover('Pod', 'late.yaml', 'details').split('Checked against')[1],
    fixture.message('unschedulable', 'wide.yaml'),
    fixture.message('cluster-headroom', 'late.yaml'),
  ];
  return texts.map((text) => /imported ([\d-]+)/.exec(text)?.[1]);
}

test('a snapshot of release 0.1.0 opens whole, and the same cluster gives the same file', async () => {
  expect(datesCited(RELEASED)).toEqual(Array(4).fill('2026-12-26'));
  const { text, importOn } = projectWith(RELEASED);
  expect(await importOn('2027-01-01')).toMatchObject({ summary: expect.not.stringContaining('Kept'), missing: [] });
  const date = '2027-01-01T00:00:00Z';
  expect(text()).toBe(RELEASED.replace(/2026-12-26T.*/, `${date}\n# part: Namespace, ${date}`));
});

test("namespaces' labels and the version are imported, and kept when they cannot be read again", async () => {
  const namespace = (name, labels, annotations = {}) => ({
    kind: 'Namespace',
    metadata: { name, labels, annotations },
  });
  const objects = [
    ...OBJECTS,
    namespace('shop', { 'istio-injection': 'enabled' }, { owner: 'do not keep' }),
    namespace('other', {}, { 'linkerd.io/inject': 'enabled' }),
    namespace('bare', { 'kubernetes.io/metadata.name': 'bare' }),
  ];
  const { text, importOn } = projectWith(RELEASED);
  const sidecars = () =>
    judgedBy(text())
      .report()
      .workloads.map(({ containers }) => containers.findLast(({ injectedBy }) => injectedBy)?.injectedBy);
  await importOn('2027-01-01', { objects, version: 'v1.33.4-gke.1' });
  expect(text()).not.toMatch(/do not keep|bare/);
  expect(sidecars()).toEqual(['Istio', 'Linkerd', 'Linkerd']);

  const { summary, missing } = await importOn('2027-02-02', { refused: /^namespaces/ });
  expect(summary).toContain('Kept from 2027-01-01: the labels of namespaces other and shop.');
  expect(missing).toEqual(['The labels for sidecar injection were not read: you may not list them.']);
  expect(text()).toContain('# kubernetes: v1.33.4-gke.1\n');

  await importOn('2027-03-03', { namespace: 'shop' });
  expect(sidecars()).toEqual([undefined, 'Linkerd', 'Linkerd']);
});

test.each([
  ['limitranges', 'LimitRange', '1 LimitRange in namespace shop'],
  ['resourcequotas', 'ResourceQuota', '2 ResourceQuotas in namespaces other and shop'],
  ['nodes', 'Node', '1 Node and the requests of the running pods'],
  ['runtimeclasses', 'RuntimeClass', '1 RuntimeClass'],
  ['priorityclasses', 'PriorityClass', '2 PriorityClasses'],
  ['pods', 'Pod', 'the requests of the running pods'],
])('refused %s are kept, with their date', async (resource, kind, kept) => {
  const { text, importOn } = projectWith(RELEASED);
  const { summary, missing } = await importOn('2027-01-01', { refused: new RegExp(resource) });
  expect(summary).toContain(`Kept from 2026-12-26: ${kept}.`);
  expect(missing).toEqual([expect.stringMatching(/ not read: you may not list them\.$/)]);
  expect(bodyOf(text())).toBe(bodyOf(RELEASED));
  expect(text()).toContain(`# part: ${kind}, 2026-12-26T`);
});

test('each part keeps its own date through later imports, and is cited with it', async () => {
  const { text, importOn } = projectWith(`\uFEFF${RELEASED.replaceAll('\n', '\r\n')}`);
  const { summary } = await importOn('2027-01-01', { namespace: 'shop', refused: /pods/ });
  expect(summary).toContain(
    'Kept from 2026-12-26: 1 ResourceQuota in namespace other and the requests of the running pods',
  );
  expect(datesCited(text())).toEqual(['2027-01-01', '2026-12-26', '2027-01-01', '2026-12-26']);

  await importOn('2027-02-02', { refused: /nodes|--all-namespaces/ });
  expect(datesCited(text())).toEqual(['2027-02-02', '2026-12-26', '2027-01-01', '2026-12-26']);
  expect(bodyOf(text())).toBe(bodyOf(RELEASED));
  const report = JSON.stringify(finish(buildEditorReport(judgedBy(text()).analysis, undefined, `${ROOT}/late.yaml`)));
  expect(report).toContain('private (context staging, imported 2026-12-26)');
  expect(report).toContain('1 node (context staging, imported 2027-01-01)');

  await importOn('2027-03-03');
  expect(headerOf(text())).toEqual([]);
});

test('what was read and is gone, goes', async () => {
  const { text, importOn } = projectWith(RELEASED);
  await importOn('2027-01-01', { namespace: 'shop', objects: [] });
  expect(bodyOf(text()).match(/^ {2}name: .*/gm)).toEqual(['  name: private']);
  await importOn('2027-01-02', { objects: [] });
  expect(text()).not.toMatch(/---|# part: (?!Namespace)/);
});

test('a refusal in one namespace costs no other', async () => {
  const { text, importOn } = projectWith(undefined);
  await importOn('2027-01-01', { namespace: 'other', refused: /limitranges/ });
  const { missing } = await importOn('2027-02-02', { namespace: 'shop', refused: /=other/ });
  expect(missing).toEqual([
    'LimitRange objects in namespace other are unknown: you may not list them.',
    'ResourceQuota objects in namespace other were not read: you may not list them.',
  ]);
  expect(datesCited(text()).slice(0, 2)).toEqual(['2027-02-02', '2027-01-01']);
  const isUnknownIn = (name) => judgedBy(text()).hover('Pod', `${name}.yaml`, 'details').includes('could not be read');
  expect(['large', 'late'].map(isUnknownIn)).toEqual([false, true]);
});

test('an object that an old header does not account for keeps the old date', async () => {
  const { text, importOn } = projectWith(RELEASED.replace('---', '# namespace: shop\n---'));
  await importOn('2027-01-01', { namespace: 'shop' });
  expect(datesCited(text()).slice(0, 2)).toEqual(['2027-01-01', '2026-12-26']);
});

test.each([
  ['is in format 2', RELEASED.replace('snapshot: 1', 'snapshot: 2')],
  ['is damaged', RELEASED.replace(/# date.*\n/, '<<<<<<< ours\n$&=======\n$&>>>>>>> theirs\n')],
  ['is damaged', RELEASED.slice(0, RELEASED.lastIndexOf('metadata'))],
  ['is damaged', RELEASED.replace('pods: "7"', 'pods: "7')],
  ['does not have the header of a snapshot', bodyOf(RELEASED)],
  ['is the snapshot of context Staging', RELEASED.replace('staging', 'Staging')],
])('a file that %s is not overwritten', async (words, snapshot) => {
  const { text, importOn } = projectWith(snapshot);
  await expect(importOn('2027-01-01')).rejects.toThrow(`${SNAPSHOT} ${words}`);
  expect(text()).toBe(snapshot);
});

test('an import that can read nothing leaves the file as it is', async () => {
  const { text, importOn } = projectWith(RELEASED);
  await expect(importOn('2027-01-01', { refused: /./ })).rejects.toThrow('No resources could be listed');
  expect(text()).toBe(RELEASED);
});

test.each([
  [{ namespace: 'shpo' }, 'Namespace shpo in context staging does not exist'],
  [{ namespace: 'Shop' }, 'Shop is not a valid namespace name'],
  [{ namespace: 'shpo', refused: /get namespace|=shpo/ }, 'No resources could be listed in namespace shpo'],
  [{ refused: /--all-namespaces/, objects: [], existing: [] }, 'namespace shop in context staging does not exist'],
])('a wrong namespace is an error, and changes nothing: %o', async (options, words) => {
  const { text, importOn } = projectWith(RELEASED);
  await expect(importOn('2027-01-01', options)).rejects.toThrow(words);
  expect(text()).toBe(RELEASED);
});

test('an empty namespace that cannot be confirmed is doubted, and costs nothing', async () => {
  const { text, importOn } = projectWith(RELEASED);
  const refused = /get namespace/;
  expect((await importOn('2027-01-01', { namespace: 'shop', refused })).missing).toEqual([]);
  expect((await importOn('2027-01-01', { namespace: 'shpo', refused })).missing).toEqual([
    expect.stringContaining('Namespace shpo has no LimitRange or quota, or does not exist.'),
  ]);
  expect(bodyOf(text())).toBe(bodyOf(RELEASED));
});

test('a namespace that was deleted since is dropped, and stops no import', async () => {
  const { text, importOn } = projectWith(undefined);
  await importOn('2027-01-01', { namespace: 'other' });
  const { summary, missing } = await importOn('2027-02-02', { namespace: 'shop', refused: /=other/, existing: [] });
  expect([summary, missing]).toEqual([expect.stringContaining('Namespace other no longer exists'), []]);
  expect(headerOf(text())).toEqual(['# namespace: shop']);
  expect(text()).not.toContain('private');
});

test('a mistyped namespace that release 0.1.0 saved is dropped, and never given to kubectl as a name', async () => {
  const { text, importOn } = projectWith('# kube-headroom-snapshot: 1\n# namespace: Shop, --help\n');
  await importOn('2027-01-01', { namespace: 'shop' });
  expect(headerOf(text())).toEqual(['# namespace: shop']);
  expect(Kubectl.prototype.hasNamespace).not.toHaveBeenCalled();
});
