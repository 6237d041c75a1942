// The sets of parameters that an ApplicationSet's generators give.
import { ancestorsOf, folderOf, nameOf, relativeTo, resolveFrom } from '../../base/paths';
import { below, type Address } from '../../render/address';
import { Data } from '../../render/data';
import type { Variable, Variables } from '../../render/deployment';
import { broken, isGap, unsupported, type Gap } from '../../render/gap';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { compileGoPathPattern, compilePathspec } from '../globs';
import type { Checkout, SourceResolver } from '../sources';
import { isJsonnet } from './application';
import { fillTemplate, normalizeName } from './set-template';

export const MAX_APPLICATIONS = 2000;
export const TOO_MANY: Gap = {
  cause: 'limit',
  reason: `it generates more than ${MAX_APPLICATIONS} Applications, which is the limit`,
};

export interface SetContext {
  readonly address: Address;
  readonly home: string;
  readonly isGoTemplate: boolean;
  readonly sources: SourceResolver;
}

interface Patterns {
  readonly included: string[];
  readonly excluded: string[];
}

export function runGenerator(generator: Data, set: SetContext): Variables[] | Gap {
  const [type = 'empty', own = generator] = generator.entries().find(([key]) => key !== 'selector') ?? [];
  const generate = new Map([
    ['list', runListGenerator],
    ['git', runGitGenerator],
    ['matrix', runMatrixGenerator],
  ]).get(type);
  const all = generate?.(own, set) ?? unsupported(`its ${type} generator is not followed`);
  if (isGap(all)) return all;
  return all.length > MAX_APPLICATIONS ? TOO_MANY : all.filter((one) => isSelected(generator.get('selector'), one));
}

function runListGenerator(list: Data, { address }: SetContext): Variables[] | Gap {
  const text = list.get('elementsYaml').string() ?? '';
  if (text.includes('{{')) return unsupported('its elementsYaml is made by a template');
  return [
    ...list
      .get('elements')
      .items()
      .map((element) => flattenParameters(element, address)),
    ...new Data(plainDataIn(text)).items().map((element) => flattenParameters(element, undefined)),
  ];
}

function runMatrixGenerator(matrix: Data, set: SetContext): Variables[] | Gap {
  const [first, second, third] = matrix.get('generators').items();
  if (!first || !second || third) return broken('its matrix needs two generators');
  const rows = runGenerator(first, set);
  if (isGap(rows)) return rows;
  const all: Variables[] = [];
  for (const row of rows) {
    const columns = runGenerator(new Data(fillTemplate(second.value, row, set.isGoTemplate), second.path), set);
    if (isGap(columns)) return columns;
    for (const column of columns) all.push({ ...column, ...row });
    if (all.length > MAX_APPLICATIONS) return TOO_MANY;
  }
  return all;
}

function runGitGenerator(git: Data, set: SetContext): Variables[] | Gap {
  const { home, sources } = set;
  const isOfFiles = git.get('directories').items().length === 0;
  const patterns = readPatterns(git.get(isOfFiles ? 'files' : 'directories'));
  const magic = isOfFiles && [...patterns.included, ...patterns.excluded].find((pattern) => pattern.startsWith(':'));
  if (magic) return unsupported(`its generator's path ${magic} uses pathspec magic`);
  const [url = '', version = ''] = git.stringsAt('repoURL', 'revision');
  const checkout = sources.findGitRepository(url, version, home, patterns.included.map(getLiteralFolder)[0]);
  if (isGap(checkout)) return checkout;
  const prefix = git.get('pathParamPrefix').string()?.concat('.') ?? '';
  const rows: Variables[] = [];
  for (const path of listMatchingPaths(patterns, isOfFiles, checkout, sources)) {
    const file = `${checkout.root}/${path}`;
    const content = new Data(isOfFiles ? plainDataIn(sources.readValuesFile(file) ?? '') : {});
    if (content.value === undefined) return broken(`its generator's file ${path} is not valid YAML or JSON`);
    for (const element of Array.isArray(content.value) ? content.items() : [content]) {
      const parameters = {
        ...flattenParameters(element, { file, index: 0, path: [] }),
        ...createPathParameters(path, isOfFiles, prefix),
      };
      rows.push({ ...parameters, ...readExtraValues(git.get('values'), parameters, set) });
    }
  }
  return rows;
}

