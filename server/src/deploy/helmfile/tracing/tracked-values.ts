// Follows state values through the functions of a template, to learn which of them an action copies or computes with.
import type { FieldPath } from '../../../kubernetes/objects/origin';
import { Data, isCollection, mergeData } from '../../../render/data';
import type { Key } from '../../../syntax/tree';

/** What is known of the origin of a value in a template. All paths are those of state values. */
export interface TrackedValue {
  /** The value is the merge of `literal` and of these state values, lowest precedence first. */
  readonly copies?: readonly FieldPath[] | undefined;
  readonly literal?: unknown;
  /** The members of a map that the template has built, or of its context. */
  readonly members?: ReadonlyMap<Key, TrackedValue>;
  /** Present if the value is computed, in which case it is not known. */
  readonly operands?: readonly FieldPath[] | undefined;
}

/** Returns the state value at a path. */
export type StateReader = (path: FieldPath) => unknown;

/** These functions change at most the notation of their last argument. */
const KEEPS_VALUE =
  /^(?:(?:must)?(?:[tT]o|[fF]rom)(?:Yaml|(?:Pretty|Raw)?Json)|n?indent|s?quote|toString|int|int64|float64|atoi|trim|deepCopy|required|print)$/;

export function selectMember(value: TrackedValue, key: Key): TrackedValue {
  if (value.operands) return value;
  if (value.members) return value.members.get(key) ?? computeFrom([]);
  return { literal: new Data(value.literal).get(key).value, copies: value.copies?.map((path) => [...path, key]) };
}

/** Returns the data of a value, or undefined if it is absent or computed. */
export function readTracked({ literal, copies = [] }: TrackedValue, readState: StateReader): unknown {
  return copies.map(readState).reduce(mergeData, literal);
}

export function computeFrom(values: readonly TrackedValue[]): TrackedValue & { operands: FieldPath[] } {
  return { operands: values.flatMap(({ copies = [], operands = [] }) => [...copies, ...operands]) };
}

/** Returns the result of a call to one of the functions of Go, Sprig or Helmfile. */
export function callFunction(name: string, args: readonly TrackedValue[], readState: StateReader): TrackedValue {
  const computed = computeFrom(args);
  const [first = computed, last = computed] = [args[0], args.at(-1)];
  const read = (value: TrackedValue): unknown => readTracked(value, readState);
  const select = (map: TrackedValue, keys: readonly unknown[]): TrackedValue =>
    keys.every(isKey) ? keys.reduce(selectMember, map) : computed;
  if (KEEPS_VALUE.test(name) && (name !== 'print' || args.length === 1)) return last;
  switch (name) {
    case 'index':
      return select(first, args.slice(1).map(read));
    case 'get':
    case 'getOrNil': {
      const path = read(first);
      const found = typeof path === 'string' ? select(last, path.split('.')) : computed;
      return chooseFirstSet([found, ...args.slice(1, -1)], read);
    }
    case 'dig':
      return chooseFirstSet([select(last, args.slice(0, -2).map(read)), ...args.slice(-2, -1)], read);
    case 'default':
      return chooseFirstSet(args.toReversed(), read);
    case 'coalesce':
    case 'or':
      return chooseFirstSet(args, read);
    case 'merge':
    case 'mustMerge':
      return mergeTracked(args.toReversed());
    case 'mergeOverwrite':
    case 'mustMergeOverwrite':
      return mergeTracked(args);
    case 'dict':
      return args.length === 0 ? { literal: {} } : computed;
    case 'list':
      return { members: new Map(args.entries()) };
    case 'printf':
      return formatText(args.map(read), computed);
    default:
      return computed;
  }
}

function isKey(key: unknown): key is Key {
  return typeof key === 'string' || typeof key === 'number';
}

/** The empty choices stay among the copies, because setting one of them would override the chosen value. */
function chooseFirstSet(choices: readonly TrackedValue[], read: (value: TrackedValue) => unknown): TrackedValue {
  const isSet = (data: unknown): boolean => (isCollection(data) ? Object.keys(data).length > 0 : Boolean(data));
  const chosen = choices.findIndex((choice) => choice.operands !== undefined || isSet(read(choice)));
  return mergeTracked(choices.slice(0, chosen + 1 || undefined).reverse());
}

function mergeTracked(values: readonly TrackedValue[]): TrackedValue {
  if (values.some(({ operands, members }) => operands ?? members)) return computeFrom(values);
  return {
    literal: values.map(({ literal }) => literal).reduce(mergeData, undefined),
    copies: values.flatMap(({ copies = [] }) => copies),
  };
}

/** Templates build the keys of state values with `printf`, so the text is worked out where the verbs are simple. */
function formatText([format, ...args]: readonly unknown[], computed: TrackedValue): TrackedValue {
  if (typeof format !== 'string' || !args.every(isKey)) return computed;
  return { ...computed, literal: format.replace(/%[sdv]/g, () => String(args.shift())) };
}
