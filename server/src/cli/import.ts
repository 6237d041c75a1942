import { relativeTo } from '../base/paths';
import { importCluster } from '../host/cluster/import-cluster';
import { resolveArgument } from '../host/files/disk';
import { findProjectRoot } from '../host/files/workspace-files';
import { DEFAULT_TIMEOUT_SECONDS } from '../host/rendering/render';
import { offerMapping } from './offer-mapping';
import type { ImportOptions } from './subcommands';
import { clearProgress, printError, printLine, relayPrompt, showProgress } from './terminal';

export async function runImport({
  context,
  namespace,
  environment,
  writeConfig,
  timeout: timeoutSeconds = DEFAULT_TIMEOUT_SECONDS,
}: ImportOptions): Promise<void> {
  const cwd = resolveArgument('.');
  const root = findProjectRoot(cwd) ?? cwd;
  const onStep = (kind: string): void => {
    showProgress(() => `Listing ${kind} objects`);
  };
  const imported = await importCluster({
    root,
    folder: cwd,
    context,
    namespace,
    timeoutSeconds,
    onStep,
    onPrompt: relayPrompt,
  });
  clearProgress();
  printLine(`${imported.summary} Written to ${relativeTo(cwd, imported.file)}.`);
  imported.missing.forEach(printError);
  await offerMapping({ ...imported, root, environment, writeConfig, timeoutSeconds });
}
