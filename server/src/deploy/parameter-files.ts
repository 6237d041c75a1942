// Guesses which OpenShift Templates a parameter file is for, from its keys, its name and its distance from them.
import { groupBy, groupByEach } from '../base/collections';
import { getBaseName, getFolder, isInside, listAncestors } from '../base/paths';
import { hasParameterExtension, mayBeParameterFile } from '../manifest/openshift';
import type { TemplateSummary } from '../render/openshift/template-files';
import { findCommentedOutKeys, parseParameterFile } from '../syntax/parameter-file';
import type { TreeNode } from '../syntax/tree';
import {
  findAlias,
  isInStem,
  isSampleOrPrivate,
  listTemplateAliases,
  parseFileName,
  type ParameterFileName,
} from './parameter-names';
import type { WorkspaceFiles } from './sources';

/** How many folders a Template and a parameter file may be below their common folder. */
const MAX_DEPTH = { template: 3, parameters: 2 };

const SIZE_PARAMETER = /replica|cpu|memory/i;

export interface ParameterFile extends ParameterFileName {
  readonly path: string;
  readonly root: TreeNode | undefined;
  /** The file is named after the Template. Any other file may serve several Templates. */
  readonly isNamed: boolean;
}

export interface ParameterMatches {
  /** The files that must be read to tell whether they are parameter files. */
  readonly candidates: readonly string[];
  readonly byTemplate: ReadonlyMap<string, readonly ParameterFile[]>;
}

interface NearbyTemplate {
  readonly file: string;
  readonly aliases: readonly string[];
  readonly parameters: ReadonlySet<string>;
}

/** `isTaken` tells the files that another tool reads, such as the `envs` of a Kustomize generator. */
export function matchParameterFiles(
  summaries: ReadonlyMap<string, TemplateSummary>,
  workspace: WorkspaceFiles,
  isTaken: (path: string) => boolean,
): ParameterMatches {
  const listFolders = (path: string, depth: number): string[] => {
    const { root } = workspace.findProject(path);
    return [...listAncestors(getFolder(path))].slice(0, depth + 1).filter((folder) => isInside(folder, root));
  };
  const templates = [...summaries].map(([file, { names, parameters }]) => ({
    file,
    aliases: listTemplateAliases(file, names),
    parameters: new Set(parameters),
  }));
  const byFolder = groupByEach(templates, ({ file }) => listFolders(file, MAX_DEPTH.template));
  const tops = [...byFolder.keys()].filter(
    (folder) => !byFolder.has(getFolder(folder)) || folder === getFolder(folder),
  );
  const paths = tops.flatMap((top) => [...workspace.listManifestFiles(top), ...workspace.listOtherFiles(top)]);
  const candidates = [...new Set(paths.filter(mayBeParameterFile))]
    .filter((path) => workspace.isUserFile(path) && !summaries.has(path) && !isSampleOrPrivate(path) && !isTaken(path))
    .filter((path) => listFolders(path, MAX_DEPTH.parameters).some((folder) => byFolder.has(folder)))
    .sort();

  const byFile = candidates.map((path) => {
    const text = workspace.readText(path);
    if (text === undefined) return [];
    const { root } = parseParameterFile(text);
    const setKeys = root?.kind === 'map' ? [...root.entries.keys()].map(String) : [];
    const keys = setKeys.length > 0 ? setKeys : [...findCommentedOutKeys(text).keys()];
    const project = workspace.findProject(path);
    const toMatch = ({ file, aliases }: NearbyTemplate): Match => {
      const alias = findAlias(path, file, aliases);
      return {
        template: file,
        path,
        root,
        isNamed: alias !== undefined,
        ...parseFileName(path, file, alias, project.root),
      };
    };
    for (const folder of listFolders(path, MAX_DEPTH.parameters)) {
      const nearby = byFolder.get(folder)?.filter(({ file }) => workspace.findProject(file) === project) ?? [];
      const selected = selectTemplates(path, keys, nearby, toMatch);
      if (selected.length > 0) return selected;
    }
    return [];
  });
  const byTemplate = [...groupBy(breakTies(byFile), ({ template }) => template)].map(
    ([template, files]) => [template, dropStrangers(files)] as const,
  );
  return { candidates, byTemplate: new Map(byTemplate) };
}

interface Match extends ParameterFile {
  readonly template: string;
}

function selectTemplates(
  path: string,
  keys: readonly string[],
  nearby: readonly NearbyTemplate[],
  toMatch: (template: NearbyTemplate) => Match,
): Match[] {
  const countKeys = ({ parameters }: NearbyTemplate): number => keys.filter((key) => parameters.has(key)).length;
  const measureAlias = ({ file, aliases }: NearbyTemplate): number => findAlias(path, file, aliases)?.length ?? 0;
  const sharing = nearby.filter((template) => countKeys(template) > 0);
  const declaredCount = keys.filter((key) => sharing.some(({ parameters }) => parameters.has(key))).length;
  // A .env away from the Templates usually configures the application or Docker Compose, and shares a few keys by chance.
  const isDistantDotenv =
    getBaseName(path).startsWith('.env') && !sharing.some(({ file }) => isInside(path, getFolder(file)));
  const setsSize =
    !getBaseName(path).startsWith('.env') &&
    keys.some((key) => SIZE_PARAMETER.test(key) && sharing.some(({ parameters }) => parameters.has(key)));
  const hasEnoughKeys = setsSize || (declaredCount > 0 && declaredCount >= keys.length * (isDistantDotenv ? 1 : 0.5));

  // web.prod.param is for web.yaml even if every key in it is misspelt.
  const isInFileName = ({ aliases }: NearbyTemplate): boolean => aliases.some((alias) => isInStem(path, alias));
  const named = [
    ...(hasEnoughKeys ? sharing.filter(measureAlias) : []),
    ...(hasParameterExtension(path) ? nearby.filter(isInFileName) : []),
  ];
  if (named.length > 0) return selectBest(selectBest([...new Set(named)], measureAlias), countKeys).map(toMatch);
  if (!hasEnoughKeys) return [];
  // prod.env is for every Template, whereas frontend-prod.env is for the one that fits it best.
  const best = selectBest(sharing, countKeys);
  return sharing.flatMap((template) => {
    const match = toMatch(template);
    return match.instance === '' || best.includes(template) ? match : [];
  });
}

function selectBest<T>(items: readonly T[], score: (item: T) => number): T[] {
  const byScore = groupBy(items, score);
  return byScore.get(Math.max(...byScore.keys())) ?? [];
}

/** If app.dev.param fits two Templates equally well, it goes to the one that app.prod.param is for. */
function breakTies(byFile: readonly (readonly Match[])[]): Match[] {
  const named = groupBy(
    byFile.flat().filter(({ isNamed }) => isNamed),
    ({ template }) => template,
  );
  return byFile.flatMap((matches) =>
    selectBest(matches, ({ isNamed, template }) => (isNamed ? (named.get(template)?.length ?? 0) : 0)),
  );
}

/** If a Template has files with its name, a file with another name, such as backup.prod.param, is for another Template. */
function dropStrangers(files: readonly ParameterFile[]): readonly ParameterFile[] {
  if (!files.some(({ isNamed }) => isNamed)) return files;
  const environments = new Set(files.flatMap(({ isNamed, environment }) => (isNamed ? [environment] : [])));
  return files.filter(
    ({ isNamed, instance, environment, isUsual }) =>
      isNamed || (instance === '' && (isUsual || environment === undefined || environments.has(environment))),
  );
}
