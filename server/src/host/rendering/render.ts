import { MAX_FILE_MEGABYTES } from '../../analysis/inputs';
import { getFolder, getRoot, listAncestors, toEnginePathsInText } from '../../base/paths';
import { mayHoldDeployer } from '../../deploy/declarations';
import { filterOutput } from '../../deploy/output-filter';
import { STAGE, STAGED_FOLDER, type ProgramCommand, type RenderJob, type RenderOutcome } from '../../render/job';
import { isFetchedPath } from '../../render/remotes';
import { toWorkingTree } from '../../targets/pins';
import { getCacheFolder, getStamp, REAL_DISK, type Disk } from '../files/disk';
import { runInSlices } from '../pace';
import { resolveKubeconfig } from '../programs/find-program';
import { describeBlockedRequest, OFFLINE_VARIABLES } from '../programs/offline';
import { readProgramVersions } from '../programs/program-version';
import { runProgram, type RunOptions } from '../programs/run-program';
import { hasIgnoredInput, redactPrivateInputs } from './private-inputs';
import { computeCacheKey, readCached, writeCached } from './render-cache';
import { runWithSchemaCheck } from './schema-check';
import { parseSchemaErrors } from './schema-errors';
import { createTempFolder, removeTempFolderLater, writeStagedFiles } from './stage';

export const DEFAULT_TIMEOUT_SECONDS = 30;

const MAX_ATTEMPTS = 3;
const MAX_CAUSE_LENGTH = 300;
const MISSING_PATH = /evalsymlink failure on '([^']+)'[^']*(?:no such file or directory|cannot find the (?:file|path))/;

/** helm and kustomize end within a second, and by default spend a quarter of that on threads and garbage collection. */
const GO_VARIABLES = { GOGC: '400', GOMAXPROCS: '1', GOMEMLIMIT: '512MiB' };

export interface RenderOptions {
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
  /** The folder in which the user works: the command's working directory, or the workspace folder. */
  readonly userFolder: string;
  readonly disk: Disk;
}

/** Runs a job, unless its output is cached. The job is repeated if an input is written while it runs. */
export async function render(job: RenderJob, renderOptions: RenderOptions): Promise<RenderOutcome> {
  const { timeoutSeconds, signal, userFolder, disk } = renderOptions;
  if (job.output !== undefined) return { output: (await runInSlices(filterOutput(job.output, job))).text };
  if (job.steps.length === 0) return { failure: { cause: 'failed', message: job.gaps[0]?.reason ?? '' } };
  const env = { ...GO_VARIABLES, ...OFFLINE_VARIABLES, KUBECONFIG: resolveKubeconfig(userFolder) };
  // A fetched copy must not choose which version a shim runs, and an earlier commit's folder may be gone.
  const isUsable = !isFetchedPath(getCacheFolder(), job.folder) && REAL_DISK.stat(job.folder)?.isDirectory();
  const folder = isUsable ? job.folder : userFolder;
  const options = { timeoutSeconds, signal, env, folder, maxMegabytes: MAX_FILE_MEGABYTES };
  const readStamps = (): string => [...job.inputs.keys()].map((path) => getStamp(disk.stat(path))).join();
  for (let attempt = 1; ; attempt++) {
    const key = computeCacheKey(job, disk);
    const cached = key === undefined ? undefined : readCached(key);
    if (cached && cached.versions === (await readVersions(job, options)))
      return { output: cached.output, violations: cached.violations };
    const before = readStamps();
    const outcome = await runWithSchemaCheck(job, disk, (version) => runSteps(version, disk, options));
    const areInputsUnchanged = readStamps() === before;
    const hasTimedOut = 'failure' in outcome && outcome.failure.cause === 'timeout';
    if (attempt < MAX_ATTEMPTS && !hasTimedOut && !signal.aborted && !areInputsUnchanged) continue;
    if ('failure' in outcome) return outcome;
    const { violations } = outcome;
    const isKeyValid = areInputsUnchanged && key !== undefined && key === computeCacheKey(job, disk);
    const { text, isCacheable } = await runInSlices(filterOutput(outcome.output, job));
    // A deployer's values are kept whole, and a git-ignored file may have put a credential under any key.
    if (isKeyValid && isCacheable && !((job.isRawOutput ?? mayHoldDeployer(text)) && hasIgnoredInput(job, disk)))
      void readVersions(job, options).then((versions) => {
        if (versions !== undefined) writeCached(key, { versions, output: text, violations });
      });
    return { output: text, violations };
  }
}

