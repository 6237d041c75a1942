// The state of the webview. VS Code keeps it while the page is hidden, and across a reload of the window.
import type { ReportScope } from '../../../server/src/lsp/protocol';
import type { PageMessage } from './messages';

export interface Sorting {
  readonly column: string;
  readonly descending: boolean;
}

export interface PageState {
  /** The chosen environment or namespace. Undefined on the overview. */
  readonly place?: { readonly scope: ReportScope; readonly title: string } | undefined;
  readonly showsChanges?: boolean;
  /** The sort order of each table, by its title. */
  readonly sorting: Readonly<Record<string, Sorting>>;
  /** The rows and lists that the user has expanded or collapsed. */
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

export function saveState(change: Partial<PageState>): void {
  host.setState((state = { ...state, ...change }));
}

/** Saves a change of state, and has the page redrawn. */
export function updateState(change: Partial<PageState>): void {
  saveState(change);
  window.dispatchEvent(new Event('choice'));
}
