import { isatty } from 'node:tty';
import { createColors } from 'picocolors';
import type { Diagnostic, Location } from '../analysis/results';
import { getOrCreate } from '../base/collections';
import { getFolder } from '../base/paths';
import { redact } from '../base/redact';
import { toPrintable } from '../features/markup';
import { summarizeNotCounted } from '../features/not-counted';
import { findCheckoutRoot } from '../host/git/repositories';
import { GitIgnore } from '../host/indexing/git-ignore';
import { plural } from '../kubernetes/formatting';
import { mayHoldCredential } from '../render/confidential-text';
import { assumption } from '../rules/engine-rules';
import { SEVERITIES } from '../rules/rule';
import type { Session } from './session';

/** How much of a long line is shown on each side of the marked value. */
const CONTEXT_CHARACTERS = 100;
/** How much text is redacted on each side, so that a URL with credentials is seen whole. */
const MAX_URL_LENGTH = 4000;
const COLOURS = { error: 'red', warning: 'yellow', information: 'blue', hint: 'cyan' } as const;
/** The characters that take two columns in a terminal. */
const WIDE_CHARACTERS =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}\uFF01-\uFF60]/gu;

function hasColours(): boolean {
  // `isTTY` is undefined in a pipe, and picocolors would then turn colours on for every run in CI.
  return isatty(process.stdout.fd) && process.stdout.hasColors();
}

/** Formats the diagnostics for a terminal. `scope` says what was looked for, and since which commit. */
export function formatText(
  diagnostics: readonly Diagnostic[],
  session: Session,
  scope: { noun: string; since: string | undefined; hiddenHintCount: number },
): string {
  const colours = createColors(hasColours());
  const formatLocation = ({ file, range: { start } }: Location): string =>
    `${toPrintable(session.toDisplayName(file))}:${start.line + 1}:${start.character + 1}`;
  const gitIgnoredFiles = findIgnoredFiles(diagnostics);
  const entries = diagnostics.map((diagnostic) => {
    const { severity, rule, message, related, range } = diagnostic;
    const paint = colours[COLOURS[severity]];
    const { before, marked, after } = buildExcerpt(diagnostic, session);
    // The source line is not quoted if git ignores its file or if it may hold a credential.
    const isConfidential = gitIgnoredFiles.has(diagnostic.file) || mayHoldCredential(before + marked + after);
    const lineNumber = String(range.start.line + 1).padStart(5);
    const gutter = colours.dim(`${' '.repeat(lineNumber.length)} |`);
    return [
      `${colours.bold(formatLocation(diagnostic))}: ${paint(severity)}: ${toPrintable(message)} ${colours.dim(`[${rule.id}]`)}`,
      ...(marked === '' || isConfidential
        ? []
        : [
            `${colours.dim(`${lineNumber} |`)} ${before}${marked}${after}`,
            `${gutter} ${' '.repeat(measureWidth(before))}${paint('^'.repeat(measureWidth(marked)))}`,
          ]),
      // The findings that depend on an assumption follow it directly.
      ...(rule === assumption ? [] : related).map((information) =>
        colours.dim(`      ${formatLocation(information)}: ${toPrintable(information.message)}`),
      ),
      '\n',
    ].join('\n');
  });
  const counts = SEVERITIES.flatMap((severity) => {
    const count = diagnostics.filter((diagnostic) => diagnostic.severity === severity).length;
    return count > 0 ? [plural(count, severity === 'information' ? 'note' : severity)] : [];
  });
  const summary = summarizeNotCounted(session.listNotCounted(), 'command');
  const since =
    scope.since === undefined ? '' : `, counting only what is new or worse since ${toPrintable(scope.since)}`;
  const hints = scope.hiddenHintCount > 0 ? ` Use --hints to see ${plural(scope.hiddenHintCount, 'hint')}.` : '';
  const total = `${counts.join(', ') || `No ${scope.noun}`} in ${plural(session.files.length, 'file')}${since}.${hints}`;
  return `${entries.join('')}${total}\n${summary ? `${toPrintable(summary)}\n` : ''}`;
}

function findIgnoredFiles(diagnostics: readonly Diagnostic[]): Set<string> {
  const rulesByRoot = new Map<string, GitIgnore>();
  const isIgnored = (file: string): boolean => {
    const root = findCheckoutRoot(getFolder(file)) ?? getFolder(file);
    return getOrCreate(rulesByRoot, root, () => new GitIgnore(root)).ignores(file);
  };
  return new Set([...new Set(diagnostics.map(({ file }) => file))].filter(isIgnored));
}

function buildExcerpt(
  { file, range: { start, end } }: Diagnostic,
  { analysis }: Session,
): { before: string; marked: string; after: string } {
  const line = analysis.fileAt(file)?.lines.lineText(start.line) ?? '';
  const markEnd = end.line === start.line ? end.character : line.length;
  // Credentials are removed before the line is shortened, which could make them unrecognizable.
  const before = redact(line.slice(Math.max(0, start.character - MAX_URL_LENGTH), start.character)).replace(
    '\uFEFF',
    '',
  );
  const fromMark = redact(line.slice(start.character, start.character + MAX_URL_LENGTH));
  const markLength = Math.min(
    redact(line.slice(start.character, markEnd).slice(0, MAX_URL_LENGTH)).length,
    CONTEXT_CHARACTERS,
  );
  return {
    before: toPrintable((before.length > CONTEXT_CHARACTERS ? '…' : '') + before.slice(-CONTEXT_CHARACTERS)),
    marked: toPrintable(fromMark.slice(0, markLength)),
    after: toPrintable(
      fromMark.slice(markLength, markLength + CONTEXT_CHARACTERS) +
        (fromMark.length > markLength + CONTEXT_CHARACTERS ? '…' : ''),
    ),
  };
}

/** Returns the width in terminal columns. Combining marks take none. */
function measureWidth(text: string): number {
  return text.replace(WIDE_CHARACTERS, '..').replace(/\p{M}/gu, '').length;
}
