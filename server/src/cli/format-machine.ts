import type { Diagnostic, Location } from '../analysis/results';
import { getFolder, isInside, relativeTo } from '../base/paths';
import { toPrintable } from '../features/markup';
import { notCountedToJson, summarizeNotCounted } from '../features/not-counted';
import { findProjectRoot } from '../host/files/workspace-files';
import { findCheckoutRoot } from '../host/git/repositories';
import { STDIN_NAME, type Session } from './session';

const GITHUB_LEVELS = { error: 'error', warning: 'warning', information: 'notice', hint: 'notice' };

export interface PrintedPosition {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

type PathContext = Pick<Session, 'analysis' | 'toDisplayName'>;

/** Converts a location to one-based lines and columns. A byte order mark is not counted, because no editor shows it. */
export function toPrintedPosition(
  { file, range: { start, end } }: Location,
  { analysis, toDisplayName }: PathContext,
): PrintedPosition {
  const startBase = start.line === 0 && analysis.fileAt(file)?.text.startsWith('\uFEFF') ? 0 : 1;
  const [column, endColumn] = [start.character + startBase, end.character + (end.line === 0 ? startBase : 1)];
  return {
    file: toDisplayName(file),
    line: start.line + 1,
    column: Math.max(1, column),
    endLine: end.line + 1,
    endColumn: Math.max(1, endColumn),
  };
}

export function formatJson(diagnostics: readonly Diagnostic[], session: Session): string {
  const entries = diagnostics.map((diagnostic) => toDiagnosticJson(diagnostic, session));
  return stringifyJson({
    diagnostics: entries,
    notCounted: notCountedToJson(session.listNotCounted(), session.toDisplayName),
  });
}

export function toDiagnosticJson(diagnostic: Diagnostic, context: PathContext): object {
  return {
    ...toPrintedPosition(diagnostic, context),
    rule: diagnostic.rule.id,
    severity: diagnostic.severity,
    message: diagnostic.message,
    ...(diagnostic.assumptions?.length && { assumptions: diagnostic.assumptions }),
    related: diagnostic.related.map((information) => ({
      ...toPrintedPosition(information, context),
      message: information.message,
    })),
  };
}

/** Serialises a value, and also escapes DEL and the C1 control characters, which some terminals would execute. */
export function stringifyJson(value: object): string {
  return `${JSON.stringify(value, undefined, 2).replace(/[\u007F-\u009F]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`)}\n`;
}

export function formatGithub(diagnostics: readonly Diagnostic[], session: Session): string {
  const root = findRepositoryRoot(session);
  const commands = diagnostics.map((diagnostic) => {
    const { line, column, endLine, endColumn } = toPrintedPosition(diagnostic, session);
    // GitHub takes columns only within one line.
    const columns = line === endLine ? { col: column, endColumn } : {};
    const properties = Object.entries({
      file: toRepositoryPath(root, diagnostic.file, session),
      line,
      endLine,
      ...columns,
      title: `kube-headroom: ${diagnostic.rule.id}`,
    });
    const list = properties.map(([key, value]) => `${key}=${escapeForGithub(String(value), /[%\r\n:,]/g)}`).join();
    return `::${GITHUB_LEVELS[diagnostic.severity]} ${list}::${escapeForGithub(diagnostic.message, /[%\r\n]/g)}\n`;
  });
  const summary = summarizeNotCounted(session.listNotCounted(), 'command');
  return commands.join('') + (summary ? formatAnnotation('notice', summary) : '');
}

/** Formats a GitHub workflow annotation that is not attached to a file. */
export function formatAnnotation(level: 'error' | 'warning' | 'notice', message: string): string {
  return `::${level} title=kube-headroom::${escapeForGithub(message, /[%\r\n]/g)}\n`;
}

function escapeForGithub(text: string, charactersToEscape: RegExp): string {
  return toPrintable(text.replace(charactersToEscape, encodeURIComponent));
}

/**
 * Finds the folder that GitHub resolves the paths in annotations and SARIF against. The git root is preferred to the
 * config's folder, because one repository may hold several projects.
 */
export function findRepositoryRoot({ cwd, files }: Session): string {
  const folders = [cwd, ...files.slice(0, 1).map(getFolder)];
  const candidates = [...folders.map(findCheckoutRoot), ...folders.map(findProjectRoot)];
  return candidates.find((root) => root !== undefined && files.some((file) => isInside(file, root))) ?? cwd;
}

/**
 * Returns the path relative to `root`. A file outside it keeps its absolute path, and standard input keeps its name.
 */
export function toRepositoryPath(root: string, file: string, { toDisplayName }: Session): string {
  return toDisplayName(file) === STDIN_NAME ? STDIN_NAME : relativeTo(root, file);
}
