// The `init` command, which shows what was found and assumed, lets the user correct it, and writes the config.
import { groupBy } from '../base/collections';
import { toSystemPath } from '../base/paths';
import { addEntries, type ConfigEntry } from '../config/add-entries';
import { CONFIG_FILE } from '../config/schema';
import { summarizeNotCounted } from '../features/not-counted';
import { askForEntries } from '../features/setup/dialog';
import type { PickOption, PickQuestion, Questioner } from '../features/setup/questions';
import { describeEntries, describeSetup, toOption } from '../features/setup/setup';
import { updateConfigFile } from '../host/files/config-file';
import { resolveArgument } from '../host/files/disk';
import { findProjectRoot } from '../host/files/workspace-files';
import { UsageError } from './arguments';
import { Session } from './session';
import type { InitOptions } from './subcommands';
import { askUser, isInteractive, printLine } from './terminal';

/** The most lines under one heading. The user can still choose any other line by typing its name. */
const MAX_LISTED = 20;
const MAX_LABEL_WIDTH = 50;

const TERMINAL: Questioner = {
  pick: pickInTerminal,
  askText: ({ prompt }) => askUser(`${prompt.replace(/\.$/, '')}: `),
};

export async function runInit({ yes, timeout: timeoutSeconds }: InitOptions): Promise<number> {
  const cwd = resolveArgument('.');
  const root = findProjectRoot(cwd) ?? cwd;
  const session = await Session.open({ name: 'report', paths: [toSystemPath(root)], render: true, timeoutSeconds });
  const setup = describeSetup(session.analysis, root);
  const file = `${root}/${CONFIG_FILE}`;
  const name = session.toDisplayName(file);
  const asksUser = !yes && isInteractive();
  if (!asksUser) printOptions(setup.items.map(toOption));
  const entries = asksUser ? await askForEntries(setup, TERMINAL) : setup.items.flatMap(({ entry }) => entry ?? []);
  if (!entries) printLine(`Cancelled. ${name} was not written.`);
  else if (entries.length === 0) printLine(`There is nothing to confirm, so ${name} was not written.`);
  else if (!asksUser && !yes) printLine(`Run kube-headroom init --yes to add ${describeEntries(entries)} to ${name}.`);
  else await writeEntries(session, file, entries);
  const notCounted = summarizeNotCounted(session.listNotCounted(), 'command');
  if (notCounted) printLine(notCounted);
  return session.hasFailed ? 2 : 0;
}

async function writeEntries(session: Session, file: string, entries: readonly ConfigEntry[]): Promise<void> {
  const result = await updateConfigFile(file, (text) => addEntries(file, text, entries, session.analysis.rules));
  if ('obstacle' in result) throw new UsageError(`${CONFIG_FILE} was not changed: ${result.obstacle}`);
  printLine(`Added ${describeEntries(entries)} to ${session.toDisplayName(file)}.`);
  await session.reload([file]);
}

async function pickInTerminal({ prompt, options }: PickQuestion): Promise<number | undefined> {
  printLine('');
  printOptions(options, (option) => `${options.indexOf(option) + 1}`.padStart(`${options.length}`.length) + '  ');
  for (;;) {
    const answer = await askUser(`${prompt.replace(/[^?]$/, '$&.')} Enter a number or a name, or q to cancel [1]: `);
    if (answer === undefined || answer === 'q') return undefined;
    const index = /^\d*$/.test(answer) ? Number(answer || 1) - 1 : options.findIndex(({ label }) => label === answer);
    if (options[index]) return index;
  }
}

function printOptions(options: readonly PickOption[], formatPrefix: (option: PickOption) => string = () => ''): void {
  for (const [heading, group] of groupBy(options, (option) => option.heading)) {
    const listed = group.slice(0, MAX_LISTED);
    const width = Math.min(MAX_LABEL_WIDTH, Math.max(...listed.map(({ label }) => label.length)));
    const lines = listed.map((option) =>
      `  ${formatPrefix(option)}${option.label.padEnd(width)}  ${option.description ?? ''}`.trimEnd(),
    );
    const rest = group.length > listed.length ? [`  and ${group.length - listed.length} more`] : [];
    printLine([...(heading ? [heading] : []), ...lines, ...rest, ''].join('\n'));
  }
}
