// The step that action.yml runs: one comparison, told as annotations, a job summary, outputs and a comment.
import { appendFileSync, readFileSync } from 'node:fs';
import { redact } from '../../base/redact';
import { headlineOf } from '../../features/changes/headline';
import { printable } from '../../features/markup';
import { resolveArgument } from '../../host/files/disk';
import { describeBase, isCommit } from '../../host/git/merge-base';
import { parseChoice, validateGateOptions } from '../arguments';
import { formatMarkdown, reviewOf } from '../diff';
import { runFetch } from '../fetch';
import { annotationOf, formatGithub } from '../format-machine';
import { historyOf } from '../history';
import { runAsProcess } from '../process';
import { runInterruptibly } from '../supervisor';
import { writeOutput } from '../terminal';
import { CommentError, keepComment } from './comment';

async function act(): Promise<number> {
  const { env } = process;
  const token = env.INPUT_TOKEN ?? '';
  // No program that is run has any use for it.
  delete env.INPUT_TOKEN;
  const gate = {
    failOn: inputOf('fail-on', ['error', 'warning']),
    requireComplete: isOn('require-complete'),
    allowIncomplete: isOn('allow-incomplete'),
  };
  validateGateOptions(gate);
  const [fetches, comments] = [isOn('fetch'), isOn('comment')];
  const event = readEvent();
  const revision = env.INPUT_BASE?.trim() ? env.INPUT_BASE.trim() : await revisionFor(event, resolveArgument('.'));
  const history = await historyOf(['.'], revision);
  const [base] = history.bases;
  if (
    base &&
    history.changes.every(({ edited, added, unreadable }) => edited.length + added.length + unreadable.length === 0)
  )
    writeOutput(annotationOf('warning', `Nothing was compared: the checkout is the same as ${describeBase(base)}.`));
  // What does not arrive is then named as not compared.
  if (fetches) await runFetch(['.'], { since: base?.commit });

  const review = await reviewOf(history, { ...gate, render: true });
  const { model, session, diagnostics, complaints, exitCode } = review;
  const [summary, markdown] = [printable(redact(headlineOf(model).text)), redact(formatMarkdown(review))];
  writeOutput(`Kube Headroom: ${summary}\n${formatGithub(diagnostics, session)}`);
  for (const complaint of complaints) writeOutput(annotationOf('error', complaint));
  if (env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, markdown);
  if (env.GITHUB_OUTPUT) appendFileSync(env.GITHUB_OUTPUT, `summary=${summary}\nnew-findings=${diagnostics.length}\n`);

  const number = event.pull_request?.number;
  if (comments && number !== undefined) {
    const thread = { api: env.GITHUB_API_URL ?? '', repository: env.GITHUB_REPOSITORY ?? '', number, token };
    const hasNews = model.environments.length + model.findings.length + model.notCompared.length > 0;
    await keepComment(thread, markdown, hasNews).catch((error: unknown) => {
      if (!(error instanceof CommentError)) throw error;
      writeOutput(annotationOf('warning', `The comment was not written: ${error.message}. The job summary has it.`));
    });
  }
  return exitCode;
}

/** The first choice is the default. */
function inputOf<const T extends string>(name: string, choices: readonly [T, ...T[]]): T {
  const value = process.env[`INPUT_${name.toUpperCase().replace('-', '_')}`];
  return value ? parseChoice(`The input ${name}`, value, choices) : choices[0];
}

function isOn(name: string): boolean {
  return inputOf(name, ['false', 'true']) === 'true';
}

runInterruptibly(
  __filename,
  () =>
    void runAsProcess(act, (message) => {
      writeOutput(annotationOf('error', message));
    }),
);

interface Event {
  readonly pull_request?: { readonly number: number; readonly base?: { readonly ref?: string; readonly sha?: string } };
  readonly merge_group?: { readonly base_sha?: string };
  /** For a push. It is all zeros for a new branch, and may be gone after a forced push. */
  readonly before?: string;
  readonly forced?: boolean;
}

function readEvent(): Event {
  const path = process.env.GITHUB_EVENT_PATH;
  return path ? (JSON.parse(readFileSync(path, 'utf8')) as Event) : {};
}

/** Undefined stands for the default branch. */
async function revisionFor(
  { pull_request: request, merge_group: group, before, forced }: Event,
  folder: string,
): Promise<string | undefined> {
  // A pull request is checked out as a merge with its target's tip, of which the event may name an older commit.
  const targets = [request?.base?.ref && `origin/${request.base.ref}`, request?.base?.sha, group?.base_sha].filter(
    (one) => one !== undefined,
  );
  for (const revision of targets.length > 0 ? targets : [before])
    if (revision && (await isCommit(folder, revision))) return revision;
  // The comparison then says why that is not here.
  return targets[0] ?? (forced || /^0*$/.test(before ?? '') ? undefined : before);
}
