// Runs the generators of an ApplicationSet. Each returns one set of parameters for every Application to generate.
import { joinWords } from '../../kubernetes/formatting';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { childAddress, type Address } from '../../render/address';
import { Data, isMap } from '../../render/data';
import { failedGap, isGap, unsupportedGap, type Gap } from '../../render/gap';
import { findByValue } from '../../render/parameter-trace';
import { matchesSelector } from '../selectors';
import type { Evaluate } from '../templates';
import type { DeployerObject } from '../tool';
import { selectClusters } from './cluster-generator';
import type { Cluster } from './clusters';
import { runGitGenerator } from './git-generator';
import {
  fillTemplate,
  locateWritten,
  mergeParameters,
  NO_PARAMETERS,
  replaceParameters,
  toParameters,
  type Filled,
  type Parameters,
} from './parameters';

export const MAX_APPLICATIONS = 2000;
export const TOO_MANY: Gap = {
  cause: 'limit',
  reason: `it exceeds the limit of ${MAX_APPLICATIONS} generated Applications`,
};

export interface GeneratorContext {
  readonly set: DeployerObject;
  /** Absent if the set uses the old template syntax. */
  readonly evaluate: Evaluate | undefined;
  readonly clusters: readonly Cluster[];
  /** The parameters of the first generator of each enclosing matrix. */
  readonly outer: Parameters;
  /** Reports that the generator gives more sets of parameters than it returns. */
  readonly onIncomplete: (gap: Gap) => void;
}

type Rows = readonly Parameters[] | Gap;

const GENERATORS = new Map<string, (settings: Data, context: GeneratorContext) => Rows>([
  ['list', runList],
  ['git', runGit],
  ['clusters', runClusters],
  ['matrix', runMatrix],
  ['merge', runMerge],
]);

export function runGenerator(generator: Data, context: GeneratorContext): Rows {
  const [type = 'empty', settings = generator] = generator.entries().find(([key]) => key !== 'selector') ?? [];
  const selector = interpolate(generator.get('selector'), context);
  const rows = GENERATORS.get(type)?.(settings, context) ?? unsupportedGap(`its ${type} generator is not supported`);
  if (isGap(rows)) return rows;
  if (rows.length > MAX_APPLICATIONS) return TOO_MANY;
  return selector.gap ?? rows.filter((row) => matchesSelector(selector.value, (key) => row.variables[key]?.value));
}

export function describeMissing(missing: Filled['missing']): Gap | undefined {
  const actions = [...new Set(missing.map(({ action }) => action))];
  if (actions.length === 0) return undefined;
  const isOfCluster = actions.some((action) => /metadata\.(?:labels|annotations)/.test(action));
  const remedy = isOfCluster
    ? '. Add the missing labels and annotations to the cluster under environments in .kube-headroom.yaml'
    : '';
  return unsupportedGap(`no generator provides a value for ${joinWords(actions)} in its template${remedy}`);
}

/** Fills the parameters of a matrix's first generator into its second. `values` are filled in later. */
function interpolate(settings: Data, { outer, evaluate }: GeneratorContext): Filled {
  if (outer === NO_PARAMETERS || !isMap(settings.value)) return { value: settings, gap: undefined, missing: [] };
  return fillTemplate(new Data({ ...settings.value, values: null, template: null }, settings.path), outer, evaluate);
}

function locate({ set }: GeneratorContext, path: FieldPath, parameters: Parameters): Address | undefined {
  return locateWritten(set.data.get(...path), childAddress(set.by.address, path), parameters);
}

/** Joins the results of several runs. Every run has been made, so that helm gets all their templates at once. */
function joinRows(results: readonly Rows[]): Rows {
  return results.find(isGap) ?? results.flatMap((rows) => (isGap(rows) ? [] : rows));
}

function runList(written: Data, context: GeneratorContext): Rows {
  const { value: list, gap } = interpolate(written, context);
  if (gap) return gap;
  const parsed = Data.parse(list.string('elementsYaml'));
  if (parsed.value === undefined) return failedGap('its elementsYaml is not valid YAML');
  const textAddress = locate(context, list.get('elementsYaml').path, NO_PARAMETERS);
  // A template prints these elements from the parameters of the matrix's first generator.
  const locateInText = (path: FieldPath): Address | undefined =>
    textAddress
      ? childAddress(textAddress, path)
      : findByValue(context.outer.variables, parsed.string(...path), path, '');
  return [
    ...list.items('elements').map((element) => toParameters(element, (path) => locate(context, path, context.outer))),
    ...parsed.items().map((element) => toParameters(element, locateInText)),
  ];
}

