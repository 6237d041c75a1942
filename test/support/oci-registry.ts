// A real OCI registry on loopback, for as long as a test lasts.
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { folderWith, writeFiles } from './on-disk';
import { requireProgram } from './programs.mjs';

export const LOGIN = { user: 'ci', password: 'open-sesame' };
/** The registry takes only bcrypt. This is the output of `htpasswd -nbB ci open-sesame`. */
const HTPASSWD = 'ci:$2y$05$3eekL0.1jJ/pROp6Hp26Seo/YL4tyYmtS0SSP4zaPgI1NMgG9VwxS';
const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';

export async function startRegistry({ requiresLogin = false } = {}) {
  requireProgram('docker-registry', "Debian's docker-registry");
  const root = folderWith({ htpasswd: HTPASSWD });
  const host = `127.0.0.1:${await findFreePort()}`;
  const config = {
    version: '0.1',
    storage: { inmemory: {} },
    http: { addr: host },
    ...(requiresLogin && { auth: { htpasswd: { realm: 'test', path: join(root, 'htpasswd') } } }),
  };
  writeFiles(root, { 'config.yaml': JSON.stringify(config) });
  const registry = spawn('docker-registry', ['serve', join(root, 'config.yaml')], { stdio: 'ignore' });
  onTestFinished(() => void registry.kill());
  const authorization = `Basic ${btoa(`${LOGIN.user}:${LOGIN.password}`)}`;
  const send = (url, method, body?, type = 'application/octet-stream') =>
    fetch(new URL(url, `http://${host}`), { method, body, headers: { authorization, 'content-type': type } });
  await expect.poll(() => send('/v2/', 'GET').then(({ status }) => status, String)).toBe(200);

  const upload = async (repository, mediaType, content) => {
    const digest = `sha256:${createHash('sha256').update(content).digest('hex')}`;
    const location = (await send(`/v2/${repository}/blobs/uploads/`, 'POST')).headers.get('location');
    expect((await send(`${location}&digest=${digest}`, 'PUT', content)).status).toBe(201);
    return { mediaType, digest, size: Buffer.byteLength(content) };
  };
  return {
    host,
    /** Pushes charts/web under some tags, and returns the digest of its manifest. */
    async pushChart(version, files, tags = [version]) {
      const metadata = JSON.stringify({ apiVersion: 'v2', name: 'web', version });
      const source = folderWith();
      writeFiles(join(source, 'web'), { 'Chart.yaml': metadata, ...files });
      execFileSync('tar', ['-czf', 'web.tgz', 'web'], { cwd: source });
      const archive = readFileSync(join(source, 'web.tgz'));
      const manifest = JSON.stringify({
        schemaVersion: 2,
        mediaType: MANIFEST_TYPE,
        config: await upload('charts/web', 'application/vnd.cncf.helm.config.v1+json', metadata),
        layers: [await upload('charts/web', 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', archive)],
      });
      for (const tag of tags)
        expect((await send(`/v2/charts/web/manifests/${tag}`, 'PUT', manifest, MANIFEST_TYPE)).status).toBe(201);
      return `sha256:${createHash('sha256').update(manifest).digest('hex')}`;
    },
  };
}

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
