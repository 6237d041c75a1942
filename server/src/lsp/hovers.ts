import { MarkupKind, type CancellationToken, type Hover, type MarkupContent } from 'vscode-languageserver';
import { hover } from '../features/hover/hover';
import { toMarkdown, toPlainText, type Block } from '../features/markup';
import type { Position } from '../syntax/lines';
import type { BackgroundRender } from './background-render';
import type { DetailsRequest } from './protocol';
import type { State } from './state';

export function serveHovers(state: State, renderer: BackgroundRender): void {
  state.connection.onHover(({ textDocument: { uri }, position }, token) => {
    renderer.prioritize(state.uris.pathOf(uri), { start: position, end: position });
    return hoverAt(state, uri, position, state.settings.hoverDetails ? 'both' : 'summary', token);
  });
  state.connection.onRequest(
    'kubeHeadroom/hoverDetails',
    ({ uri, position }: DetailsRequest, token: CancellationToken) => hoverAt(state, uri, position, 'details', token),
  );
}

async function hoverAt(
  state: State,
  uri: string,
  position: Position,
  part: 'summary' | 'details' | 'both',
  token: CancellationToken,
): Promise<Hover | null> {
  const { uris, detailsCommand } = state;
  const found = await state.ask((analysis) => hover(analysis, uris.pathOf(uri), position), token);
  if (!found) return null;
  const { range, details = [] } = found;
  const blocks = { summary: found.blocks, details, both: [...found.blocks, ...details] }[part];
  const { kind, value: text } = markupOf(state, blocks);
  if (kind === MarkupKind.PlainText) return { contents: { kind, value: text }, range };
  const link = part === 'summary' && details.length > 0 && detailsCommand && linkTo(detailsCommand, { uri, position });
  return { contents: { kind: MarkupKind.Markdown, value: link ? text + separatorAfter(blocks) + link : text }, range };
}

/** Only our own client is known to be VS Code. */
export function markupOf({ capabilities, uris, detailsCommand }: State, blocks: readonly Block[]): MarkupContent {
  if (!capabilities.textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown))
    return { kind: MarkupKind.PlainText, value: toPlainText(blocks) };
  const isVsCode = detailsCommand !== undefined;
  const value = toMarkdown(blocks, { urlOf: uris.linkTo, padsColumns: isVsCode, drawsCharts: isVsCode });
  return { kind: MarkupKind.Markdown, value };
}

function linkTo(command: string, request: DetailsRequest): string {
  const query = encodeURIComponent(JSON.stringify([request]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  return `[Details](command:${command}?${query})`;
}

/** The link ends the last line of text, and so takes no line of its own. */
function separatorAfter(blocks: readonly Block[]): string {
  return Array.isArray(blocks.findLast((block) => toPlainText([block]) !== '')) ? ' ' : '\n\n';
}
