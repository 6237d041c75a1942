// Recognises Helmfiles, and guesses from their text what they name. The guesses decide which Helmfiles stand alone, and
// what one may deploy if it cannot be evaluated.
import { getBaseName, getFolder, resolveFrom } from '../../base/paths';
import { compileGoPathPattern } from '../globs';
import { matchesPattern } from '../path-patterns';
import type { SourceResolver, WorkspaceFiles } from '../sources';

export const HELMFILE_KIND = 'Helmfile';
export const HELMFILE_FOLDER = 'helmfile.d';

const EXTENSION = /\.(?:ya?ml(?:\.gotmpl)?|gotmpl)$/;
const DEFAULT_NAME = /\/helmfile\.ya?ml(?:\.gotmpl)?$/;
const TOP_LEVEL_KEY = /^\uFEFF?["']?([a-zA-Z][\w.-]*)["']?[ \t]*:(?=\s|$)/gm;
/** Helmfile rejects any other key. */
const HELMFILE_KEYS = new Set(
  `apiVersions bases chart commonLabels defaultInherit environments helmBinary helmDefaults helmfiles hooks kubeContext
  kubeVersion kustomizeBinary lockFilePath missingFileHandler missingFileHandlerConfig namespace releases repositories
  templates values`.split(/\s+/),
);
const ACTION = /\{\{[^]*?\}\}(?:`\s*\}\})?/g;

export function isHelmfile(path: string, text: string): boolean {
  if (!EXTENSION.test(path)) return false;
  const isNamed = hasDefaultName(path);
  if (!isNamed && !/^\uFEFF?["']?(?:releases|helmfiles|bases)["']?[ \t]*:/m.test(text)) return false;
  const keys = [...text.matchAll(TOP_LEVEL_KEY)].map(([, key = '']) => key);
  if (isNamed) return !keys.includes('apiVersion');
  if (!keys.every((key) => HELMFILE_KEYS.has(key)) || /^(?:values|kustomization)\b/.test(getBaseName(path)))
    return false;
  const hasCharts = /\b(?:chart|inherit)["']?:|<<:/.test(extractBlocks(text, ['releases']));
  return hasCharts || keys.includes('helmfiles') || (keys.includes('bases') && /helmfile/i.test(getBaseName(path)));
}

/** Whether helmfile finds a file without being told its name. */
export function hasDefaultName(path: string): boolean {
  return DEFAULT_NAME.test(path) || getBaseName(getFolder(path)) === HELMFILE_FOLDER;
}

export function removeExtension(path: string): string {
  return path.replace(EXTENSION, '');
}

/** Returns the lines of some top-level keys, each up to the next such key. */
export function extractBlocks(text: string, wanted: readonly string[]): string {
  const keys = [...text.matchAll(TOP_LEVEL_KEY)];
  return keys
    .map(({ index, 1: key = '' }, position) =>
      wanted.includes(key) ? text.slice(index, keys[position + 1]?.index) : '',
    )
    .join('');
}

/** Returns the Helmfiles that no other one names, in groups that are deployed together, by the first file of each. */
export function groupRoots({ workspace }: SourceResolver): Map<string, string[]> {
  const helmfiles = [...workspace.memo.once(listHelmfiles, workspace)].filter(
    ([file]) => !workspace.catalog.isSource(file),
  );
  const paths = new Set(helmfiles.map(([file]) => file));
  const named = new Map(helmfiles.map(([file, text]) => [file, findNamedHelmfiles(file, text, workspace)]));
  // A wildcard may make two files name each other, and then the one that helmfile finds by itself includes the other.
  const included = new Set(
    [...named].flatMap(([file, others]) =>
      [...others].filter((other) => !named.get(other)?.has(file) || (hasDefaultName(file) && !hasDefaultName(other))),
    ),
  );
  const groups = new Map<string, string[]>();
  for (const file of [...paths].filter((path) => !included.has(path))) {
    const key = getBaseName(getFolder(file)) === HELMFILE_FOLDER ? getFolder(file) : file;
    groups.set(key, [...(groups.get(key) ?? []), file]);
  }
  return new Map([...groups.values()].map((files) => [files[0] ?? '', files]));
}

/** Returns patterns for the files and folders that a Helmfile may name, also through its bases and other Helmfiles. */
export function guessNamedPaths(file: string, sources: SourceResolver): { paths: string[]; charts: string[] } {
  const [paths, charts] = [new Set([file]), new Set<string>()];
  const folders = new Map([[file, getFolder(file)]]);
  const { root } = sources.workspace.findRepository(file);
  for (const [current, folder] of folders) {
    const text = sources.readFile(current) ?? '';
    const toPattern = (word: string): string => resolveFrom(word.startsWith('*') ? root : folder, word);
    for (const word of listFileWords(text)) paths.add(toPattern(word));
    for (const [, word = ''] of toWildcards(text).matchAll(/\bchart["']?:[ \t]*["']?([^\s"',}]+)/g))
      charts.add(toPattern(word));
    for (const base of listFileWords(extractBlocks(text, ['bases'])).map(toPattern))
      if (base.startsWith(`${root}/`) && !base.includes('*') && !folders.has(base)) folders.set(base, folder);
    for (const other of findNamedHelmfiles(current, text, sources.workspace))
      if (!folders.has(other)) folders.set(other, getFolder(other));
  }
  return { paths: [...new Set([...paths, ...folders.keys(), ...charts])], charts: [...charts] };
}

/** Returns the folders of the charts and kustomizations that match any of some patterns. */
export function listMatchingFolders(patterns: readonly string[], { catalog }: WorkspaceFiles): string[] {
  return [...new Set(catalog.renderables.map(({ folder }) => folder))].filter((folder) =>
    patterns.some((text) => matchesPattern({ text, kind: 'folder', isPerCluster: false }, folder)),
  );
}

/** Returns the text of each Helmfile, by its path. */
function listHelmfiles(workspace: WorkspaceFiles): Map<string, string> {
  const entries = [...workspace.declarations].flatMap(([file, declarations]): [string, string][] => {
    const declaration = declarations.find(({ kind, manifest }) => kind === HELMFILE_KIND && !manifest);
    return declaration && workspace.isUserFile(file) ? [[file, declaration.text]] : [];
  });
  return new Map(entries);
}

function findNamedHelmfiles(file: string, text: string, workspace: WorkspaceFiles): Set<string> {
  const { memo, catalog } = workspace;
  const helmfiles = [...memo.once(listHelmfiles, workspace).keys()];
  return memo.get(memo.slot(catalog, file), listNamedHelmfiles, { file, text, helmfiles });
}

function listNamedHelmfiles({
  file,
  text,
  helmfiles,
}: {
  file: string;
  text: string;
  helmfiles: string[];
}): Set<string> {
  const folder = getFolder(file);
  const entries = [
    ...toWildcards(extractBlocks(text, ['helmfiles'])).matchAll(
      /(?:^ {0,2}- +|\bpath: *|(?<=^\S+: *\[(?:[^[\]{}]*,)?) *)["']?([^\s"',}\]:]+)["']?\s*(?=[,}\]]|$)/gm,
    ),
  ];
  const words = [...listFileWords(text), ...entries.flatMap(([, entry = '']) => [entry, `${entry}/*`])];
  // An entry that is an action as a whole may name a file at any depth.
  const patterns = [...words, ...(entries.some(([, entry]) => entry === '*') ? ['*/*/*', '*/*/*/*'] : [])];
  const named = [...new Set(patterns)].flatMap((word) => {
    const pattern = resolveFrom(folder, word);
    return word.includes('*') ? helmfiles.filter(compileGoPathPattern(pattern)) : pattern;
  });
  return new Set(named.filter((path) => path !== file && helmfiles.includes(path)));
}

/** Returns the words that look like the paths of YAML files, with `*` for each action, and the paths in actions. */
function listFileWords(text: string): string[] {
  const inActions = (removeComments(text).match(ACTION) ?? []).flatMap((action) =>
    action.replace(/%[sv]/g, '*').split(/["`]/),
  );
  return [...toWildcards(text).split(/[\s"',[\]{}]+/), ...inActions].filter((word) =>
    /^[^\s:]+\.(?:ya?ml|json|gotmpl)$/.test(word),
  );
}

function toWildcards(text: string): string {
  return removeComments(text).replace(ACTION, '*');
}

function removeComments(text: string): string {
  return text.replace(/(?:^|[ \t])#.*/gm, '');
}
