// Has helmfile evaluate the templates of one environment in rounds. Each round is one process, with every template
// whose data is known by then.
import { getOrCreate } from '../../base/collections';
import { mayHoldCredential } from '../../render/confidential-text';
import { isGap, NOT_RENDERED, type Gap } from '../../render/gap';
import type { DeployerObject } from '../tool';
import { evaluateBatch, type BatchOwner, type TemplateCall } from './batch';
import { HelmfileFiles } from './files';
import type { EvaluatedText } from './segments';
import { toTemplateData, type StateValues } from './state-values';
import { Unknowns } from './unknowns';

/** Parts of a Helmfile and nested Helmfiles each wait for the one before, and may form a cycle. */
const MAX_ROUNDS = 40;

export interface TemplateRequest extends Pick<TemplateCall, 'key' | 'file' | 'source' | 'release'> {
  /** The folder that relative paths start from. */
  readonly folder: string;
  readonly state: StateValues;
}

export class Evaluator implements BatchOwner {
  readonly unknowns = new Unknowns();
  readonly files: HelmfileFiles;
  readonly privateValues = new Set<string>();
  private readonly results = new Map<string, EvaluatedText | Gap>();
  private waiting = new Map<string, TemplateCall>();
  /** Templates with equal state values share them, whichever Helmfile they belong to. */
  private readonly dataByJson = new Map<string, TemplateCall['data']>();
  private readonly dataByState = new WeakMap<StateValues, TemplateCall['data']>();

  /** `name` differs from that of the deployer's other evaluators. */
  constructor(
    readonly deployer: DeployerObject,
    readonly name: string,
  ) {
    const { sources, home } = deployer;
    this.files = new HelmfileFiles(sources, this.unknowns, sources.workspace.findRepository(home).root);
  }

  /** The current call of `load` has asked for a new template, so its result is going to be discarded. */
  get isProvisional(): boolean {
    return this.waiting.size > 0;
  }

  /** Calls `load` again whenever it has asked for templates that it did not have. Returns its last result. */
  complete<T>(load: () => T): T {
    for (let round = 0; ; round++) {
      const result = load();
      const calls = this.waiting;
      if (calls.size === 0) return result;
      this.waiting = new Map();
      const limit: Gap = {
        cause: 'limit',
        reason: `the dependencies between its templates are more than ${MAX_ROUNDS} levels deep`,
      };
      const results = round < MAX_ROUNDS ? evaluateBatch(this, [...calls.values()], String(round)) : undefined;
      for (const [identity, call] of calls) this.results.set(identity, results?.get(call) ?? limit);
    }
  }

  /** Returns a template's output. While that is a gap, the caller must still ask for all templates that do not need it. */
  evaluate({ state, folder, ...request }: TemplateRequest): EvaluatedText | Gap {
    if (!request.source.includes('{{')) return { text: request.source, segments: [], isStale: false };
    const data = getOrCreate(this.dataByState, state, () => {
      const json = JSON.stringify(toTemplateData(state));
      return getOrCreate(this.dataByJson, json + JSON.stringify(state.unread), () => ({
        id: this.dataByJson.size,
        json,
        state,
      }));
    });
    const identity = [folder, data.id, JSON.stringify(request.release), request.source].join('\0');
    const result = this.results.get(identity);
    if (!result) getOrCreate(this.waiting, identity, () => ({ ...request, folder: this.files.describe(folder), data }));
    return result ?? NOT_RENDERED;
  }

  /** Whether a value that is given to Helm under a name may be a credential. */
  mayBeCredential(name: string, value: string): boolean {
    return !/^(?:true|false|null|\d{1,4})$/.test(value) && mayHoldCredential(`${name}=${value}`);
  }

  /** Returns `derive(inputs)`, or its result from an earlier plan if the inputs under that key were the same. */
  remember<I extends object, V>(key: string, derive: (inputs: I) => V, inputs: I): V {
    const { memo, catalog } = this.deployer.sources.workspace;
    return memo.get(memo.slot(catalog, key), derive, inputs);
  }
}

export function findGap(results: readonly object[]): Gap | undefined {
  const gaps = results.filter((result): result is Gap => isGap(result));
  return gaps.find(({ cause }) => cause !== 'pending') ?? gaps[0];
}
