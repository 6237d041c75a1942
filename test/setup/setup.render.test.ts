import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { application, inFolder } from '../support/deployers';
import { app, BASE, CHART, gitConfig, memory, REPO } from '../support/gitops';
import { object, quota } from '../support/manifests';
import { cli, folderWith, runCheck, startLanguageServer } from '../support/on-disk';

const CONFIG = '.kube-headroom.yaml';
const GUESSED = { ...CHART, 'chart/values-dev.yaml': memory('1Gi'), 'chart/values-prod.yaml': memory('2Gi') };
const clusterSet = (path) =>
  object(
    'argoproj.io/v1alpha1',
    'ApplicationSet',
    'web@argocd',
    `spec:
  generators: [{ clusters: { selector: { matchLabels: { env: prod } } } }]
  template:
    metadata: { name: 'web-{{name}}' }
    spec:
      destination: { name: '{{name}}', namespace: shop }
      source: { repoURL: '${REPO}', path: ${path} }`,
  );
const readConfig = (root) => parse(readFileSync(`${root}/${CONFIG}`, 'utf8'));
const listWorkloads = (root) =>
  JSON.parse(cli(root, ['report', '--format', 'json']).stdout)
    .workloads.filter(({ deployed }) => deployed !== false)
    .map(({ environment, name, replicas }) => `${environment} ${name} ${replicas}`)
    .sort();

