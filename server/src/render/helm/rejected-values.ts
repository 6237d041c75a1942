// Finds where the values that a chart's schema rejects are written.
import type { FieldPath, Origin } from '../../kubernetes/objects/origin';
import { isNull } from '../../syntax/parse/scalars';
import { getScalarText, type TreeNode } from '../../syntax/tree';
import type { Renderable, RunView } from '../renderer';
import type { RejectedValue, SchemaViolation } from '../schema-violation';
import type { Release } from './release';
import { readValues, type Values } from './values';

/** Matches a variable that a deployment tool has not substituted, an encrypted value, or a reference to a secret store. */
const UNKNOWN_VALUE = /\$\{\w|\$ARGOCD_|\bENC\[|\bref\+\w+:\/\/|<path:/;
const SIZE = /^-?\d{1,6}(?:\.\d{1,3})? ?[a-zA-Z]{0,3}$/;

export function locateViolations(
  { settings: release, file }: Renderable<Release>,
  violations: readonly SchemaViolation[],
  sources: Pick<RunView, 'getFile' | 'memo' | 'resolveAddress'>,
): RejectedValue[] {
  const values = readValues(release, sources);
  const given = values.layers.filter(({ kind }) => kind !== 'defaults');
  const hasUnknownValues = given.some(({ text }) => UNKNOWN_VALUE.test(text.replace(/(?:^|\s)#.*/g, '')));
  const chartFile = sources.getFile(file)?.manifests[0]?.manifest;
  const topName = getScalarText(chartFile?.root, ['name']);
  return violations.flatMap(({ path: keys, ...violation }) => {
    const path = findValuePath(values, listMounts(release, violation.chart, topName), keys);
    const node = values.lookUp(path)?.node;
    // Helm has judged the placeholder, and not the value that will take its place.
    if (violation.kind === 'invalid' && hasUnknownPart(node)) return [];
    const text = getScalarText(node) ?? '';
    const isSize = SIZE.test(text) && !/pass|secret|token|key|pin$/i.test(String(path.at(-1)));
    return {
      ...violation,
      name: path.map((key, depth) => (typeof key === 'number' ? `[${key}]` : depth > 0 ? `.${key}` : key)).join(''),
      size: isSize ? text : undefined,
      places: [...listPlaces(values, path), ...(chartFile ? [{ document: chartFile, path: ['name'] }] : [])],
      isBlank: !node || (node.kind === 'scalar' ? text === '' || isNull(node) : node.entries.size === 0),
      hasUnknownValues,
    };
  });
}

/** Lists where the values of the charts with a name may start. A wrapper chart often has its dependency's name. */
function listMounts({ parts }: Release, chart: string, topName: string | undefined): FieldPath[] {
  const subcharts = parts.filter(({ keys }) => keys.at(-1) === chart).map(({ keys }) => keys);
  if (chart === topName || chart === '') return [...subcharts, []];
  // The subcharts inside a package are not among the parts.
  return subcharts.length > 0 ? subcharts : parts.map(({ keys }) => [...keys, chart]);
}

/** Returns the path that the values have most of. A subchart also gets the `global` values from the top. */
function findValuePath(values: Values, mounts: readonly FieldPath[], keys: readonly string[]): FieldPath {
  const candidates = [...mounts, ...(keys[0] === 'global' ? [[]] : [])].map((mount) => followKeys(values, mount, keys));
  const countAbsent = (path: FieldPath): number =>
    path.length - path.findLastIndex((_, depth) => isSet(values, path.slice(0, depth + 1)));
  return candidates.toSorted((left, right) => countAbsent(left) - countAbsent(right))[0] ?? keys;
}

/** Turns Helm's keys into a path: a number may be a list's index, and several keys may be one key with dots. */
function followKeys(values: Values, start: FieldPath, keys: readonly string[]): FieldPath {
  for (const [index, key] of keys.entries()) {
    const spellings = [keys.slice(0, index + 1).join('.'), ...(index === 0 && /^\d+$/.test(key) ? [Number(key)] : [])];
    const found = spellings.find((spelling) => isSet(values, [...start, spelling]));
    if (found !== undefined) return followKeys(values, [...start, found], keys.slice(index + 1));
  }
  return [...start, ...keys];
}

/** Whether a layer sets a path, or is itself mounted below it, as a parameter or a subchart's defaults are. */
function isSet(values: Values, path: FieldPath): boolean {
  return (
    values.lookUp(path) !== undefined ||
    values.layers.some(({ mount }) => path.every((key, depth) => mount[depth] === key))
  );
}

/** Lists the place that sets a value, and then those that write the maps around it, the nearest first. */
function listPlaces(values: Values, path: FieldPath): Origin[] {
  const below = values.layers.filter(
    ({ kind, mount }) => kind === 'parameter' && path.length > 0 && path.every((key, depth) => mount[depth] === key),
  );
  const around = path.flatMap((_, index) => values.listWritten(path.slice(0, path.length - index - 1)));
  const [inGiven, inDefaults] = [false, true].map((isDefaults) =>
    around.filter(({ layer }) => (layer.kind === 'defaults') === isDefaults),
  );
  return [...below, ...values.listWritten(path).slice(0, 1), ...(inGiven ?? []), ...(inDefaults ?? [])].flatMap(
    ({ origin }) => origin ?? [],
  );
}

function hasUnknownPart(node: TreeNode | undefined): boolean {
  if (node?.kind === 'scalar') return node.placeholder || UNKNOWN_VALUE.test(node.text);
  return [...(node?.entries.values() ?? [])].some(({ value, alias }) => !alias && hasUnknownPart(value));
}
