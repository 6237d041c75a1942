import type { ChangeModel } from '../analysis/change-model';
import type { Diagnostic } from '../analysis/results';
import { relativeTo } from '../base/paths';
import { finish } from '../base/task';
import { allFindings, headlineOf } from '../features/changes/headline';
import { closingNotesOf, sectionsOf, type Presentation } from '../features/changes/to-blocks';
import { toJson } from '../features/changes/to-json';
import { toComment } from '../features/changes/to-markdown';
import { toPlainText, words } from '../features/markup';
import { projectRootAbove } from '../host/disk';
import { describeBase } from '../host/merge-base';
import { resolveArgument, toSystemPath } from '../host/paths';
import type { DiffCommand } from './arguments';
import { asJson, diagnosticJson } from './format-machine';
import { historyOf, type History } from './history';
import { Session, type Past } from './session';
import { complain } from './terminal';
import { exitCodeOf, failuresOf, isFailing, newlyLacking } from './verdict';

export interface Review {
  readonly complaints: readonly string[];
  readonly exitCode: number;
  readonly session: Session;
  readonly history: History;
  readonly past: Past;
  readonly model: ChangeModel;
  /** The findings that are new or worse. */
  readonly diagnostics: readonly Diagnostic[];
}

export async function diff(command: DiffCommand): Promise<number> {
  const history = await historyOf(command.paths, command.revision);
  const review = await reviewOf(command, history);
  process.stdout.write(FORMATS[command.format](review));
  review.complaints.forEach(complain);
  return review.exitCode;
}

/** Of the whole project, wherever in it the command is run. */
export async function reviewOf(command: DiffCommand, history: History): Promise<Review> {
  const project = projectFolder();
  const traced = history.changes.flatMap(({ root, edited, added }) =>
    [...edited.map(({ path }) => path), ...added].map((path) => `${root}/${path}`),
  );
  const session = await Session.open({ ...command, paths: [toSystemPath(project)], traced });
  const past = await session.past(history.changes);
  const model = finish(session.analysis.changesSince(past.analysis, { ...past, base: project }));
  const diagnostics = allFindings(model).flatMap(({ status, diagnostic }) => (status === 'cured' ? [] : diagnostic));
  const failures = failuresOf(session, diagnostics, command.requiresComplete ? newlyLacking(model) : []);
  const exitCode = exitCodeOf(
    session,
    failures,
    diagnostics.filter((one) => isFailing(one, command.failOn)),
  );
  return { session, history, past, model, diagnostics, complaints: failures, exitCode };
}

function projectFolder(): string {
  const cwd = resolveArgument('.');
  return projectRootAbove(cwd) ?? cwd;
}

function presentationOf({ history }: Review, nameOfFile: Presentation['nameOfFile']): Presentation {
  return { nameOfFile, where: 'command', baseline: history.bases.map(describeBase).join() };
}

function formatText(review: Review): string {
  const { model, session } = review;
  const presentation = presentationOf(review, session.nameOf);
  return `${toPlainText([words(headlineOf(model).text), ...sectionsOf(model, presentation).flat(), ...closingNotesOf(model, presentation)])}\n`;
}

/** Its paths start at the top of the repository, as a pull request's do. */
export function formatMarkdown(review: Review): string {
  const nameOfFile = (path: string): string => relativeTo(review.history.bases[0]?.root ?? '', path);
  return toComment(review.model, presentationOf(review, nameOfFile), nameOfFile(projectFolder()));
}

function formatJson({ model, session, past, history }: Review): string {
  const { nameOf } = session;
  const describe = (diagnostic: Diagnostic, isCured: boolean): object =>
    diagnosticJson(diagnostic, isCured ? { analysis: past.analysis, nameOf } : session);
  const { revision, commit } = history.bases[0] ?? {};
  return asJson({ base: { revision, commit }, ...toJson(model, { nameOfFile: nameOf, describe }) });
}

const FORMATS = { text: formatText, markdown: formatMarkdown, json: formatJson };
