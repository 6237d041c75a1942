import type { Location, Scope } from '../../../server/src/lsp/protocol';
import type { PageCommand } from './messages';
import { host, updateState } from './state';

export type Child = Node | string;

/** Creates an element. String children become text nodes, and are never parsed as markup. */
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

export function section(title: string, ...children: Child[]): HTMLElement {
  return element('section', '', element('h2', '', title), ...children);
}

export function note(text: string): HTMLElement {
  return element('p', 'note', text);
}

export function button(className: string, onClick: () => void, ...children: Child[]): HTMLButtonElement {
  const node = element('button', className, ...children);
  node.addEventListener('click', onClick);
  return node;
}

/** Returns a link that opens a location in the editor, or plain text if there is no location. */
export function sourceLink(text: string, location: Location | undefined): Child {
  if (!location) return text;
  const open = (): void => {
    host.postMessage({ type: 'open', location });
  };
  return button('link', open, text);
}

export function commandLink(name: PageCommand, text: string): HTMLElement {
  const run = (): void => {
    host.postMessage({ type: 'command', name });
  };
  return button('link', run, text);
}

export function fetchLink(): HTMLElement {
  return commandLink('fetch', 'Fetch now');
}

/** Returns a link to the page of an environment or a namespace. `title` is the environment's title. */
export function scopeLink(text: string, scope: Scope, title: string): HTMLElement {
  const navigate = (): void => {
    updateState({ place: { scope, title }, placeScroll: 0 });
  };
  return button('link', navigate, text);
}
