import * as vscode from 'vscode';

type Completions = vscode.CompletionItem[] | vscode.CompletionList | null | undefined;

/**
 * Stops VS Code from suggesting words of the file inside a quantity, where it would offer `16Gi` after `1Gi` and accept
 * that on Enter. It does so only if no provider returns an item, so this returns one that matches nothing. The server
 * signals a quantity by marking its list as incomplete.
 */
export function suppressWordSuggestions(completions: Completions, position: vscode.Position): Completions {
  if (!completions || Array.isArray(completions) || !completions.isIncomplete || completions.items.length > 0)
    return completions;
  if (position.character === 0) return completions;
  const unmatched = new vscode.CompletionItem(' ');
  unmatched.range = new vscode.Range(position.translate(0, -1), position);
  unmatched.filterText = '\0';
  return new vscode.CompletionList([unmatched], true);
}
