import type { Analysis } from '../analysis/analysis';
import { isInside } from '../base/paths';
import type { Paths } from '../render/renderer';
import type { Session } from './session';

/** Who checks an overlay's folder wants its findings, though they may belong in a base elsewhere. */
export function sourcesOutside({ analysis, files, folders }: Session): string[] {
  const reported = new Set(files);
  const inFolders = files.filter((file) => folders.some((folder) => isInside(file, folder)));
  // A base or a chart is also a source of targets elsewhere, which were not asked about.
  const targets = inFolders.flatMap((path) =>
    analysis.rendersOf(path).filter(({ file, deployment }) => path === file || path === deployment?.home),
  );
  return [
    ...new Set(
      [...new Set(targets)].flatMap(({ sources, deployment }) =>
        deployment?.by ? filesAmong(analysis, sources) : sources.files,
      ),
    ),
  ]
    .filter((path) => !reported.has(path))
    .sort();
}

export function filesAmong(analysis: Analysis, { files, folders }: Paths): string[] {
  return [...files, ...folders.flatMap((folder) => analysis.pathsIn(folder))];
}
