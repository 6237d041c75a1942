// What a whole check said. It is said again only while every file and program that it rested on is as it was.
import { flatMapTask, finish } from '../base/task';
import { realPathOf, settingsAbove, stampOf, statOf } from './disk';
import { FileListing } from './listing';
import { contentsOf } from './named-inputs';
import { toEnginePath } from './paths';
import { versionsOf, type ProgramUse } from './program-version';
import { hashOfFile, readCached, sha256, writeCached } from './render-cache';
import { repositoriesAround } from './repositories';
import type { RunOptions } from './run-program';

/** All that a check has read, or looked for. */
export interface Footprint {
  readonly roots: readonly string[];
  readonly files: readonly string[];
  /** Those that were read whole. */
  readonly folders: readonly string[];
  readonly programs: readonly ProgramUse[];
}

export interface Verdict {
  readonly text: string;
  readonly complaints: readonly string[];
  readonly exitCode: number;
}

type Limits = Omit<RunOptions, 'folder'>;

/** `question` is all else that the verdict depends on, as plain data. */
export async function recallVerdict(question: unknown, limits: Limits): Promise<Verdict | undefined> {
  const cached = readCached(keyOf(question));
  if (!cached) return undefined;
  const { footprint, verdict } = JSON.parse(cached.output) as { footprint: Footprint; verdict: Verdict };
  return cached.versions === (await fingerprintOf(footprint, limits)) ? verdict : undefined;
}

/** `isCurrent` says whether the files are still as the check has read them. */
export async function keepVerdict(
  question: unknown,
  limits: Limits,
  footprint: Footprint,
  verdict: Verdict,
  isCurrent: () => boolean,
): Promise<void> {
  const versions = await fingerprintOf(footprint, limits);
  if (versions !== undefined && isCurrent())
    writeCached(keyOf(question), { versions, output: JSON.stringify({ footprint, verdict }) });
}

/** Another build of this program may judge otherwise. */
function keyOf(question: unknown): string {
  return sha256(JSON.stringify([question, stampOf(statOf(toEnginePath(process.argv[1] ?? '')))]));
}

async function fingerprintOf(
  { roots, files, folders, programs }: Footprint,
  limits: Limits,
): Promise<string | undefined> {
  const asked = Promise.all(programs.map(({ choices, folder }) => versionsOf(choices, { ...limits, folder })));
  const listing = new FileListing(roots);
  finish(listing.relist(new Set(roots)));
  const onDisk = [
    [...listing.paths].sort(),
    finish(flatMapTask(roots, settingsAbove)),
    repositoriesAround(roots),
    files.map((path) => [hashOfFile(path), realPathOf(path)]),
    folders.map((folder) => finish(contentsOf(folder)).files),
  ];
  const versions = await asked;
  return versions.includes(undefined) ? undefined : sha256(JSON.stringify([onDisk, versions]));
}
