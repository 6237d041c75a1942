import { stripVTControlCharacters } from 'node:util';
import { runProgram, type RunFailure, type RunResult } from '../programs/run-program';

const MAX_MEGABYTES = 256;
const NO_SUCH_NAMESPACE = /^Error from server \(NotFound\): namespaces? /m;
const FORBIDDEN = /^Error from server \(Forbidden\)/m;

export interface KubectlOptions {
  /** The user's working directory or workspace folder, in which kubectl runs. */
  readonly folder: string;
  readonly timeoutSeconds: number;
  readonly signal?: AbortSignal | undefined;
  /** Receives what kubectl prints while it keeps running, such as the URL and the code for a login. */
  readonly onPrompt?: (text: string) => void;
}

/** An error whose message is shown to the user, without a stack trace. */
export class ClusterError extends Error {}

type ListResult = { readonly items: readonly unknown[] } | { readonly refusal: string; readonly isForbidden?: boolean };

/** Runs the user's kubectl. Await each call before the next, since parallel runs would each start a login. */
export class Kubectl {
  private readonly prompts = new Set<string>();

  constructor(private readonly options: KubectlOptions) {}

  async contexts(): Promise<{ contexts: string[]; current: string | undefined }> {
    const names = requireOutput(await this.run(['config', 'get-contexts', '--output=name']));
    const current = await this.run(['config', 'current-context']);
    return {
      contexts: names.split(/\r?\n/).filter(Boolean),
      current: 'output' in current ? current.output.trim() : undefined,
    };
  }

  async getCurrentContext(): Promise<string> {
    return requireOutput(await this.run(['config', 'current-context'])).trim();
  }

  async getDefaultNamespace(context: string): Promise<string> {
    const output = '--output=jsonpath={.contexts[0].context.namespace}';
    return (
      requireOutput(await this.run(['config', 'view', '--minify', `--context=${context}`, output])).trim() || 'default'
    );
  }

  /** Returns 'unknown' if the user may not get Namespaces. */
  async hasNamespace(context: string, name: string): Promise<boolean | 'unknown'> {
    const result = await this.run(['get', 'namespace', name, `--context=${context}`, '--output=name']);
    if ('output' in result) return true;
    if (FORBIDDEN.test(result.errorText ?? '')) return 'unknown';
    if (NO_SUCH_NAMESPACE.test(result.errorText ?? '')) return false;
    throw toClusterError(result);
  }

  /** Returns undefined if the cluster does not report its version. */
  async getServerVersion(context: string): Promise<string | undefined> {
    const result = await this.run(['get', '--raw=/version', `--context=${context}`]);
    return 'output' in result ? /"gitVersion": *"(v\d[\w.+-]*)"/.exec(result.output)?.[1] : undefined;
  }

  /** Runs `kubectl get`, and returns the objects or the reason why this kind cannot be listed. Any other failure throws. */
  async list(context: string, args: readonly string[]): Promise<ListResult> {
    const result = await this.run(['get', ...args, `--context=${context}`, '--output=json']);
    if ('cause' in result) {
      if (result.cause === 'output-limit') return { refusal: `the list is larger than ${MAX_MEGABYTES} MB` };
      if (FORBIDDEN.test(result.errorText ?? ''))
        return { refusal: 'you do not have permission to list them', isForbidden: true };
      if (result.errorText?.includes("doesn't have a resource type"))
        return { refusal: 'the cluster does not have this resource type' };
    }
    const output = requireOutput(result);
    try {
      const answer = JSON.parse(output) as { items?: unknown; metadata?: { name?: string } };
      const { items = answer.metadata?.name && [answer] } = answer;
      if (Array.isArray(items)) return { items };
    } catch {
      // Invalid JSON is reported below, like any other output that is not a list.
    }
    throw new ClusterError(`kubectl get ${args[0] ?? ''} did not return a list.`);
  }

  /** Sends a GET request to the API server. After the first answer the user is logged in, and calls may run in parallel. */
  async getRaw(context: string, path: string): Promise<{ body: string } | { refusal: string }> {
    const result = await this.run(['get', `--raw=${path}`, `--context=${context}`]);
    return 'output' in result ? { body: result.output } : { refusal: toClusterError(result).message };
  }

  private run(args: readonly string[]): Promise<RunResult> {
    const onWaiting = (errorText: string): void => {
      const prompt = summarizeErrorText(errorText);
      if (prompt === '' || this.prompts.has(prompt) || errorText.startsWith('Error from server')) return;
      this.prompts.add(prompt);
      this.options.onPrompt?.(prompt);
    };
    return runProgram('kubectl', args, { ...this.options, maxMegabytes: MAX_MEGABYTES, onWaiting });
  }
}

function requireOutput(result: RunResult): string {
  if ('output' in result) return result.output;
  throw toClusterError(result);
}

function toClusterError({ cause, message, errorText = '' }: RunFailure): ClusterError {
  const summary = summarizeErrorText(errorText);
  if (cause === 'failed') return new ClusterError(`kubectl failed: ${endSentence(summary || message)}`);
  if (cause !== 'timeout' || summary === '') return new ClusterError(`${message}.`);
  return new ClusterError(
    `${message}. If kubectl was waiting for a login, log in first or increase the timeout. Output from kubectl: ${summary}`,
  );
}

function endSentence(text: string): string {
  return /(?:[.?!]|:\/\/\S*)$/.test(text) ? text : `${text}.`;
}

/** kubectl logs each failed attempt to find the API, at times on several lines, before it gives the same cause as its error. */
const RETRY = /^E\d{4} .* memcache\.go:\d+\] (?:.*<\n(?:\t.*\n)* >|.*)$/gm;
const PROGRESS_NOTE = /^I\d{4} \d\d:.*\.go:\d+\] .*$/gm;
/** Some plugins use the same logger, and give their cause only there. */
const LOG_PREFIX = /^[WEF]\d{4} \d\d:.*?\.go:\d+\] /gm;
const POINTER_TO_DOCS = /^To learn more about this feature.*\n.*/gm;

/** Reduces kubectl's standard error, which includes a credential plugin's output, to one line without logs or repeats. */
export function summarizeErrorText(errorText: string): string {
  const lines = stripVTControlCharacters(errorText)
    .replace(/\r\n?/g, '\n')
    .replace(RETRY, '')
    .replace(PROGRESS_NOTE, '')
    .replace(LOG_PREFIX, '')
    .replace(POINTER_TO_DOCS, '')
    .split('\n')
    .map((line) => line.trim().replace(/^error: /i, ''))
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  return [...new Set(lines)].reduce(joinLines, '');
}

/** Joins with a bar, because a full stop could be mistaken for part of a URL or a login code. */
function joinLines(text: string, line: string): string {
  return text === '' ? line : `${text}${/[.:,?!]$/.test(text) ? '' : ' |'} ${line}`;
}
