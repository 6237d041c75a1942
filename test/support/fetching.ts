// A workspace with a cache and a Helm configuration of its own, for commands that contact servers in the test's process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { git, PLAIN_GIT } from './git';
import { CLI, folderWith } from './on-disk';

export function createFetchingWorkspace(files, origin = 'https://git.example.com/shop/own.git') {
  const [root, cache, home] = [folderWith(files), folderWith(), folderWith()];
  // Without a git remote, any source might be the workspace itself.
  git(root, 'init', '--quiet');
  git(root, 'remote', 'add', 'origin', origin);
  const env = {
    ...PLAIN_GIT,
    KUBE_HEADROOM_CACHE: cache,
    HELM_CACHE_HOME: home,
    HELM_CONFIG_HOME: home,
    DOCKER_CONFIG: join(home, 'docker'),
    no_proxy: '*',
  };
  // The test's servers run in this process, so the command must be started asynchronously.
  const startProgram = (program, ...args) => {
    const child = spawn(program, args, { cwd: root, env: { ...process.env, ...env } });
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { child, ended: ended.then(([stdout, stderr, [status]]) => ({ stdout, stderr, status })) };
  };
  const start = (...args) => startProgram(process.execPath, CLI, ...args);
  const run = (...args) => start(...args).ended;
  const helm = (...args) => startProgram('helm', ...args).ended;
  const json = async (command) => JSON.parse((await run(command, '--format=json')).stdout);
  const counted = async () => {
    const { workloads, notCounted } = await json('report');
    return {
      replicas: workloads.map(({ replicas }) => replicas).sort(),
      lacking: notCounted.map(({ reason }) => reason),
    };
  };
  return { root, cache, home, env, start, run, helm, json, counted };
}
