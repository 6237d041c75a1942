// VS Code suggests the words of a file only if no provider returns an item. This file corrects both results of that.
import * as vscode from 'vscode';

type Completions = vscode.CompletionItem[] | vscode.CompletionList | null | undefined;

export async function adjustCompletions(
  completions: Completions,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<Completions> {
  if (!completions || Array.isArray(completions)) return completions;
  // The server marks its list as incomplete inside a quantity.
  if (completions.isIncomplete && completions.items.length === 0) return suggestNothing(position);
  const isInContainer = completions.items.some(({ kind }) => kind === vscode.CompletionItemKind.Snippet);
  return isInContainer ? [...completions.items, ...listWords(document, position)] : completions;
}

/**
 * Words must not be suggested in a quantity, where Enter would replace `1Gi` with `16Gi`. An item that matches nothing
 * prevents that. The widget is closed too, because after Ctrl+Space it would stay open and swallow Enter and Tab.
 */
async function suggestNothing(position: vscode.Position): Promise<Completions> {
  await vscode.commands.executeCommand('hideSuggestWidget');
  const unmatched = new vscode.CompletionItem(' ');
  unmatched.range = new vscode.Range(position.translate(0, -1), position);
  unmatched.filterText = '\0';
  return new vscode.CompletionList([unmatched], true);
}

/** Returns the word suggestions that the `resources` snippet would otherwise replace. */
function listWords(document: vscode.TextDocument, position: vscode.Position): vscode.CompletionItem[] {
  if (vscode.workspace.getConfiguration('editor', document).get('wordBasedSuggestions') === 'off') return [];
  const words = new Set(document.getText().match(/[a-z]\w+/gi));
  words.delete('resources');
  const typed = document.getWordRangeAtPosition(position);
  if (typed) words.delete(document.getText(typed));
  return [...words].map((word) => new vscode.CompletionItem(word, vscode.CompletionItemKind.Text));
}
