// Finds the folders of examples and test fixtures, whose contents are checked but are not environments.
import { getOrCreate } from '../base/collections';
import { getBaseName, getFolder, isInside, listAncestors } from '../base/paths';
import { holdsClusters, isClusterName } from './folder-words';

const EXAMPLES =
  /^[._]*(?:example|sample|demos|tutorials?|(?:\w+[-_])?(?:examples|samples|fixtures?|test[-_]?(?:data|cases)))_*$/i;
/** A folder with such a name holds tests, unless it is one of several stages, as in overlays/test. */
const TESTS = /^[._]*(?:testing|(?:(?:e2e|unit|integration|smoke|chainsaw|kuttl|kyverno)[-_])?tests?|e2e)_*$/i;
/** At the top of a project only, because an application further down may have this name. */
const MANUAL = /^(?:docs?|documentation)$/i;

/** Returns the sorted folders of examples and test fixtures among the folders of some files. */
export function listExampleFolders(files: Iterable<string>, findProjectRoot: (path: string) => string): string[] {
  const subfolders = new Map<string, Set<string>>();
  for (const file of files)
    for (const folder of listAncestors(getFolder(file))) {
      const siblings = getOrCreate(subfolders, getFolder(folder), () => new Set());
      if (siblings.has(folder)) break;
      siblings.add(folder);
    }
  const isStage = (name: string): boolean => !TESTS.test(name) && isClusterName(name);
  return [...subfolders]
    .flatMap(([parent, folders]) => {
      const holdsStages = (): boolean =>
        holdsClusters(getBaseName(parent)) || [...folders].map(getBaseName).some(isStage);
      return [...folders].filter((folder) => {
        const name = getBaseName(folder);
        if (MANUAL.test(name)) return findProjectRoot(`${parent}/`) === parent;
        return EXAMPLES.test(name) || (TESTS.test(name) && !holdsStages());
      });
    })
    .sort();
}

/** Returns the outermost folder of examples around a path. Only folders below the project's root count. */
export function findExampleFolder(path: string, root: string, exampleFolders: ReadonlySet<string>): string | undefined {
  if (exampleFolders.size === 0) return undefined;
  return [...listAncestors(path)].findLast(
    (folder) => exampleFolders.has(folder) && folder !== root && isInside(folder, root),
  );
}

/** Whether creating or deleting a file may change which folders are examples. */
export function mayAffectExampleFolders(path: string): boolean {
  return getFolder(path)
    .split('/')
    .some((name) => EXAMPLES.test(name) || TESTS.test(name) || MANUAL.test(name) || isClusterName(name));
}
