import { MAX_FILE_MEGABYTES } from '../../analysis/inputs';
import { ancestorsOf, folderOf, getRoot, toEnginePathsInText } from '../../base/paths';
import { mayHoldDeployer } from '../../deploy/declared';
import { filterOutput } from '../../deploy/output-filter';
import { STAGE, STAGED_FOLDER, type Command, type RenderJob, type RenderOutcome } from '../../render/job';
import { isFetchedPath } from '../../render/remotes';
import { cacheFolder, REAL_DISK, stampOf, type Disk } from '../files/disk';
import { paced } from '../pace';
import { resolveKubeconfig } from '../programs/find-program';
import { describeBlockedRequest, OFFLINE_VARIABLES } from '../programs/offline';
import { versionsOf } from '../programs/program-version';
import { runProgram, type RunOptions } from '../programs/run-program';
import { hasIgnoredInput, redactPrivateInputs } from './private-inputs';
import { cacheKeyOf, readCached, writeCached } from './render-cache';
import { makeScratch, putOnStage, removeScratchLater } from './stage';

export const DEFAULT_TIMEOUT_SECONDS = 30;

const LONGEST_CAUSE = 300;
const MISSING_PATH = /evalsymlink failure on '([^']+)'[^']*(?:no such file or directory|cannot find the (?:file|path))/;

/** Both are Go programs that end within a second, and spend a quarter of that on threads and on collecting garbage. */
const SHORT_LIVED = { GOGC: '400', GOMAXPROCS: '1', GOMEMLIMIT: '512MiB' };

const MOST_ATTEMPTS = 3;

export interface RenderOptions {
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
  /** Where the user works: the command's working directory, or the workspace folder. */
  readonly userFolder: string;
  readonly disk: Disk;
}

/** Makes one run, unless it was made before. If an input is written meanwhile, the output may be of neither version, and the run is repeated. */
export async function render(job: RenderJob, renderOptions: RenderOptions): Promise<RenderOutcome> {
  const { timeoutSeconds, signal, userFolder, disk } = renderOptions;
  if (job.steps.length === 0) return { failure: { cause: 'failed', message: job.gaps[0]?.reason ?? '' } };
  const env = { ...SHORT_LIVED, ...OFFLINE_VARIABLES, KUBECONFIG: resolveKubeconfig(userFolder) };
  // A fetched copy must not choose which version a shim runs, and an earlier commit's folder may be gone.
  const isUsable = !isFetchedPath(cacheFolder(), job.folder) && REAL_DISK.stat(job.folder)?.isDirectory();
  const folder = isUsable ? job.folder : userFolder;
  const options = { timeoutSeconds, signal, env, folder, maxMegabytes: MAX_FILE_MEGABYTES };
  const stamps = (): string => [...job.inputs.keys()].map((path) => stampOf(disk.stat(path))).join();
  for (let attempt = 1; ; attempt++) {
    const key = cacheKeyOf(job, disk);
    const cached = key === undefined ? undefined : readCached(key);
    if (cached && cached.versions === (await versionsFor(job, options))) return { output: cached.output };
    const before = stamps();
    const outcome = await runSteps(job, disk, options);
    const isSettled = stamps() === before;
    const hasTimedOut = 'failure' in outcome && outcome.failure.cause === 'timeout';
    if (attempt < MOST_ATTEMPTS && !hasTimedOut && !signal.aborted && !isSettled) continue;
    if ('failure' in outcome) return outcome;
    const isKeyValid = isSettled && key !== undefined && key === cacheKeyOf(job, disk);
    const { text, isCacheable } = await paced(filterOutput(outcome.output, job));
    // A deployer's values are kept whole, and a git-ignored file may have put a credential under any key.
    if (isKeyValid && isCacheable && !(mayHoldDeployer(text) && hasIgnoredInput(job, disk)))
      void keep(key, text, job, options);
    return { output: text };
  }
}

async function keep(key: string, output: string, job: RenderJob, options: RunOptions): Promise<void> {
  const versions = await versionsFor(job, options);
  if (versions !== undefined) writeCached(key, { versions, output });
}

function versionsFor({ steps, helpers = [] }: RenderJob, options: RunOptions): Promise<string | undefined> {
  const programs = steps.map(({ commands }) => commands.map(({ program }) => program));
  return versionsOf([...programs, ...helpers.map((helper) => [helper])], options);
}

async function runSteps(job: RenderJob, disk: Disk, options: RunOptions): Promise<RenderOutcome> {
  let [scratch, output] = ['', ''];
  try {
    if (job.stage.length > 0) putOnStage((scratch = makeScratch()), job.stage, disk);
    for (const { commands, into } of job.steps) {
      const outcome = await runFirstInstalled(commands, job, disk, scratch, options);
      if ('failure' in outcome) return outcome;
      ({ output } = outcome);
      if (into !== undefined) putOnStage(scratch, [{ path: into, text: output }], disk);
    }
    return { output };
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    return { failure: { cause: 'failed', message: `it could not be prepared or started (${error.message})` } };
  } finally {
    if (scratch !== '') removeScratchLater(scratch);
  }
}

async function runFirstInstalled(
  commands: readonly Command[],
  job: RenderJob,
  disk: Disk,
  scratch: string,
  options: RunOptions,
): Promise<RenderOutcome> {
  const { folder } = job;
  for (const { program, args: written } of commands) {
    const args = written.map((one) => one.replaceAll(STAGE, scratch));
    const result = await runProgram(program, args, options);
    if ('output' in result) return result;
    const { cause } = result;
    const text = getRoot(folder) === '' ? result.message : toEnginePathsInText(result.message);
    const message =
      scratch === '' ? text : text.replaceAll(STAGED_FOLDER.replace(STAGE, scratch), folder).replaceAll(scratch, '');
    if (cause === 'failed') {
      const summary = causeIn(redactPrivateInputs(message, job, disk), folder);
      return { failure: { cause, message: `${program === 'kubectl' ? 'kustomize' : program} failed: ${summary}` } };
    }
    if (cause !== 'missing') return { failure: { cause: cause === 'timeout' ? cause : 'failed', message } };
  }
  const programs = commands.map(({ program }) => program);
  const subject = programs.length > 1 ? `neither ${programs.join(' nor ')} was` : `${programs.join()} was not`;
  return { failure: { cause: 'missing', message: `${subject} found on PATH` } };
}

/** Both programs wrap the cause in layers of context, so the end says the most. A shim starts with its cause. */
function causeIn(errorText: string, folder: string): string {
  const blocked = describeBlockedRequest(errorText);
  if (blocked) return blocked;
  const start = errorText.search(/^error: /im);
  const error = errorText
    .slice(Math.max(0, start))
    .replace(/^error: /i, '')
    .replace(/\s*Use --debug.*/, '');
  const above = [...ancestorsOf(folderOf(folder))].filter((one) => one.includes('/'));
  const text = above
    .reduce((shortened, one, index) => shortened.replaceAll(`'${one}/`, `'${'../'.repeat(index + 1)}`), error)
    .replace(/\s+/g, ' ')
    .replace(/[.\s]+$/, '');
  const lost = MISSING_PATH.exec(text)?.[1];
  if (lost) return `${lost} does not exist`;
  if (text.length <= LONGEST_CAUSE) return text;
  return start < 0 ? `${text.slice(0, LONGEST_CAUSE)}…` : `…${text.slice(-LONGEST_CAUSE)}`;
}
