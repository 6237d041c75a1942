import type { Location } from '../../../server/src/lsp/protocol';
import type { PageMessage } from './messages';

declare function acquireVsCodeApi(): { postMessage(message: PageMessage): void };

export const host = acquireVsCodeApi();

type Child = Node | string;

/** Strings become text nodes, never markup. */
export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(className: string, onClick: () => void, ...children: Child[]): HTMLButtonElement {
  const node = element('button', className, ...children);
  node.addEventListener('click', onClick);
  return node;
}

export function sourceLink(text: string, location: Location | undefined): Child {
  if (!location) return text;
  const open = (): void => {
    host.postMessage({ type: 'open', location });
  };
  return button('link', open, text);
}

export function table(head: readonly HTMLElement[], rows: readonly (readonly Child[])[]): HTMLElement {
  const body = element('tbody', '');
  for (const row of rows) body.append(element('tr', '', ...row.map((cell) => element('td', '', cell))));
  return element('div', 'scroll', element('table', '', element('thead', '', element('tr', '', ...head)), body));
}
