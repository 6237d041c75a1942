import { createInterface } from 'node:readline/promises';
import { relativeTo } from '../base/paths';
import { CONFIG_FILE } from '../config/schema';
import { printable } from '../features/markup';
import { projectRootAbove } from '../host/disk';
import { importCluster, mapToContext } from '../host/import-cluster';
import { ClusterError } from '../host/kubectl';
import { resolveArgument } from '../host/paths';
import { DEFAULT_TIMEOUT_SECONDS } from '../host/render';
import { toYaml } from '../syntax/edit/emit';
import { UsageError, type ImportCommand } from './arguments';
import { clearProgress, complain, showProgress } from './terminal';

export async function importCommand(command: ImportCommand): Promise<number> {
  try {
    await run(command);
    return 0;
  } catch (error) {
    throw error instanceof ClusterError ? new UsageError(error.message) : error;
  }
}

async function run({
  context,
  namespace,
  writeConfig,
  timeoutSeconds = DEFAULT_TIMEOUT_SECONDS,
}: ImportCommand): Promise<void> {
  const cwd = resolveArgument('.');
  const root = projectRootAbove(cwd) ?? cwd;
  const onStep = (kind: string): void => {
    showProgress(() => `Listing ${kind} objects`);
  };
  const onPrompt = (text: string): void => {
    complain(`kubectl says: ${text}`);
  };
  const imported = await importCluster({
    root,
    folder: cwd,
    from: cwd,
    context,
    namespace,
    timeoutSeconds,
    onStep,
    onPrompt,
  });
  clearProgress();
  say(`${imported.summary} Written to ${relativeTo(cwd, imported.file)}.`);
  imported.missing.forEach(complain);
  if (imported.isMapped) return;
  const match = cwd === root ? '**' : relativeTo(root, cwd);
  if (
    writeConfig ||
    (await agrees(`Check the files in this folder against it, by an entry in ${CONFIG_FILE}? [y/N] `))
  ) {
    say(
      `Mapped ${match} to the context in ${relativeTo(cwd, await mapToContext(root, match, imported.context, imported.namespace))}.`,
    );
    return;
  }
  say(`It applies to no file yet. Run again with --write-config, or add this to ${CONFIG_FILE}:\n`);
  say(toYaml({ paths: [{ match, context: imported.context, namespace: imported.namespace }] }).trimEnd());
}

function say(text: string): void {
  process.stdout.write(`${text.split('\n').map(printable).join('\n')}\n`);
}

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await prompt.question(question);
  prompt.close();
  return /^y/i.test(answer);
}
