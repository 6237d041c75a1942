import Mocha from 'mocha';
import { TESTS } from './suite';

/** VS Code calls this in its extension host. */
export function run() {
  const mocha = new Mocha({ timeout: 60_000, color: false });
  for (const [title, test] of Object.entries(TESTS)) mocha.suite.addTest(new Mocha.Test(title, test));
  return new Promise<void>((resolve, reject) => {
    mocha.run((failures) => (failures > 0 ? reject(new Error(`${failures} tests failed.`)) : resolve()));
  });
}
