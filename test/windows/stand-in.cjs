// Windows' Node loads this file first. Under the name node.exe it does nothing. A copy of Node under another name, such as
// helm.exe, stands in for that program: it sends its arguments to the test, and prints the test's answer.
const { spawnSync } = require('node:child_process');
const { openSync, readFileSync, writeSync } = require('node:fs');
const { connect } = require('node:net');
const { basename } = require('node:path');
const { text } = require('node:stream/consumers');

const program = basename(process.execPath, '.exe');
// Node has taken the first argument for a script, and made a path of it.
const args = [basename(process.argv[1] ?? ''), ...process.argv.slice(2)];

async function askTest() {
  const { GIT_INDEX_FILE, STAND_IN_PORT } = process.env;
  const input = args.includes('--index-info') ? readFileSync(0, 'utf8') : '';
  const socket = connect(Number(STAND_IN_PORT), '127.0.0.1');
  socket.write(`${JSON.stringify({ program, args, input, cwd: process.cwd(), env: { GIT_INDEX_FILE } })}\n`);
  const { status = 0, stdout = '', stderr = '' } = JSON.parse(await text(socket));
  writeSync(1, stdout);
  writeSync(2, stderr);
  process.exit(status);
}

/** Wine's own taskkill lacks /t. */
function taskkill() {
  // A pipe might never close, since wmic may start Wine's desktop process, which inherits it.
  const table = `C:/tools/processes-${process.pid}.txt`;
  const stdio = ['ignore', openSync(table, 'w'), 'ignore'];
  spawnSync('C:/windows/system32/wbem/wmic.exe', ['process', 'get', 'ParentProcessId,ProcessId'], { stdio });
  const rows = [
    ...readFileSync(table, 'utf8')
      .replaceAll('\0', '')
      .matchAll(/(\d+) +(\d+)/g),
  ];
  const doomed = new Set([args[1]]);
  for (const pid of doomed) {
    if (args.includes('/t')) for (const [, parent, child] of rows) if (parent === pid) doomed.add(child);
  }
  for (const pid of [...doomed].reverse()) {
    try {
      process.kill(Number(pid));
    } catch {
      // A wrapper ends by itself when its child does.
    }
  }
}

if (process.execArgv.includes('-c')) {
  // Node has taken git's -c for its own --check. The settings make no difference in the tests' repositories.
  const command = args.slice(args.lastIndexOf('-c') + 2);
  process.exit(spawnSync(process.execPath, command, { stdio: 'inherit' }).status);
}
if (program !== 'node') require('node:module').runMain = program === 'taskkill' ? taskkill : askTest;
