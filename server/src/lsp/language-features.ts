import { CompletionItemKind, InsertTextFormat, InsertTextMode, type CompletionItem } from 'vscode-languageserver';
import { completionsAt, type Completion } from '../features/completion';
import { definitionsAt } from '../features/definition';
import { hintsIn } from '../features/hints/hints';
import type { BackgroundBaseline } from './background-baseline';
import type { BackgroundRender } from './background-render';
import { toLspLocation } from './convert';
import { markupOf } from './hovers';
import type { State } from './state';

const COMPLETION_KINDS = {
  key: CompletionItemKind.Property,
  value: CompletionItemKind.Unit,
  snippet: CompletionItemKind.Snippet,
};

export function serveLanguageFeatures(state: State, renderer: BackgroundRender, lastCommit: BackgroundBaseline): void {
  const { connection, uris } = state;

  connection.onDefinition(async ({ textDocument, position }, token) => {
    const found = await state.ask(
      (analysis) => definitionsAt(analysis, uris.pathOf(textDocument.uri), position),
      token,
    );
    return (found ?? []).map((location) => toLspLocation(state, location));
  });

  connection.languages.inlayHint.on(async ({ textDocument, range }, token) => {
    const path = uris.pathOf(textDocument.uri);
    if (!state.settings.inlayHints) return [];
    renderer.prioritize(path, range);
    const hints = await state.ask((analysis) => hintsIn(analysis, path, range, lastCommit.analysisFor(path)), token);
    return (hints ?? []).map(({ position, parts, tooltip, hover }) => ({
      position,
      tooltip: hover ? markupOf(state, hover) : tooltip,
      paddingLeft: true,
      label: parts.some(({ location }) => location)
        ? parts.map(({ text, location }) => ({ value: text, location: location && toLspLocation(state, location) }))
        : parts.map(({ text }) => text).join(''),
    }));
  });

  connection.onCompletion(async ({ textDocument, position }) => {
    const { items, isQuantity } = completionsAt(await state.analysis(), uris.pathOf(textDocument.uri), position);
    return { items: items.map((one, index) => toItem(state, one, index)), isIncomplete: isQuantity };
  });
}

function toItem(
  { capabilities }: State,
  { label, detail, kind, range, text }: Completion,
  index: number,
): CompletionItem {
  const item = { label, detail, kind: COMPLETION_KINDS[kind], sortText: String(index).padStart(2, '0') };
  if (kind !== 'snippet') return { ...item, textEdit: { range, newText: text } };
  if (capabilities.textDocument?.completion?.completionItem?.snippetSupport) {
    return {
      ...item,
      textEdit: { range, newText: text },
      insertTextFormat: InsertTextFormat.Snippet,
      insertTextMode: InsertTextMode.adjustIndentation,
    };
  }
  const plain = text.replace(/\$\{\d:(.*?)\}/g, '$1').replaceAll('\n', `\n${' '.repeat(range.start.character)}`);
  return { ...item, textEdit: { range, newText: plain }, insertTextMode: InsertTextMode.asIs };
}
