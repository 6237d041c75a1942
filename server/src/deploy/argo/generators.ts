// Runs the generators of an ApplicationSet. Each returns one set of parameters for every Application to generate.
import { getBaseName, getFolder, listAncestors, relativeTo, resolveFrom } from '../../base/paths';
import { childAddress, type Address } from '../../render/address';
import { Data } from '../../render/data';
import type { Variable, Variables } from '../../render/deployment';
import { failedGap, isGap, unsupportedGap, type Gap } from '../../render/gap';
import { compileGoPathPattern, compilePathspec } from '../globs';
import type { Checkout, SourceResolver } from '../sources';
import type { DeployerObject } from '../tool';
import { isJsonnet } from './application';
import { readRevision } from './helm-source';
import { fillTemplate, normalizeName, usesGoTemplate } from './set-template';

export const MAX_APPLICATIONS = 2000;
export const TOO_MANY: Gap = {
  cause: 'limit',
  reason: `it generates more than ${MAX_APPLICATIONS} Applications, which is the limit`,
};

const GENERATORS = new Map([
  ['list', runListGenerator],
  ['git', runGitGenerator],
  ['matrix', runMatrixGenerator],
]);

export function runGenerator(generator: Data, set: DeployerObject): Variables[] | Gap {
  const [type = 'empty', settings = generator] = generator.entries().find(([key]) => key !== 'selector') ?? [];
  const rows = GENERATORS.get(type)?.(settings, set) ?? unsupportedGap(`its ${type} generator is not followed`);
  if (isGap(rows)) return rows;
  return rows.length > MAX_APPLICATIONS ? TOO_MANY : rows.filter((row) => isSelected(generator.get('selector'), row));
}

/** Returns the patterns that the `directories` or the `files` of a git generator include, or else exclude. */
export function listRulePaths(rules: readonly Data[], isExcluded = false): string[] {
  return rules.flatMap((rule) => (rule.get('exclude').isTrue === isExcluded ? (rule.string('path') ?? []) : []));
}

function runListGenerator(list: Data, { by }: DeployerObject): Variables[] | Gap {
  const text = list.string('elementsYaml');
  if (text?.includes('{{')) return unsupportedGap('its elementsYaml is made by a template');
  const parsedElements = Data.parse(text).items();
  return [
    ...list.items('elements').map((element) => flattenParameters(element, by.address)),
    ...parsedElements.map((element) => flattenParameters(element, undefined)),
  ];
}

function runMatrixGenerator(matrix: Data, set: DeployerObject): Variables[] | Gap {
  const [first, second, third] = matrix.items('generators');
  if (!first || !second || third) return failedGap('its matrix needs two generators');
  const rows = runGenerator(first, set);
  if (isGap(rows)) return rows;
  const combined: Variables[] = [];
  for (const row of rows) {
    const columns = runGenerator(new Data(fillTemplate(second.value, row, usesGoTemplate(set.data)), second.path), set);
    if (isGap(columns)) return columns;
    for (const column of columns) combined.push({ ...column, ...row });
    if (combined.length > MAX_APPLICATIONS) return TOO_MANY;
  }
  return combined;
}

function runGitGenerator(git: Data, set: DeployerObject): Variables[] | Gap {
  const { home, sources } = set;
  const listsFiles = git.items('directories').length === 0;
  const rules = git.items(listsFiles ? 'files' : 'directories');
  const included = listRulePaths(rules);
  const magicPathspec =
    listsFiles && [...included, ...listRulePaths(rules, true)].find((pattern) => pattern.startsWith(':'));
  if (magicPathspec) return unsupportedGap(`its generator's path ${magicPathspec} uses pathspec magic`);
  const [url = '', prefix] = git.stringsAt('repoURL', 'pathParamPrefix');
  const revision = readRevision(set.by, git, 'revision');
  const checkout = sources.findGitRepository(url, revision, home, included.map(getLiteralFolder)[0]);
  if (isGap(checkout)) return checkout;
  const rows: Variables[] = [];
  for (const path of listMatchingPaths(rules, listsFiles, checkout, sources)) {
    const file = `${checkout.root}/${path}`;
    const content = listsFiles ? Data.parse(sources.readValuesFile(file)) : new Data({});
    if (content.value === undefined) return failedGap(`its generator's file ${path} is not valid YAML or JSON`);
    const pathParameters = createPathParameters(path, listsFiles, prefix?.concat('.') ?? '');
    for (const element of Array.isArray(content.value) ? content.items() : [content]) {
      const parameters = { ...flattenParameters(element, { file, index: 0, path: [] }), ...pathParameters };
      rows.push({ ...parameters, ...readExtraValues(git, parameters, set) });
    }
  }
  return rows;
}