describe('init', () => {
  test('--yes makes the findings certain, keeps the totals, and has nothing to add the second time', () => {
    const root = folderWith({ ...GUESSED, 'chart/values-common.yaml': 'replicas: 3' });
    expect(listWorkloads(root)).toEqual(['dev chart 3', 'prod chart 3']);
    const { status, stdout } = cli(root, ['init', '--yes']);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^Assumed\n {2}chart\/values-dev.yaml +deployed to dev with chart chart$/m);
    expect(stdout).toContain(`Added 2 targets to ${CONFIG}.`);
    expect(runCheck(root).findings).toEqual(
      ['dev', 'prod'].map((name) => `chart/values-${name}.yaml:1 error request-exceeds-limit`),
    );
    expect(listWorkloads(root)).toEqual(['dev chart 3', 'prod chart 3']);
    expect(cli(root, ['init', '--yes']).stdout).toContain('There is nothing to confirm');
    expect(readConfig(root).targets).toHaveLength(2);
  });

  test('writes nothing without a terminal or --yes', () => {
    const root = folderWith(GUESSED);
    expect(cli(root, ['init']).stdout).toContain('Run kube-headroom init --yes to add 2 targets');
    expect(existsSync(`${root}/${CONFIG}`)).toBe(false);
  });

  test('keeps a quota in force that a plain file defines', () => {
    const root = folderWith({
      ...CHART,
      'chart/templates/all.yaml': CHART['chart/templates/all.yaml'].replace(
        'metadata:',
        'metadata:\n  namespace: shop',
      ),
      'chart/values-prod.yaml': 'replicas: 3',
      'policy/quota.yaml': quota('pods: 2', { name: 'team@shop' }),
    });
    const listRules = () => runCheck(root).diagnostics.map(({ file, rule }) => `${file} ${rule}`);
    const before = listRules();
    expect(before).toContain('chart/values-prod.yaml quota-exceeded');
    cli(root, ['init', '--yes']);
    expect(listRules()).toEqual(before);
  });

  test("confirms which of two overlays deploys a cluster, and keeps the labels of the cluster's Secret", () => {
    const secret = `apiVersion: v1
kind: Secret
metadata: { name: east, labels: { argocd.argoproj.io/secret-type: cluster, env: prod } }
stringData: { name: east, server: 'https://east.example.com' }
`;
    const root = folderWith({
      '.git/config': gitConfig(REPO),
      'clusters/east.yaml': secret,
      'argo/staging/web.yaml': clusterSet('small'),
      'argo/prod/web.yaml': clusterSet('large'),
      'small/web.yaml': app(),
      'large/web.yaml': app('web', { replicas: 5 }),
    });
    const before = listWorkloads(root);
    expect(before).toHaveLength(1);
    cli(root, ['init', '--yes']);
    expect(readConfig(root).environments).toEqual([{ name: 'east', deployedBy: [expect.stringMatching(/^argo\//)] }]);
    expect(listWorkloads(root)).toEqual(before);
  });

  test('does not confirm the values of an example', () => {
    const root = folderWith({ ...GUESSED, ...inFolder('examples', GUESSED) });
    cli(root, ['init', '--yes']);
    expect(readConfig(root).targets.map(({ chart }) => chart)).toEqual(['chart', 'chart']);
  });

  test('confirms that a source is this repository, without its login', () => {
    const source = `repoURL: '${REPO.replace('//', '//ci:hunter2@')}', path: plain`;
    const root = folderWith({ 'apps/web.yaml': application(source), 'plain/web.yaml': app('web', { memory: '1Gi' }) });
    expect(cli(`${root}`, ['init', '--yes']).stdout).not.toContain('hunter2');
    expect(readConfig(root)).toEqual({ sources: [{ url: REPO, path: '.' }] });
    expect(runCheck(root).findings).toEqual([
      expect.stringMatching(/^plain\/web.yaml:\d+ error request-exceeds-limit/),
    ]);
  });
});

describe('Set Up Environments', () => {
  /** Answers each question with the next of `answers`: a text, or the start of an option's label. */
  async function setUp(root, answers) {
    const client = await startLanguageServer(root);
    const remaining = [...answers];
    client.connection.onRequest('kubeHeadroom/askText', () => remaining.shift() ?? null);
    client.connection.onRequest('kubeHeadroom/pick', ({ options }) => {
      const answer = remaining.shift();
      if (answer === undefined) return null;
      const labels = options.map(({ label }) => label);
      expect(labels).toContainEqual(expect.stringMatching(`^${answer}`));
      return labels.findIndex((label) => label.startsWith(answer));
    });
    const result = await client.request('kubeHeadroom/setUp', { folder: client.uri('') });
    expect(remaining).toEqual([]);
    return result;
  }

  test('renames, ignores and joins as the user says', async () => {
    const root = folderWith({
      ...GUESSED,
      ...BASE,
      'chart/values-old.yaml': 'replicas: 9',
      'till/kustomization.yaml': 'resources: [../base]\n',
    });
    const result = await setUp(root, [
      ...['chart/values-prod.yaml', 'Choose its environment', 'Another environment', 'east'],
      ...['chart/values-old.yaml', 'Ignore this path'],
      ...['till', 'Choose its environment', 'east'],
      'Write',
    ]);
    expect(result).toMatchObject({ isWritten: true, summary: `Added 3 targets and 1 ignored path to ${CONFIG}.` });
    expect(listWorkloads(root)).toEqual(['dev chart 1', 'east chart 1', 'east web 1']);
    expect(runCheck(root).findings.filter((finding) => finding.startsWith(CONFIG))).toEqual([]);
  });

  test('lets the user give a chart to a file that nothing claims', async () => {
    const root = folderWith({
      ...CHART,
      'ops/live.yaml': 'replicas: 4\nworker: { resources: { limits: { cpu: 1 } } }\nimage: a\ntag: b\n',
    });
    await setUp(root, ['ops/live.yaml', 'Choose its chart', 'chart', 'prod', 'Write']);
    expect(listWorkloads(root)).toEqual(['prod chart 4']);
  });

  test('adds the clusters that a generator lacks', async () => {
    const root = folderWith({ ...CHART, '.git/config': gitConfig(REPO), 'argo/web.yaml': clusterSet('chart') });
    await setUp(root, ['Add a cluster', 'east', 'prod', 'env=prod', 'Add a cluster', 'east', 'lab', '', 'Write']);
    expect(readConfig(root).environments).toEqual([
      { name: 'east', labels: { env: 'prod' } },
      { name: 'lab', labels: {} },
    ]);
    expect(listWorkloads(root)).toEqual(['east web-east 1']);
  });

  test('puts an overlay that no deployer reaches into an environment', async () => {
    const root = folderWith({
      ...BASE,
      '.git/config': gitConfig(REPO),
      'apps/till.yaml': application(`repoURL: '${REPO}', path: till`),
      'till/till.yaml': app('till'),
      'by-hand/kustomization.yaml': 'resources: [../base]\n',
    });
    expect(listWorkloads(root)).toEqual(['prod till 1']);
    await setUp(root, ['by-hand', 'Choose its environment', 'prod', 'Write']);
    expect(listWorkloads(root)).toEqual(['prod till 1', 'prod web 1']);
  });

  test('writes nothing if the user cancels', async () => {
    const root = folderWith(GUESSED);
    expect(await setUp(root, ['chart/values-dev.yaml', 'Ignore this path'])).toBe(null);
    expect(existsSync(`${root}/${CONFIG}`)).toBe(false);
  });
});

describe('the quick fix', () => {
  async function openProd(files) {
    const root = folderWith(files);
    const client = await startLanguageServer(root);
    const uri = client.uri('chart/values-prod.yaml');
    const listFixes = async (line) => {
      const range = { start: { line, character: 0 }, end: { line, character: 0 } };
      const actions = await client.request('textDocument/codeAction', {
        textDocument: { uri },
        range,
        context: { diagnostics: [] },
      });
      return actions.filter(({ title }) => title.startsWith('Confirm'));
    };
    const waitForSeverity = (wanted) =>
      client.nextDiagnostics(uri, (all) => all.some(({ severity }) => severity === wanted));
    const warned = waitForSeverity(2);
    await client.open(uri, files['chart/values-prod.yaml']);
    await warned;
    return { root, client, listFixes, waitForSeverity };
  }
  const FILES = { ...GUESSED, 'chart/values-prod.yaml': `# Production\nreplicas: 2\n${memory('2Gi')}\n` };

  test('confirms one assumption, and leaves the others as they are', async () => {
    const { root, client, listFixes, waitForSeverity } = await openProd(FILES);
    expect(await listFixes(0)).toHaveLength(1);
    expect(await listFixes(1)).toEqual([]);
    const [{ title, command }, ...others] = await listFixes(2);
    expect([title, others]).toEqual(['Confirm that chart/values-prod.yaml is deployed to prod with chart chart', []]);
    await Promise.all([waitForSeverity(1), client.request('workspace/executeCommand', command)]);
    await client.request('workspace/executeCommand', command);
    expect(readConfig(root).targets).toHaveLength(1);
    expect(runCheck(root).findings).toEqual([
      'chart/values-dev.yaml:1 warning request-exceeds-limit',
      'chart/values-prod.yaml:3 error request-exceeds-limit',
    ]);
  });

  test('edits a config with unsaved changes in the editor, and not on disk', async () => {
    const { root, client, listFixes } = await openProd({ ...FILES, [CONFIG]: '# Saved\n' });
    await client.open(client.uri(CONFIG), '# Unsaved\n');
    const [{ command }] = await listFixes(2);
    await client.request('workspace/executeCommand', command);
    expect(JSON.stringify(client.sent('workspace/applyEdit'))).toContain('values-prod.yaml');
    expect(readFileSync(`${root}/${CONFIG}`, 'utf8')).toBe('# Saved\n');
  });
});
