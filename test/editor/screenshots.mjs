// Takes the pictures in docs/images from a real editor, for the manual and the walkthrough.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { requireProgram } from '../support/programs.mjs';
import { reportFrame, runCommand, startCodeServer } from './code-server.mjs';

const SETTINGS = {
  'editor.minimap.enabled': false,
  'workbench.activityBar.location': 'hidden',
  'editor.hover.above': false,
  'editor.stickyScroll.enabled': false,
  'editor.occurrencesHighlight': 'off',
};
const WIDTH = 820;
const TITLE_BAR = 35;

async function takePictures(theme, suffix) {
  const home = mkdtempSync(join(tmpdir(), 'kh-pictures-'));
  let folder = join(home, 'examples');
  cpSync('examples', folder, { recursive: true });
  const editor = await startCodeServer(home, { settings: { ...SETTINGS, 'workbench.colorTheme': theme } });
  const { page } = editor;
  const { keyboard } = page;
  const resize = (height, width = WIDTH) => page.setViewportSize({ width, height: height + TITLE_BAR });
  const shoot = async (name) => {
    await page.waitForTimeout(1500);
    const clip = {
      x: 0,
      y: TITLE_BAR,
      width: page.viewportSize().width,
      height: page.viewportSize().height - TITLE_BAR,
    };
    const path = `docs/images/${name}-${suffix}.png`;
    await page.screenshot({ path, clip });
    // The walkthrough's pictures are a third of the packaged extension.
    execFileSync(requireProgram('optipng', "Debian's optipng"), ['-quiet', path]);
  };
  const openAt = async (file, place, height, width) => {
    await resize(height, width);
    await editor.open(folder, { openFile: join(folder, file) });
    await page.locator('.statusbar').getByText('Burstable').or(page.locator('.squiggly-error')).first().waitFor();
    if (await page.locator('.part.sidebar').isVisible()) await keyboard.press('Control+B');
    await keyboard.press('Control+G');
    await keyboard.type(`${place}\n`);
    await page.waitForTimeout(1500);
  };

  await openAt('gitops/checkout/values-prod.yaml', '5:3', 350);
  await runCommand(page, 'Show or Focus Hover');
  await shoot('values');
  await openAt('shop/web.yaml', '2:9', 330);
  await runCommand(page, 'Show or Focus Hover');
  await shoot('hover');
  await openAt('measured/search.yaml', '23:24', 500);
  await runCommand(page, 'Show or Focus Hover');
  await shoot('usage');
  await openAt('quantities.yaml', '20:24', 420);
  await keyboard.press('Control+.');
  await shoot('fix');

  await keyboard.press('Escape');
  await resize(450);
  await runCommand(page, 'Show Capacity Report');
  await reportFrame(page).getByText('in 5 environments').waitFor();
  await runCommand(page, 'Toggle Maximize Editor Group');
  await shoot('report');

  // A folder of its own starts with no editors open.
  folder = join(home, 'shop');
  cpSync('examples', folder, { recursive: true });
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  for (const args of [['init'], ['add', '.'], ['commit', '--no-gpg-sign', '-m', 'Examples']])
    execFileSync('git', [...identity, ...args], { cwd: folder, stdio: 'ignore' });
  await openAt('gitops/checkout/values-prod.yaml', '5:12', 480, 1100);
  await keyboard.press('Backspace');
  await keyboard.type('40');
  await runCommand(page, 'Show Changes on This Branch');
  await reportFrame(page).getByText('no longer fits').waitFor();
  await shoot('changes');
  await editor.stop();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}

await takePictures('Default Dark Modern', 'dark');
await takePictures('Default Light Modern', 'light');
