import {
  CompletionItemKind,
  InsertTextFormat,
  InsertTextMode,
  MarkupKind,
  type CancellationToken,
  type CompletionItem,
  type Hover,
  type MarkupContent,
} from 'vscode-languageserver';
import { listCompletions, type Completion } from '../features/completion';
import { findDefinitions } from '../features/definition';
import { listInlayHints } from '../features/hints/hints';
import { computeHover } from '../features/hover/hover';
import { toMarkdown, toPlainText, type Block } from '../features/markup';
import type { Background } from './background';
import { toLspLocation } from './convert';
import type { DetailsRequest } from './protocol';
import type { State } from './state';

const COMPLETION_KINDS = {
  key: CompletionItemKind.Property,
  value: CompletionItemKind.Unit,
  snippet: CompletionItemKind.Snippet,
};

export function serveLanguageFeatures({ state, renderScheduler, baselines }: Background): void {
  const [lastCommit] = baselines;
  const { connection, uris } = state;

  connection.onHover(({ textDocument: { uri }, position }, token) => {
    renderScheduler.prioritize(uris.toPath(uri), { start: position, end: position });
    return buildHover(state, { uri, position }, state.settings.hoverDetails ? 'both' : 'summary', token);
  });

  state.onRequest('kubeHeadroom/hoverDetails', (request, token) => buildHover(state, request, 'details', token));

  connection.onDefinition(async ({ textDocument, position }, token) => {
    const path = uris.toPath(textDocument.uri);
    const definitions = await state.ask((analysis) => findDefinitions(analysis, path, position), token);
    return (definitions ?? []).map((location) => toLspLocation(state, location));
  });

  connection.languages.inlayHint.on(async ({ textDocument, range }, token) => {
    const path = uris.toPath(textDocument.uri);
    if (!state.settings.inlayHints) return [];
    renderScheduler.prioritize(path, range);
    const hints = await state.ask(
      (analysis) => listInlayHints(analysis, path, range, lastCommit.getAnalysis(path)),
      token,
    );
    return (hints ?? []).map(({ position, parts, tooltip, hover }) => ({
      position,
      tooltip: hover ? toMarkupContent(state, hover) : tooltip,
      paddingLeft: true,
      label: parts.some(({ location }) => location)
        ? parts.map(({ text, location }) => ({ value: text, location: location && toLspLocation(state, location) }))
        : parts.map(({ text }) => text).join(''),
    }));
  });

  connection.onCompletion(async ({ textDocument, position }) => {
    const { items, isQuantity } = listCompletions(await state.host.analysis(), uris.toPath(textDocument.uri), position);
    return {
      items: items.map((completion, index) => toCompletionItem(state, completion, index)),
      isIncomplete: isQuantity,
    };
  });
}

function toCompletionItem({ capabilities }: State, completion: Completion, index: number): CompletionItem {
  const { label, detail, filterText, kind, range, text } = completion;
  const item = { label, detail, filterText, kind: COMPLETION_KINDS[kind], sortText: String(index).padStart(2, '0') };
  if (kind !== 'snippet') return { ...item, textEdit: { range, newText: text } };
  if (capabilities.textDocument?.completion?.completionItem?.snippetSupport) {
    const snippet = { insertTextFormat: InsertTextFormat.Snippet, insertTextMode: InsertTextMode.adjustIndentation };
    return { ...item, ...snippet, textEdit: { range, newText: text } };
  }
  // Without snippet support, replace each placeholder with its default, and indent the following lines here.
  const plainText = text.replace(/\$\{\d:(.*?)\}/g, '$1').replaceAll('\n', `\n${' '.repeat(range.start.character)}`);
  return { ...item, textEdit: { range, newText: plainText }, insertTextMode: InsertTextMode.asIs };
}

async function buildHover(
  state: State,
  { uri, position }: DetailsRequest,
  part: 'summary' | 'details' | 'both',
  token: CancellationToken,
): Promise<Hover | null> {
  const { uris, detailsCommand } = state;
  const hover = await state.ask((analysis) => computeHover(analysis, uris.toPath(uri), position), token);
  if (!hover) return null;
  const { range, details = [] } = hover;
  const blocks = { summary: hover.blocks, details, both: [...hover.blocks, ...details] }[part];
  const { kind, value: text } = toMarkupContent(state, blocks);
  if (kind === MarkupKind.PlainText) return { contents: { kind, value: text }, range };
  const link =
    part === 'summary' && details.length > 0 && detailsCommand && buildDetailsLink(detailsCommand, { uri, position });
  return { contents: { kind: MarkupKind.Markdown, value: link ? text + chooseSeparator(blocks) + link : text }, range };
}

/** Prints blocks as Markdown or plain text. A client that sets `detailsCommand` is taken to be VS Code. */
function toMarkupContent({ capabilities, uris, detailsCommand }: State, blocks: readonly Block[]): MarkupContent {
  if (!capabilities.textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown))
    return { kind: MarkupKind.PlainText, value: toPlainText(blocks) };
  const isVsCode = detailsCommand !== undefined;
  const value = toMarkdown(blocks, { urlOf: uris.toLineLink, padsColumns: isVsCode, drawsCharts: isVsCode });
  return { kind: MarkupKind.Markdown, value };
}

function buildDetailsLink(command: string, request: DetailsRequest): string {
  const query = encodeURIComponent(JSON.stringify([request]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  return `[Details](command:${command}?${query})`;
}

/** Keeps the Details link on the same line after text, and starts a new paragraph after any other block. */
function chooseSeparator(blocks: readonly Block[]): string {
  return Array.isArray(blocks.findLast((block) => toPlainText([block]) !== '')) ? ' ' : '\n\n';
}
