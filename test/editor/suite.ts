import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';

declare const DRIVER: string;
declare const STORE: { url: string; token: string };

const { executeCommand } = vscode.commands;
const inWorkspace = (path) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, path);
const findings = ({ uri }) => vscode.languages.getDiagnostics(uri).filter(({ source }) => source === 'kube-headroom');
const finding = (document, rule) => findings(document).find(({ code }) => code === rule);
const positionOf = (document, text) => document.positionAt(document.getText().indexOf(text));

async function drive(action, argument = '') {
  const response = await fetch(`${DRIVER}/${action}?with=${encodeURIComponent(argument)}`);
  const text = await response.text();
  assert.ok(response.ok, text);
  return text;
}

async function eventually(what, probe) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await setTimeout(50)) {
    const value = await probe();
    if (value) return value;
  }
  assert.fail(`Gave up waiting for ${what}.`);
}

/** Typed keys reach the extension host a moment later. */
async function assertTextBecomes(document, text) {
  await eventually('the text', () => document.getText() === text).catch(() => assert.equal(document.getText(), text));
}

/** Lets the completion list answer each character. The server answers the editor's request before this later one. */
async function type(text) {
  for (const character of text) {
    await drive('type', character);
    const { document, selection } = vscode.window.activeTextEditor;
    await executeCommand('vscode.executeCompletionItemProvider', document.uri, selection.active);
  }
}

/** A dialog that closes between two questions gives the focus to the report, which then dismisses the next question. */
async function assertAsksInOneDialog(answerQuestions) {
  const countClosed = async () => Number(await drive('countClosedDialogs'));
  const before = await countClosed();
  await answerQuestions();
  assert.equal(await eventually('the dialog to close', async () => (await countClosed()) - before), 1);
}

async function open(path) {
  return (await vscode.window.showTextDocument(inWorkspace(path), { preview: false, viewColumn: 1 })).document;
}

async function replace(document, from, to) {
  const edit = new vscode.WorkspaceEdit();
  const start = positionOf(document, from);
  edit.replace(document.uri, new vscode.Range(start, start.translate(0, from.length)), to);
  assert.ok(await vscode.workspace.applyEdit(edit));
}

/** The editor drops a request for its menu when diagnostics arrive meanwhile, so it is asked until one opens. */
function preselectedAt(editor, text) {
  const position = positionOf(editor.document, text);
  editor.selection = new vscode.Selection(position, position);
  return eventually('the quick fix menu', async () => {
    await executeCommand('editor.action.quickFix');
    return (await drive('readPreselected')).trim().split('\n')[0];
  });
}

async function openAtEnd(content) {
  const document = await vscode.workspace.openTextDocument({ language: 'yaml', content });
  const end = document.positionAt(content.length);
  await vscode.window.showTextDocument(document, { viewColumn: 1, selection: new vscode.Range(end, end) });
  await eventually('the server to have it', async () =>
    (await drive('readStatusBar')).match(/Burstable|BestEffort|Guaranteed/),
  );
  return document;
}

const reportShows = (pattern) =>
  eventually('the report', async () => pattern.test(await drive('readReport'))).catch(async () =>
    assert.match(await drive('readReport'), pattern),
  );

