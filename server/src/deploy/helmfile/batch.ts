// Evaluates many templates in one run of helmfile. A template that fails ends the run, so the others are run again.
import { getOrCreate } from '../../base/collections';
import { getFolder, resolveFrom } from '../../base/paths';
import { redactSecrets } from '../../base/redact';
import { mayHoldCredential } from '../../render/confidential-text';
import { failedGap, NOT_RENDERED, type Gap } from '../../render/gap';
import { createHelmfileEvaluation } from '../../render/helmfile/renderer';
import { HELPERS_QUERY, readError, readResults, type Evaluation, type Query } from '../../render/helmfile/sandbox';
import type { DeployerObject } from '../tool';
import type { HelmfileFiles } from './files';
import { answerQuery, VARIABLE_FUNCTIONS, type Answer } from './queries';
import { rewriteTemplate } from './rewrite';
import { readMarks, writeVersionMark, type EvaluatedText } from './segments';
import { findUnknownStateValue, type StateValues } from './state-values';
import { hidePlaceholders, isUnknown, toGap, type Unknown, type Unknowns } from './unknowns';

export interface TemplateCall {
  /** Identifies the call's output. It does not change with an edit, so the last output serves until the next run ends. */
  readonly key: string;
  /** The file that holds the template, for messages. */
  readonly file: string;
  readonly source: string;
  /** Relative to the repository. */
  readonly folder: string;
  readonly data: { readonly id: number; readonly json: string; readonly state: StateValues };
  readonly release?: { readonly Name: string } | undefined;
}

/** What the batches of one environment share. */
export interface BatchOwner {
  readonly deployer: DeployerObject;
  readonly name: string;
  readonly files: HelmfileFiles;
  readonly unknowns: Unknowns;
  /** The values of the environment variables that templates have read, and that must be neither cached nor quoted. */
  readonly privateValues: Set<string>;
  remember<I extends object, V>(key: string, derive: (inputs: I) => V, inputs: I): V;
}

type Results = Map<TemplateCall, EvaluatedText | Gap>;

const MAX_ATTEMPTS = 30;
/** A variable with such a value is no credential, so output that depends on it may be cached. */
const PUBLIC_VALUE = /^(?:\d{1,4}(?:\.\d+)?(?:m|[kKMGT]i?)?|true|false)?$/;

export function evaluateBatch(evaluator: BatchOwner, calls: readonly TemplateCall[], name: string): Results {
  const batch = new Batch(evaluator);
  batch.run(
    calls.filter((call) => batch.prepare(call)),
    name,
    0,
  );
  return batch.results;
}

class Batch {
  readonly results: Results = new Map();
  private readonly templates = new Map<TemplateCall, string>();
  private readonly rewritten = new Map<string, string | Unknown>();
  private readonly answers = new Map<string, readonly [Query, Answer]>();

  constructor(private readonly evaluator: BatchOwner) {}

  /** Rewrites a call's template. Returns false if nothing of it can be evaluated. */
  prepare(call: TemplateCall): boolean {
    const { source, folder, data } = call;
    const template = getOrCreate(this.rewritten, [folder, data.id, source].join('\0'), () => {
      const body = this.rewrite(source, folder, data.state);
      return typeof body === 'string' ? writeVersionMark(source) + body : body;
    });
    const helpers = this.ask([HELPERS_QUERY, folder, '']);
    if (typeof template !== 'string') this.results.set(call, toGap(template));
    else if (isUnknown(helpers)) this.results.set(call, toGap(helpers));
    else this.templates.set(call, template);
    return this.templates.has(call);
  }

  run(calls: readonly TemplateCall[], name: string, attempt: number): void {
    if (calls.length === 0) return;
    const { deployer, files } = this.evaluator;
    const fullName = `${this.evaluator.name} ${name}`;
    const output = deployer.readRender(
      createHelmfileEvaluation(deployer.home, fullName, this.toEvaluation(calls), [...files.used]),
    );
    if (typeof output === 'string') {
      const texts = this.evaluator.remember(`${deployer.home} ${fullName}`, readResults, { output });
      for (const call of calls) {
        const text = texts.get(call.key);
        this.results.set(call, text === undefined ? NOT_RENDERED : readMarks(text, call.source));
      }
      return;
    }
    const { position, query, message } = readError(output.reason);
    const failed = calls[position ?? -1];
    if (!failed || attempt >= MAX_ATTEMPTS) {
      const gap = failed ? this.describeFailure(failed, message, query) : this.describeRunFailure(output, message);
      for (const call of calls) this.results.set(call, gap);
    } else if (query && this.learn(query, failed, calls)) this.run(calls, `${name}+`, attempt + 1);
    else {
      this.results.set(failed, this.describeFailure(failed, message, query));
      const others = calls.filter((call) => call !== failed);
      // If many templates fail, halving keeps the runs that must wait for each other few.
      const middle = attempt === 0 ? others.length : Math.ceil(others.length / 2);
      this.run(others.slice(0, middle), `${name}a`, attempt + 1);
      this.run(others.slice(middle), `${name}b`, attempt + 1);
    }
  }

