// Finds the versions of helm, helmfile, kustomize and kubectl, on which a cached render depends.
import { getOrCreate } from '../../base/collections';
import { findAncestor } from '../../base/paths';
import { getStamp, REAL_DISK } from '../files/disk';
import { findProgram } from './find-program';
import { runProgram, type RunOptions } from './run-program';

const VERSION_ARGUMENTS = new Map([
  ['helm', ['version', '--short']],
  // `helmfile version` asks the network for a newer release.
  ['helmfile', ['--version']],
  ['kustomize', ['version']],
  ['kubectl', ['version', '--client']],
]);
/** A version manager's shim runs the version that the nearest of these files pins. */
const PIN_FILES = ['.tool-versions', 'mise.toml', '.mise.toml', 'mise.local.toml'];
/** Answers expire, because the editor runs for days and a program may be upgraded meanwhile. */
const CACHE_MS = 60_000;

const cache = new Map<string, unknown>();
let cacheStart = 0;

function getCached<T>(key: string, find: () => T): T {
  if (performance.now() - cacheStart > CACHE_MS) {
    cache.clear();
    cacheStart = performance.now();
  }
  return getOrCreate(cache, key, find) as T;
}

/** Returns a text that changes with any program, or undefined if one is missing or fails. Each choice lists alternatives. */
export async function readProgramVersions(
  choices: readonly (readonly string[])[],
  options: RunOptions,
): Promise<string | undefined> {
  const versions = await Promise.all(choices.map((programs) => readVersion(programs, options)));
  return versions.includes(undefined) ? undefined : versions.join('\n');
}

/** Returns the path, file stamp and version output of the first installed program. */
async function readVersion(programs: readonly string[], options: RunOptions): Promise<string | undefined> {
  const program = programs.find(findProgram);
  if (program === undefined) return undefined;
  const file = findProgram(program) ?? '';
  const hasPin = (folder: string): boolean =>
    getCached(folder, () => PIN_FILES.some((name) => REAL_DISK.stat(`${folder}/${name}`)));
  const pinFolder = findAncestor(options.folder, hasPin);
  const identity = `${file} ${getStamp(REAL_DISK.stat(file)) ?? ''}`;
  return getCached(`${identity}\0${pinFolder ?? ''}`, async () => {
    const result = await runProgram(program, VERSION_ARGUMENTS.get(program) ?? [], { ...options, signal: undefined });
    return 'output' in result ? `${identity} ${result.output}` : undefined;
  });
}
