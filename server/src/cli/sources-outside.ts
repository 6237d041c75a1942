import type { Analysis } from '../analysis/analysis';
import { isInside } from '../base/paths';
import type { Paths } from '../render/renderer';
import type { Session } from './session';

/**
 * Lists the bases and charts outside the named folders that targets inside them render. Checking an overlay's folder
 * must report its findings, even those that are located in a base elsewhere.
 */
export function listSourcesOutside({ analysis, files, folders }: Session): string[] {
  const reported = new Set(files);
  const inFolders = files.filter((file) => folders.some((folder) => isInside(file, folder)));
  // Only targets that are declared in the named folders count, not other targets that use a named file as a source.
  const targets = inFolders.flatMap((path) =>
    analysis.listAffectedRenders(path).filter(({ file, deployment }) => path === file || path === deployment?.home),
  );
  return [
    ...new Set(
      [...new Set(targets)].flatMap(({ sources, deployment }) =>
        deployment?.by ? expandPaths(analysis, sources) : sources.files,
      ),
    ),
  ]
    .filter((path) => !reported.has(path))
    .sort();
}

export function expandPaths(analysis: Analysis, { files, folders }: Paths): string[] {
  return [...files, ...folders.flatMap((folder) => analysis.listPathsBelow(folder))];
}
