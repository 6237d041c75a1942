import type { ChangeModel } from '../analysis/change-model';
import type { Diagnostic } from '../analysis/results';
import { relativeTo, toSystemPath } from '../base/paths';
import { finish } from '../base/task';
import { headlineOf, listNewOrWorse } from '../features/changes/headline';
import type { Presentation } from '../features/changes/presentation';
import { closingNotesOf, sectionsOf } from '../features/changes/to-blocks';
import { toJson } from '../features/changes/to-json';
import { toComment } from '../features/changes/to-markdown';
import { toPlainText, words } from '../features/markup';
import { projectRootAbove, resolveArgument } from '../host/files/disk';
import { describeBase } from '../host/git/merge-base';
import { validateGateOptions, type GateOptions } from './arguments';
import { asJson, diagnosticJson } from './format-machine';
import { decideVerdict, findIncomplete, type Verdict } from './gate';
import { historyOf, listChangedPaths, type History } from './history';
import { Session, type Past } from './session';
import type { DiffOptions } from './subcommands';
import { complain, writeOutput } from './terminal';

export interface Review extends Verdict {
  readonly session: Session;
  readonly history: History;
  readonly past: Past;
  readonly model: ChangeModel;
  /** The findings that are new or worse. */
  readonly diagnostics: readonly Diagnostic[];
}

export async function runDiff(revision: string | undefined, options: DiffOptions): Promise<number> {
  validateGateOptions(options);
  const review = await reviewOf(await historyOf(['.'], revision), options);
  writeOutput(FORMATS[options.format](review));
  review.complaints.forEach(complain);
  return review.exitCode;
}

/** Of the whole project, wherever in it the command is run. */
export async function reviewOf(
  history: History,
  options: GateOptions & Pick<DiffOptions, 'render' | 'timeout'>,
): Promise<Review> {
  const project = projectFolder();
  const session = await Session.open({
    name: 'diff',
    render: options.render,
    timeoutSeconds: options.timeout,
    paths: [toSystemPath(project)],
    traced: listChangedPaths(history),
  });
  const past = await session.past(history.changes);
  const model = finish(session.analysis.changesSince(past.analysis, { ...past, base: project }));
  const diagnostics = listNewOrWorse(model);
  const verdict = decideVerdict(session, options, { found: diagnostics, reported: diagnostics }, findIncomplete(model));
  return { session, history, past, model, diagnostics, ...verdict };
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
