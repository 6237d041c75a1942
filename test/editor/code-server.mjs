// VS Code in a browser, with the packaged extension installed.
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { requireProgram } from '../support/programs.mjs';

export const QUIET_WINDOW = {
  'workbench.startupEditor': 'none',
  'chat.disableAIFeatures': true,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'files.autoSave': 'off',
  'git.enabled': false,
};

export function codeServerPath() {
  return requireProgram('code-server', "conda-forge's code-server");
}

export async function startCodeServer(
  home,
  { settings = {}, viewport = { width: 1280, height: 800 }, scale = 1 } = {},
) {
  const program = codeServerPath();
  const executablePath = requireProgram('chromium', 'Chromium');
  // code-server needs its own Node, which stands beside it.
  const PATH = [dirname(realpathSync(program)), process.env.PATH].join(delimiter);
  // VSCODE_CLI keeps a login shell from replacing that PATH.
  const env = {
    ...process.env,
    PATH,
    VSCODE_CLI: '1',
    EXTENSIONS_GALLERY: '{}',
    XDG_CONFIG_HOME: home,
    XDG_DATA_HOME: home,
  };
  const folders = ['--user-data-dir', join(home, 'user'), '--extensions-dir', join(home, 'extensions')];
  mkdirSync(join(home, 'user/User'), { recursive: true });
  writeFileSync(join(home, 'user/User/settings.json'), JSON.stringify({ ...QUIET_WINDOW, ...settings }));
  execFileSync(program, [...folders, '--install-extension', resolve('kube-headroom.vsix')], { env });

  const switches = ['telemetry', 'update-check', 'workspace-trust', 'proxy'].map((name) => `--disable-${name}`);
  const server = spawn(program, [...folders, '--bind-addr', '127.0.0.1:0', '--auth', 'none', ...switches], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const stopServer = () => process.kill(-server.pid, 'SIGKILL');
  process.once('exit', stopServer);
  let host;
  for await (const line of createInterface({ input: server.stdout }))
    if ((host = /listening on http:\/\/([\d.:]+)/.exec(line)?.[1])) break;
  if (!host) throw new Error('code-server ended before it was listening.');
  server.stdout.resume();

  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  const page = await browser.newPage({ viewport, deviceScaleFactor: scale });
  return {
    page,
    open(folder, payload) {
      const pairs = Object.entries(payload).map(([key, path]) => [key, `vscode-remote://${host}${path}`]);
      return page.goto(
        `http://${host}/?folder=${encodeURIComponent(folder)}&payload=${encodeURIComponent(JSON.stringify(pairs))}`,
      );
    },
    openEmpty: () => page.goto(`http://${host}/?ew=true`),
    async stop() {
      await browser.close();
      process.off('exit', stopServer);
      stopServer();
    },
  };
}

/** The page inside the report's webview. */
export function reportFrame(page) {
  return page.frameLocator('iframe.webview').frameLocator('#active-frame');
}

export async function runCommand(page, title) {
  await page.keyboard.press('F1');
  await page.locator('.quick-input-widget input:focus').waitFor();
  await page.keyboard.type(title);
  await page.locator('.quick-input-list .monaco-list-row.focused').getByText(title).first().waitFor();
  await page.keyboard.press('Enter');
}
