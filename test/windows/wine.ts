// A Windows machine for one test file: a new Wine prefix with Node, the built command, a second drive and a network share.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { LspClient, RICH_CLIENT } from '../support/lsp-client.mjs';
import { CLI, folderWith, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

const NODE = 'C:\\tools\\node.exe';
const ROOTS = { 'c:': 'drive_c', 'd:': 'drive_d', '//server/share': 'dosdevices/unc/server/share' };

let prefix = '';
let environment = {};

export function useWine() {
  beforeAll(createPrefix, 300_000);
  afterAll(() => {
    if (prefix === '') return;
    // These two reach only the processes of this prefix.
    for (const flag of ['-k', '-w']) spawnSync('wineserver', [flag], { env: environment });
    fs.rmSync(prefix, { recursive: true, force: true });
  });
}

function createPrefix() {
  for (const name of ['wine', 'wineserver']) requireProgram(name, "Wine (Debian's wine and wine64)");
  for (const name of ['helm', 'kustomize', 'git']) requireProgram(name, name);
  const node = requireProgram('node.exe', "Node 20 for Windows (conda-forge's nodejs for win-64)");
  prefix = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'kh-wine-')));
  environment = {
    PATH: process.env.PATH,
    HOME: prefix,
    LC_ALL: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    // Wine must not offer to download Mono and Gecko, and must let the stand-in replace its taskkill.
    WINEDLLOVERRIDES: 'mscoree=;mshtml=;winemenubuilder.exe=;taskkill.exe=n',
  };
  const run = (program, ...args) =>
    execFileSync(program, args, { env: environment, stdio: 'ignore', timeout: 120_000 });
  run('wine', 'wineboot', '-i');
  // The services of the first boot must end, or the next command starts a second set beside them.
  run('wineserver', '-w');
  // The server stays up between two commands, and ends by itself if the suite is killed.
  run('wineserver', '-p30');
  run('wine', 'winecfg', '-v', 'win10');
  for (const folder of Object.values(ROOTS)) fs.mkdirSync(join(prefix, folder), { recursive: true });
  fs.rmSync(join(prefix, 'dosdevices/d:'), { force: true });
  fs.symlinkSync('../drive_d', join(prefix, 'dosdevices/d:'));

  // helm is on PATH as a batch shim, the way that Scoop and mise install it. The others are executables.
  writeFiles(toHostPath('c:/'), {
    'bin/helm.cmd': '@C:\\tools\\helm.exe %*\r\n',
    'tools/cli.js': fs.readFileSync(CLI),
  });
  for (const name of ['stand-in.cjs', 'relay.cjs'])
    fs.copyFileSync(`test/windows/${name}`, toHostPath(`c:/tools/${name}`));
  fs.copyFileSync(node, toHostPath(NODE));
  for (const name of ['tools/helm', 'bin/kustomize', 'bin/git', 'windows/system32/taskkill']) {
    fs.rmSync(toHostPath(`c:/${name}.exe`), { force: true });
    fs.linkSync(toHostPath(NODE), toHostPath(`c:/${name}.exe`));
  }
}

/** Replaces the Windows path in a text with the path of the same file on this machine. */
export function toHostPath(text) {
  return text.replace(/(\b[cd]:|[\\/]{2}server[\\/]share)([\\/].*)/i, (_, root, rest) =>
    join(prefix, ROOTS[root.toLowerCase().replaceAll('\\', '/')], rest.replaceAll('\\', '/')),
  );
}

/** Writes files into a folder such as `c:/repo`, which lasts as long as the test. */
export function writeWindowsFolder(folder, files) {
  onTestFinished(() => fs.rmSync(toHostPath(folder), { recursive: true, force: true }));
  return writeFiles(toHostPath(folder), files);
}

