import * as vscode from 'vscode';
import { withoutIcons } from './plain-text';
import type { Server } from './server';

interface BaseItem extends vscode.QuickPickItem {
  /** Undefined for the default branch. */
  readonly revision: string | undefined;
}

const DEFAULT_BRANCH: BaseItem = { label: 'The default branch', revision: undefined };
const LAST_COMMIT: BaseItem = { label: 'The last commit', description: 'Uncommitted changes only', revision: 'HEAD' };
const OTHER: BaseItem = { label: 'A tag or a commit…', revision: undefined };

/** Asks what the page of changes should compare with. Undefined if the user cancels. */
export async function chooseBase(server: Server): Promise<Pick<BaseItem, 'revision'> | undefined> {
  const items = server
    .request('kubeHeadroom/branches', {})
    .then(({ branches }) => [
      DEFAULT_BRANCH,
      LAST_COMMIT,
      ...branches.map((revision) => ({ label: withoutIcons(revision), revision })),
      OTHER,
    ]);
  const title = 'Compare this branch with';
  const item = await vscode.window.showQuickPick(items, { title });
  if (item !== OTHER) return item;
  const revision = await vscode.window.showInputBox({ title, placeHolder: 'Such as v1.4.0 or HEAD~3' });
  return revision?.trim() ? { revision: revision.trim() } : undefined;
}
