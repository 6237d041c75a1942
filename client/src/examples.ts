// Opens the walkthrough's examples. They are copied to a folder of their own, so that they can be rendered and edited.
import * as vscode from 'vscode';

/** For each step of the walkthrough: the file to open, and the text in it to put the cursor on. */
const EXAMPLES = {
  hover: ['shop/web.yaml', 'Deployment'],
  fix: ['quantities.yaml', '512m'],
  values: ['gitops/checkout/values-prod.yaml', 'resources'],
} as const;

type Step = keyof typeof EXAMPLES;

/** The key in global state that tells the newly opened window which step the user was on. */
const PENDING_STEP_KEY = 'awaitedStep';

export function registerExamples(context: vscode.ExtensionContext): vscode.Disposable {
  const folder = vscode.Uri.joinPath(vscode.Uri.file(context.globalStorageUri.fsPath), 'kube-headroom-examples');
  const isOpen = (): boolean => vscode.workspace.getWorkspaceFolder(folder)?.uri.path === folder.path;
  const pendingStep = context.globalState.get<Step>(PENDING_STEP_KEY);
  if (pendingStep && isOpen()) void resumeWalkthrough(context, folder, pendingStep);

  return vscode.commands.registerCommand('kubeHeadroom.openExample', async (step: Step = 'hover') => {
    if (isOpen()) return showExample(folder, step);
    await copyOnce(vscode.Uri.joinPath(context.extensionUri, 'examples'), folder);
    await context.globalState.update(PENDING_STEP_KEY, step);
    const forceNewWindow = vscode.workspace.workspaceFolders !== undefined;
    await vscode.commands.executeCommand('vscode.openFolder', folder, { forceNewWindow });
  });
}

/** An existing copy is kept, because the user may have edited it. */
async function copyOnce(from: vscode.Uri, to: vscode.Uri): Promise<void> {
  try {
    await vscode.workspace.fs.copy(from, to);
  } catch (error) {
    if (!(error instanceof vscode.FileSystemError && error.code === 'FileExists')) throw error;
  }
}

async function resumeWalkthrough(context: vscode.ExtensionContext, folder: vscode.Uri, step: Step): Promise<void> {
  await context.globalState.update(PENDING_STEP_KEY, undefined);
  const category = `${context.extension.id}#start`;
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', { category, step: `${category}#${step}` });
  await showExample(folder, step);
}

async function showExample(folder: vscode.Uri, step: Step): Promise<void> {
  // Each step is completed by a context key of its own, because all steps run the same command.
  await vscode.commands.executeCommand('setContext', `kubeHeadroom.openedExample.${step}`, true);
  const [file, text] = EXAMPLES[step];
  const document = await vscode.workspace.openTextDocument(vscode.Uri.joinPath(folder, file));
  const position = document.positionAt(document.getText().lastIndexOf(text));
  await vscode.window.showTextDocument(document, {
    viewColumn: vscode.ViewColumn.Two,
    selection: new vscode.Range(position, position),
  });
}
