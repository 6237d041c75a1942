import { MAX_FILE_MEGABYTES } from '../analysis/content';
import type { RenderJob, RenderOutcome } from '../analysis/workspace/renders';
import { ancestorsOf, folderOf } from '../base/paths';
import { runProgram, type RunOptions, type RunResult } from './run-program';

export const DEFAULT_TIMEOUT_SECONDS = 30;
export const KUBERNETES_VERSION = '1.34.0';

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

/** Runs kustomize or helm for one target. Neither is given a flag that enables plugins, fetching or writing. */
export async function render(job: RenderJob, timeoutSeconds: number, signal?: AbortSignal): Promise<RenderOutcome> {
  const { tool, folder, obstacle } = job.renderable;
  if (obstacle) return { failure: obstacle };
  const options = { timeoutSeconds, signal, maxMegabytes: MAX_FILE_MEGABYTES, env: OFFLINE };
  const result = await (tool === 'helm' ? helm(job, options) : kustomize(folder, options));
  if ('output' in result) return result;
  if (result.cause !== 'failed') return { failure: result.message, isOfProgram: result.cause === 'missing' };
  return { failure: `${tool} failed: ${causeIn(result.message, folder)}` };
}

async function kustomize(folder: string, options: RunOptions): Promise<RunResult> {
  const isMissing = (result: RunResult): boolean => 'cause' in result && result.cause === 'missing';
  const own = await runProgram('kustomize', ['build', folder], options);
  const result = isMissing(own) ? await runProgram('kubectl', ['kustomize', folder], options) : own;
  return isMissing(result) ? { cause: 'missing', message: 'neither kustomize nor kubectl was found on PATH' } : result;
}

function helm(
  { renderable: { folder, sources }, namespace = 'default' }: RenderJob,
  options: RunOptions,
): Promise<RunResult> {
  // Helm reads this flag as CSV. Without --namespace, it would take that of the user's current context.
  const values = [...sources].map((path) => `--values=${/[,"]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path}`);
  return runProgram(
    'helm',
    ['template', folder, '--skip-tests', `--kube-version=${KUBERNETES_VERSION}`, `--namespace=${namespace}`, ...values],
    options,
  );
}

/** Both programs wrap the cause in layers of context, so the end says the most. */
function causeIn(errorText: string, folder: string): string {
  const error = errorText
    .slice(Math.max(0, errorText.search(/^error: /im)))
    .replace(/^error: /i, '')
    .replace(/\s*Use --debug.*/, '');
  const above = [...ancestorsOf(folderOf(folder))].filter((one) => one.includes('/'));
  const text = above
    .reduce((shortened, one, index) => shortened.replaceAll(`'${one}/`, `'${'../'.repeat(index + 1)}`), error)
    .replace(/\s+/g, ' ')
    .replace(/[.\s]+$/, '');
  const lost = /evalsymlink failure on '([^']+)'[^']*no such file or directory/.exec(text)?.[1];
  if (lost) return `${lost} does not exist`;
  return text.length > LONGEST_CAUSE ? `…${text.slice(-LONGEST_CAUSE)}` : text;
}
