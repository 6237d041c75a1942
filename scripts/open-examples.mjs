// Opens the examples in VS Code with the extension loaded, or prints their findings where that cannot be done.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

const isWindows = process.platform === 'win32';
const hasDisplay =
  process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY || process.env.WSL_DISTRO_NAME;

function opens(editor) {
  const shown = ['examples', 'examples/measured/search.yaml', 'examples/quantities.yaml'].map((path) => resolve(path));
  const args = [`--extensionDevelopmentPath=${resolve()}`, ...shown];
  // On Windows the launcher is a batch file, which only a shell can run.
  const { status } = isWindows
    ? spawnSync([editor, ...args.map((arg) => `"${arg}"`)].join(' '), { shell: true })
    : spawnSync(editor, args);
  return status === 0;
}

if (!hasDisplay || !['code', 'code-insiders', 'codium'].some(opens)) {
  console.log(
    `${hasDisplay ? 'VS Code could not be started (is `code` on PATH?)' : 'There is no display for VS Code'}, so here is what it would show in examples/.\n`,
  );
  const { status } = spawnSync(process.execPath, ['dist/cli.js', 'check', 'examples'], { stdio: 'inherit' });
  // The examples have errors on purpose.
  process.exitCode = status === 1 ? 0 : (status ?? 2);
}
