import type { Diagnostic } from '../analysis/results';
import { isInsideAny } from '../base/paths';
import { keepOnePerCause, addAssumptionNotes } from '../features/condense';
import { isOmittedFromWholeCheck } from '../features/whole-check';
import { describeBase } from '../host/git/merge-base';
import { joinWords, plural } from '../kubernetes/formatting';
import { lacksProgram } from '../render/gap';
import { notRendered } from '../rules/engine-rules';
import { UsageError, validateGateOptions } from './arguments';
import { requireRule } from './explain';
import { formatGithub, formatJson } from './format-machine';
import { formatSarif } from './format-sarif';
import { formatText } from './format-text';
import { decideExitCode, isFailing, narrowChangeToNamedFiles } from './gate';
import { readGitHistory } from './history';
import { Session } from './session';
import { listSourcesOutside } from './sources-outside';
import type { CheckOptions } from './subcommands';
import { clearProgress, printError, showProgress, writeOutput } from './terminal';

/** Up to this many notices about what is not counted are printed in full. More are summarised in one line. */
export const MAX_LISTED_NOTICES = 3;

export async function runCheck(paths: readonly string[], options: CheckOptions, version: string): Promise<number> {
  validateOptions(paths, options);
  const history = options.since === undefined ? undefined : await readGitHistory(paths, options.since);
  const requestedRules = (options.rule ?? []).map(requireRule);
  // Naming a rule with --rule turns it on, if it is off by default.
  const enabledLevels = requestedRules
    .filter(({ severity }) => severity === 'off')
    .map(({ id }) => [id, 'information'] as const);
  const session = await Session.open(
    { name: 'check', paths, render: options.render, timeoutSeconds: options.timeout },
    { rules: Object.fromEntries(enabledLevels) },
  );
  if (options.fix || options.diff) {
    const { printDiff, writeFixes } = await import('./fix');
    if (options.diff) printDiff(session, options);
    else await writeFixes(session, options);
  }
  const namedFileDiagnostics = diagnoseAll(session);
  // All paths are compared, because a change in a named file may affect a target that another file declares.
  const baseline = history && (await session.loadBaseline(history.changes, session.analysis.paths()));
  const change = baseline && narrowChangeToNamedFiles(session, baseline, namedFileDiagnostics);
  const isOmitted = (diagnostic: Diagnostic): boolean =>
    diagnostic.isAdviceOnUndeployed === true &&
    requestedRules.length === 0 &&
    isInsideAny(session.analysis.getProjectRoot(diagnostic.file), session.folders) &&
    isOmittedFromWholeCheck(session.analysis, diagnostic);
  const allDiagnostics = change?.diagnostics ?? namedFileDiagnostics.filter((diagnostic) => !isOmitted(diagnostic));
  const omittedCount = change || options.quiet ? 0 : namedFileDiagnostics.length - allDiagnostics.length;
  const isNotice = ({ rule, severity }: Diagnostic): boolean => rule === notRendered && severity === 'information';
  // The formats that people read replace many notices with a one-line summary.
  const isSummedUp =
    ['text', 'github'].includes(options.format) && allDiagnostics.filter(isNotice).length > MAX_LISTED_NOTICES;
  const reported = allDiagnostics.filter((diagnostic) =>
    requestedRules.length > 0 ? requestedRules.includes(diagnostic.rule) : !(isSummedUp && isNotice(diagnostic)),
  );
  const diagnostics = reported.filter(({ severity }) => !options.quiet || severity === 'error');
  const condense = (list: readonly Diagnostic[]): Diagnostic[] =>
    addAssumptionNotes(session.analysis, keepOnePerCause(list, ['wrong-unit', 'no-resources']));
  const showsHints = options.hints === true || requestedRules.length > 0;
  const shownInText = diagnostics.filter(({ severity }) => showsHints || severity !== 'hint');
  const scope = {
    hiddenHintCount: diagnostics.length - shownInText.length,
    noun: options.quiet ? 'errors' : 'findings',
    since: history && joinWords(history.bases.map(describeBase)),
  };
  const formats = {
    text: () => formatText(condense(shownInText), session, scope),
    json: () => formatJson(diagnostics, session),
    github: () => formatGithub(condense(diagnostics), session),
    sarif: () => formatSarif(diagnostics, session, version),
  };
  const text = options.diff ? '' : formats[options.format]();

  const notCounted = session.listNotCounted();
  // Without --since, only a missing or timed-out program makes the result incomplete enough to fail.
  const incomplete = change?.incomplete ?? { all: notCounted, blocking: notCounted.filter(lacksProgram) };
  const { errorLines, exitCode } = decideExitCode(session, options, { found: allDiagnostics, reported }, incomplete);
  const failingDiagnostics = reported.filter((diagnostic) => isFailing(diagnostic, options.failOn));
  const hiddenCount = options.quiet ? failingDiagnostics.length - diagnostics.length : 0;
  writeOutput(text);
  [
    ...(notCounted.length <= MAX_LISTED_NOTICES && !options.quiet ? listNoticesInOtherFiles(session) : []),
    ...(hiddenCount > 0 ? [`--fail-on counts ${plural(hiddenCount, 'warning')} that --quiet hides.`] : []),
    ...(omittedCount > 0
      ? [
          `Not shown: ${plural(omittedCount, 'suggestion')} for chart defaults, bases and examples. To see them, pass the file or folder as an argument.`,
        ]
      : []),
    ...(change?.notes ?? []),
    ...errorLines,
  ].forEach(printError);
  return exitCode;
}

function validateOptions(paths: readonly string[], options: CheckOptions): void {
  const { fix, diff, unsafe, since } = options;
  const readsStdin = paths.includes('-');
  if (unsafe && !fix && !diff) throw new UsageError('--unsafe needs --fix or --diff.');
  if (fix && !diff && readsStdin)
    throw new UsageError('--fix cannot change standard input. Use --diff to print the fixes.');
  if (since !== undefined && (fix || diff)) throw new UsageError('--since cannot be combined with --fix or --diff.');
  if (since !== undefined && readsStdin)
    throw new UsageError('--since needs files in a repository, not standard input.');
  validateGateOptions(options);
}

/** Returns the notices about the named files' renders that are located in other files, and so would not be printed. */
function listNoticesInOtherFiles({ analysis, files }: Session): string[] {
  const namedFiles = new Set(files);
  const notices = analysis.listRenderNotices().filter(({ file }) => !namedFiles.has(file));
  const namedRenders = new Set(
    notices.length > 0 ? files.flatMap((path) => analysis.listAffectedRenders(path)).map(({ id }) => id) : [],
  );
  return notices
    .filter(
      ({ file, renders }) =>
        renders.some((id) => namedRenders.has(id)) && analysis.getLevel(notRendered, file) !== 'off',
    )
    .map(({ message }) => message);
}

/** Returns the diagnostics of the named files, and those that their renders report in a base or chart elsewhere. */
function diagnoseAll(session: Session): Diagnostic[] {
  const { files } = session;

  const checked = new Set(files);
  const inNamedFiles = files.flatMap((path, index) => {
    showProgress(() => `Checking ${index + 1} of ${files.length} files`);
    return session.listDiagnostics(path, checked);
  });
  clearProgress();
  return [
    ...inNamedFiles,
    ...listSourcesOutside(session).flatMap((path) =>
      session.listDiagnostics(path, checked).filter(({ rendered }) => rendered),
    ),
  ];
}
