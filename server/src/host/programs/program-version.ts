import { findAncestor } from '../../base/paths';
import { REAL_DISK, stampOf } from '../files/disk';
import { findProgram } from './find-program';
import { runProgram, type RunOptions } from './run-program';

const ARGUMENTS = new Map([
  ['helm', ['version', '--short']],
  ['kustomize', ['version']],
  ['kubectl', ['version', '--client']],
]);
/** A version manager's shim runs the version that the nearest of these names. */
const PIN_FILES = ['.tool-versions', 'mise.toml', '.mise.toml', 'mise.local.toml'];
/** The editor runs for days, and a program may be upgraded meanwhile. */
const TRUSTED_MS = 60_000;

const known = new Map<string, unknown>();
let knownSince = 0;

function remembered<T>(key: string, find: () => T): T {
  if (performance.now() - knownSince > TRUSTED_MS) {
    known.clear();
    knownSince = performance.now();
  }
  if (!known.has(key)) known.set(key, find());
  return known.get(key) as T;
}

/** The programs that a run starts, each with those that may stand in for it, and where. */
export interface ProgramUse {
  readonly choices: readonly (readonly string[])[];
  readonly folder: string;
}

export async function versionsOf(choices: ProgramUse['choices'], options: RunOptions): Promise<string | undefined> {
  const versions = await Promise.all(choices.map((programs) => versionOf(programs, options)));
  return versions.includes(undefined) ? undefined : versions.join('\n');
}

/** What the first of these programs that is installed says of itself, when it is run in a folder. */
function versionOf(programs: readonly string[], options: RunOptions): Promise<string | undefined> {
  const program = programs.find(findProgram);
  if (program === undefined) return Promise.resolve(undefined);
  const file = findProgram(program) ?? '';
  const hasPin = (folder: string): boolean =>
    remembered(folder, () => PIN_FILES.some((name) => REAL_DISK.stat(`${folder}/${name}`)));
  const pinned = findAncestor(options.folder, hasPin);
  const identity = `${file} ${stampOf(REAL_DISK.stat(file)) ?? ''}`;
  return remembered(`${identity}\0${pinned ?? ''}`, async () => {
    const result = await runProgram(program, ARGUMENTS.get(program) ?? [], { ...options, signal: undefined });
    return 'output' in result ? `${identity} ${result.output}` : undefined;
  });
}
