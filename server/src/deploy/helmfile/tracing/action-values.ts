// Works out which state values one execution of an action writes. The caller checks the answer against the real output.
import { getOrCreate } from '../../../base/collections';
import { isCollection } from '../../../render/data';
import { parsePlainData } from '../../../syntax/plain-data';
import { findBinding, type Action, type Binding } from './scopes';
import {
  callFunction,
  computeFrom,
  readTracked,
  selectMember,
  type StateReader,
  type TrackedValue,
} from './tracked-values';

/** The facts of one execution of an action. */
export interface Execution {
  readonly readState: StateReader;
  readonly environment: string;
  readonly release: string | undefined;
  /** Returns how many iterations of a `range` around the action have ended before this one. */
  readonly countIterations: (loop: Action) => number;
}

const UNKNOWN = computeFrom([]);
const STATE: TrackedValue = { copies: [[]] };

export function trackAction(action: Action, execution: Execution): TrackedValue {
  return new ActionTracker(execution).track(action);
}

class ActionTracker {
  private readonly values = new Map<Binding, TrackedValue>();

  constructor(private readonly execution: Execution) {}

  track({ pipeline, scope }: Action): TrackedValue {
    return this.readPipeline([...pipeline], scope);
  }

  /** Takes tokens up to the closing parenthesis, which may be followed by fields, or else all of them. */
  private readPipeline(tokens: string[], scope: Binding | undefined): TrackedValue {
    let piped: TrackedValue[] = [];
    for (;;) {
      const name = /^(?!(?:true|false|nil)$)[a-zA-Z]\w*$/.test(tokens[0] ?? '') ? tokens.shift() : undefined;
      const args: TrackedValue[] = [];
      let token = tokens.shift();
      for (; token !== undefined && !/^[|)]/.test(token); token = tokens.shift())
        args.push(token === '(' ? this.readPipeline(tokens, scope) : this.readOperand(token, scope));
      const result = name ? callFunction(name, [...args, ...piped], this.execution.readState) : (args[0] ?? UNKNOWN);
      if (token !== '|') return (token ?? '').split('.').slice(1).reduce(selectMember, result);
      piped = [result];
    }
  }

  private readOperand(token: string, scope: Binding | undefined): TrackedValue {
    if (token === 'dict') return { literal: {} };
    if (/^["\d]/.test(token)) return { literal: parsePlainData(token) };
    if (!/^(?:\$|\.(?!\d))/.test(token)) return UNKNOWN;
    const [variable = '', ...fields] = token.split('.');
    const binding = findBinding(scope, variable || '.');
    const base = binding ? this.readBinding(binding) : variable.length > 1 ? UNKNOWN : this.createContext();
    return fields.filter(Boolean).reduce(selectMember, base);
  }

  private readBinding(binding: Binding): TrackedValue {
    return getOrCreate(this.values, binding, () => {
      // An assignment may refer to its own variable.
      this.values.set(binding, UNKNOWN);
      const assigned = binding.setters.map((setter) => this.track(setter));
      const [[action], [value]] = [binding.setters, assigned];
      if (!action || !value || assigned.length > 1) return computeFrom(assigned);
      return binding.part === 'whole' ? value : this.readIteration(action, value, binding.part);
    });
  }

  private readIteration(loop: Action, collection: TrackedValue, part: 'key' | 'item'): TrackedValue {
    const data = readTracked(collection, this.execution.readState);
    // Go visits a map in the order of its keys.
    const keysOfData = Array.isArray(data) ? [...data.keys()] : isCollection(data) ? Object.keys(data).sort() : [];
    const key = [...(collection.members?.keys() ?? keysOfData)][this.execution.countIterations(loop)];
    if (key === undefined) return UNKNOWN;
    return part === 'key' ? { literal: key } : selectMember(collection, key);
  }

  private createContext(): TrackedValue {
    const { environment, release } = this.execution;
    const toMap = (members: Record<string, TrackedValue>): TrackedValue => ({
      members: new Map(Object.entries(members)),
    });
    return toMap({
      Values: STATE,
      StateValues: STATE,
      Environment: toMap({ Name: { literal: environment }, Values: STATE }),
      Release: toMap({ Name: release === undefined ? UNKNOWN : { literal: release } }),
    });
  }
}
