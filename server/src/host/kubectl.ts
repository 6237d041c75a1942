import { runProgram, type RunResult } from './run-program';

const MAX_MEGABYTES = 256;

export interface KubectlOptions {
  /** Where the user works. kubectl runs there, as it would by hand. */
  readonly folder: string;
  readonly timeoutSeconds: number;
  readonly signal?: AbortSignal | undefined;
}

/** Its message is for the user. */
export class ClusterError extends Error {}

export type Listing = { readonly items: readonly unknown[] } | { readonly refusal: string };

export async function listContexts(
  options: KubectlOptions,
): Promise<{ contexts: string[]; current: string | undefined }> {
  const names = outputOf(await kubectl(['config', 'get-contexts', '--output=name'], options));
  const current = await kubectl(['config', 'current-context'], options);
  return {
    contexts: names.split(/\r?\n/).filter(Boolean),
    current: 'output' in current ? current.output.trim() : undefined,
  };
}

export async function currentContext(options: KubectlOptions): Promise<string> {
  return outputOf(await kubectl(['config', 'current-context'], options)).trim();
}

export async function namespaceOfContext(context: string, options: KubectlOptions): Promise<string> {
  const args = [
    'config',
    'view',
    '--minify',
    `--context=${context}`,
    '--output=jsonpath={.contexts[0].context.namespace}',
  ];
  return outputOf(await kubectl(args, options)).trim() || 'default';
}

/** Throws unless the cluster answered. A refusal to list this one kind is an answer. */
export async function list(context: string, args: readonly string[], options: KubectlOptions): Promise<Listing> {
  const result = await kubectl(['get', ...args, `--context=${context}`, '--output=json'], options);
  if ('cause' in result) {
    if (result.cause === 'flood') return { refusal: `the list is larger than ${MAX_MEGABYTES} MB` };
    if (/\(Forbidden\)|is forbidden/.test(result.message)) return { refusal: 'you may not list them' };
    if (result.message.includes("doesn't have a resource type"))
      return { refusal: 'the cluster does not have this kind' };
  }
  const output = outputOf(result);
  try {
    const { items } = JSON.parse(output) as { items?: unknown };
    if (Array.isArray(items)) return { items };
  } catch {
    // Reported below, like any other answer that is no list.
  }
  throw new ClusterError(`kubectl get ${args[0] ?? ''} did not answer with a list.`);
}

function kubectl(args: readonly string[], options: KubectlOptions): Promise<RunResult> {
  return runProgram('kubectl', args, { ...options, maxMegabytes: MAX_MEGABYTES });
}

function outputOf(result: RunResult): string {
  if ('output' in result) return result.output;
  // kubectl logs each retry before it sums up in its last line.
  const summary = (result.message.split('\n').at(-1) ?? '').replace(/^error: /i, '').replace(/\.$/, '');
  throw new ClusterError(
    result.cause === 'failed' ? `kubectl failed: ${summary}${summary.endsWith('?') ? '' : '.'}` : `${summary}.`,
  );
}
