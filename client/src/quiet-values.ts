import * as vscode from 'vscode';

type Completions = vscode.CompletionItem[] | vscode.CompletionList | null | undefined;

/**
 * Where no provider answers, VS Code suggests words from the file: after `1Gi` it would offer `16Gi`, and take Enter for it.
 * An item that matches nothing counts as an answer. The server marks a quantity by calling its list incomplete.
 */
export function withoutWordsInQuantities(completions: Completions, position: vscode.Position): Completions {
  if (!completions || Array.isArray(completions) || !completions.isIncomplete || completions.items.length > 0)
    return completions;
  if (position.character === 0) return completions;
  const unmatched = new vscode.CompletionItem(' ');
  unmatched.range = new vscode.Range(position.translate(0, -1), position);
  unmatched.filterText = '\0';
  return new vscode.CompletionList([unmatched], true);
}
