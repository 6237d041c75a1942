import { createInterface } from 'node:readline/promises';
import { relativeTo } from '../base/paths';
import { patternFor } from '../config/patterns';
import { CONFIG_FILE } from '../config/schema';
import { printable } from '../features/markup';
import { mapToContext } from '../host/context-mapping';
import { projectRootAbove } from '../host/disk';
import { importCluster } from '../host/import-cluster';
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
  if (imported.isMapped) {
    if (writeConfig) say(`${CONFIG_FILE} already maps files here to this context, and was left as it is.`);
    return;
  }
  const mapping = {
    match: patternFor(relativeTo(root, cwd)),
    context: imported.context,
    namespace: imported.namespace,
  };
  if (
    writeConfig ||
    (await agrees(`Check the files in this folder against it, by an entry in ${CONFIG_FILE}? [y/N] `))
  ) {
    const { file, summary, warning } = await mapToContext(root, mapping);
    say(`${summary} Written to ${relativeTo(cwd, file)}.`);
    if (warning) complain(warning);
    return;
  }
  const state = cwd === root ? 'It applies to no file yet' : 'This folder is not mapped to it yet';
  say(`${state}. Run again with --write-config, or put this in ${CONFIG_FILE}, above any wider entry:\n`);
  say(toYaml({ paths: [mapping] }).trimEnd());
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
