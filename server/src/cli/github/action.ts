// The step that action.yml runs. It reports one comparison as annotations, a job summary, outputs and a comment.
import { appendFileSync, readFileSync } from 'node:fs';
import { redact } from '../../base/redact';
import { buildHeadline } from '../../features/changes/headline';
import { toPrintable } from '../../features/markup';
import { resolveArgument } from '../../host/files/disk';
import { describeBase, isCommit } from '../../host/git/merge-base';
import { parseChoice, validateGateOptions } from '../arguments';
import { formatMarkdown, reviewChanges } from '../diff';
import { runFetch } from '../fetch';
import { formatAnnotation, formatGithub } from '../format-machine';
import { readGitHistory } from '../history';
import { runAsProcess } from '../process';
import { runInterruptibly } from '../supervisor';
import { writeOutput } from '../terminal';
import { CommentError, upsertComment } from './comment';

async function runAction(): Promise<number> {
  const { env } = process;
  const token = env.INPUT_TOKEN ?? '';
  // Child processes such as helm must not inherit the token.
  delete env.INPUT_TOKEN;
  const gate = {
    failOn: readInput('fail-on', ['error', 'warning']),
    requireComplete: isOn('require-complete'),
    allowIncomplete: isOn('allow-incomplete'),
  };
  validateGateOptions(gate);
  const [shouldFetch, shouldComment] = [isOn('fetch'), isOn('comment')];
  const event = readEvent();
  const revision = env.INPUT_BASE?.trim()
    ? env.INPUT_BASE.trim()
    : await chooseBaseRevision(event, resolveArgument('.'));
  const history = await readGitHistory(['.'], revision);
  const [base] = history.bases;
  const isUnchanged = history.changes.every(
    ({ edited, added, unreadable }) => edited.length + added.length + unreadable.length === 0,
  );
  if (base && isUnchanged)
    writeOutput(
      formatAnnotation('warning', `Nothing was compared: the checkout is the same as ${describeBase(base)}.`),
    );
  // A remote that cannot be fetched is reported as not compared.
  if (shouldFetch) await runFetch(['.'], { since: base?.commit });

  const review = await reviewChanges(history, { ...gate, render: true });
  const { model, session, diagnostics, errorLines, exitCode } = review;
  const [summary, markdown] = [toPrintable(redact(buildHeadline(model).text)), redact(formatMarkdown(review))];
  writeOutput(`Kube Headroom: ${summary}\n${formatGithub(diagnostics, session)}`);
  for (const errorLine of errorLines) writeOutput(formatAnnotation('error', errorLine));
  if (env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, markdown);
  if (env.GITHUB_OUTPUT) appendFileSync(env.GITHUB_OUTPUT, `summary=${summary}\nnew-findings=${diagnostics.length}\n`);

  const number = event.pull_request?.number;
  if (shouldComment && number !== undefined) {
    const thread = { api: env.GITHUB_API_URL ?? '', repository: env.GITHUB_REPOSITORY ?? '', number, token };
    const hasNews = model.environments.length + model.findings.length + model.notCompared.length > 0;
    await upsertComment(thread, markdown, hasNews).catch((error: unknown) => {
      if (!(error instanceof CommentError)) throw error;
      writeOutput(
        formatAnnotation(
          'warning',
          `The pull request comment was not posted: ${error.message}. See the job summary for the review.`,
        ),
      );
    });
  }
  return exitCode;
}

/** Reads an input of the action. The first choice is the default. */
function readInput<const T extends string>(name: string, choices: readonly [T, ...T[]]): T {
  const value = process.env[`INPUT_${name.toUpperCase().replace('-', '_')}`];
  return value ? parseChoice(`The input ${name}`, value, choices) : choices[0];
}

function isOn(name: string): boolean {
  return readInput(name, ['false', 'true']) === 'true';
}

runInterruptibly(
  __filename,
  () =>
    void runAsProcess(runAction, (message) => {
      writeOutput(formatAnnotation('error', message));
    }),
);

/** The fields that this action reads from the payload of the event that started the workflow. */
interface WorkflowEvent {
  readonly pull_request?: { readonly number: number; readonly base?: { readonly ref?: string; readonly sha?: string } };
  readonly merge_group?: { readonly base_sha?: string };
  /** The commit before a push. It is all zeros for a new branch, and may no longer exist after a forced push. */
  readonly before?: string;
  readonly forced?: boolean;
}

function readEvent(): WorkflowEvent {
  const path = process.env.GITHUB_EVENT_PATH;
  return path ? (JSON.parse(readFileSync(path, 'utf8')) as WorkflowEvent) : {};
}

/** Returns the revision to compare with, or undefined for the default branch. */
async function chooseBaseRevision(
  { pull_request: request, merge_group: group, before, forced }: WorkflowEvent,
  folder: string,
): Promise<string | undefined> {
  // A pull request is checked out merged with the tip of its base branch, which may be newer than the event's SHA.
  const targets = [request?.base?.ref && `origin/${request.base.ref}`, request?.base?.sha, group?.base_sha].filter(
    (revision) => revision !== undefined,
  );
  for (const revision of targets.length > 0 ? targets : [before])
    if (revision && (await isCommit(folder, revision))) return revision;
  // No candidate is in the checkout. Return one anyway, so that the comparison reports which revision is missing.
  // A forced push or a new branch has no usable `before`, and is compared with the default branch.
  return targets[0] ?? (forced || /^0*$/.test(before ?? '') ? undefined : before);
}
