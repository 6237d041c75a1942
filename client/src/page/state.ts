// What the user has chosen. VS Code keeps it while the page is hidden, and through a reload.
import type { Scope } from '../../../server/src/lsp/protocol';
import type { PageMessage } from './messages';

export interface Sorting {
  readonly column: string;
  readonly descending: boolean;
}

interface PageState {
  /** Undefined on the overview. */
  readonly place?: { readonly scope: Scope; readonly title: string } | undefined;
  /** In place of the overview. */
  readonly showsChanges?: boolean;
  /** By table. */
  readonly sorting: Readonly<Record<string, Sorting>>;
  /** What was opened or closed by hand, by its key. */
  readonly unfolded: Readonly<Record<string, boolean>>;
  readonly overviewScroll: number;
  readonly placeScroll: number;
}

declare function acquireVsCodeApi(): {
  postMessage(message: PageMessage): void;
  getState(): Partial<PageState> | undefined;
  setState(state: PageState): void;
};

export const host = acquireVsCodeApi();

export let state: PageState = { sorting: {}, unfolded: {}, overviewScroll: 0, placeScroll: 0, ...host.getState() };

export function remember(change: Partial<PageState>): void {
  host.setState((state = { ...state, ...change }));
}

/** A choice that needs the page drawn again. */
export function choose(change: Partial<PageState>): void {
  remember(change);
  window.dispatchEvent(new Event('choice'));
}
