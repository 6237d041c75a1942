import { stripVTControlCharacters } from 'node:util';
import { runProgram, type RunFailure, type RunResult } from '../programs/run-program';

const MAX_MEGABYTES = 256;
const NO_SUCH_NAMESPACE = /^Error from server \(NotFound\): namespaces? /m;
const FORBIDDEN = /^Error from server \(Forbidden\)/m;

export interface KubectlOptions {
  /** Where the user works. kubectl runs there, as it would by hand. */
  readonly folder: string;
  readonly timeoutSeconds: number;
  readonly signal?: AbortSignal | undefined;
  /** Is given what kubectl says while it keeps running, such as the address and the code for a login. */
  readonly onPrompt?: (text: string) => void;
}

/** Its message is for the user. */
export class ClusterError extends Error {}

export type Listing =
  { readonly items: readonly unknown[] } | { readonly refusal: string; readonly isForbidden?: boolean };

/** The user's kubectl. Await each answer before asking again: runs side by side would each start a login. */
export class Kubectl {
  private readonly prompts = new Set<string>();

  constructor(private readonly options: KubectlOptions) {}

  async contexts(): Promise<{ contexts: string[]; current: string | undefined }> {
    const names = outputOf(await this.run(['config', 'get-contexts', '--output=name']));
    const current = await this.run(['config', 'current-context']);
    return {
      contexts: names.split(/\r?\n/).filter(Boolean),
      current: 'output' in current ? current.output.trim() : undefined,
    };
  }

  async currentContext(): Promise<string> {
    return outputOf(await this.run(['config', 'current-context'])).trim();
  }

  async namespaceOfContext(context: string): Promise<string> {
    const output = '--output=jsonpath={.contexts[0].context.namespace}';
    return outputOf(await this.run(['config', 'view', '--minify', `--context=${context}`, output])).trim() || 'default';
  }

  /** Unknown to a user who may not get Namespaces. */
  async hasNamespace(context: string, name: string): Promise<boolean | 'unknown'> {
    const result = await this.run(['get', 'namespace', name, `--context=${context}`, '--output=name']);
    if ('output' in result) return true;
    if (FORBIDDEN.test(result.errorText ?? '')) return 'unknown';
    if (NO_SUCH_NAMESPACE.test(result.errorText ?? '')) return false;
    throw errorOf(result);
  }

  /** Undefined where the cluster does not say. */
  async serverVersion(context: string): Promise<string | undefined> {
    const result = await this.run(['get', '--raw=/version', `--context=${context}`]);
    return 'output' in result ? /"gitVersion": *"(v\d[\w.+-]*)"/.exec(result.output)?.[1] : undefined;
  }

  /** Throws unless the cluster answered. A refusal to list this one kind is an answer, and one named object is a list of one. */
  async list(context: string, args: readonly string[]): Promise<Listing> {
    const result = await this.run(['get', ...args, `--context=${context}`, '--output=json']);
    if ('cause' in result) {
      if (result.cause === 'flood') return { refusal: `the list is larger than ${MAX_MEGABYTES} MB` };
      if (FORBIDDEN.test(result.errorText ?? '')) return { refusal: 'you may not list them', isForbidden: true };
      if (result.errorText?.includes("doesn't have a resource type"))
        return { refusal: 'the cluster does not have this kind' };
    }
    const output = outputOf(result);
    try {
      const answer = JSON.parse(output) as { items?: unknown; metadata?: { name?: string } };
      const { items = answer.metadata?.name && [answer] } = answer;
      if (Array.isArray(items)) return { items };
    } catch {
      // Reported below, like any other answer that is no list.
    }
    throw new ClusterError(`kubectl get ${args[0] ?? ''} did not answer with a list.`);
  }

  /** A GET of any path of the API server. Once one has been answered, others may run side by side. */
  async raw(context: string, path: string): Promise<{ body: string } | { refusal: string }> {
    const result = await this.run(['get', `--raw=${path}`, `--context=${context}`]);
    return 'output' in result ? { body: result.output } : { refusal: errorOf(result).message };
  }

  private run(args: readonly string[]): Promise<RunResult> {
    const onWaiting = (errorText: string): void => {
      const prompt = gistOf(errorText);
      if (prompt === '' || this.prompts.has(prompt) || errorText.startsWith('Error from server')) return;
      this.prompts.add(prompt);
      this.options.onPrompt?.(prompt);
    };
    return runProgram('kubectl', args, { ...this.options, maxMegabytes: MAX_MEGABYTES, onWaiting });
  }
}

function outputOf(result: RunResult): string {
  if ('output' in result) return result.output;
  throw errorOf(result);
}

function errorOf({ cause, message, errorText = '' }: RunFailure): ClusterError {
  const gist = gistOf(errorText);
  if (cause === 'failed') return new ClusterError(`kubectl failed: ${withFullStop(gist || message)}`);
  if (cause !== 'timeout' || gist === '') return new ClusterError(`${message}.`);
  return new ClusterError(`${message}. If it waited for a login, log in first or raise the limit. It said: ${gist}`);
}

function withFullStop(text: string): string {
  return /(?:[.?!]|:\/\/\S*)$/.test(text) ? text : `${text}.`;
}

/** kubectl logs each failed attempt to find the API, at times on several lines, before it gives the same cause as its verdict. */
const RETRY = /^E\d{4} .* memcache\.go:\d+\] (?:.*<\n(?:\t.*\n)* >|.*)$/gm;
const PROGRESS_NOTE = /^I\d{4} \d\d:.*\.go:\d+\] .*$/gm;
/** Some plugins use the same logger, and give their cause only there. */
const LOG_PREFIX = /^[WEF]\d{4} \d\d:.*?\.go:\d+\] /gm;
const POINTER_TO_DOCS = /^To learn more about this feature.*\n.*/gm;

/** What is worth reading, on one line. A plugin that fails is run several times, and is quoted once. */
export function gistOf(errorText: string): string {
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

/** A full stop would be taken for a part of an address or a code. */
function joinLines(text: string, line: string): string {
  return text === '' ? line : `${text}${/[.:,?!]$/.test(text) ? '' : ' |'} ${line}`;
}