/** Runs this machine's program in place of the Windows one. Kustomize prints paths in the system's spelling, and Helm as given. */
function runOnHost({ program, args, input, cwd, env }) {
  const variables = Object.entries(env).map(([name, value]) => [name, toHostPath(value)]);
  const { status, stdout, stderr } = spawnSync(program, args.map(toHostPath), {
    cwd: toHostPath(cwd),
    env: { ...process.env, ...Object.fromEntries(variables) },
    input,
    encoding: 'utf8',
  });
  const respelled = stderr.replace(new RegExp(`${prefix}/drive_(\\w)([^':\\n]*)`, 'g'), (_, drive, rest) =>
    program === 'helm' ? `${drive}:${rest}` : `${drive.toUpperCase()}:${rest.replaceAll('/', '\\')}`,
  );
  return { status, stdout, stderr: respelled };
}

/**
 * Answers the stand-ins for the length of a test. A call for which `answer` returns undefined hangs. `running` holds the calls
 * whose process is still alive.
 */
export async function serveStandIns(answer = runOnHost) {
  const [calls, running] = [[], new Set()];
  const server = createServer((socket) => {
    socket.on('error', () => undefined);
    const lines = createInterface(socket).on('error', () => undefined);
    lines.once('line', (line) => {
      const call = JSON.parse(line);
      calls.push(call);
      running.add(call);
      socket.on('close', () => running.delete(call));
      const result = answer(call, runOnHost);
      if (result) socket.end(JSON.stringify(result));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { calls, running, env: { STAND_IN_PORT: String(server.address().port) } };
}

function buildEnvironment(env) {
  return { ...environment, WINEPATH: 'C:\\bin', ...env };
}

/** Starts the built command. Its output goes to files, since Windows' Node cannot write to a Unix pipe. */
export function startCommand(cwd, args, env = {}, nodeFlags = []) {
  const outputFolder = folderWith();
  const [stdout, stderr] = ['stdout', 'stderr'].map((name) => join(outputFolder, name));
  const descriptors = [stdout, stderr].map((file) => fs.openSync(file, 'w'));
  // Wine would derive the working directory from this machine's, in the disk's letter case and never on a share.
  const script = `process.chdir(${JSON.stringify(cwd)})`;
  writeFiles(outputFolder, { 'chdir.cjs': `if (require('worker_threads').isMainThread) ${script}` });
  const child = spawn(
    'wine',
    [NODE, ...nodeFlags, '--require', `Z:${outputFolder}/chdir.cjs`, 'C:\\tools\\cli.js', ...args],
    {
      env: { ...buildEnvironment(env), NODE_OPTIONS: '--require C:/tools/stand-in.cjs' },
      stdio: ['ignore', ...descriptors],
    },
  );
  descriptors.forEach((descriptor) => fs.closeSync(descriptor));
  const result = once(child, 'exit').then(([status]) => ({
    status,
    stdout: fs.readFileSync(stdout, 'utf8'),
    stderr: fs.readFileSync(stderr, 'utf8'),
  }));
  return { child, result };
}

/** Runs `check`, and adds "file:line rule" for each finding but the advice on missing values. */
export async function check(cwd, args = [], env = {}, nodeFlags = []) {
  const result = await startCommand(cwd, ['check', ...args, '--format', 'json'], env, nodeFlags).result;
  if (result.stdout === '') throw new Error(`check exited with ${result.status}: ${result.stderr}`);
  const output = JSON.parse(result.stdout);
  const findings = output.diagnostics
    .filter(({ rule }) => !rule.startsWith('missing-'))
    .map(({ file, line, rule }) => `${file}:${line} ${rule}`);
  return { ...result, ...output, findings };
}

export async function startServer(rootUri, env = {}) {
  const client = new LspClient({
    command: [resolve('test/windows/relay.cjs'), NODE, 'C:\\tools\\relay.cjs', 'C:\\tools\\cli.js'],
    env: buildEnvironment({ DISPLAY: undefined, KUBE_HEADROOM_CACHE: undefined, ...env }),
  });
  onTestFinished(() => client.stop());
  const workspaceFolders = [{ uri: rootUri, name: 'root' }];
  await client.request('initialize', { processId: null, rootUri, workspaceFolders, capabilities: RICH_CLIENT });
  await client.notify('initialized', {});
  const listRules = (uri) =>
    client.diagnostics
      .get(uri)
      ?.map(({ code }) => code)
      .filter((code) => !code.startsWith('missing-'));
  return Object.assign(client, { listRules });
}
