// The building blocks of the webview. Each function is named after the element that it creates.
import type { Location, ReportScope } from '../../../server/src/lsp/protocol';
import type { PageCommand, PageMessage } from './messages';
import { host, state, updateState, type PageState } from './state';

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

/** Returns a button that sends a message to the extension, or else changes the state of the page. */
export function button(className: string, action: PageMessage | Partial<PageState>, ...children: Child[]): HTMLElement {
  const node = element('button', className, ...children);
  node.addEventListener('click', () => {
    if ('type' in action) host.postMessage(action);
    else updateState(action);
  });
  return node;
}

export function sourceLink(text: string, location: Location | undefined): Child {
  return location ? button('link', { type: 'open', location }, text) : text;
}

export function commandLink(name: PageCommand, text: string): HTMLElement {
  return button('link', { type: 'command', name }, text);
}

export function fetchLink(): HTMLElement {
  return commandLink('fetch', 'Fetch now');
}

/** Returns a link to the page of an environment or a namespace. `title` is the environment's title. */
export function scopeLink(text: string, scope: ReportScope, title: string): HTMLElement {
  return button('link', { place: { scope, title }, placeScroll: 0 }, text);
}

export function showAllLink(title: string, count: number): HTMLElement {
  return element('p', '', button('link', { unfolded: { ...state.unfolded, [title]: true } }, `Show all ${count}`));
}

export function linkedItem(name: string, location: Location | undefined, text: string, rest = ''): HTMLElement {
  return element('li', '', sourceLink(name, location), element('span', 'note', text), rest);
}
