import { URI } from 'vscode-uri';
import type { Location } from '../analysis/results';
import { findAncestor, folderOf, nameOf, toEnginePath, toSystemPath } from '../base/paths';
import { matchDiskCase } from '../host/files/disk';

/** Gives each file one path, however a client encodes or capitalises its URI, and answers in the client's spelling. */
export class Uris {
  /** The URIs of the workspace folders, and of the documents that were opened. */
  private readonly uriByPath = new Map<string, string>();
  /** An open document keeps its path even if its file is renamed or deleted, and typing in it does not touch the disk. */
  private readonly pathByUri = new Map<string, string>();

  /** A document that is not a file, such as an untitled one, has its URI as its path. */
  pathOf(uri: string): string {
    const known = this.pathByUri.get(uri);
    if (known !== undefined) return known;
    const { scheme, fsPath } = URI.parse(uri);
    return scheme === 'file' ? matchDiskCase(toEnginePath(fsPath)) : uri;
  }

  /**
   * Returns the path to read again after a watcher has reported a deletion. If only the letter case of the name has changed,
   * the old name still leads to the file, so the folder must be listed again to drop that name.
   */
  toDeletedPath(uri: string): string {
    const { scheme, fsPath } = URI.parse(uri);
    if (scheme !== 'file') return uri;
    const reported = toEnginePath(fsPath);
    const path = matchDiskCase(reported);
    return nameOf(path) === nameOf(reported) ? path : folderOf(path);
  }

  /** A file that was never opened is spelled like its workspace folder. */
  uriOf(path: string): string {
    const known = this.uriByPath.get(path);
    if (known !== undefined) return known;
    const folder = findAncestor(path, (ancestor) => this.uriByPath.has(ancestor));
    if (folder === undefined) return URI.file(toSystemPath(path)).toString();
    const encodedRest = URI.file(`/_${path.slice(folder.length)}`)
      .toString()
      .slice('file:///_'.length);
    return this.uriOf(folder).replace(/\/$/, '') + encodedRest;
  }

  /** Records how the client spells an open document or a workspace folder, and returns its path. */
  remember(uri: string): string {
    const path = this.pathOf(uri);
    this.uriByPath.set(path, uri);
    this.pathByUri.set(uri, path);
    return path;
  }

  /** Returns the path of a document that was closed. Its URI stays known, since its diagnostics must still be cleared. */
  release(uri: string): string {
    const path = this.pathOf(uri);
    this.pathByUri.delete(uri);
    return path;
  }

  /** Returns the URL of a line, escaped for use in a Markdown link. */
  readonly linkTo = ({ file, range }: Location): string =>
    `${URI.parse(this.uriOf(file))
      .toString()
      .replace(/[()]/g, (bracket) => (bracket === '(' ? '%28' : '%29'))}#L${range.start.line + 1}`;
}
