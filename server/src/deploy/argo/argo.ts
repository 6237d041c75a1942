// Argo CD as a deployment tool, and the paths that its objects may name when they cannot be followed.
import { folderOf } from '../../base/paths';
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

const SOURCE_KEY = /^(?:repoURL|targetRevision|revision|chart|path|generators)$/;
/** Below these keys, a name such as `path` does not select the source. */
const OTHER_SECTION = /^(?:metadata|status|values|helm|kustomize|plugin|ignoreDifferences|info|elements)$/;
/** The parameters that a cluster generator provides. */
const CLUSTER_PARAMETER = /\{\{[^{}]*(?<![\w.])\.?(?:name|nameNormalized|server|metadata|values)\b/;
/** The parameter in which a git generator provides the folder. */
const PATH_PARAMETER = /\{\{-?\s*(?:path|\.path\.path)\s*-?\}\}/;

export const argo: DeploymentTool = {
  kinds: [
    { group: 'argoproj.io', kind: 'Application', role: 'deployer', deploysFolders: true },
    { group: 'argoproj.io', kind: 'ApplicationSet', role: 'deployer', deploysFolders: true },
  ],
  plan: (deployer, sources) =>
    (deployer.by.kind === 'Application' ? planApplication : planApplicationSet)(deployer, sources),
  listPaths,
  isSourceField: (keys) => keys.some((key) => SOURCE_KEY.test(key)) && !keys.some((key) => OTHER_SECTION.test(key)),
  affectsPlan: (path, oldText, newText) => isJsonnet(path) || hasSkipMarker(oldText) !== hasSkipMarker(newText),
  valueHolders: /^argoproj\.io\/Application/,
  annotations: /^[\w.-]*argoproj\.io\//,
  deploysToAnyCluster: true,
};

/** Returns the paths that an Application names, or an ApplicationSet with any values for its parameters. */
function listPaths(deployer: Data, findRepository: RepositoryLookup): PathPattern[] {
  const maps = listMaps(deployer.get('spec'));
  const findRoot = (source: Data | undefined): string | undefined => findRepository(source?.get('repoURL').string());
  const generators = maps.filter(({ path }) => path.at(-1) === 'git');
  const generatedFolders = generators.flatMap((git) => [
    ...listIncludedPaths(git.get('directories')),
    ...listIncludedPaths(git.get('files')).map(folderOf),
  ]);
  const sources = maps.filter(
    ({ path }) => /^(?:source|drySource)$/.test(`${path.at(-1)}`) || path.at(-2) === 'sources',
  );
  const listSourcePaths = (source: Data): PathPattern[] => {
    const root = source.get('chart').present ? undefined : findRoot(source);
    const folders = listSourceFolders(source.get('path').string(), generatedFolders);
    const resolve = (kind: PathPattern['kind'], entry: string): PathPattern[] =>
      folders.flatMap((folder) => toPattern(kind, root, entry.startsWith('/') ? entry : `${folder}/${entry}`));
    const files = listValuesEntries(source).flatMap((entry) => {
      const [, ref, rest = ''] = /^\$([^/{]+)\/(.*)$/.exec(entry) ?? [];
      const referenced = ref === undefined ? undefined : sources.find((sibling) => sibling.get('ref').string() === ref);
      return referenced ? toPattern('file', findRoot(referenced), rest) : resolve('file', entry);
    });
    const components = source.get('kustomize', 'components').strings();
    return [
      ...resolve(source.get('directory', 'recurse').present ? 'tree' : 'folder', '.'),
      ...components.flatMap((entry) => resolve('folder', entry)),
      ...files,
    ];
  };
  return [
    ...generators.flatMap((git) =>
      listIncludedPaths(git.get('files')).flatMap((file) => toPattern('file', findRoot(git), file)),
    ),
    ...sources.flatMap(listSourcePaths),
    ...listPathsInText(deployer.get('spec', 'templatePatch').string() ?? '', findRoot(sources[0])),
  ];
}

function listSourceFolders(path: string | undefined, generatedFolders: readonly string[]): string[] {
  if (path === undefined) return [];
  const isGenerated = PATH_PARAMETER.test(path) && generatedFolders.length > 0;
  return isGenerated ? generatedFolders.map((folder) => path.replace(PATH_PARAMETER, () => folder)) : [path];
}

function listValuesEntries(source: Data): string[] {
  const fileParameters = source.get('helm', 'fileParameters').items();
  return [
    ...source.get('helm', 'valueFiles').strings(),
    ...fileParameters.flatMap((item) => item.get('path').string() ?? []),
    // A plugin that runs Helm gets its values files in a variable or a parameter, such as `-f common.yaml`.
    ...listStrings(source.get('plugin')).flatMap((text) => listFileNames(text.replace(PLACEHOLDER, '*'))),
  ];
}

function toPattern(kind: PathPattern['kind'], root: string | undefined, path: string): PathPattern[] {
  return createPattern(kind, root, path, CLUSTER_PARAMETER.test(path));
}

/** `rules` is the `directories` or the `files` of a git generator. */
function listIncludedPaths(rules: Data): string[] {
  return rules.items().flatMap((rule) => (rule.get('exclude').isTrue ? [] : (rule.get('path').string() ?? [])));
}

/** Returns every map at any depth, except inside the Helm settings of a source, where inline values may have any keys. */
function listMaps(data: Data): Data[] {
  const members = data.entries().flatMap(([key, member]) => (key === 'helm' ? [] : member));
  return [...(members.length > 0 ? [data] : []), ...[...members, ...data.items()].flatMap(listMaps)];
}

function listStrings(data: Data): string[] {
  const members = [...data.entries().map(([, member]) => member), ...data.items()];
  return members.length > 0 ? members.flatMap(listStrings) : [data.string() ?? ''];
}
