import type { Diagnostic } from '../analysis/results';
import { describeBase } from '../host/git/merge-base';
import { listed, plural } from '../kubernetes/units';
import { lacksProgram } from '../render/gap';
import { notRendered } from '../rules/engine-rules';
import type { CheckCommand } from './arguments';
import { ruleNamed } from './explain';
import { formatGithub, formatJson } from './format-machine';
import { formatSarif } from './format-sarif';
import { formatText } from './format-text';
import { historyOf } from './history';
import { Session } from './session';
import { judgeChange } from './since';
import { sourcesOutside } from './sources-outside';
import { clearProgress, complain, showProgress, writeOutput } from './terminal';
import { decideVerdict, isFailing } from './verdict';

/** Up to this many things that are not counted are each told in full. */
export const FEW_NOTICES = 3;

export async function check(command: CheckCommand, version: string): Promise<number> {
  const history = command.since === undefined ? undefined : await historyOf(command.paths, command.since);
  const asked = command.rules.map(ruleNamed);
  // To ask for a rule that is off by default is to turn it on.
  const turnedOn = asked.filter(({ severity }) => severity === 'off').map(({ id }) => [id, 'information'] as const);
  const session = await Session.open(command, { rules: Object.fromEntries(turnedOn) });
  if (command.fixing) {
    const { printDiff, writeFixes } = await import('./fix');
    if (command.fixing === 'diff') printDiff(session, command);
    else await writeFixes(session, command);
  }
  const all = diagnoseAll(session);
  // A change in a named file may concern a target that is described in any other.
  const past = history && (await session.past(history.changes, session.analysis.paths()));
  const change = past && judgeChange(session, past, all);
  const found = change?.diagnostics ?? all;
  const isNotice = ({ rule, severity }: Diagnostic): boolean => rule === notRendered && severity === 'information';
  // For people, many notices are summed up in one line.
  const isSummedUp = ['text', 'github'].includes(command.format) && found.filter(isNotice).length > FEW_NOTICES;
  const wanted = found.filter((one) => (asked.length > 0 ? asked.includes(one.rule) : !(isSummedUp && isNotice(one))));
  const diagnostics = wanted.filter(({ severity }) => !command.isQuiet || severity === 'error');
  const scope = {
    noun: command.isQuiet ? 'errors' : 'findings',
    since: history && listed(history.bases.map(describeBase)),
  };
  const formats = {
    text: () => formatText(diagnostics, session, scope),
    json: () => formatJson(diagnostics, session),
    github: () => formatGithub(diagnostics, session),
    sarif: () => formatSarif(diagnostics, session, version),
  };
  const text = command.fixing === 'diff' ? '' : formats[command.format]();

  const notCounted = session.notCounted();
  const incomplete = change?.incomplete ?? { all: notCounted, blocking: notCounted.filter(lacksProgram) };
  const { complaints, exitCode } = decideVerdict(session, command, { found, reported: wanted }, incomplete);
  const failing = wanted.filter((one) => isFailing(one, command.failOn));
  const hidden = command.isQuiet ? failing.length - diagnostics.length : 0;
  writeOutput(text);
  [
    ...(notCounted.length <= FEW_NOTICES && !command.isQuiet ? noticesOutside(session) : []),
    ...(hidden > 0 ? [`--fail-on counts ${plural(hidden, 'warning')} that --quiet hides.`] : []),
    ...(change?.notes ?? []),
    ...complaints,
  ].forEach(complain);
  return exitCode;
}

/** A notice may stand in a file that was not asked about. */
function noticesOutside({ analysis, files }: Session): string[] {
  const reported = new Set(files);
  const notices = analysis.renderNotices().filter(({ file }) => !reported.has(file));
  const leading = new Set(
    notices.length > 0 ? files.flatMap((path) => analysis.rendersOf(path)).map(({ id }) => id) : [],
  );
  return notices
    .filter(
      ({ file, renders }) => renders.some((id) => leading.has(id)) && analysis.levelOf(notRendered, file) !== 'off',
    )
    .map(({ message }) => message);
}

function diagnoseAll(session: Session): Diagnostic[] {
  const { files } = session;

  const checked = new Set(files);
  const own = files.flatMap((path, index) => {
    showProgress(() => `Checking ${index + 1} of ${files.length} files`);
    return session.diagnosticsOf(path, checked);
  });
  clearProgress();
  return [
    ...own,
    ...sourcesOutside(session).flatMap((path) =>
      session.diagnosticsOf(path, checked).filter(({ rendered }) => rendered),
    ),
  ];
}