function readVersions({ steps, helpers = [] }: RenderJob, options: RunOptions): Promise<string | undefined> {
  const programs = steps.map(({ commands }) => commands.map(({ program }) => program));
  return readProgramVersions([...programs, ...helpers.map((helper) => [helper])], options);
}

async function runSteps(job: RenderJob, disk: Disk, options: RunOptions): Promise<RenderOutcome> {
  let [stagingFolder, output] = ['', ''];
  try {
    if (job.stage.length > 0) writeStagedFiles((stagingFolder = createTempFolder()), job.stage, disk);
    for (const { commands, into } of job.steps) {
      const outcome = await runFirstInstalled(commands, job, disk, stagingFolder, options);
      if ('failure' in outcome) return outcome;
      ({ output } = outcome);
      if (into !== undefined) writeStagedFiles(stagingFolder, [{ path: into, text: output }], disk);
    }
    return { output };
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    return { failure: { cause: 'failed', message: `rendering could not be started (${error.message})` } };
  } finally {
    if (stagingFolder !== '') removeTempFolderLater(stagingFolder);
  }
}

async function runFirstInstalled(
  commands: readonly ProgramCommand[],
  job: RenderJob,
  disk: Disk,
  stagingFolder: string,
  options: RunOptions,
): Promise<RenderOutcome> {
  const { folder } = job;
  for (const { program, args: templates, whenTooOld, variables, keepsWholeError } of commands) {
    const args = templates.map((argument) => argument.replaceAll(STAGE, stagingFolder));
    const result = await runProgram(program, args, { ...options, env: { ...options.env, ...variables } });
    if ('output' in result) return result;
    const { cause } = result;
    const violations = job.checksSchema && cause === 'failed' ? parseSchemaErrors(result.message) : undefined;
    if (violations)
      return { failure: { cause: 'failed', message: 'the values do not match a values.schema.json' }, violations };
    if (whenTooOld && /^Error: unknown flag: /m.test(result.message))
      return { failure: { cause: 'missing', message: whenTooOld } };
    const text = getRoot(folder) === '' ? result.message : toEnginePathsInText(result.message);
    const message =
      stagingFolder === ''
        ? text
        : text.replaceAll(STAGED_FOLDER.replace(STAGE, stagingFolder), folder).replaceAll(stagingFolder, '');
    if (cause === 'failed') {
      const redacted = redactPrivateInputs(message, job, disk);
      const summary = keepsWholeError ? redacted : toWorkingTree(extractCause(redacted, folder));
      return { failure: { cause, message: `${program === 'kubectl' ? 'kustomize' : program} failed: ${summary}` } };
    }
    if (cause !== 'missing') return { failure: { cause: cause === 'timeout' ? cause : 'failed', message } };
  }
  const programs = commands.map(({ program }) => program);
  const subject = programs.length > 1 ? `neither ${programs.join(' nor ')} was` : `${programs.join()} was not`;
  return { failure: { cause: 'missing', message: `${subject} found on PATH` } };
}

/** Shortens an error message. helm and kustomize end with the cause, but a version manager's shim starts with it. */
function extractCause(errorText: string, folder: string): string {
  const blocked = describeBlockedRequest(errorText);
  if (blocked) return blocked;
  const start = errorText.search(/^error: /im);
  const error = errorText
    .slice(Math.max(0, start))
    .replace(/^error: /i, '')
    .replace(/\s*Use --debug.*/, '');
  const ancestors = [...listAncestors(getFolder(folder))].filter((ancestor) => ancestor.includes('/'));
  const text = ancestors
    .reduce((shortened, ancestor, index) => shortened.replaceAll(`'${ancestor}/`, `'${'../'.repeat(index + 1)}`), error)
    .replace(/\s+/g, ' ')
    .replace(/[.\s]+$/, '');
  const missingPath = MISSING_PATH.exec(text)?.[1];
  if (missingPath) return `${missingPath} does not exist`;
  if (text.length <= MAX_CAUSE_LENGTH) return text;
  return start < 0 ? `${text.slice(0, MAX_CAUSE_LENGTH)}…` : `…${text.slice(-MAX_CAUSE_LENGTH)}`;
}