function readExtraValues(values: Data, parameters: Variables, { address, isGoTemplate: isGo }: SetContext): Variables {
  return Object.fromEntries(
    values.entries().map(([name, member]) => {
      const written = member.string() ?? '';
      const value = fillTemplate(written, parameters, isGo) as string;
      // One that is made from other parameters is no place for a fix.
      return [`values.${name}`, { value, address: value === written ? below(address, member.path) : undefined }];
    }),
  );
}

function readPatterns(rules: Data): Patterns {
  const pathsWhere = (isExcluded: boolean): string[] =>
    rules
      .items()
      .filter((rule) => rule.get('exclude').isTrue === isExcluded)
      .flatMap((rule) => rule.get('path').string() ?? []);
  return { included: pathsWhere(false), excluded: pathsWhere(true) };
}

/** The folder that holds all that a pattern can match. */
function getLiteralFolder(pattern: string): string {
  return folderOf(pattern.replace(/[*?[\\].*/, ''));
}

/** From the root, in order. An exclusion wins wherever it stands. */
function listMatchingPaths(
  patterns: Patterns,
  isOfFiles: boolean,
  checkout: Checkout,
  sources: SourceResolver,
): string[] {
  const { workspace } = sources;
  const files = patterns.included
    .map((pattern) => sources.resolveFolder(checkout, getLiteralFolder(pattern)))
    .filter((folder) => typeof folder === 'string')
    .flatMap((folder) => [
      ...workspace.listManifestFiles(folder),
      ...(isOfFiles ? [] : workspace.listOtherFiles(folder).filter(isJsonnet)),
    ])
    .map((file) => relativeTo(checkout.root, file));
  const matchesAny = (list: readonly string[]): ((path: string) => boolean) => {
    const matchers = list.map((one) =>
      isOfFiles ? compilePathspec(normalizePathspec(one)) : compileGoPathPattern(one),
    );
    return (path) => matchers.some((matches) => matches(path));
  };
  const [isIncluded, isExcluded] = [matchesAny(patterns.included), matchesAny(patterns.excluded)];
  const listVisibleFolders = (file: string): string[] =>
    [...ancestorsOf(folderOf(file))].filter((folder) => !/^$|(?:^|\/)\./.test(folder));
  return [...new Set(isOfFiles ? files : files.flatMap(listVisibleFolders))]
    .filter((path) => isIncluded(path) && !isExcluded(path))
    .sort();
}

/** Git resolves `.`, `..` and repeated slashes, and keeps a slash at the end. */
function normalizePathspec(pathspec: string): string {
  return `${resolveFrom('', pathspec)}${pathspec.endsWith('/') ? '/' : ''}`.slice(1);
}

/** Under their names in both syntaxes. */
function createPathParameters(path: string, isFile: boolean, prefix: string): Variables {
  const folder = isFile ? folderOf(path) || '.' : path;
  const named: [string, string][] = [
    ['path', folder],
    ['path.path', folder],
    ['path.basename', nameOf(folder)],
    ['path.basenameNormalized', normalizeName(nameOf(folder))],
    ['path.filename', nameOf(path)],
    ['path.filenameNormalized', normalizeName(nameOf(path))],
    ...folder.split('/').flatMap((step, index): [string, string][] => [
      [`path[${index}]`, step],
      [`path.segments.${index}`, step],
    ]),
  ];
  return Object.fromEntries(named.map(([name, value]) => [prefix + name, { value, address: undefined }]));
}

/** Nested keys are joined with dots. */
function flattenParameters(element: Data, address: Address | undefined): Variables {
  const within = (data: Data, name: string): [string, Variable][] => {
    const members = [...data.entries(), ...data.items().map((item, index) => [index, item] as const)];
    if (typeof data.value === 'object')
      return members.flatMap(([key, member]) => within(member, name ? `${name}.${key}` : `${key}`));
    const isZeroValue = data.value === 0 || data.value === false;
    return [[name, { value: data.string() ?? '', address: address && below(address, data.path), isZeroValue }]];
  };
  return Object.fromEntries(within(element, ''));
}

function isSelected(selector: Data, parameters: Variables): boolean {
  const valueOf = (name = ''): string | undefined => parameters[name]?.value;
  return (
    selector
      .get('matchLabels')
      .entries()
      .every(([name, wanted]) => valueOf(name) === wanted.string()) &&
    selector
      .get('matchExpressions')
      .items()
      .every((term) => {
        const [value, operator] = [valueOf(term.get('key').string()), term.get('operator').string() ?? ''];
        const holds =
          value !== undefined && (operator.includes('Exist') || term.get('values').strings().includes(value));
        return holds !== operator.includes('Not');
      })
  );
}
