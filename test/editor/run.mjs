// Runs suite.ts against the packaged extension: in code-server where that is on PATH, and otherwise in a downloaded VS Code.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { downloadAndUnzipVSCode, runTests, runVSCodeCommand } from '@vscode/test-electron';
import { build } from 'esbuild';
import { chromium, errors } from 'playwright-core';
import { findProgram, requireProgram } from '../support/programs.mjs';
import { startGuardedStore, TOKEN } from './guarded-store.mjs';
import { testWalkthrough } from './walkthrough.mjs';
import { codeServerPath, QUIET_WINDOW, reportFrame, startCodeServer } from './code-server.mjs';

const TIME_LIMIT_MS = 420_000;
/** The default of `editor.quickSuggestionsDelay`. */
const QUICK_SUGGESTIONS_DELAY_MS = 10;

const home = realpathSync(mkdtempSync(join(tmpdir(), 'kh-editor-')));
const [workspace, host] = ['workspace', 'host'].map((name) => join(home, name));
let windowOf;

const findDialog = (page) => page.locator('.quick-input-widget');

/** An extension cannot reach into a webview or a dialog, so the suite asks this process to. */
const ACTIONS = {
  clickInReport: (page, name) =>
    reportFrame(page).getByRole('table').getByRole('button', { name, exact: true }).click(),
  pressInReport: (page, name) => reportFrame(page).getByRole('table').getByRole('button', { name }).press('Enter'),
  readReport: (page) => reportFrame(page).locator('main').innerText(),
  clickCrumb: (page, name) => reportFrame(page).getByRole('heading').getByRole('button', { name }).click(),
  clickLink: (page, name) => reportFrame(page).getByRole('button', { name }).click(),
  readHover: (page) => page.locator('.monaco-hover:visible').first().innerText(),
  clickInHover: (page, text) => page.locator('.monaco-hover:visible').getByText(text).click(),
  readNotifications: async (page) => (await page.locator('.notification-toast').allInnerTexts()).join('\n'),
  /** Returns after the editor has asked for completions, since a timer that is set later with its delay fires later. */
  type: async (page, character) => {
    await page.keyboard.type(character);
    await page.evaluate((delay) => new Promise((resolve) => setTimeout(resolve, delay)), QUICK_SUGGESTIONS_DELAY_MS);
  },
  waitForSuggestions: (page) => page.locator('.suggest-widget.visible .monaco-list-row.focused').waitFor(),
  readSuggestions: async (page) => (await page.locator('.suggest-widget.visible').allInnerTexts()).join(),
  /** Narrows the report, and returns the figures that are cut off, broken, or less than 6 pixels from a neighbour. */
  findCrampedFigures: (page, width) =>
    reportFrame(page)
      .locator('main')
      .evaluate(async (main, pixels) => {
        const { document, frameElement, requestAnimationFrame } = globalThis;
        frameElement.style.width = `${pixels}px`;
        await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
        const figures = [...main.querySelectorAll('.figures td:not(:first-child)')].map((cell) => {
          const range = document.createRange();
          range.selectNodeContents(cell);
          return { text: cell.textContent, box: range.getBoundingClientRect(), lines: range.getClientRects().length };
        });
        const isClose = (one, other) =>
          one.top < other.bottom - 1 &&
          other.top < one.bottom - 1 &&
          one.left < other.right + 6 &&
          other.left < one.right + 6;
        const cramped = figures.filter(
          ({ box, lines }) =>
            lines > 1 || box.right > pixels || figures.some((other) => other.box !== box && isClose(box, other.box)),
        );
        frameElement.style.width = '';
        return JSON.stringify({ count: figures.length, cramped: cramped.map(({ text }) => text) });
      }, Number(width)),
  readStatusBar: (page) => page.locator('.statusbar').innerText(),
  /** Gives nothing where no menu opens. */
  readPreselected: (page) =>
    page
      .locator('.action-widget .monaco-list-row.focused')
      .innerText({ timeout: 3000 })
      .catch((error) => (error instanceof errors.TimeoutError ? '' : Promise.reject(error))),
  press: (page, key) => page.keyboard.press(key),
  answer: async (page, text) => {
    await findDialog(page).getByText(text).first().waitFor();
    await page.keyboard.press('Enter');
  },
  pick: (page, text) => page.locator('.quick-input-list').getByText(text).first().click(),
  /** Waits for the question before the bar, and types the answer that follows it. */
  enter: async (page, text) => {
    const [question, answer] = text.split('|');
    await findDialog(page).getByText(question).first().waitFor();
    await findDialog(page).locator('input:focus').fill(answer);
    await page.keyboard.press('Enter');
  },
  /** Counts from the first call, which must come after some dialog has been shown. */
  countClosedDialogs: (page) =>
    findDialog(page).evaluate((widget) => {
      if (widget.closings !== undefined) return widget.closings;
      let wasOpen = widget.checkVisibility();
      new globalThis.MutationObserver(() => {
        if (wasOpen && !widget.checkVisibility()) widget.closings++;
        wasOpen = widget.checkVisibility();
      }).observe(widget, { attributes: true });
      return (widget.closings = 0);
    }),
  countPictures: (page) =>
    page.locator('.monaco-hover:visible img').evaluateAll((all) => all.filter((one) => one.naturalWidth > 0).length),
  readLogs: () =>
    readdirSync(home, { recursive: true })
      .filter((name) => name.endsWith('.log'))
      .map((name) => readFileSync(join(home, name), 'utf8'))
      .join(''),
  clickButton: (page, name) => page.getByRole('button', { name }).click(),
};

