import { URI } from 'vscode-uri';
import type { Location } from '../analysis/results';
import { toEnginePath, toSystemPath } from '../base/paths';

/** Gives each file one name, however a client spells its URI, and answers in the client's spelling. */
export class Uris {
  private readonly spellings = new Map<string, string>();

  /** A document that is no file, such as an untitled one, is named by its URI. */
  pathOf(uri: string): string {
    const parsed = URI.parse(uri);
    return parsed.scheme === 'file' ? toEnginePath(parsed.fsPath) : uri;
  }

  uriOf(path: string): string {
    return this.spellings.get(path) ?? URI.file(toSystemPath(path)).toString();
  }

  remember(uri: string): string {
    const path = this.pathOf(uri);
    this.spellings.set(path, uri);
    return path;
  }

  /** Safe inside a Markdown link. */
  readonly linkTo = ({ file, range }: Location): string =>
    `${URI.parse(this.uriOf(file))
      .toString()
      .replace(/[()]/g, (bracket) => (bracket === '(' ? '%28' : '%29'))}#L${range.start.line + 1}`;
}
