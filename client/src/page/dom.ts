import type { Location, Scope } from '../../../server/src/lsp/protocol';
import type { PageCommand } from './messages';
import { choose, host } from './state';

export type Child = Node | string;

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

/** `title` is that of the scope's environment. */
export function scopeLink(text: string, scope: Scope, title: string): HTMLElement {
  const go = (): void => {
    choose({ place: { scope, title }, placeScroll: 0 });
  };
  return button('link', go, text);
}
