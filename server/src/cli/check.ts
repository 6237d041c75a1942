import type { Diagnostic } from '../analysis/results';
import { describeBase } from '../host/git/merge-base';
import { listed, plural } from '../kubernetes/units';
import { lacksProgram } from '../render/gap';
import { notRendered } from '../rules/engine-rules';
import { UsageError, validateGateOptions } from './arguments';
import { ruleNamed } from './explain';
import { formatGithub, formatJson } from './format-machine';
import { formatSarif } from './format-sarif';
import { formatText } from './format-text';
import { decideVerdict, isFailing, judgeChange } from './gate';
import { historyOf } from './history';
import { Session } from './session';
import { sourcesOutside } from './sources-outside';
import type { CheckOptions } from './subcommands';
import { clearProgress, complain, showProgress, writeOutput } from './terminal';

/** Up to this many things that are not counted are each told in full. */
export const FEW_NOTICES = 3;

export async function runCheck(paths: readonly string[], options: CheckOptions, version: string): Promise<number> {
  validateOptions(paths, options);
  const history = options.since === undefined ? undefined : await historyOf(paths, options.since);
  const asked = (options.rule ?? []).map(ruleNamed);
  // To ask for a rule that is off by default is to turn it on.
  const turnedOn = asked.filter(({ severity }) => severity === 'off').map(({ id }) => [id, 'information'] as const);
  const session = await Session.open(
    { name: 'check', paths, render: options.render, timeoutSeconds: options.timeout },
    { rules: Object.fromEntries(turnedOn) },
  );
  if (options.fix || options.diff) {
    const { printDiff, writeFixes } = await import('./fix');
    if (options.diff) printDiff(session, options);
    else await writeFixes(session, options);
  }
  const all = diagnoseAll(session);
  // A change in a named file may concern a target that is described in any other.
  const past = history && (await session.past(history.changes, session.analysis.paths()));
  const change = past && judgeChange(session, past, all);
  const found = change?.diagnostics ?? all;
  const isNotice = ({ rule, severity }: Diagnostic): boolean => rule === notRendered && severity === 'information';
  // For people, many notices are summed up in one line.
  const isSummedUp = ['text', 'github'].includes(options.format) && found.filter(isNotice).length > FEW_NOTICES;
  const wanted = found.filter((one) => (asked.length > 0 ? asked.includes(one.rule) : !(isSummedUp && isNotice(one))));
  const diagnostics = wanted.filter(({ severity }) => !options.quiet || severity === 'error');
  const scope = {
    noun: options.quiet ? 'errors' : 'findings',
    since: history && listed(history.bases.map(describeBase)),
  };
  const formats = {
    text: () => formatText(diagnostics, session, scope),
    json: () => formatJson(diagnostics, session),
    github: () => formatGithub(diagnostics, session),
    sarif: () => formatSarif(diagnostics, session, version),
  };
  const text = options.diff ? '' : formats[options.format]();

  const notCounted = session.notCounted();
  const incomplete = change?.incomplete ?? { all: notCounted, blocking: notCounted.filter(lacksProgram) };
  const { complaints, exitCode } = decideVerdict(session, options, { found, reported: wanted }, incomplete);
  const failing = wanted.filter((one) => isFailing(one, options.failOn));
  const hidden = options.quiet ? failing.length - diagnostics.length : 0;
  writeOutput(text);
  [
    ...(notCounted.length <= FEW_NOTICES && !options.quiet ? noticesOutside(session) : []),
    ...(hidden > 0 ? [`--fail-on counts ${plural(hidden, 'warning')} that --quiet hides.`] : []),
    ...(change?.notes ?? []),
    ...complaints,
  ].forEach(complain);
  return exitCode;
}

function validateOptions(paths: readonly string[], options: CheckOptions): void {
  const { fix, diff, unsafe, since } = options;
  const readsStdin = paths.includes('-');
  if (unsafe && !fix && !diff) throw new UsageError('--unsafe needs --fix or --diff.');
  if (fix && !diff && readsStdin) throw new UsageError('--fix cannot write to standard input. Use --diff.');
  if (since !== undefined && (fix || diff)) throw new UsageError('--since cannot be combined with --fix or --diff.');
  if (since !== undefined && readsStdin)
    throw new UsageError('--since needs files in a repository, not standard input.');
  validateGateOptions(options);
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
