import type { Diagnostic, Location } from '../analysis/results';
import { folderOf, isInside, relativeTo } from '../base/paths';
import { printable } from '../features/markup';
import { notCountedJson, summaryOfNotCounted } from '../features/not-counted';
import { projectRootAbove } from '../host/files/disk';
import { checkoutAround } from '../host/git/repositories';
import { STDIN_NAME, type Session } from './session';

const GITHUB_LEVELS = { error: 'error', warning: 'warning', information: 'notice', hint: 'notice' };

export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

type Naming = Pick<Session, 'analysis' | 'nameOf'>;

/** Counts from 1, and not the byte order mark, which no editor shows. */
export function positionOf({ file, range: { start, end } }: Location, { analysis, nameOf }: Naming): Position {
  const first = start.line === 0 && analysis.fileAt(file)?.text.startsWith('\uFEFF') ? 0 : 1;
  const [column, endColumn] = [start.character + first, end.character + (end.line === 0 ? first : 1)];
  return {
    file: nameOf(file),
    line: start.line + 1,
    column: Math.max(1, column),
    endLine: end.line + 1,
    endColumn: Math.max(1, endColumn),
  };
}

export function formatJson(diagnostics: readonly Diagnostic[], session: Session): string {
  const entries = diagnostics.map((diagnostic) => diagnosticJson(diagnostic, session));
  return asJson({ diagnostics: entries, notCounted: notCountedJson(session.notCounted(), session.nameOf) });
}

export function diagnosticJson(diagnostic: Diagnostic, naming: Naming): object {
  return {
    ...positionOf(diagnostic, naming),
    rule: diagnostic.rule.id,
    severity: diagnostic.severity,
    message: diagnostic.message,
    related: diagnostic.related.map((information) => ({
      ...positionOf(information, naming),
      message: information.message,
    })),
  };
}

/** JSON leaves the second range of control characters as it is, and some terminals obey those. */
export function asJson(value: object): string {
  return `${JSON.stringify(value, undefined, 2).replace(/[\u007F-\u009F]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`)}\n`;
}

export function formatGithub(diagnostics: readonly Diagnostic[], session: Session): string {
  const root = repositoryRootOf(session);
  const commands = diagnostics.map((diagnostic) => {
    const { line, column, endLine, endColumn } = positionOf(diagnostic, session);
    // GitHub takes columns only within one line.
    const columns = line === endLine ? { col: column, endColumn } : {};
    const properties = Object.entries({
      file: pathFrom(root, diagnostic.file, session),
      line,
      endLine,
      ...columns,
      title: `kube-headroom: ${diagnostic.rule.id}`,
    });
    const list = properties.map(([key, value]) => `${key}=${escaped(String(value), /[%\r\n:,]/g)}`).join();
    return `::${GITHUB_LEVELS[diagnostic.severity]} ${list}::${escaped(diagnostic.message, /[%\r\n]/g)}\n`;
  });
  const summary = summaryOfNotCounted(session.notCounted(), 'command');
  return commands.join('') + (summary ? annotationOf('notice', summary) : '');
}

/** One that is about no file. */
export function annotationOf(level: 'error' | 'warning' | 'notice', message: string): string {
  return `::${level} title=kube-headroom::${escaped(message, /[%\r\n]/g)}\n`;
}

function escaped(text: string, special: RegExp): string {
  return printable(text.replace(special, encodeURIComponent));
}

/** Git's root comes before the config's folder, since one repository may hold several projects. */
export function repositoryRootOf({ cwd, files }: Session): string {
  const folders = [cwd, ...files.slice(0, 1).map(folderOf)];
  const candidates = [...folders.map(checkoutAround), ...folders.map(projectRootAbove)];
  return candidates.find((root) => root !== undefined && files.some((file) => isInside(file, root))) ?? cwd;
}

/** A file outside the root keeps its absolute path, and standard input its name. */
export function pathFrom(root: string, file: string, { nameOf }: Session): string {
  return nameOf(file) === STDIN_NAME ? STDIN_NAME : relativeTo(root, file);
}
