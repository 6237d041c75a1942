import { URI } from 'vscode-uri';
import type { Location } from '../analysis/results';
import { findAncestor, getBaseName, getFolder, toEnginePath, toSystemPath } from '../base/paths';
import { matchDiskCase, REAL_DISK } from '../host/files/disk';

const encodePath = (path: string): string => URI.file(toSystemPath(path)).toString();
export const decodeUri = (uri: string): string => toEnginePath(URI.parse(uri).fsPath);

/** Gives each file one path, however a client encodes or capitalises its URI, and answers in the client's spelling. */
export class Uris {
  /** The URIs of the workspace folders, and of the documents that were opened. */
  private readonly uriByPath = new Map<string, string>();
  /** An open document keeps its path even if its file is deleted, and typing in it does not touch the disk. */
  private readonly pathByUri = new Map<string, string>();

  /** A document that is not a file, such as an untitled one, has its URI as its path. */
  toPath(uri: string): string {
    if (!/^file:/i.test(uri)) return uri;
    return this.pathByUri.get(uri) ?? matchDiskCase(decodeUri(uri));
  }

  /** Returns the path to read again after a deletion. If only the name's letter case has changed, that is the file's folder. */
  toDeletedPath(uri: string): string {
    const reported = decodeUri(uri);
    const path = matchDiskCase(reported);
    return getBaseName(path) === getBaseName(reported) ? path : getFolder(path);
  }

  /** Whether the disk now has an open document's file, or one of its folders, in another letter case. */
  hasCaseChanged(uri: string): boolean {
    const path = /^file:/i.test(uri) ? matchDiskCase(decodeUri(uri)) : uri;
    return path !== this.toPath(uri) && REAL_DISK.linkStat(path) !== undefined;
  }

  /** Whether a path's URI now belongs to an open document with another path, as it does after a change of case. */
  isSuperseded(path: string): boolean {
    return (this.pathByUri.get(this.toUri(path)) ?? path) !== path;
  }

  /** A file that was never opened is spelled like its workspace folder. */
  toUri(path: string): string {
    const exact = this.uriByPath.get(path);
    if (exact !== undefined) return exact;
    const uri = encodePath(path);
    const folder = findAncestor(path, (ancestor) => this.uriByPath.has(ancestor));
    return folder
      ? this.toUri(folder).replace(/\/$/, '') + uri.slice(encodePath(folder).replace(/\/$/, '').length)
      : uri;
  }

  /** Records how the client spells an open document or a workspace folder, and returns its path. */
  remember(uri: string): string {
    const path = this.toPath(uri);
    this.uriByPath.set(path, uri);
    this.pathByUri.set(uri, path);
    return path;
  }

  /** Returns the path of a document that was closed. Its URI stays known, since its diagnostics must still be cleared. */
  release(uri: string): string {
    const path = this.toPath(uri);
    this.pathByUri.delete(uri);
    return path;
  }

  /** Returns the URL of a line, escaped for use in a Markdown link. */
  readonly toLineLink = ({ file, range }: Location): string => {
    const uri = URI.parse(this.toUri(file)).toString();
    return `${uri.replaceAll('(', '%28').replaceAll(')', '%29')}#L${range.start.line + 1}`;
  };
}
