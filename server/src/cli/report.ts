import type { SizeCounts } from '../analysis/results';
import { finish } from '../base/task';
import { toMarkdown, toPlainText } from '../features/markup';
import { printSuggestedQuotas } from '../features/report/suggested-quota';
import { reportToBlocks } from '../features/report/to-blocks';
import { reportToJson } from '../features/report/to-json';
import { analysisLimit } from '../rules/document/analysis-limit';
import { yamlSyntax } from '../rules/document/yaml-syntax';
import { UsageError } from './arguments';
import { MAX_LISTED_NOTICES } from './check';
import { stringifyJson } from './format-machine';
import { Session } from './session';
import type { ReportCommandOptions } from './subcommands';
import { printError, writeOutput } from './terminal';

const TEXT_WIDTH = 120;

export async function runReport(paths: readonly string[], options: ReportCommandOptions): Promise<number> {
  const { environment, format, suggestQuota } = options;
  if (suggestQuota && format !== 'text')
    throw new UsageError('--suggest-quota always prints YAML, so it cannot be combined with --format.');
  if (options.namespace !== undefined && !suggestQuota) throw new UsageError('--namespace needs --suggest-quota.');
  const session = await Session.open({
    name: 'report',
    paths,
    render: options.render,
    timeoutSeconds: options.timeout,
  });
  const { analysis, files, cwd } = session;
  const model = finish(analysis.report(files, { base: cwd, environment }));
  if (environment !== undefined && model.targets.length === 0) {
    const names = finish(analysis.report(files, { base: cwd })).targets.map(({ title }) => title);
    printError(
      `No environment is named ${environment}. ${names.length > 0 ? `The environments are ${names.join(', ')}` : 'No environments were found'}.`,
    );
    return 2;
  }
  const countSizes = (): SizeCounts => finish(analysis.countSizes(files));
  if (suggestQuota) suggestQuotas(session, options);
  else if (format === 'json')
    writeOutput(stringifyJson({ ...reportToJson(model, session.toDisplayName), sizes: countSizes() }));
  else {
    const showsDetails = options.details === true || environment !== undefined;
    const blocks = reportToBlocks(model, { showsDetails, sizes: countSizes(), nameOfFile: session.toDisplayName });
    const text = format === 'markdown' ? toMarkdown(blocks) : toPlainText(blocks, TEXT_WIDTH);
    writeOutput(`${text}\n`);
  }
  // The report lists everything that is not counted. If there are only a few entries, their reasons are printed too.
  if (model.notCounted.length <= MAX_LISTED_NOTICES)
    for (const { message } of analysis.listRenderNotices()) printError(message);
  for (const path of files) reportSkippedDocuments(session, path);
  return session.hasFailed ? 2 : 0;
}

function suggestQuotas(session: Session, { environment, namespace }: ReportCommandOptions): void {
  const needs = finish(
    session.analysis.computeQuotaNeeds(session.files, { base: session.cwd, environment, namespace }),
  );
  if (needs.length > 0) writeOutput(printSuggestedQuotas(needs));
  else
    session.fail(
      `No workload that runs pods was counted${namespace === undefined ? '' : ` in namespace ${namespace}`}, so there is no quota to suggest.`,
    );
}

/** Prints which documents of a file were skipped, so that the report does not look complete without them. */
function reportSkippedDocuments(session: Session, path: string): void {
  const { analysis } = session;
  const mayBeIncomplete =
    analysis.describeUnreadable(path) ?? analysis.fileAt(path)?.manifests.some(({ manifest }) => manifest.syntaxError);
  for (const { rule, range, message } of mayBeIncomplete ? session.listDiagnostics(path) : []) {
    const place = `${session.toDisplayName(path)}:${range.start.line + 1}`;
    if (rule === analysisLimit) session.fail(`${place}: ${message}`);
    else if (rule === yamlSyntax) printError(`${place}: This document is not in the report. ${message}`);
  }
}
