import { diagnose } from '../analysis/diagnostics/diagnose';
import { toMarkdown, toPlainText } from '../features/markup';
import { groupsOf, viewOf } from '../features/report/build-view';
import { survey } from '../features/report/survey';
import { blocksOf } from '../features/report/to-blocks';
import { toJson } from '../features/report/to-json';
import { analysisLimit } from '../rules/document/analysis-limit';
import type { ReportCommand } from './arguments';
import { asJson } from './format-machine';
import { Session } from './session';
import { complain } from './terminal';

export async function report(command: ReportCommand): Promise<number> {
  const session = await Session.open(command);
  const { engine, files, cwd } = session;
  const found = survey(engine, files, cwd);
  if (command.format === 'json') process.stdout.write(asJson(toJson(engine, found, session.nameOf)));
  else {
    const blocks = groupsOf(found).flatMap((group) => blocksOf(group.label, viewOf(engine, group)));
    const text = command.format === 'markdown' ? toMarkdown(blocks) : toPlainText(blocks);
    process.stdout.write(`${text || 'No workloads or quotas were found.'}\n`);
  }
  for (const { message } of engine.workspace.renders.notices()) complain(message);
  for (const path of files) noteOmissions(session, path);
  return session.hasFailed ? 2 : 0;
}

/** A report must not look complete when a document is missing from it. */
function noteOmissions(session: Session, path: string): void {
  const { workspace } = session.engine;
  const isSuspect =
    workspace.refusalOf(path) ?? workspace.sourceAt(path)?.manifests.some(({ manifest }) => manifest.fault);
  for (const { rule, range, message } of isSuspect ? diagnose(session.engine, path) : []) {
    const place = `${session.nameOf(path)}:${range.start.line + 1}`;
    if (rule === analysisLimit) session.fail(`${place}: ${message}`);
    else if (rule.id === 'yaml-syntax') complain(`${place}: This document is left out. ${message}`);
  }
}
