import * as vscode from 'vscode';

interface TextQuestion extends Partial<Pick<vscode.InputBox, 'prompt' | 'placeholder' | 'value' | 'password'>> {
  /** Returns what is wrong with the text, which then cannot be submitted. */
  validate?: (text: string) => string | undefined;
}

/** Asks a series of questions, and closes the last one when `ask` has finished. */
export async function withDialog<T>(title: string, ask: (dialog: Dialog) => Promise<T>): Promise<T> {
  const dialog = new Dialog(title);
  try {
    return await ask(dialog);
  } finally {
    dialog.close();
  }
}

/**
 * A series of quick picks and input boxes, each of which stays open until the next one replaces it.
 * `showQuickPick` would return the focus to the editor in between. A webview such as the report takes the focus
 * asynchronously, and would take it away from the next question.
 */
export class Dialog {
  private current: vscode.QuickInput | undefined;
  private isCancelled = false;

  constructor(private readonly title: string) {}

  /** Returns undefined if the user cancels. */
  pick<T extends vscode.QuickPickItem>(items: readonly T[], placeholder?: string): Promise<T | undefined> {
    const picker = Object.assign(vscode.window.createQuickPick<T>(), { items, placeholder });
    return this.show(picker, () => picker.selectedItems[0]);
  }

  /** Returns undefined if the user cancels. */
  askText({ validate, ...options }: TextQuestion): Promise<string | undefined> {
    const box = Object.assign(vscode.window.createInputBox(), options);
    const checkText = (): string | undefined => (box.validationMessage = validate?.(box.value));
    box.onDidChangeValue(checkText);
    return this.show(box, () => (checkText() === undefined ? box.value : undefined));
  }

  /** Shows that the first question is being prepared. Escape cancels the dialog meanwhile. */
  showBusy(placeholder: string): void {
    void this.show(Object.assign(vscode.window.createQuickPick(), { placeholder, busy: true }), () => undefined);
  }

  close(): void {
    const { current } = this;
    this.current = undefined;
    current?.dispose();
  }

  /** `getAnswer` is called when the user accepts. If it returns undefined, the question remains open. */
  private show<T>(
    input: vscode.QuickInput & Pick<vscode.InputBox, 'onDidAccept'>,
    getAnswer: () => T | undefined,
  ): Promise<T | undefined> {
    if (this.isCancelled) {
      input.dispose();
      return Promise.resolve(undefined);
    }
    // The question stays open without focus, because a URL, a token or a commit is often copied from another window.
    Object.assign(input, { title: this.title, ignoreFocusOut: true }).show();
    this.close();
    this.current = input;
    return new Promise((resolve) => {
      input.onDidHide(() => {
        // Escape also cancels the dialog if it is pressed after an answer, while the next question is being prepared.
        this.isCancelled ||= input === this.current;
        resolve(undefined);
      });
      input.onDidAccept(() => {
        const answer = getAnswer();
        if (answer === undefined) return;
        Object.assign(input, { busy: true, enabled: false });
        resolve(answer);
      });
    });
  }
}
