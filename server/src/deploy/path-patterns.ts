// The paths that an Argo CD or Flux object names, for an object that could not be followed. In doubt, a path is named.
import { folderOf, resolveFrom } from '../base/paths';
import type { Data } from '../render/data';

export interface PathPattern {
  /** An absolute path, in which `*` stands for any text, including slashes. */
  readonly text: string;
  /** A `tree` is a folder together with its subfolders. */
  readonly kind: 'file' | 'folder' | 'tree';
  /** The path contains a parameter of a cluster generator, so each cluster may have a path of its own. */
  readonly isPerCluster: boolean;
}

/** The local folder of the repository at a URL, or undefined for a repository that is not on this machine. */
export type RepositoryLookup = (url: string | undefined) => string | undefined;

const PLACEHOLDER = /\{\{[^{}]*\}\}|\$\{\w+[^{}]*\}|\$ARGOCD_\w+|\*\*\/(?!\.$)|\*+|\?|\[[^[\]]*\]/g;
const CLUSTER_PARAMETER = /\{\{[^{}]*(?<![\w.])\.?(?:name|nameNormalized|server|metadata|values)\b/;
const PATH_PARAMETER = /\{\{-?\s*(?:path|\.path\.path)\s*-?\}\}/;

export function matchesPattern({ text }: PathPattern, path: string): boolean {
  const [first = '', ...parts] = text.split('*');
  const last = parts.pop();
  if (last === undefined) return path === first;
  let position = path.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const index = position < 0 ? -1 : path.indexOf(part, position);
    position = index < 0 ? -1 : index + part.length;
  }
  return position >= 0 && path.slice(position).endsWith(last);
}

/** For an Application, or an ApplicationSet whose parameters are not known. */
export function listArgoPaths(object: Data, findRepository: RepositoryLookup): PathPattern[] {
  const maps = listMaps(object.get('spec'));
  const generated = listGeneratedPaths(maps, findRepository);
  const sources = maps.filter(({ path }) => isSourcePath(path));
  const findRoot = (source: Data | undefined): string | undefined => findRepository(source?.get('repoURL').string());
  const ofSources = sources.flatMap((source) => {
    const root = source.get('chart').present ? undefined : findRoot(source);
    const written = source.get('path').string();
    const folders = (written === undefined ? [] : [written]).flatMap((folder) =>
      PATH_PARAMETER.test(folder) && generated.folders.length > 0
        ? generated.folders.map((one) => folder.replace(PATH_PARAMETER, () => one))
        : folder,
    );
    const listBeside = (kind: PathPattern['kind'], entry: string): PathPattern[] =>
      folders.flatMap((folder) => createPattern(kind, root, entry.startsWith('/') ? entry : `${folder}/${entry}`));
    const files = [
      ...source.get('helm', 'valueFiles').strings(),
      ...source
        .get('helm', 'fileParameters')
        .items()
        .flatMap((item) => item.get('path').string() ?? []),
      // A plugin that runs Helm gets its values files in a variable or a parameter, such as `-f common.yaml`.
      ...listTexts(source.get('plugin')).flatMap((text) => listFileNames(text.replace(PLACEHOLDER, '*'))),
    ].flatMap((entry) => {
      const [, ref, rest = ''] = /^\$([^/{]+)\/(.*)$/.exec(entry) ?? [];
      const lender = ref === undefined ? undefined : sources.find((one) => one.get('ref').string() === ref);
      return lender ? createPattern('file', findRoot(lender), rest) : listBeside('file', entry);
    });
    const components = source.get('kustomize', 'components').strings();
    return [
      ...listBeside(source.get('directory', 'recurse').present ? 'tree' : 'folder', '.'),
      ...components.flatMap((entry) => listBeside('folder', entry)),
      ...files,
    ];
  });
  const patch = object.get('spec', 'templatePatch').string() ?? '';
  return [...generated.files, ...ofSources, ...listPathsInText(patch, findRoot(sources[0]))];
}

/** For a Flux Kustomization or HelmRelease whose source may be the repository at `root`. */
export function listFluxPaths(object: Data, root: string): PathPattern[] {
  const [spec, chart] = [object.get('spec'), object.get('spec', 'chart', 'spec')];
  if (object.get('kind').string() === 'Kustomization')
    return createPattern('tree', root, spec.get('path').string() ?? '.');
  return [
    ...createPattern('folder', root, chart.get('chart').string()),
    ...chart
      .get('valuesFiles')
      .strings()
      .flatMap((file) => createPattern('file', root, file)),
  ];
}

/** For a template, or a document that does not parse: each `path`, and each name of a YAML or JSON file in any folder. */
export function listPathsInText(text: string, root: string | undefined): PathPattern[] {
  const plain = text.replace(/\{\{[^{}]*\}\}/g, '*').replace(/(?:^|\s)#.*/g, '');
  const folders = [...plain.matchAll(/\bpath["']?:\s*["']?([^\s"',}]+)/g)].map(([, folder]) => folder);
  const files = listFileNames(plain);
  const hasUnknownFiles = /\bvalues?Files["']?:[\s"'[-]*\*(?:[\s"'\]]|$)/.test(plain);
  return [
    ...folders.flatMap((folder) => createPattern('tree', root, folder)),
    ...files.flatMap((file) => createPattern('file', root, `*${file.replace(/^(?:(?:\$\w+|\.\.?)?\/)+/, '')}`)),
    ...(hasUnknownFiles ? createPattern('file', root, '*') : []),
  ];
}

