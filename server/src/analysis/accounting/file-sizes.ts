// The text of a user's file that is searched for sizes, and positions in that text.
import { isOwnFile } from '../../config/reach';
import { isForeignPath } from '../../manifest/sizes/formats';
import { isFetchedPath } from '../../render/remotes';
import { Lines } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { verbatimTextOf } from '../inputs';
import type { Location } from '../results';
import type { Workspace } from '../workspace/workspace';

/** Undefined for a file that is absent, ignored, fetched, or in a format of another program. */
export function searchedTextOf({ inputs, projects, files }: Workspace, path: string): string | undefined {
  if (isOwnFile(path) || isForeignPath(path) || isFetchedPath(inputs.cache, path) || projects.isIgnored(path))
    return undefined;
  const text = files.get(path)?.source.text ?? '';
  return text === '' && !inputs.buffers.get(path) ? (inputs.searched.get(path) ?? verbatimTextOf(inputs, path)) : text;
}

export function locateInFile(context: AnalysisContext, path: string, span: Span): Location {
  return { file: path, range: context.once(indexLines, path).rangeOf(span) };
}

function indexLines({ workspace }: AnalysisContext, path: string): Lines {
  const source = workspace.files.get(path)?.source;
  return source?.text ? source.lines : new Lines(searchedTextOf(workspace, path) ?? '');
}
