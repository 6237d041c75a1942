// Runs the steps of action.yml as GitHub's runner does, and stands in for its API on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { PLAIN_GIT } from './git';
import { folderWith } from './on-disk';

export const TOKEN = 'token-of-the-test';
export const PULL_REQUEST = { pull_request: { number: 7, base: { ref: 'main', sha: '0'.repeat(40) } } };

export async function runAction(
  workspace,
  { inputs = {}, event = PULL_REQUEST, api = '', actionPath = resolve('.'), env = {} } = {},
) {
  const action = parse(readFileSync(join(actionPath, 'action.yml'), 'utf8'));
  const files = folderWith({ event: JSON.stringify(event), summary: '', output: '' });
  const context = new Map([['github.token', TOKEN]]);
  const expanded = (value) =>
    String(value).replace(/\$\{\{ (\S+) \}\}/g, (_, name) => {
      if (!context.has(name) && !name.startsWith('steps.')) throw new Error(`${name} is not defined`);
      return context.get(name) ?? '';
    });
  for (const name of Object.keys(inputs)) if (!action.inputs[name]) throw new Error(`There is no input ${name}`);
  for (const [name, input] of Object.entries(action.inputs))
    context.set(`inputs.${name}`, String(inputs[name] ?? expanded(input.default)));
  const ofRunner = {
    GITHUB_ACTION_PATH: actionPath,
    GITHUB_API_URL: api,
    GITHUB_REPOSITORY: 'shop/deploy',
    GITHUB_EVENT_PATH: join(files, 'event'),
    GITHUB_STEP_SUMMARY: join(files, 'summary'),
    GITHUB_OUTPUT: join(files, 'output'),
  };
  let [status, log] = [0, ''];
  for (const step of action.runs.steps) {
    if (status !== 0) break;
    const stepEnv = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, expanded(value)]));
    // The stand-in for the API runs in this process, so the step must be started asynchronously.
    const child = spawn(step.shell, ['--noprofile', '--norc', '-eo', 'pipefail', '-c', expanded(step.run)], {
      cwd: resolve(workspace, expanded(step['working-directory'] ?? '.')),
      env: { ...process.env, ...PLAIN_GIT, ...env, ...ofRunner, ...stepEnv },
    });
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    [status, log] = [code, log + stdout + stderr];
    for (const [, name, value] of readFileSync(ofRunner.GITHUB_OUTPUT, 'utf8').matchAll(/^([^=\n]+)=(.*)$/gm))
      context.set(`steps.${step.id}.outputs.${name}`, value);
  }
  const outputs = Object.fromEntries(
    Object.entries(action.outputs).map(([name, { value }]) => [name, expanded(value)]),
  );
  return { status, log, outputs, summary: readFileSync(ofRunner.GITHUB_STEP_SUMMARY, 'utf8') };
}

/** Serves the comments of pull request 7. `user` is the account that the token belongs to. */
export async function serveGithub(comments = [], user = { login: 'github-actions[bot]', type: 'Bot' }) {
  const github = { comments, writes: [], intercept: undefined, url: '' };
  const answerTo = async (request) => {
    const { pathname, searchParams } = new URL(request.url, github.url);
    const route = `${request.method} ${pathname.replace('/repos/shop/deploy/issues', '')}`;
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return [401, {}];
    if (route === 'GET /user') return user.type === 'Bot' ? [403, {}] : [200, user];
    if (route === 'GET /7/comments') {
      const [size, page] = [Math.min(100, searchParams.get('per_page') ?? 30), searchParams.get('page') ?? 1];
      return [200, comments.slice((page - 1) * size, page * size)];
    }
    const { body } = JSON.parse(await text(request));
    if (body.length > 65_536) return [422, {}];
    github.writes.push(request.method);
    if (route === 'POST /7/comments')
      return [201, comments[comments.push({ id: 1000 + comments.length, body, user }) - 1]];
    const edited = comments.find(({ id }) => route === `PATCH /comments/${id}`);
    return edited ? [200, Object.assign(edited, { body })] : [404, {}];
  };
  const server = createServer(async (request, response) => {
    if (github.intercept?.(request, response)) return;
    const [status, answer] = await answerTo(request);
    response.writeHead(status).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(github, { url: `http://127.0.0.1:${server.address().port}` });
}