/** Reads the `values` of a git generator, which may use its other parameters. */
function readExtraValues(git: Data, parameters: Variables, { by, data }: DeployerObject): Variables {
  return Object.fromEntries(
    git.entries('values').map(([name, member]) => {
      const written = member.string() ?? '';
      const value = fillTemplate(written, parameters, usesGoTemplate(data)) as string;
      // A value that is made from other parameters gets no address, since a fix cannot be written there.
      return [
        `values.${name}`,
        { value, address: value === written ? childAddress(by.address, member.path) : undefined },
      ];
    }),
  );
}

/** Returns the deepest folder that holds everything that a pattern can match. */
function getLiteralFolder(pattern: string): string {
  return getFolder(pattern.replace(/[*?[\\].*/, ''));
}

/** Returns the matching files or folders, sorted and relative to the root. An exclusion wins wherever it is listed. */
function listMatchingPaths(rules: Data[], listsFiles: boolean, checkout: Checkout, sources: SourceResolver): string[] {
  const { workspace } = sources;
  const listJsonnet = (folder: string): string[] =>
    listsFiles ? [] : workspace.listOtherFiles(folder).filter(isJsonnet);
  const files = listRulePaths(rules)
    .map((pattern) => sources.resolveFolder(checkout, getLiteralFolder(pattern)))
    .filter((folder) => typeof folder === 'string')
    .flatMap((folder) => [...workspace.listManifestFiles(folder), ...listJsonnet(folder)])
    .map((file) => relativeTo(checkout.root, file));
  const compile = listsFiles ? (pattern: string) => compilePathspec(normalizePathspec(pattern)) : compileGoPathPattern;
  const [included, excluded] = [listRulePaths(rules).map(compile), listRulePaths(rules, true).map(compile)];
  const listVisibleFolders = (file: string): string[] =>
    [...listAncestors(getFolder(file))].filter((folder) => !/^$|(?:^|\/)\./.test(folder));
  return [...new Set(listsFiles ? files : files.flatMap(listVisibleFolders))]
    .filter((path) => included.some((matches) => matches(path)) && !excluded.some((matches) => matches(path)))
    .sort();
}

/** Git resolves `.`, `..` and repeated slashes, and keeps a slash at the end. */
function normalizePathspec(pathspec: string): string {
  return `${resolveFrom('', pathspec)}${pathspec.endsWith('/') ? '/' : ''}`.slice(1);
}

/** Returns the parameters that describe a path, under their names in both template syntaxes. */
function createPathParameters(path: string, isFile: boolean, prefix: string): Variables {
  const folder = isFile ? getFolder(path) || '.' : path;
  const entries: [string, string][] = [
    ['path', folder],
    ['path.path', folder],
    ['path.basename', getBaseName(folder)],
    ['path.basenameNormalized', normalizeName(getBaseName(folder))],
    ['path.filename', getBaseName(path)],
    ['path.filenameNormalized', normalizeName(getBaseName(path))],
    ...folder.split('/').flatMap((step, index): [string, string][] => [
      [`path[${index}]`, step],
      [`path.segments.${index}`, step],
    ]),
  ];
  return Object.fromEntries(entries.map(([name, value]) => [prefix + name, { value, address: undefined }]));
}

/** Returns each scalar of an element as a parameter, with nested keys joined by dots. */
function flattenParameters(element: Data, address: Address | undefined): Variables {
  const flatten = (data: Data, name: string): [string, Variable][] => {
    const members = [...data.entries(), ...data.items().map((item, index) => [index, item] as const)];
    if (typeof data.value === 'object')
      return members.flatMap(([key, member]) => flatten(member, name ? `${name}.${key}` : `${key}`));
    const isZeroValue = data.value === 0 || data.value === false;
    return [[name, { value: data.string() ?? '', address: address && childAddress(address, data.path), isZeroValue }]];
  };
  return Object.fromEntries(flatten(element, ''));
}

/** Applies a generator's label selector to one set of parameters. */
function isSelected(selector: Data, parameters: Variables): boolean {
  const isSatisfied = (term: Data): boolean => {
    const [key = '', operator = ''] = term.stringsAt('key', 'operator');
    const value = parameters[key]?.value;
    const matches = value !== undefined && (operator.includes('Exist') || term.strings('values').includes(value));
    // `NotIn` and `DoesNotExist` are the negations of `In` and `Exists`.
    return matches !== operator.includes('Not');
  };
  return (
    selector.entries('matchLabels').every(([name, expected]) => parameters[name]?.value === expected.string()) &&
    selector.items('matchExpressions').every(isSatisfied)
  );
}
