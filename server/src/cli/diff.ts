import type { ChangeModel } from '../analysis/change-model';
import type { Diagnostic } from '../analysis/results';
import { relativeTo, toSystemPath } from '../base/paths';
import { finish } from '../base/task';
import { buildHeadline, listNewOrWorse } from '../features/changes/headline';
import type { Presentation } from '../features/changes/presentation';
import { buildChangeSections, buildClosingNotes } from '../features/changes/to-blocks';
import { changesToJson } from '../features/changes/to-json';
import { toComment } from '../features/changes/to-markdown';
import { toPlainText, words } from '../features/markup';
import { resolveArgument } from '../host/files/disk';
import { findProjectRoot } from '../host/files/workspace-files';
import { describeBase } from '../host/git/merge-base';
import { validateGateOptions, type GateOptions } from './arguments';
import { stringifyJson, toDiagnosticJson } from './format-machine';
import { decideExitCode, findIncomplete, type GateResult } from './gate';
import { listChangedPaths, readGitHistory, type GitHistory } from './history';
import { Session, type BaselineComparison } from './session';
import type { DiffOptions } from './subcommands';
import { printError, writeOutput } from './terminal';

/** The result of comparing the working tree with a baseline, shared by `diff` and the GitHub action. */
export interface Review extends GateResult {
  readonly session: Session;
  readonly history: GitHistory;
  readonly past: BaselineComparison;
  readonly model: ChangeModel;
  /** The findings that are new or worse. */
  readonly diagnostics: readonly Diagnostic[];
}

export async function runDiff(revision: string | undefined, options: DiffOptions): Promise<number> {
  validateGateOptions(options);
  const review = await reviewChanges(await readGitHistory(['.'], revision), options);
  writeOutput(FORMATS[options.format](review));
  review.errorLines.forEach(printError);
  return review.exitCode;
}

/** Compares the whole project with its baseline, whichever of its folders the CLI runs in. */
export async function reviewChanges(
  history: GitHistory,
  options: GateOptions & Pick<DiffOptions, 'render' | 'timeout'>,
): Promise<Review> {
  const project = findProjectFolder();
  const session = await Session.open({
    name: 'diff',
    render: options.render,
    timeoutSeconds: options.timeout,
    paths: [toSystemPath(project)],
    traced: listChangedPaths(history),
  });
  const past = await session.loadBaseline(history.changes);
  const model = finish(session.analysis.compareWith(past.analysis, { ...past, base: project }));
  const diagnostics = listNewOrWorse(model);
  const gateResult = decideExitCode(
    session,
    options,
    { found: diagnostics, reported: diagnostics },
    findIncomplete(model),
  );
  return { session, history, past, model, diagnostics, ...gateResult };
}

function findProjectFolder(): string {
  const cwd = resolveArgument('.');
  return findProjectRoot(cwd) ?? cwd;
}

function createPresentation({ history }: Review, nameOfFile: Presentation['nameOfFile']): Presentation {
  return { nameOfFile, where: 'command', baseline: history.bases.map(describeBase).join() };
}

function formatText(review: Review): string {
  const { model, session } = review;
  const presentation = createPresentation(review, session.toDisplayName);
  return `${toPlainText([words(buildHeadline(model).text), ...buildChangeSections(model, presentation).flat(), ...buildClosingNotes(model, presentation)])}\n`;
}

/** Formats a pull request comment. Paths start at the repository's root, as they do in a pull request. */
export function formatMarkdown(review: Review): string {
  const nameOfFile = (path: string): string => relativeTo(review.history.bases[0]?.root ?? '', path);
  return toComment(review.model, createPresentation(review, nameOfFile), nameOfFile(findProjectFolder()));
}

function formatJson({ model, session, past, history }: Review): string {
  const { toDisplayName } = session;
  const describe = (diagnostic: Diagnostic, isResolved: boolean): object =>
    toDiagnosticJson(diagnostic, isResolved ? { analysis: past.analysis, toDisplayName } : session);
  const { revision, commit } = history.bases[0] ?? {};
  return stringifyJson({
    base: { revision, commit },
    ...changesToJson(model, { nameOfFile: toDisplayName, describe }),
  });
}

const FORMATS = { text: formatText, markdown: formatMarkdown, json: formatJson };
