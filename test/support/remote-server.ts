// A chart repository, git repositories and plain files, served on loopback for as long as a test lasts.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { git, PLAIN_GIT } from './git';
import { folderWith, writeFiles } from './on-disk';

/** Serves git repositories below /git, and also below /plain as a static web server would. */
export async function serveRemotes() {
  const root = folderWith();
  const entries = {};
  const server = createServer((request, response) => {
    const { pathname, search } = new URL(request.url, url);
    const file = join(root, pathname.replace(/^\/plain\/(.*?)\.git\//, '/git/$1.git/.git/'));
    remotes.requests.push(pathname);
    if (remotes.intercept?.(pathname, response, request)) return;
    if (pathname.startsWith('/git/')) void answerAsGit(root, request, response, pathname, search.slice(1));
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const remotes = {
    url,
    requests: [],
    /** A hook that returns true if it has handled the request. */
    intercept: undefined,
    addFiles: (files) => writeFiles(root, files),
    addChart(name, version, files) {
      const source = folderWith();
      writeFiles(join(source, name), {
        'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: ${version}\n`,
        ...files,
      });
      const archive = `${name}-${version}.tgz`;
      (entries[name] ??= []).push({ apiVersion: 'v2', name, version, urls: [archive] });
      writeFiles(root, { 'charts/index.yaml': JSON.stringify({ apiVersion: 'v1', entries }) });
      execFileSync('tar', ['-czf', join(root, 'charts', archive), '-C', source, name]);
    },
    /** Commits to the branch main, and returns the commit's id. */
    commit(name, files, tag?) {
      const folder = writeFiles(join(root, 'git', `${name}.git`), files);
      if (!existsSync(join(folder, '.git'))) git(folder, 'init', '--quiet', '--initial-branch=main');
      git(folder, 'add', '.');
      git(folder, 'commit', '--quiet', '--message=Change');
      if (tag) git(folder, 'tag', '--message=Release', tag);
      git(folder, 'update-server-info');
      return git(folder, 'rev-parse', 'HEAD');
    },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  onTestFinished(remotes.stop);
  return remotes;
}

async function answerAsGit(root, request, response, path, query) {
  const env = {
    ...process.env,
    ...PLAIN_GIT,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: request.headers['git-protocol'],
    PATH_INFO: path,
    QUERY_STRING: query,
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  // The git backend may answer and exit before it has read its input.
  request.pipe(backend.stdin).on('error', () => undefined);
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
}