async function serveActions() {
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
    try {
      response.end(String(await ACTIONS[pathname.slice(1)](await windowOf(), searchParams.get('with'))));
    } catch (error) {
      response.writeHead(500).end(error.message);
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

async function prepare() {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('helmfile', "conda-forge's helmfile");
  requireProgram('git', 'git');
  cpSync('examples', workspace, { recursive: true });
  process.env.KUBE_HEADROOM_CACHE = join(home, 'cache');
  mkdirSync(join(home, 'bin'));
  cpSync('test/support/fake-kubectl.cjs', join(home, 'bin/kubectl'));
  process.env.PATH = join(home, 'bin') + delimiter + process.env.PATH;
  const store = { url: await startGuardedStore(join(home, 'store')), token: TOKEN };
  const define = { DRIVER: JSON.stringify(await serveActions()), STORE: JSON.stringify(store) };
  await build({
    entryPoints: ['test/editor/index.ts'],
    outdir: host,
    bundle: true,
    platform: 'node',
    external: ['vscode'],
    define,
    logLevel: 'error',
  });
  const manifest = {
    name: 'suite',
    version: '0.0.0',
    engines: { vscode: '^1.91.0' },
    main: 'index.js',
    extensionKind: ['workspace'],
  };
  writeFileSync(join(host, 'package.json'), JSON.stringify(manifest));
}

function testGrammar(appRoot) {
  const folder = join(appRoot, 'extensions/yaml/syntaxes');
  const paths = [...readdirSync(folder).map((name) => join(folder, name)), 'test/editor/helm.tmLanguage.json'];
  const grammars = paths.flatMap((path) => ['-g', path]);
  execFileSync(
    process.execPath,
    ['node_modules/vscode-tmgrammar-test/dist/unit.js', ...grammars, 'test/editor/grammar*.yaml'],
    { stdio: 'inherit' },
  );
}

async function inCodeServer() {
  testGrammar(join(dirname(realpathSync(codeServerPath())), '../share/code-server/lib/vscode'));
  const editor = await startCodeServer(home);
  windowOf = () => editor.page;
  await editor.page.exposeFunction('codeAutomationLog', (type, args) => {
    if (!/gallery|socket|connection|vsda|extensions cache/.test(args.join())) console.log(...args);
  });
  const exited = new Promise((settle) => editor.page.exposeFunction('codeAutomationExit', settle));
  await editor.open(workspace, { extensionDevelopmentPath: host, extensionTestsPath: join(host, 'index.js') });
  const code = await exited;
  await editor.stop();
  return code || (await testWalkthrough(join(home, 'windows')));
}

async function inDesktop() {
  const vscodeExecutablePath = await downloadAndUnzipVSCode().catch((error) => {
    throw new Error(
      `VS Code could not be downloaded (${error.message}). Put code-server and chromium on PATH instead; .ci/run shows how.`,
    );
  });
  const folders = [`--user-data-dir=${join(home, 'user')}`, `--extensions-dir=${join(home, 'extensions')}`];
  mkdirSync(join(home, 'user/User'), { recursive: true });
  writeFileSync(join(home, 'user/User/settings.json'), JSON.stringify(QUIET_WINDOW));
  await runVSCodeCommand([...folders, '--install-extension', resolve('kube-headroom.vsix')]);
  let browser;
  windowOf = async () => {
    const [port] = readFileSync(join(home, 'user/DevToolsActivePort'), 'utf8').split('\n');
    browser ??= await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
    return browser.contexts()[0].pages()[0];
  };
  const launchArgs = [workspace, ...folders, '--remote-debugging-port=0'];
  return runTests({
    vscodeExecutablePath,
    launchArgs,
    extensionDevelopmentPath: host,
    extensionTestsPath: join(host, 'index.js'),
  });
}

setTimeout(() => {
  console.error(`The editor suite did not end within ${TIME_LIMIT_MS / 1000} s.`);
  process.exit(1);
}, TIME_LIMIT_MS).unref();
await prepare();
const code = await (findProgram('code-server') ? inCodeServer() : inDesktop());
rmSync(home, { recursive: true, force: true, maxRetries: 5 });
process.exit(code);
