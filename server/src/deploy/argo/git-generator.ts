// The git generator of an ApplicationSet, which gives a set of parameters for each folder, or for each entry of a file.
import { getBaseName, getFolder, listAncestors, relativeTo, resolveFrom } from '../../base/paths';
import { Data } from '../../render/data';
import { failedGap, isGap, unsupportedGap, type Gap } from '../../render/gap';
import type { Checkout } from '../checkout';
import { compileGoPathPattern, compilePathspec } from '../globs';
import type { SourceResolver } from '../sources';
import type { DeployerObject } from '../tool';
import { isJsonnet } from './application';
import { normalizeName } from './dialect';
import { readRevision } from './helm-source';
import { replaceParameters, toParameters, type Parameters } from './parameters';

export function runGitGenerator(git: Data, set: DeployerObject, isGo: boolean): Parameters[] | Gap {
  const { home, sources } = set;
  const listsFiles = git.items('directories').length === 0;
  const rules = git.items(listsFiles ? 'files' : 'directories');
  const included = listRulePaths(rules);
  const magicPathspec =
    listsFiles && [...included, ...listRulePaths(rules, true)].find((pattern) => pattern.startsWith(':'));
  if (magicPathspec)
    return unsupportedGap(
      `the path ${magicPathspec} in its Git generator uses Git pathspec magic, which is not supported`,
    );
  const [url = '', prefix] = git.stringsAt('repoURL', 'pathParamPrefix');
  const revision = readRevision(set.by, git, 'revision');
  const checkout = sources.findGitRepository(url, revision, home, included.map(getLiteralFolder)[0]);
  if (isGap(checkout)) return checkout;
  const rows: Parameters[] = [];
  for (const path of listMatchingPaths(rules, listsFiles, checkout, sources)) {
    const file = `${checkout.root}/${path}`;
    const content = listsFiles ? Data.parse(sources.readValuesFile(file)) : new Data({});
    if (content.value === undefined)
      return failedGap(`the file ${path} in its Git generator is not valid YAML or JSON`);
    const pathData = describePath(path, listsFiles, isGo);
    const pathParameters = toParameters(new Data(prefix === undefined ? pathData : { [prefix]: pathData }));
    for (const element of Array.isArray(content.value) ? content.items() : [content]) {
      const parameters = toParameters(element, (keys) => ({ file, index: 0, path: keys }));
      rows.push(replaceParameters(parameters, pathParameters));
    }
  }
  return rows;
}

/** Returns the patterns that the `directories` or the `files` of a git generator include, or else exclude. */
export function listRulePaths(rules: readonly Data[], isExcluded = false): string[] {
  return rules.flatMap((rule) => (rule.get('exclude').isTrue === isExcluded ? (rule.string('path') ?? []) : []));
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

/** Returns the parameters that describe a path, whose names differ between the two template syntaxes. */
function describePath(path: string, isFile: boolean, isGo: boolean): Record<string, unknown> {
  const folder = isFile ? getFolder(path) || '.' : path;
  const [basename, filename, segments] = [getBaseName(folder), getBaseName(path), folder.split('/')];
  const names = {
    basename,
    basenameNormalized: normalizeName(basename),
    ...(isFile && { filename, filenameNormalized: normalizeName(filename) }),
  };
  if (isGo) return { path: { path: folder, ...names, segments } };
  return Object.fromEntries([
    ['path', folder],
    ...Object.entries(names).map(([name, value]) => [`path.${name}`, value] as const),
    ...segments.map((segment, index) => [`path[${index}]`, segment] as const),
  ]);
}