function listFileNames(text: string): string[] {
  return text.split(/[\s"',;=[\]{}]+/).filter((word) => /\.(?:ya?ml|json)$/.test(word));
}

function createPattern(kind: PathPattern['kind'], root: string | undefined, path: string | undefined): PathPattern[] {
  if (root === undefined || path === undefined) return [];
  // A placeholder may stand for any number of folders, so it is not known where a `..` after it leads.
  const relative = path.replace(PLACEHOLDER, '*').replace(/^.*\*.*\/\.\.\//, '*');
  return [{ kind, text: resolveFrom(root, `./${relative}`), isPerCluster: CLUSTER_PARAMETER.test(path) }];
}

/** The files that git generators read, and the folders that they give to the `path` parameter. */
function listGeneratedPaths(
  maps: readonly Data[],
  findRepository: RepositoryLookup,
): { files: PathPattern[]; folders: string[] } {
  const listPaths = (generator: Data, key: string): string[] =>
    generator
      .get(key)
      .items()
      .flatMap((item) => (item.get('exclude').isTrue ? [] : (item.get('path').string() ?? [])));
  const generators = maps.filter(({ path }) => path.at(-1) === 'git');
  return {
    files: generators.flatMap((git) =>
      listPaths(git, 'files').flatMap((file) =>
        createPattern('file', findRepository(git.get('repoURL').string()), file),
      ),
    ),
    folders: generators.flatMap((git) => [...listPaths(git, 'directories'), ...listPaths(git, 'files').map(folderOf)]),
  };
}

function isSourcePath(path: Data['path']): boolean {
  return path.at(-1) === 'source' || path.at(-1) === 'drySource' || path.at(-2) === 'sources';
}

/** Every map at any depth, except inside the inline values of a chart. */
function listMaps(data: Data): Data[] {
  const members = data.entries().flatMap(([key, member]) => (key === 'helm' ? [] : member));
  return [...(members.length > 0 ? [data] : []), ...[...members, ...data.items()].flatMap(listMaps)];
}

/** Every string at any depth. */
function listTexts(data: Data): string[] {
  const members = [...data.entries().map(([, member]) => member), ...data.items()];
  return members.length > 0 ? members.flatMap(listTexts) : [data.string() ?? ''];
}
