import { delimiter, resolve } from 'node:path';
import { MAX_FILE_MEGABYTES } from '../analysis/content';
import { ancestorsOf, folderOf } from '../base/paths';
import type { RenderJob, RenderOutcome } from '../render/job';
import { stampOf, statOf } from './disk';
import { toSystemPath } from './paths';
import { runProgram, type RunOptions } from './run-program';

export const DEFAULT_TIMEOUT_SECONDS = 30;

const LONGEST_CAUSE = 300;
/** Nothing can listen on port 0. */
const DEAD_PROXY = 'http://127.0.0.1:0';
/** Remote bases are recognised before a run. This stops any that were not, and a chart's remote schema. */
const OFFLINE = {
  GIT_ALLOW_PROTOCOL: 'none',
  ...Object.fromEntries(['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, DEAD_PROXY])),
  NO_PROXY: '',
  no_proxy: '',
};

const MOST_ATTEMPTS = 3;

export interface RenderOptions {
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
  /** Where the user works: the command's working directory, or the workspace folder. */
  readonly userFolder: string;
}

/** Makes one run. If an input is written meanwhile, the output may be of neither version, and the run is repeated. */
export async function render(
  job: RenderJob,
  { timeoutSeconds, signal, userFolder }: RenderOptions,
): Promise<RenderOutcome> {
  if (job.obstacle) return { failure: { cause: 'failed', message: job.obstacle } };
  const stamps = (): string => [...job.inputs.keys()].map((path) => stampOf(statOf(path))).join();
  for (let attempt = 1; ; attempt++) {
    const before = stamps();
    const outcome = await runFirstInstalled(job, {
      folder: job.folder,
      timeoutSeconds,
      signal,
      maxMegabytes: MAX_FILE_MEGABYTES,
      env: { ...OFFLINE, KUBECONFIG: kubeconfigFrom(userFolder) },
    });
    const hasTimedOut = 'failure' in outcome && outcome.failure.cause === 'timeout';
    if (attempt === MOST_ATTEMPTS || hasTimedOut || signal.aborted || stamps() === before) return outcome;
  }
}

/** The program runs in the target's folder, where a relative path would mean another file. */
function kubeconfigFrom(userFolder: string): string | undefined {
  return process.env.KUBECONFIG?.split(delimiter)
    .map((path) => path && resolve(toSystemPath(userFolder), path))
    .join(delimiter);
}

async function runFirstInstalled(
  { commands, renderer, folder }: RenderJob,
  options: RunOptions,
): Promise<RenderOutcome> {
  for (const { program, args } of commands) {
    const result = await runProgram(program, args, options);
    if ('output' in result) return result;
    const { cause, message } = result;
    if (cause === 'failed') return { failure: { cause, message: `${renderer} failed: ${causeIn(message, folder)}` } };
    if (cause !== 'missing') return { failure: { cause: cause === 'timeout' ? cause : 'failed', message } };
  }
  const programs = commands.map(({ program }) => program);
  const subject = programs.length > 1 ? `neither ${programs.join(' nor ')} was` : `${programs.join()} was not`;
  return { failure: { cause: 'missing', message: `${subject} found on PATH` } };
}

/** Both programs wrap the cause in layers of context, so the end says the most. A shim starts with its cause. */
function causeIn(errorText: string, folder: string): string {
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
  const lost = /evalsymlink failure on '([^']+)'[^']*no such file or directory/.exec(text)?.[1];
  if (lost) return `${lost} does not exist`;
  if (text.length <= LONGEST_CAUSE) return text;
  return start < 0 ? `${text.slice(0, LONGEST_CAUSE)}…` : `…${text.slice(-LONGEST_CAUSE)}`;
}
