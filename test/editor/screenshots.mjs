// Takes the pictures in docs/images from a real editor.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reportFrame, startCodeServer } from './code-server.mjs';

const SETTINGS = {
  'editor.minimap.enabled': false,
  'workbench.activityBar.location': 'hidden',
  'breadcrumbs.enabled': false,
  'editor.hover.above': false,
  'editor.stickyScroll.enabled': false,
};

async function inEditor(theme, viewport, file, work) {
  const home = mkdtempSync(join(tmpdir(), 'kh-pictures-'));
  cpSync('examples', join(home, 'examples'), { recursive: true });
  const editor = await startCodeServer(home, { settings: { ...SETTINGS, 'workbench.colorTheme': theme }, viewport });
  const { page } = editor;
  await editor.open(join(home, 'examples'), { openFile: join(home, 'examples', file) });
  await page.locator('.squiggly-error').first().waitFor({ timeout: 60_000 });
  await page.keyboard.press('Control+B');
  await work(page, async (name) => {
    await page.waitForTimeout(1500);
    await page.screenshot({ path: `docs/images/${name}.png` });
  });
  await editor.stop();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}

async function run(page, command) {
  await page.keyboard.press('F1');
  await page.keyboard.type(command);
  await page.locator('.quick-input-list').getByText(command).first().waitFor();
  await page.keyboard.press('Enter');
}

async function hoverAt(page, place) {
  await page.keyboard.press('Escape');
  await page.keyboard.press('Control+G');
  await page.keyboard.type(`${place}\n`);
  await page.keyboard.press('Control+K');
  await page.keyboard.press('Control+I');
}

await inEditor('Default Dark Modern', { width: 1000, height: 600 }, 'shop/web.yaml', async (page, shoot) => {
  await hoverAt(page, '7:13');
  await shoot('quota');
  await hoverAt(page, '2:9');
  await shoot('workload');
});

for (const [theme, name] of [
  ['Default Dark Modern', 'dark'],
  ['Default Light Modern', 'light'],
]) {
  await inEditor(theme, { width: 1000, height: 1040 }, 'shop/web.yaml', async (page, shoot) => {
    await run(page, 'Show Capacity Report');
    await reportFrame(page).getByRole('table').waitFor();
    await run(page, 'Toggle Maximize Editor Group');
    await shoot(`report-${name}`);
  });
}