function runGit(written: Data, context: GeneratorContext): Rows {
  const { value, gap, missing } = interpolate(written, context);
  const rows = gap ?? describeMissing(missing) ?? runGitGenerator(value, context.set, context.evaluate !== undefined);
  return isGap(rows) ? rows : addValues(rows, written.get('values'), context);
}

function runClusters(written: Data, context: GeneratorContext): Rows {
  const { value: settings, gap } = interpolate(written, context);
  if (gap) return gap;
  const selected = selectClusters(settings.get('selector'), context.clusters, context.set.data);
  if (selected.gap) context.onIncomplete(selected.gap);
  const rows = addValues(selected.rows, written.get('values'), context);
  if (isGap(rows) || !settings.get('flatList').isTrue) return rows;
  return [toParameters(new Data({ clusters: rows.map(({ data }) => data) }))];
}

/** Adds a generator's `values`, which may use its other parameters and those of an enclosing matrix. */
function addValues(rows: readonly Parameters[], written: Data, context: GeneratorContext): Rows {
  if (written.entries().length === 0) return rows;
  // Argo CD takes only strings here.
  const texts = Object.fromEntries(written.entries().map(([name, member]) => [name, member.string() ?? '']));
  return joinRows(
    rows.map((row) => {
      const known = mergeParameters(row, context.outer);
      const { value, gap } = fillTemplate(
        new Data({ values: texts }, written.path.slice(0, -1)),
        known,
        context.evaluate,
      );
      return (
        gap ?? [
          replaceParameters(
            row,
            toParameters(value, (path) => locate(context, path, known)),
          ),
        ]
      );
    }),
  );
}

function runMatrix(matrix: Data, context: GeneratorContext): Rows {
  const [first, second, third] = matrix.items('generators');
  if (!first || !second || third) return failedGap('its matrix generator must have two child generators');
  const rows = runGenerator(first, context);
  if (isGap(rows)) return rows;
  const results: Rows[] = [];
  let count = 0;
  for (const row of rows) {
    const columns = runGenerator(second, { ...context, outer: mergeParameters(row, context.outer) });
    results.push(isGap(columns) ? columns : columns.map((column) => mergeParameters(column, row)));
    if (!isGap(columns) && (count += columns.length) > MAX_APPLICATIONS) return TOO_MANY;
  }
  return joinRows(results);
}

/** The first generator decides which Applications exist, and the others override those that have the same keys. */
function runMerge(merge: Data, context: GeneratorContext): Rows {
  const mergeKeys = merge.strings('mergeKeys');
  const generators = merge.items('generators');
  if (generators.length < 2 || mergeKeys.length === 0)
    return failedGap('its merge generator must have at least two child generators and a merge key');
  // A Go template's parameters are nested, and Argo CD looks for a key only at their top level.
  const toKey = ({ data, variables }: Parameters): string =>
    JSON.stringify(mergeKeys.map((key) => (context.evaluate ? data[key] : variables[key]?.value)));
  // It is usual for an override to select no cluster, so its gap counts only if it is the first to say that none is known.
  let isReported = context.clusters.length > 0;
  const results = generators.map((generator, index) => {
    const onIncomplete = (gap: Gap): void => {
      if (index === 0 || !isReported) context.onIncomplete(gap);
      isReported = true;
    };
    return runGenerator(generator, { ...context, onIncomplete });
  });
  let merged: Map<string, Parameters> | undefined;
  for (const rows of results) {
    if (isGap(rows)) return rows;
    const byKey = new Map(rows.map((row) => [toKey(row), row]));
    if (byKey.size < rows.length)
      return failedGap(
        `a child of its merge generator produces duplicate values for ${joinWords(mergeKeys)}, which Argo CD rejects`,
      );
    for (const [key, row] of merged ?? []) merged?.set(key, mergeParameters(row, byKey.get(key) ?? NO_PARAMETERS));
    merged ??= byKey;
  }
  return [...(merged?.values() ?? [])];
}