  /** Answers a query with a computed argument, and those that are likely to follow. Returns false if that cannot help. */
  private learn(query: Query, failed: TemplateCall, calls: readonly TemplateCall[]): boolean {
    if (this.answers.has(query.join('\n'))) return false;
    const [name, folder, argument] = query;
    const answer = this.ask(query);
    const release = failed.release?.Name;
    if (release && argument.includes(release) && name !== 'tpl')
      for (const call of calls)
        this.ask([name, call.folder, argument.replaceAll(release, call.release?.Name ?? release)]);
    const { files } = this.evaluator;
    const path = name === 'readFile' ? files.resolve(resolveFrom(files.root, folder), argument) : undefined;
    const extension = /\.\w+$/.exec(argument)?.[0] ?? '/';
    for (const sibling of typeof path === 'string' ? files.listFiles(getFolder(path)) : [])
      if (sibling.endsWith(extension))
        this.ask([name, folder, argument.replace(/[^/]*$/, () => sibling.slice(getFolder(sibling).length + 1))]);
    return !isUnknown(answer) || isPlaceholderAnswer(query, answer);
  }

  private ask(query: Query): Answer {
    const key = query.join('\n');
    const known = this.answers.get(key);
    if (known) return known[1];
    // A template that includes itself asks again before the first answer is complete.
    this.answers.set(key, [query, { value: '' }]);
    const answer = this.answer(query);
    this.answers.set(key, [query, answer]);
    return answer;
  }

  private answer(query: Query): Answer {
    const [name, folder, argument] = query;
    const { files, deployer } = this.evaluator;
    if (name === 'tpl' || name === HELPERS_QUERY) {
      const paths = name === 'tpl' ? [] : files.listHelpers(resolveFrom(files.root, folder));
      const value = this.rewrite([argument, ...paths.map((path) => files.readText(path))].join(''), folder);
      return typeof value === 'string' ? { value } : value;
    }
    const answer = answerQuery(query, files, deployer.sources.workspace.variables);
    const text = name === 'readFile' && !isUnknown(answer) ? String(answer.value) : '';
    if (text.includes('{{')) this.ask(['tpl', folder, text]);
    return answer;
  }

  /** `state` is given for the template of a call, and not for one that it includes. */
  private rewrite(source: string, folder: string, state?: StateValues): string | Unknown {
    const { unknowns } = this.evaluator;
    return rewriteTemplate(source, {
      folder,
      unknowns,
      isMarked: state !== undefined,
      ask: (name, argument) => this.ask([name, folder, argument]),
      findUnknownValue: (keys) => state && findUnknownStateValue(state, keys, unknowns),
    });
  }

  private toEvaluation(calls: readonly TemplateCall[]): Evaluation {
    const [templates, data] = [new Map<string, number>(), new Map<string, number>()];
    const numbered = calls.map((call) => ({
      key: call.key,
      folder: call.folder,
      template: getOrCreate(templates, this.templates.get(call) ?? '', () => templates.size),
      data: getOrCreate(data, call.data.json, () => data.size),
      release: call.release && JSON.stringify(call.release),
    }));
    const answers = [...this.answers.values()].flatMap(([query, answer]): [Query, string][] => {
      if (!isUnknown(answer))
        return query[0] === HELPERS_QUERY && !answer.value ? [] : [[query, JSON.stringify(answer.value)]];
      return isPlaceholderAnswer(query, answer) ? [[query, `"${this.evaluator.unknowns.toPlaceholder(answer)}"`]] : [];
    });
    for (const value of this.listPrivateValues()) this.evaluator.privateValues.add(value);
    // A template may print a credential under a key that does not give it away.
    const takesSecrets =
      this.evaluator.privateValues.size > 0 ||
      [...data.keys(), ...answers.map(([, answer]) => answer)].some(mayHoldCredential);
    return { templates: [...templates.keys()], data: [...data.keys()], calls: numbered, answers, takesSecrets };
  }

  private listPrivateValues(): string[] {
    return [...this.answers.values()]
      .flatMap(([[name], answer]) =>
        VARIABLE_FUNCTIONS.includes(name) && !isUnknown(answer) ? String(answer.value) : [],
      )
      .filter((value) => !PUBLIC_VALUE.test(value));
  }

  private describeFailure({ file }: TemplateCall, message: string, query: Query | undefined): Gap {
    const answer = query && this.answers.get(query.join('\n'))?.[1];
    const { files, unknowns, privateValues } = this.evaluator;
    const unknown = answer && isUnknown(answer) ? answer : unknowns.find(message);
    if (unknown) return toGap(unknown);
    const cause = query
      ? `its call to ${query[0]} cannot be evaluated`
      : redactSecrets(hidePlaceholders(message), [...privateValues]);
    return failedGap(`helmfile failed to render the template ${files.describe(file)}: ${cause}`);
  }

  private describeRunFailure(gap: Gap, message: string): Gap {
    if (gap.cause !== 'failed') return gap;
    if (/"helm": executable file not found/.test(gap.reason))
      return { cause: 'missing', reason: 'helm was not found on PATH' };
    // Helmfile has `include` since 0.163.
    return /function "include" not defined|template "sandbox/.test(gap.reason)
      ? {
          cause: 'missing',
          reason: 'the helmfile on PATH is too old to support the include function. Upgrade to Helmfile 0.163 or later',
        }
      : failedGap(`helmfile failed: ${message}`);
  }
}

/** A template may go on with a placeholder for a credential. Any other unknown answer may decide what it prints. */
function isPlaceholderAnswer([name]: Query, { kind }: Unknown): boolean {
  return kind === 'secret' && name !== 'expandenv' && VARIABLE_FUNCTIONS.includes(name);
}
