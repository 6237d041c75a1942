// The parameters that a generator gives one Application, and how they are filled into a template.
import type { FieldPath } from '../../kubernetes/objects/origin';
import type { Address } from '../../render/address';
import { Data, isCollection, isMap, mergeData } from '../../render/data';
import { findLoneVariable, type Variable, type Variables } from '../../render/deployment';
import type { Gap } from '../../render/gap';
import type { Evaluate } from '../templates';
import type { Cluster } from './clusters';

export interface Parameters {
  /** The dot of a Go template. */
  readonly data: Readonly<Record<string, unknown>>;
  /** Each scalar, with nested keys joined by dots, as the old syntax and selectors name it. */
  readonly variables: Variables;
  /** The cluster that a cluster generator has selected. */
  readonly cluster?: Cluster | undefined;
}

export interface Filled {
  /** A text that could not be evaluated is as it was written. */
  readonly value: Data;
  /** Why the first such text could not be evaluated. */
  readonly gap: Gap | undefined;
  /** The actions that name a parameter which does not exist, each with the path of its field. */
  readonly missing: readonly { readonly action: string; readonly path: FieldPath }[];
}

export const NO_PARAMETERS: Parameters = { data: {}, variables: {} };

const ACTION = /\{\{(.*?)\}\}/gs;
/** In the old syntax, an action that does not look like this is meant for Helm. */
const PARAMETER_NAME = /^[a-zA-Z][\w.[\]/-]*$/;
/** What a Go template prints for a missing key. */
const NO_VALUE = '<no value>';

/** `locate` returns the place where the user can change the scalar at a path. */
export function toParameters(element: Data, locate?: (path: FieldPath) => Address | undefined): Parameters {
  const flatten = (data: Data, name: string): [string, Variable][] => {
    if (typeof data.value !== 'object') return [[name, { value: data.string() ?? '', address: locate?.(data.path) }]];
    const members = [...data.entries(), ...data.items().map((item, index) => [index, item] as const)];
    return members.flatMap(([key, member]) => flatten(member, name ? `${name}.${key}` : `${key}`));
  };
  const data = isMap(element.value) ? element.value : {};
  return { data, variables: Object.fromEntries(flatten(new Data(data, element.path), '')) };
}

/** Merges maps at any depth, as the matrix and merge generators do. */
export function mergeParameters(under: Parameters, over: Parameters): Parameters {
  return {
    data: mergeData(under.data, over.data) as Parameters['data'],
    variables: { ...under.variables, ...over.variables },
    cluster: over.cluster ?? under.cluster,
  };
}

/** Replaces whole top-level keys of the data, as a generator does with the parameters that it adds. */
export function replaceParameters(under: Parameters, over: Parameters): Parameters {
  return { ...mergeParameters(under, over), data: { ...under.data, ...over.data } };
}

/** Returns the place of a written value, or of the parameter that it consists of. A fix cannot go into any other template. */
export function locateWritten(written: Data, address: Address, { variables }: Parameters): Address | undefined {
  const text = written.string() ?? '';
  return text.includes('{{') ? variables[findLoneVariable(text) ?? '']?.address : address;
}

/** Fills in each key and each string by itself. Without `evaluate`, the template is in Argo CD's old syntax. */
export function fillTemplate(template: Data, parameters: Parameters, evaluate: Evaluate | undefined): Filled {
  const missing: Filled['missing'][number][] = [];
  let gap: Gap | undefined;
  const replaceNames = (text: string, path: FieldPath): string =>
    text.replace(ACTION, (action, body: string) => {
      const name = body.trim();
      if (Object.hasOwn(parameters.variables, name)) return parameters.variables[name]?.value ?? '';
      if (PARAMETER_NAME.test(name)) missing.push({ action, path });
      return action;
    });
  const fillText = (text: string, path: FieldPath): string => {
    if (!text.includes('{{')) return text;
    if (!evaluate) return replaceNames(text, path);
    const result = evaluate(text, parameters.data);
    if (typeof result !== 'string') gap ??= result;
    else if (result.includes(NO_VALUE)) missing.push({ action: findMissingField(text, parameters), path });
    return typeof result === 'string' ? result : text;
  };
  const fill = (data: Data): unknown => {
    const { value, path } = data;
    if (typeof value === 'string') return fillText(value, path);
    if (!isCollection(value)) return value;
    if (Array.isArray(value)) return data.items().map(fill);
    return Object.fromEntries(data.entries().map(([key, member]) => [fillText(key, path), fill(member)]));
  };
  const value = new Data(fill(template), template.path);
  return { value, gap, missing };
}

export function isUnresolved(text: string): boolean {
  return text.includes('{{') || text.includes(NO_VALUE);
}

/** Returns the first action of a Go template that names a missing parameter, or else the first action. */
function findMissingField(text: string, { variables }: Parameters): string {
  const actions = text.match(ACTION) ?? [];
  const isMissing = (action: string): boolean => {
    const name = findLoneVariable(action);
    return name !== undefined && !Object.hasOwn(variables, name);
  };
  return actions.find(isMissing) ?? actions[0] ?? text;
}
