// Argo CD as a deployment tool, and the paths that its objects may name when they cannot be followed.
import { getFolder } from '../../base/paths';
import type { Data } from '../../render/data';
import {
  createPattern,
  listFileNames,
  listPathsInText,
  PLACEHOLDER,
  type PathPattern,
  type RepositoryLookup,
} from '../path-patterns';
import type { DeploymentTool } from '../tool';
import { hasSkipMarker, isJsonnet, planApplication } from './application';
import { planApplicationSet } from './application-set';
import { listClusters } from './clusters';
import { listRulePaths } from './git-generator';
import { findSettings, mayHoldSettings } from './settings';

const SOURCE_KEY = /^(?:repoURL|targetRevision|revision|chart|path|generators)$/;
/** Below these keys, a name such as `path` does not select the source. */
const OTHER_SECTION = /^(?:metadata|status|values|helm|kustomize|plugin|ignoreDifferences|info|elements)$/;
const SOURCE_PATH = /\/(?:source|drySource|sources\/[^/]+)$/;
/** The parameters that a cluster generator provides. */
const CLUSTER_PARAMETER = /\{\{[^{}]*(?<![\w.])\.?(?:name|nameNormalized|server|metadata|values)\b/;
/** The parameter in which a git generator provides the folder. */
const PATH_PARAMETER = /\{\{-?\s*(?:path|\.path\.path)\s*-?\}\}/;

export const argo: DeploymentTool = {
  kinds: [
    { group: 'argoproj.io', kind: 'Application', role: 'deployer', deploysFolders: true },
    { group: 'argoproj.io', kind: 'ApplicationSet', role: 'deployer', deploysFolders: true },
  ],
  findDeclarations: findSettings,
  mayHoldSettings,
  plan: (deployer) =>
    deployer.by.kind === 'Application'
      ? planApplication(deployer, listClusters(deployer))
      : planApplicationSet(deployer),
  listPaths,
  isSourceField: (keys) => keys.some((key) => SOURCE_KEY.test(key)) && !keys.some((key) => OTHER_SECTION.test(key)),
  affectsPlan: (path, oldText, newText) => isJsonnet(path) || hasSkipMarker(oldText) !== hasSkipMarker(newText),
  valueHolders: /^argoproj\.io\/Application/,
  keyAliases: [['valuesObject', 'values']],
  annotations: /^[\w.-]*argoproj\.io\//,
  deploysToAnyCluster: true,
};

/** Returns the paths that an Application names, or an ApplicationSet with any values for its parameters. */
function listPaths(deployer: Data, findRepository: RepositoryLookup): PathPattern[] {
  const maps = listMaps(deployer.get('spec'));
  const findRoot = (source: Data | undefined): string | undefined => findRepository(source?.string('repoURL'));
  const gitGenerators = maps.filter(({ path }) => path.at(-1) === 'git');
  const listFiles = (git: Data): string[] => listRulePaths(git.items('files'));
  const gitFolders = gitGenerators.flatMap((git) => [
    ...listRulePaths(git.items('directories')),
    ...listFiles(git).map(getFolder),
  ]);
  const sources = maps.filter(({ path }) => SOURCE_PATH.test(path.join('/')));
  const listSourcePaths = (source: Data): PathPattern[] => {
    const root = source.get('chart').present ? undefined : findRoot(source);
    const folders = listSourceFolders(source.string('path'), gitFolders);
    const resolve = (kind: PathPattern['kind'], entry: string): PathPattern[] =>
      folders.flatMap((folder) => toPattern(kind, root, entry.startsWith('/') ? entry : `${folder}/${entry}`));
    const files = listValuesEntries(source).flatMap((entry) => {
      const [, ref, rest = ''] = /^\$([^/{]+)\/(.*)$/.exec(entry) ?? [];
      const referenced = ref === undefined ? undefined : sources.find((sibling) => sibling.string('ref') === ref);
      return referenced ? toPattern('file', findRoot(referenced), rest) : resolve('file', entry);
    });
    return [
      ...resolve(source.get('directory', 'recurse').present ? 'tree' : 'folder', '.'),
      ...source.strings('kustomize', 'components').flatMap((entry) => resolve('folder', entry)),
      ...files,
    ];
  };
  return [
    ...gitGenerators.flatMap((git) => listFiles(git).flatMap((file) => toPattern('file', findRoot(git), file))),
    ...sources.flatMap(listSourcePaths),
    ...listPathsInText(deployer.string('spec', 'templatePatch') ?? '', findRoot(sources[0])),
  ];
}

function listSourceFolders(path: string | undefined, generatedFolders: readonly string[]): string[] {
  if (path === undefined) return [];
  const isGenerated = PATH_PARAMETER.test(path) && generatedFolders.length > 0;
  return isGenerated ? generatedFolders.map((folder) => path.replace(PATH_PARAMETER, () => folder)) : [path];
}

function listValuesEntries(source: Data): string[] {
  return [
    ...source.strings('helm', 'valueFiles'),
    ...source.items('helm', 'fileParameters').flatMap((item) => item.string('path') ?? []),
    // A plugin that runs Helm gets its values files in a variable or a parameter, such as `-f common.yaml`.
    ...listStrings(source.get('plugin')).flatMap((text) => listFileNames(text.replace(PLACEHOLDER, '*'))),
  ];
}

function toPattern(kind: PathPattern['kind'], root: string | undefined, path: string): PathPattern[] {
  return createPattern(kind, root, path, CLUSTER_PARAMETER.test(path));
}

/** Returns every map at any depth, except under `helm`, where inline values may have any keys. */
function listMaps(data: Data): Data[] {
  const members = data.entries().flatMap(([key, member]) => (key === 'helm' ? [] : member));
  return [...(members.length > 0 ? [data] : []), ...[...members, ...data.items()].flatMap(listMaps)];
}

function listStrings(data: Data): string[] {
  const members = [...data.entries().map(([, member]) => member), ...data.items()];
  return members.length > 0 ? members.flatMap(listStrings) : [data.string() ?? ''];
}
