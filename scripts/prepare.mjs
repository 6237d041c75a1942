// npm runs this after `npm ci`, before it packs, and in the temporary clone of a git URL that it installs.
// For `npm install --global GIT_URL`, npm 10 and 11 pass --global on to the install that they start in that clone.
// That install then links the clone into the global folder, and fetches no dependencies. This undoes both mistakes.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

// npm sets this variable only for the install in a temporary clone.
if (process.env._PACOTE_NO_PREPARE_) replaceLinkToClone();
if (!existsSync('node_modules/esbuild')) {
  // Without --ignore-scripts, this script would run again.
  execSync('npm ci --global=false --location=project --include=dev --ignore-scripts', { stdio: 'inherit' });
}
await import('./build.mjs');

/** npm would unpack the package through the link and then delete the clone, which leaves no command and no error. */
function replaceLinkToClone() {
  const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  const destination = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!existsSync(destination) || realpathSync(destination) !== realpathSync('.')) return;
  unlinkSync(destination);
  mkdirSync(destination);
}
