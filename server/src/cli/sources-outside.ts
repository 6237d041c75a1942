import type { Analysis } from '../analysis/analysis';
import { isInsideAny } from '../base/paths';
import type { Paths } from '../render/renderer';
import type { Session } from './session';

/**
 * Lists the bases and charts outside the named folders that targets inside them render. Checking an overlay's folder
 * must report its findings, even those that are located in a base elsewhere.
 */
export function listSourcesOutside({ analysis, files, folders }: Session): string[] {
  const namedFiles = new Set(files);
  const filesInFolders = files.filter((file) => isInsideAny(file, folders));
  // Only targets that are declared in the named folders count, not others that merely read a named file.
  // `home` is the workspace file that a deployment originates from.
  const targets = filesInFolders.flatMap((path) =>
    analysis.listAffectedRenders(path).filter(({ file, deployment }) => path === file || path === deployment?.home),
  );
  return [
    ...new Set(
      [...new Set(targets)].flatMap(({ sources, deployment }) =>
        // Source folders count only if a deployer (`by`), such as an Argo CD Application, declares the deployment.
        deployment?.by ? expandPaths(analysis, sources) : sources.files,
      ),
    ),
  ]
    .filter((path) => !namedFiles.has(path))
    .sort();
}

export function expandPaths(analysis: Analysis, { files, folders }: Paths): string[] {
  return [...files, ...folders.flatMap((folder) => analysis.listPathsBelow(folder))];
}
