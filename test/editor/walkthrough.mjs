// What opens or reloads a window, and so cannot be tested from inside one: the walkthrough, and the report's return.
import assert from 'node:assert/strict';
import { reportFrame, runCommand, startCodeServer } from './code-server.mjs';

/** Gives an exit code. */
export async function testWalkthrough(home) {
  const editor = await startCodeServer(home, { viewport: { width: 1400, height: 900 } });
  const { page } = editor;
  const report = reportFrame(page);
  const click = (name) => page.getByRole('button', { name, exact: true }).click();
  const workloads = () => report.locator('tbody .link').allInnerTexts();
  try {
    await editor.openEmpty();
    await page.locator('.statusbar').waitFor();
    await runCommand(page, 'Welcome: Open Walkthrough...');
    await page.locator('.quick-input-list').getByText('Get Started with Kube Headroom').click();
    await click('Open a Deployment');
    await page.locator('.squiggly-error').first().waitFor({ timeout: 60_000 });

    const completed = page.locator('.getting-started-step:has(.codicon.complete) .step-title');
    await completed.first().waitFor();
    assert.deepEqual(await completed.allInnerTexts(), ['Hover a workload']);

    await page.getByText('Edit a values file').click();
    await click('Open a Values File');
    await page.locator('.view-lines').getByText('38% of quota').waitFor();
    await page.getByText('See whether everything fits').click();
    await click('Show Capacity Report');
    await report.getByText('7 workloads in 5 environments').waitFor();
    console.log('  ✔ the walkthrough leads from an empty window to the report');

    await report.getByRole('table').getByRole('button', { name: 'staging', exact: true }).click();
    await report.getByRole('heading', { name: 'Overview › staging' }).waitFor();
    await report.getByRole('button', { name: 'Memory request' }).click();
    assert.deepEqual(await workloads(), ['web', 'mailer']);
    await Promise.all([page.waitForEvent('load'), runCommand(page, 'Developer: Reload Window')]);
    await report.getByRole('heading', { name: 'Overview › staging' }).waitFor({ timeout: 60_000 });
    assert.deepEqual(await workloads(), ['web', 'mailer']);
    console.log('  ✔ the report keeps its page and its sort through a reload');
    return 0;
  } catch (error) {
    console.error(error);
    return 1;
  } finally {
    await editor.stop();
  }
}
