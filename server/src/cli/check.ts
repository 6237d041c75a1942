import type { Diagnostic } from '../analysis/results';
import { isInside } from '../base/paths';
import { summaryOfNotCounted } from '../features/not-counted';
import { analysisLimit } from '../rules/document/analysis-limit';
import { notRendered } from '../rules/engine-rules';
import type { CheckCommand } from './arguments';
import { ruleNamed } from './explain';
import { formatGithub, formatJson } from './format-machine';
import { formatSarif } from './format-sarif';
import { formatText } from './format-text';
import { Session } from './session';
import { clearProgress, complain, showProgress } from './terminal';

/** Up to this many things that are not counted are each told in full. */
export const FEW_NOTICES = 3;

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
  const isNotice = ({ rule, severity }: Diagnostic): boolean => rule === notRendered && severity === 'information';
  // For people, many notices are summed up in one line.
  const isSummedUp = ['text', 'github'].includes(command.format) && found.filter(isNotice).length > FEW_NOTICES;
  const diagnostics = found.filter((one) =>
    asked.length > 0 ? asked.includes(one.rule) : !(isSummedUp && isNotice(one)),
  );
  const formats = { text: formatText, json: formatJson, github: formatGithub, sarif: formatSarif };
  if (command.fixing !== 'diff') process.stdout.write(formats[command.format](diagnostics, session, version));

  for (const { rule, file, message } of found)
    if (rule === analysisLimit) session.fail(`${session.nameOf(file)}: ${message}`);
  const notCounted = session.notCounted();
  if (notCounted.length <= FEW_NOTICES) tellNoticesOutside(session);
  if (command.requiresComplete && notCounted.length > 0)
    session.fail(`--require-complete is not met. ${summaryOfNotCounted(notCounted, 'command') ?? ''}`);
  const failing = command.failOn === 'error' ? ['error'] : ['error', 'warning'];
  return session.hasFailed ? 2 : Number(diagnostics.some(({ severity }) => failing.includes(severity)));
}

/** A notice may stand in a file that was not asked about. */
function tellNoticesOutside({ analysis, files }: Session): void {
  const reported = new Set(files);
  const notices = analysis.renderNotices().filter(({ file }) => !reported.has(file));
  const leading = new Set(
    notices.length > 0 ? files.flatMap((path) => analysis.rendersOf(path)).map(({ id }) => id) : [],
  );
  for (const { file, message, renders } of notices)
    if (renders.some((id) => leading.has(id)) && analysis.levelOf(notRendered, file) !== 'off') complain(message);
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
  const inFolders = files.filter((file) => folders.some((folder) => isInside(file, folder)));
  // A base or a chart is also a source of targets elsewhere, which were not asked about.
  const targets = inFolders.flatMap((path) =>
    analysis.rendersOf(path).filter(({ file, deployment }) => path === file || path === deployment?.home),
  );
  return [
    ...new Set(
      [...new Set(targets)].flatMap(({ sources, deployment }) => [
        ...sources.files,
        ...(deployment?.by ? sources.folders.flatMap((folder) => analysis.pathsIn(folder)) : []),
      ]),
    ),
  ]
    .filter((path) => !reported.has(path))
    .sort();
}
