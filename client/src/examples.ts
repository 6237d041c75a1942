// The walkthrough's examples. They need a folder of their own to be rendered, and the user must be free to edit them.
import * as vscode from 'vscode';

/** For each step of the walkthrough, a file and some text in it to put the cursor on. */
const EXAMPLES = {
  hover: ['shop/web.yaml', 'Deployment'],
  fix: ['quantities.yaml', '512m'],
  values: ['gitops/checkout/values-prod.yaml', 'resources'],
} as const;

type Step = keyof typeof EXAMPLES;

/** Tells the window that opens on the examples which step the user had come to. */
const AWAITED_STEP = 'awaitedStep';

export function registerExamples(context: vscode.ExtensionContext): vscode.Disposable {
  const folder = vscode.Uri.joinPath(vscode.Uri.file(context.globalStorageUri.fsPath), 'kube-headroom-examples');
  const isOpen = (): boolean => vscode.workspace.getWorkspaceFolder(folder)?.uri.path === folder.path;
  const awaited = context.globalState.get<Step>(AWAITED_STEP);
  if (awaited && isOpen()) void resume(context, folder, awaited);

  return vscode.commands.registerCommand('kubeHeadroom.openExample', async (step: Step = 'hover') => {
    if (isOpen()) return show(folder, step);
    await copyOnce(vscode.Uri.joinPath(context.extensionUri, 'examples'), folder);
    await context.globalState.update(AWAITED_STEP, step);
    const forceNewWindow = vscode.workspace.workspaceFolders !== undefined;
    await vscode.commands.executeCommand('vscode.openFolder', folder, { forceNewWindow });
  });
}

/** What the user saved in an earlier copy stays. */
async function copyOnce(from: vscode.Uri, to: vscode.Uri): Promise<void> {
  try {
    await vscode.workspace.fs.copy(from, to);
  } catch (error) {
    if (!(error instanceof vscode.FileSystemError && error.code === 'FileExists')) throw error;
  }
}

async function resume(context: vscode.ExtensionContext, folder: vscode.Uri, step: Step): Promise<void> {
  await context.globalState.update(AWAITED_STEP, undefined);
  const category = `${context.extension.id}#start`;
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', { category, step: `${category}#${step}` });
  await show(folder, step);
}

async function show(folder: vscode.Uri, step: Step): Promise<void> {
  const [file, text] = EXAMPLES[step];
  const document = await vscode.workspace.openTextDocument(vscode.Uri.joinPath(folder, file));
  const at = document.positionAt(document.getText().lastIndexOf(text));
  await vscode.window.showTextDocument(document, {
    viewColumn: vscode.ViewColumn.Two,
    selection: new vscode.Range(at, at),
  });
}
