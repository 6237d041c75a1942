// The sizes that are written in one of the user's files, whether or not anything deploys the file.
import { isOwnFile } from '../../config/reach';
import { isForeignPath } from '../../manifest/sizes/formats';
import { findSizes, type WrittenSize } from '../../manifest/sizes/written-sizes';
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

export function listSizesInFile(context: AnalysisContext, path: string): readonly WrittenSize[] {
  return context.once(searchFile, path);
}

export function locateInFile(context: AnalysisContext, path: string, span: Span): Location {
  return { file: path, range: context.once(indexLines, path).rangeOf(span) };
}

function searchFile({ workspace }: AnalysisContext, path: string): WrittenSize[] {
  return findSizes(path, searchedTextOf(workspace, path) ?? '').flatMap(({ sizes }) => sizes);
}

function indexLines({ workspace }: AnalysisContext, path: string): Lines {
  const source = workspace.files.get(path)?.source;
  return source?.text ? source.lines : new Lines(searchedTextOf(workspace, path) ?? '');
}
