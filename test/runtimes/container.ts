// Stands in for a container: a folder with a program that prints its sizes, started as a manifest says.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll } from 'vitest';
import { parse, stringify } from 'yaml';
import { tryParseQuantity, UNIT } from '../../server/src/kubernetes/quantity';
import { writeFiles } from '../support/on-disk';

export const bytesOf = (quantity) => Number(tryParseQuantity(quantity).nanos / UNIT);

/** A Pod. A `command` or `args` in one string is split at its spaces. */
export function manifestOf(image, { env = {}, command = undefined, args = undefined, limit = '512Mi' }) {
  const words = (line) => (typeof line === 'string' ? line.split(' ') : line);
  const container = {
    name: 'app',
    image: image.name,
    env: Object.entries(env).map(([name, value]) => ({ name, value })),
    command: words(command),
    args: words(args),
    resources: { limits: { cpu: 1, memory: limit } },
  };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, spec: { containers: [container] } };
  return stringify(pod, { version: '1.1' });
}

/**
 * Builds an image for the tests of a file. `build` gets the means to run a compiler, and returns the files to add.
 * No cgroup is made, so a script among them tells its runtime of the limit, which it finds in $LIMIT.
 */
export function useImage({ name, entrypoint, defaultArgs = [], alignment = 0, build }) {
  let folder;
  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'kh-runtime-'));
    cpSync('test/runtimes/programs', folder, { recursive: true });
    const remove = () => rmSync(folder, { recursive: true, force: true });
    const compile = (program, args, env = {}) =>
      execFileSync(program, args, { cwd: folder, env: { ...process.env, ...env }, encoding: 'utf8' });
    try {
      writeFiles(folder, build(compile), 0o755);
    } catch (error) {
      remove();
      throw error;
    }
    return remove;
  });

  /** `sizes` are those that the program prints, and undefined if it does not start. */
  async function run(manifest) {
    const [{ env, command, args, resources }] = parse(manifest, { version: '1.1' }).spec.containers;
    const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
    const [program, ...rest] = [...(command ?? entrypoint), ...(args ?? (command ? [] : defaultArgs))].map((word) =>
      word.replace(/\$\((\w+)\)/g, (whole, name) => variables[name] ?? whole),
    );
    const LIMIT = String(bytesOf(resources.limits.memory));
    const child = spawn(program, rest, { cwd: folder, env: { PATH: `${folder}:/usr/bin:/bin`, LIMIT, ...variables } });
    const [output, errors] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    const printed = [...output.matchAll(/^(\w+) (\d+)$/gm)].map(([, key, size]) => [key, Number(size)]);
    const sizes = printed.length > 0 ? Object.fromEntries(printed) : undefined;
    return { sizes, log: `${manifest}\n${output}${errors}`.slice(0, 1500) };
  }

  return { name, alignment, run };
}

export const script = (...lines) => ['#!/bin/sh', ...lines, ''].join('\n');
