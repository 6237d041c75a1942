import type { Diagnostic } from '../analysis/results';
import { isInside } from '../base/paths';
import { summaryOfNotCounted } from '../features/not-counted';
import { projectRootAbove, statOf } from '../host/disk';
import { keepVerdict, recallVerdict, type Verdict } from '../host/last-check';
import { resolveArgument } from '../host/paths';
import { DEFAULT_TIMEOUT_SECONDS, limitsOf } from '../host/render';
import { analysisLimit } from '../rules/document/analysis-limit';
import { notRendered } from '../rules/engine-rules';
import type { CheckCommand } from './arguments';
import { ruleNamed } from './explain';
import { formatGithub, formatJson } from './format-machine';
import { formatSarif } from './format-sarif';
import { formatText, hasColours } from './format-text';
import { Session } from './session';
import { clearProgress, complain, showProgress } from './terminal';

/** Up to this many things that are not counted are each told in full. */
export const FEW_NOTICES = 3;

export async function check(command: CheckCommand, version: string): Promise<number> {
  const limits = limitsOf({
    timeoutSeconds: command.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    userFolder: resolveArgument('.'),
  });
  const question = questionOf(command);
  const recalled = question && (await recallVerdict(question, limits));
  if (recalled) return tell(recalled);
  const { session, verdict } = await judge(command, version);
  const exitCode = tell(verdict);
  const footprint = question && session.footprint();
  if (footprint) await keepVerdict(question, limits, footprint, verdict, () => session.isCurrent());
  return exitCode;
}

/** All that a verdict depends on beside the files. Undefined for a check that does more than read them. */
function questionOf(command: CheckCommand): object | undefined {
  if (command.fixing || !command.render || command.paths.includes('-')) return undefined;
  const cwd = resolveArgument('.');
  const places = [cwd, ...command.paths.map(resolveArgument)].map((path) => [
    path,
    statOf(path)?.isFile(),
    projectRootAbove(path),
  ]);
  return { command, places, hasColours: hasColours() };
}

function tell({ text, complaints, exitCode }: Verdict): number {
  process.stdout.write(text);
  complaints.forEach(complain);
  return exitCode;
}

async function judge(command: CheckCommand, version: string): Promise<{ session: Session; verdict: Verdict }> {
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
  const text = command.fixing === 'diff' ? '' : formats[command.format](diagnostics, session, version);

  const notCounted = session.notCounted();
  const unmet = command.requiresComplete ? summaryOfNotCounted(notCounted, 'command') : undefined;
  const failures = [
    ...found
      .filter(({ rule }) => rule === analysisLimit)
      .map(({ file, message }) => `${session.nameOf(file)}: ${message}`),
    ...(unmet === undefined ? [] : [`--require-complete is not met. ${unmet}`]),
  ];
  const complaints = [...(notCounted.length <= FEW_NOTICES ? noticesOutside(session) : []), ...failures];
  const failing = command.failOn === 'error' ? ['error'] : ['error', 'warning'];
  const exitCode =
    session.hasFailed || failures.length > 0
      ? 2
      : Number(diagnostics.some(({ severity }) => failing.includes(severity)));
  return { session, verdict: { text, complaints, exitCode } };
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
