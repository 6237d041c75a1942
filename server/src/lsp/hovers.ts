import { MarkupKind, type CancellationToken, type Hover } from 'vscode-languageserver';
import { hover } from '../features/hover/hover';
import { toMarkdown, toPlainText, type Block } from '../features/markup';
import type { Position } from '../syntax/lines';
import type { DetailsRequest } from './protocol';
import type { State } from './state';

export function serveHovers(state: State): void {
  state.connection.onHover(({ textDocument: { uri }, position }, token) =>
    hoverAt(state, uri, position, state.settings.hoverDetails ? 'both' : 'summary', token),
  );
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
  if (!state.capabilities.textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown))
    return { contents: { kind: MarkupKind.PlainText, value: toPlainText(blocks) }, range };
  const text = toMarkdown(blocks, { urlOf: uris.linkTo, padsColumns: detailsCommand !== undefined });
  const link = part === 'summary' && details.length > 0 && detailsCommand && linkTo(detailsCommand, { uri, position });
  return { contents: { kind: MarkupKind.Markdown, value: link ? text + separatorAfter(blocks) + link : text }, range };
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