export const TESTS = {
  async 'underlines a bad quantity'() {
    const document = await open('quantities.yaml');
    const { range, severity } = await eventually('a diagnostic', () => finding(document, 'invalid-quantity'));
    assert.equal(document.getText(range), '1GB');
    assert.equal(severity, vscode.DiagnosticSeverity.Error);
  },

  async 'explains a quantity in a hover'() {
    const document = await open('quantities.yaml');
    const [hover] = await executeCommand('vscode.executeHoverProvider', document.uri, positionOf(document, '250m'));
    assert.match(hover.contents[0].value, /250m\*\* is 0\.25 cores/);
  },

  async 'applies a quick fix'() {
    const document = await open('quantities.yaml');
    const actions = await executeCommand(
      'vscode.executeCodeActionProvider',
      document.uri,
      finding(document, 'suspicious-unit').range,
    );
    await vscode.workspace.applyEdit(actions.find(({ title }) => title === 'Change to 512Mi').edit);
    assert.match(document.getText(), /memory: 512Mi\n/);
    await eventually('the finding to go', () => !finding(document, 'suspicious-unit'));
  },

  async 'preselects a correction, and never a suppression'() {
    const block = '{ requests: { cpu: lots, memory: 1GB }, limits: { memory: 512Mi } }';
    const content = `apiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - { name: app, resources: ${block} }\n`;
    const document = await vscode.workspace.openTextDocument({ language: 'yaml', content });
    const editor = await vscode.window.showTextDocument(document);
    await eventually('a diagnostic', () => finding(document, 'invalid-quantity'));
    assert.equal(await preselectedAt(editor, '1GB'), 'Change to 1Gi');
    await drive('press', 'Enter');
    await eventually('its finding to go', () => !findings(document).some(({ message }) => message.includes('1GB')));
    assert.equal(await preselectedAt(editor, 'lots'), 'Explain invalid-quantity');
    await drive('press', 'Enter');
    const isReference = ({ label }) => label.includes('rules.md');
    const tab = await eventually('the reference', () =>
      vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).find(isReference),
    );
    assert.equal(document.getText(), content.replace('1GB', '1Gi'));
    await vscode.window.tabGroups.close(tab);
  },

  async 'follows a changed setting without a reload'() {
    const document = await open('quantities.yaml');
    const settings = vscode.workspace.getConfiguration('kubeHeadroom');
    assert.equal(finding(document, 'missing-cpu-limit'), undefined);
    await settings.update('rules.missing-cpu-limit', 'error', vscode.ConfigurationTarget.Workspace);
    const { severity } = await eventually('the rule to come on', () => finding(document, 'missing-cpu-limit'));
    assert.equal(severity, vscode.DiagnosticSeverity.Error);
    await settings.update('rules.missing-cpu-limit', undefined, vscode.ConfigurationTarget.Workspace);
    await eventually('the rule to go off', () => !finding(document, 'missing-cpu-limit'));
  },

  async 'runs the palette commands'() {
    const document = await open('quantities.yaml');
    await executeCommand('kubeHeadroom.fixAll');
    assert.match(document.getText(), /memory: 1GB\n/);
    await replace(document, 'memory: 1GB', 'memory: 1GiB');
    await executeCommand('kubeHeadroom.fixAll');
    assert.match(document.getText(), /memory: 1Gi\n/);
    await executeCommand('kubeHeadroom.addMissingRequests');
    assert.match(document.getText(), /resources:\n {12}requests:\n {14}cpu: 100m\n {14}memory: 128Mi\n$/);
    const making = executeCommand('kubeHeadroom.makeGuaranteed');
    await drive('answer', 'by raising its requests');
    await making;
    const [hint] = await executeCommand('vscode.executeInlayHintProvider', document.uri, new vscode.Range(0, 0, 5, 0));
    assert.match(hint.label, /^dev: Guaranteed · 3 pods: 1\.05 CPU/);
  },

  async 'checks an untitled document'() {
    const content = 'apiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - name: app\n';
    const document = await vscode.workspace.openTextDocument({ language: 'yaml', content });
    await eventually('a diagnostic', () => finding(document, 'missing-request'));
  },

  async 'shows an unsaved edit to a LimitRange in another open file'() {
    const web = await open('shop/web.yaml');
    const policy = await open('shop/policy.yaml');
    await eventually('the quota to be applied', () => finding(web, 'quota-exceeded'));
    await replace(policy, 'default:', 'max:');
    const { range } = await eventually('the new maximum', () => finding(web, 'limit-range'));
    assert.equal(web.getText(range), '1Gi');
    assert.ok(policy.isDirty);
    await replace(policy, 'max:', 'default:');
    await eventually('the finding to go', () => !finding(web, 'limit-range'));
  },

  async 'notices a policy file that is created and deleted on disk'() {
    const web = await open('shop/web.yaml');
    const quota =
      'apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: caps, namespace: shop}\nspec: {hard: {limits.cpu: 9}}\n';
    await vscode.workspace.fs.writeFile(inWorkspace('shop/caps.yaml'), Buffer.from(quota));
    await eventually('the new quota', () => finding(web, 'quota-requires'));
    await vscode.workspace.fs.delete(inWorkspace('shop/caps.yaml'));
    await eventually('the finding to go', () => !finding(web, 'quota-requires'));
  },

  async 'shows the class and the tightest quota in the status bar'() {
    await open('shop/web.yaml');
    await eventually('the status item', async () =>
      /Burstable · requests\.cpu 213%/.test(await drive('readStatusBar')),
    );
  },

  async 'opens the report on its overview, and leads down to a workload and on to its source'() {
    await open('shop/web.yaml');
    await executeCommand('kubeHeadroom.showReport');
    await reportShows(/^Capacity report[^]*quota requests\.cpu 213%[^]*namespace payments/);
    await drive('clickInReport', '6 pods rejected');
    await reportShows(/^Overview › staging[^]*Problems\s+Deployment web: Only 4 of 8 replicas/);
    await reportShows(/^Overview › staging[^]*mailer[^]*web\s+4 pods rejected/);
    await drive('pressInReport', 'CPU request');
    await reportShows(/\nweb\s[^]*\nmailer\s[^]*Total/);
    await drive('clickInReport', 'mailer');
    await eventually('the source', () => vscode.window.activeTextEditor?.document.uri.path.endsWith('workers.yaml'));
    const { document, selection } = vscode.window.activeTextEditor;
    assert.match(document.lineAt(selection.start.line).text, /cpu: 250m/);
  },

  async 'keeps the report on the chosen page and sort, through edits and while it is hidden'() {
    const web = await open('shop/web.yaml');
    await replace(web, 'name: web', 'name: <script>');
    const chosen = /^Overview › staging[^]*\n<script>\s[^]*\nmailer\s[^]*Total/;
    await reportShows(chosen);
    await vscode.window.showTextDocument(inWorkspace('quantities.yaml'), { viewColumn: 2 });
    await executeCommand('kubeHeadroom.showReport');
    await reportShows(chosen);
    await drive('clickCrumb', 'Overview');
    await reportShows(/^Capacity report/);
    await executeCommand('workbench.action.closeEditorsInGroup');
  },

  async 'shows in a values file what comes of it, with the cgroup values behind a link'() {
    const values = await open('gitops/checkout/values-prod.yaml');
    const position = positionOf(values, 'resources');
    await eventually('the hint', async () => {
      const hints = await executeCommand('vscode.executeInlayHintProvider', values.uri, new vscode.Range(0, 0, 9, 0));
      return hints.some(({ label }) => label === 'prod: Burstable · 3 pods: 750m CPU, 384Mi');
    });
    vscode.window.activeTextEditor.selection = new vscode.Selection(position, position);
    await executeCommand('editor.action.showHover');
    const text = await eventually('the hover', async () => /.*Details/s.exec(await drive('readHover'))?.[0]);
    assert.match(
      text.replace(/\s+/g, ' '),
      /^Burstable Deployment checkout in prod.* 3 pods 750m none 384Mi 768Mi The workload uses 38%/,
    );
    assert.doesNotMatch(text, /oom_score_adj/);
    await drive('clickInHover', 'Details');
    await eventually('the details', async () => (await drive('readHover')).includes('oom_score_adj'));
    await drive('press', 'Escape');
  },

  async 'lowers a heap from the lightbulb, and follows the label that injects a sidecar'() {
    const api = await open('ledger/api.yaml');
    await eventually('the warning', () => finding(api, 'heap-exceeds-limit'));
    assert.equal(await preselectedAt(vscode.window.activeTextEditor, 'Xmx'), 'Lower the heap to -Xmx768m and -Xms768m');
    await drive('press', 'Enter');
    await eventually('the fix', () => api.getText().includes('value: -Xms768m -Xmx768m\n'));
    const showsProxy = async () => {
      const hints = await executeCommand('vscode.executeInlayHintProvider', api.uri, new vscode.Range(0, 0, 25, 0));
      return hints.some(({ label }) => label === '+ istio-proxy injected: 100m CPU, 128Mi');
    };
    await eventually('the sidecar', async () => (await showsProxy()) && finding(api, 'quota-exceeded'));
    await replace(await open('ledger/namespace.yaml'), 'enabled', 'disabled');
    await eventually('it to go', async () => !(await showsProxy()) && !finding(api, 'quota-exceeded'));
    await vscode.workspace.saveAll();
  },

  async 'lets no completion take a key while the snippet is typed through'() {
    const head =
      'apiVersion: v1\nkind: Pod\nmetadata: { name: 16Gi }\nspec:\n    containers:\n        - name: app\n          ';
    const document = await openAtEnd(head);
    await type('resou');
    await drive('waitForSuggestions');
    for (const [key, text] of [
      ['Enter', '2'],
      ['Tab', '1Gi'],
      ['Tab', '1Gi'],
    ]) {
      await drive('press', key);
      await type(text);
    }
    const block = [
      'resources:',
      '    requests:',
      '        cpu: 2',
      '        memory: 1Gi',
      '    limits:',
      '        memory: 1Gi',
    ];
    await assertTextBecomes(document, head + block.join('\n          '));
  },

  async 'starts a new line when Enter follows a number'() {
    const head =
      'apiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - name: app\n      resources:\n        limits:\n          cpu: ';
    const document = await openAtEnd(head);
    await type('2');
    await drive('press', 'Enter');
    await type('memory: 1Gi');
    await assertTextBecomes(document, `${head}2\n          memory: 1Gi`);
  },

  async 'lets Enter through after Ctrl+Space, and completes 1g as 1Gi'() {
    const head =
      'apiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - name: app\n      resources:\n        limits:\n          cpu: ';
    const document = await openAtEnd(head);
    await drive('press', 'Control+Space');
    await drive('waitForSuggestions');
    await type('2');
    await eventually('the list to close', async () => (await drive('readSuggestions')) === '');
    await drive('press', 'Enter');
    await type('memory: 1g');
    await eventually('the unit', async () =>
      /^1Gi\s+1,073,741,824 bytes\s*$/.test((await drive('readSuggestions')).trim()),
    );
    await drive('press', 'Enter');
    await assertTextBecomes(document, `${head}2\n          memory: 1Gi`);
  },

  async 'keeps word suggestions in a container, and leaves no space after requests'() {
    const head =
      'apiVersion: v1\nkind: Pod\n# readinessProbe livenessProbe\nspec:\n  containers:\n    - name: app\n      ';
    const document = await openAtEnd(head);
    const suggests = (word) => eventually(word, async () => (await drive('readSuggestions')).includes(word));
    await type('li');
    await suggests('livenessProbe');
    await executeCommand('deleteWordLeft');
    await type('re');
    await suggests('readinessProbe');
    await suggests('resources');
    await drive('press', 'Escape');
    await type('sources:');
    await drive('press', 'Enter');
    await type('  req');
    await suggests('requests');
    await drive('press', 'Enter');
    await assertTextBecomes(document, `${head}resources:\n        requests:`);
  },

  async 'keeps large figures apart in a report that is 326 pixels wide'() {
    const wide = inWorkspace('shop/wide.yaml');
    const workload = (replicas, name) => `apiVersion: apps/v1
kind: Deployment
metadata: { name: ${name}, namespace: wide }
spec:
  replicas: ${replicas}
  template: { spec: { containers: [{ name: app, resources: { limits: { cpu: 1237m, memory: 1237Mi } } }] } }
`;
    await vscode.workspace.fs.writeFile(wide, Buffer.from(`${workload(1123, 'a')}---\n${workload('"${N}"', 'b')}`));
    await executeCommand('kubeHeadroom.showReport');
    await reportShows(/≥1123/);
    const { count, cramped } = JSON.parse(await drive('findCrampedFigures', '326'));
    assert.ok(count >= 36);
    assert.deepEqual(cramped, []);
    await executeCommand('workbench.action.closeActiveEditor');
    await vscode.workspace.fs.delete(wide);
  },

  async 'asks which way a pod is to be made Guaranteed, and names what stops a command'() {
    const block = 'requests: { cpu: 100m, memory: 1Gi }, limits: { cpu: 4, memory: 1Gi }';
    const document = await openAtEnd(
      `apiVersion: v1\nkind: Pod\nspec: { containers: [{ name: app, resources: { ${block} } }] }`,
    );
    const making = executeCommand('kubeHeadroom.makeGuaranteed');
    await drive('answer', 'Each pod will request 4 CPU, 1Gi instead of 100m CPU, 1Gi.');
    await making;
    assert.match(document.getText(), /requests: \{ cpu: 4,/);
    await replace(document, '] }', ' }');
    await executeCommand('kubeHeadroom.addMissingRequests');
    await eventually('the reason', async () => (await drive('readNotifications')).includes('line 3 is not valid YAML'));
  },

  async "raises a quota error on an unsaved line of an environment's values, and fixes that file alone"() {
    const values = await open('gitops/checkout/values-prod.yaml');
    await replace(values, 'replicas: 3', 'replicas: 30');
    const { range, severity, message } = await eventually('the overrun', () => finding(values, 'quota-exceeded'));
    assert.equal(values.getText(range), '30');
    assert.equal(severity, vscode.DiagnosticSeverity.Error);
    assert.match(message, /\(in prod\)$/);
    assert.ok(values.isDirty);
    const fix = await eventually('the fix', async () =>
      (await executeCommand('vscode.executeCodeActionProvider', values.uri, range)).find(
        ({ isPreferred }) => isPreferred,
      ),
    );
    assert.deepEqual(
      fix.edit.entries().map(([uri]) => uri.path),
      [values.uri.path],
    );
    assert.ok(await vscode.workspace.applyEdit(fix.edit));
    assert.match(values.getText(), /^replicas: 8$/m);
    await eventually('the error to go', () => !finding(values, 'quota-exceeded'));
  },

  async 'extends diagnostics to the whole workspace on command'() {
    const unopened = { uri: inWorkspace('closed.yaml') };
    await vscode.workspace.fs.writeFile(
      unopened.uri,
      Buffer.from('apiVersion: v1\nkind: Pod\nspec: {containers: [{name: a}]}\n'),
    );
    await executeCommand('kubeHeadroom.checkWorkspace');
    await eventually('a diagnostic', () => finding(unopened, 'missing-request'));
  },

  async 'imports from a cluster and maps the workspace to it'() {
    const web = await open('shop/web.yaml');
    await executeCommand('notifications.clearAll');
    const importing = executeCommand('kubeHeadroom.importFromCluster');
    await drive('answer', 'staging');
    await drive('answer', 'A namespace');
    await drive('pick', 'staging');
    await importing;
    const { message } = await eventually('the imported quota', () => finding(web, 'quota-requires'));
    assert.match(message, /context staging, imported \d{4}-/);
  },

  async 'says what an edit changes since the last commit, in a hint and in the report, and suggests a quota'() {
    const cwd = vscode.workspace.workspaceFolders[0].uri.fsPath;
    const commit = async () => {
      await vscode.workspace.saveAll();
      const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
      for (const args of [
        ['init', '--quiet', '--initial-branch=main'],
        ['add', '.'],
        ['commit', '--no-gpg-sign', '-m', 'All'],
      ])
        execFileSync('git', [...identity, ...args], { cwd });
    };
    await commit();
    const values = await open('gitops/checkout/values-prod.yaml');
    const hints = async () =>
      JSON.stringify(
        await executeCommand('vscode.executeInlayHintProvider', values.uri, new vscode.Range(0, 0, 99, 0)),
      );
    await replace(values, 'replicas: 8', 'replicas: 16');
    await eventually('the hint', async () => (await hints()).includes('16 pods: 4 CPU, 2Gi · +2 CPU, +1Gi'));

    await executeCommand('kubeHeadroom.showChanges');
    await reportShows(
      /^Overview › Changes on this branch\s+Compared with HEAD \(\w{7}\)\. Choose another base\s+prod requests 1Gi more memory and 2 more CPU, about \$49 more per month, and no longer fits/,
    );
    await commit();
    await reportShows(/No change to capacity, quotas or findings/);
    await eventually('the hint to go', async () => !(await hints()).includes('+2 CPU'));
    await assertAsksInOneDialog(async () => {
      await drive('clickLink', 'Choose another base');
      await drive('pick', 'A tag or a commit');
      await drive('enter', 'to confirm|HEAD~1');
    });
    await reportShows(/Compared with HEAD~1 [^]*prod requests 1Gi more memory/);

    await drive('clickCrumb', 'Overview');
    await drive('clickInReport', 'prod');
    await drive('clickLink', 'Suggest a ResourceQuota');
    await eventually('the quota', () =>
      /namespace: payments[^]*requests\.cpu: "5"/.test(vscode.window.activeTextEditor?.document.getText()),
    );
  },

  async 'measures from a Prometheus that wants a token, which no log gets, and right-sizes in the values of prod'() {
    const values = await open('gitops/checkout/values-prod.yaml');
    await executeCommand('notifications.clearAll');
    await vscode.workspace.getConfiguration('kubeHeadroom').update('trace.server', 'verbose', true);
    await executeCommand('workbench.action.setDefaultLogLevel', vscode.LogLevel.Trace, 'kube-headroom.kube-headroom');
    const measure = async (askedForToken) => {
      const measuring = executeCommand('kubeHeadroom.measureUsage');
      await assertAsksInOneDialog(async () => {
        await drive('pick', 'Prometheus at a URL');
        await drive('enter', 'The base URL of the Prometheus server|localhost');
        await drive('enter', `Enter an http or https URL|${STORE.url}`);
        await drive('answer', 'staging');
        await drive('answer', 'A namespace');
      });
      if (askedForToken) await drive('enter', `rejected the request|${STORE.token}`);
      await eventually('its result', async () => (await drive('readNotifications')).includes('Measured 1 container'));
      if (askedForToken) {
        await drive('clickButton', 'Add an Environment');
        await drive('pick', 'prod');
        await measuring;
      }
      await executeCommand('notifications.clearAll');
      await measuring;
    };
    await measure(true);
    await measure(false);
    await eventually('the request in the log', async () => (await drive('readLogs')).includes('"credentials": "…"'));
    assert.ok(!(await drive('readLogs')).includes(STORE.token));

    await eventually('a finding', () => finding(values, 'request-above-use'));
    const hints = await executeCommand('vscode.executeInlayHintProvider', values.uri, new vscode.Range(0, 0, 99, 0));
    assert.match(JSON.stringify(hints), /uses 60m in prod/);
    const editor = await vscode.window.showTextDocument(values, { viewColumn: 1 });
    assert.equal(await preselectedAt(editor, '250m'), 'Right-size checkout: CPU 250m → 60m (saves 3.04 CPU)');
    await drive('press', 'Enter');
    await eventually('the finding to go', () => !finding(values, 'request-above-use'));
    assert.match(values.getText(), /cpu: 60m\n/);
    await eventually('the picture', async () => {
      await executeCommand('editor.action.showHover');
      return (await drive('countPictures')) === '1';
    });
  },

  async "ranks the example's made-up use in the report, and right-sizes its environment"() {
    const search = await open('measured/search.yaml');
    await executeCommand('kubeHeadroom.showReport');
    await reportShows(/^Overview › prod/);
    await drive('clickCrumb', 'Overview');
    await reportShows(/At risk\s+search .*indexer was OOMKilled at a limit of 512Mi[^]*made-up data/);
    await drive('clickLink', 'Right-size an environment');
    await drive('answer', 'Right-size Deployment search: saves 2.4 CPU');
    await eventually('the edit', () => search.getText().includes('cpu: 200m'));
    await reportShows(/No risks were found\. No request is far above measured usage\./);
  },

  async "traces an unsaved edit of a Helmfile's values, and fixes one environment alone"() {
    const files = {
      'helmfile.yaml.gotmpl': `environments:
  east: { values: [east.yaml] }
  west: { values: [west.yaml] }
---
releases:
  - { name: till, namespace: tills, chart: ../gitops/checkout, values: [till.yaml.gotmpl] }
`,
      'east.yaml': 'pods: 2\nmemory: 128Mi\n',
      'west.yaml': 'pods: 3\nmemory: 128Mi\n',
      'till.yaml.gotmpl': `replicas: {{ .Values.pods }}
resources:
  requests:
    {{- if eq .Environment.Name "west" }}
    cpu: 300m
    {{- else }}
    cpu: 200m
    {{- end }}
    memory: {{ .Values.memory }}
`,
    };
    await vscode.workspace.saveAll();
    for (const [name, text] of Object.entries(files))
      await vscode.workspace.fs.writeFile(inWorkspace(`tills/${name}`), Buffer.from(text));
    const template = await open('tills/till.yaml.gotmpl');
    const hintShows = (pattern) =>
      eventually(`a hint to show ${pattern}`, async () => {
        const hints = await executeCommand(
          'vscode.executeInlayHintProvider',
          template.uri,
          new vscode.Range(0, 0, 9, 0),
        );
        return hints.some(({ label }) => pattern.test(label));
      });
    await hintShows(/2–3 pods/);
    await replace(template, '300m', '300Mi');
    const typo = await eventually('the typo', () =>
      findings(template).find(({ message }) => message.includes('300Mi')),
    );
    assert.equal(template.getText(typo.range), '300Mi');
    await replace(template, '300Mi', '300m');

    const west = await open('tills/west.yaml');
    await replace(west, '128Mi', '1Gi');
    const { range, message } = await eventually('the error', () => finding(west, 'request-exceeds-limit'));
    assert.equal(west.getText(range), '1Gi');
    assert.match(message, /\(in west\)$/);
    assert.ok(west.isDirty);
    const fix = await eventually('the fix', async () =>
      (await executeCommand('vscode.executeCodeActionProvider', west.uri, range)).find(({ title }) =>
        /^Lower/.test(title),
      ),
    );
    assert.deepEqual(
      fix.edit.entries().map(([uri]) => uri.path),
      [west.uri.path],
    );
    assert.ok(await vscode.workspace.applyEdit(fix.edit));
    assert.equal(west.getText(), 'pods: 3\nmemory: 256Mi\n');
    await eventually('the error to go', () => !finding(west, 'request-exceeds-limit'));
    assert.equal(template.getText(), files['till.yaml.gotmpl']);
    await eventually('both environments', async () => {
      const [hover] = await executeCommand(
        'vscode.executeHoverProvider',
        template.uri,
        positionOf(template, 'resources'),
      );
      return [/east.*200m.*128Mi/, /west.*300m.*256Mi/].every((row) => row.test(hover?.contents[0].value));
    });
  },

  async 'confirms one assumption with a quick fix, and corrects another in Set Up Environments'() {
    const oversized = 'replicas: 2\nresources:\n  requests: { memory: 1Gi }\n';
    for (const [folder, name] of Object.entries({ ledger: 'north', kiosk: 'south' })) {
      await vscode.workspace.fs.writeFile(inWorkspace(`${folder}/envs/${name}/values.yaml`), Buffer.from(oversized));
      await vscode.workspace.fs.copy(inWorkspace('gitops/checkout'), inWorkspace(`${folder}/chart`));
      await vscode.workspace.fs.delete(inWorkspace(`${folder}/chart/values-prod.yaml`));
    }
    const findWith = (document, severity) =>
      findings(document).find((found) => found.code === 'request-exceeds-limit' && found.severity === severity);
    const { Error, Warning } = vscode.DiagnosticSeverity;

    const north = await open('ledger/envs/north/values.yaml');
    const { range } = await eventually('the warning', () => findWith(north, Warning));
    const { command } = await eventually('the quick fix', async () =>
      (await executeCommand('vscode.executeCodeActionProvider', north.uri, range)).find(({ title }) =>
        title.startsWith('Confirm that envs/north/values.yaml'),
      ),
    );
    await executeCommand(command.command, ...command.arguments);
    await eventually('the warning to become an error', () => findWith(north, Error));

    const south = await open('kiosk/envs/south/values.yaml');
    await eventually('the other warning', () => findWith(south, Warning));
    void executeCommand('kubeHeadroom.setUpEnvironments');
    await drive('pick', 'kiosk/envs/south/values.yaml');
    await drive('pick', 'Choose its environment');
    await drive('pick', 'Another environment');
    await drive('enter', 'The name of the environment|prod-south');
    await drive('pick', 'Write .kube-headroom.yaml');
    const { message } = await eventually('the other error', () => findWith(south, Error));
    assert.match(message, /\(in prod-south\)$/);
  },

  async 'offers Cancel while a fetch hangs'() {
    const silent = createServer(() => undefined);
    await once(silent.listen(0, '127.0.0.1').unref(), 'listening');
    const kustomization = `resources: ['http://127.0.0.1:${silent.address().port}/shop.git//base?ref=main']\n`;
    await vscode.workspace.fs.writeFile(inWorkspace('remote/kustomization.yaml'), Buffer.from(kustomization));
    const document = await open('remote/kustomization.yaml');
    await eventually('the notice', () => finding(document, 'not-rendered'));
    await executeCommand('notifications.clearAll');
    const fetching = executeCommand('kubeHeadroom.fetch');
    await eventually('the progress', async () =>
      /Finished 0 of 1\. Waiting for/.test(await drive('readNotifications')),
    );
    await drive('clickButton', 'Cancel');
    await fetching;
    await eventually('the result', async () => (await drive('readNotifications')).includes('The fetch was cancelled'));
  },
};
