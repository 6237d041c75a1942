import * as vscode from 'vscode';
import { escapeIcons } from './plain-text';
import type { Server } from './server';

interface BaseItem extends vscode.QuickPickItem {
  /** Undefined for the default branch. */
  readonly revision: string | undefined;
}

const DEFAULT_BRANCH: BaseItem = { label: 'The default branch', revision: undefined };
const LAST_COMMIT: BaseItem = { label: 'The last commit', description: 'Uncommitted changes only', revision: 'HEAD' };
const OTHER_REVISION: BaseItem = { label: 'A tag or a commit…', revision: undefined };

/** Asks for the revision that the changes page compares with. Returns undefined if the user cancels. */
export async function askForBase(server: Server): Promise<Pick<BaseItem, 'revision'> | undefined> {
  const items = server
    .request('kubeHeadroom/branches', {})
    .then(({ branches }) => [
      DEFAULT_BRANCH,
      LAST_COMMIT,
      ...branches.map((revision) => ({ label: escapeIcons(revision), revision })),
      OTHER_REVISION,
    ]);
  const title = 'Compare this branch with';
  const item = await vscode.window.showQuickPick(items, { title });
  if (item !== OTHER_REVISION) return item;
  const revision = await vscode.window.showInputBox({ title, placeHolder: 'Such as v1.4.0 or HEAD~3' });
  return revision?.trim() ? { revision: revision.trim() } : undefined;
}
