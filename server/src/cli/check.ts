import type { Diagnostic } from '../analysis/results';
import { isInside } from '../base/paths';
import { analysisLimit } from '../rules/document/analysis-limit';
import { notRendered } from '../rules/engine-rules';
import type { CheckCommand } from './arguments';
import { ruleNamed } from './explain';
import { formatGithub, formatJson } from './format-machine';
import { formatSarif } from './format-sarif';
import { formatText } from './format-text';
import { Session } from './session';
import { clearProgress, complain, showProgress } from './terminal';

export async function check(command: CheckCommand, version: string): Promise<number> {
  const asked = command.rules.map(ruleNamed);
  // To ask for a rule that is off by default is to turn it on.
  const turnedOn = asked.filter(({ severity }) => severity === 'off').map(({ id }) => [id, 'information'] as const);
  const session = await Session.open(command, { rules: Object.fromEntries(turnedOn) });
  if (command.fixing) {
    const { printDiff, writeFixes } = await import('./fix');
    if (command.fixing === 'diff') printDiff(session, command);
    else await writeFixes(session, command);
  }
  const found = diagnoseAll(session);
  const diagnostics = asked.length > 0 ? found.filter(({ rule }) => asked.includes(rule)) : found;
  const formats = { text: formatText, json: formatJson, github: formatGithub, sarif: formatSarif };
  if (command.fixing !== 'diff') process.stdout.write(formats[command.format](diagnostics, session, version));

  for (const { rule, file, message } of found)
    if (rule === analysisLimit) session.fail(`${session.nameOf(file)}: ${message}`);
  const reported = new Set(session.files);
  for (const { file, message } of session.analysis.renderNotices()) {
    if (!reported.has(file) && session.analysis.levelOf(notRendered, file) !== 'off') complain(message);
  }
  const failing = command.failOn === 'error' ? ['error'] : ['error', 'warning'];
  return session.hasFailed ? 2 : Number(diagnostics.some(({ severity }) => failing.includes(severity)));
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

/** Who checks an overlay's folder wants its findings, though they may belong in a base elsewhere. */
function sourcesOutside({ analysis, files, folders }: Session): string[] {
  const reported = new Set(files);
  const entryFiles = analysis.entryFiles().filter((file) => folders.some((folder) => isInside(file, folder)));
  const targets = entryFiles.flatMap((entryFile) =>
    analysis.rendersOf(entryFile).filter(({ file }) => file === entryFile),
  );
  return [...new Set(targets.flatMap(({ sources }) => sources.files))].filter((path) => !reported.has(path)).sort();
}
