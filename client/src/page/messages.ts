import type { Location, Report, Scope } from '../../../server/src/lsp/protocol';

/** With no scope, the page shows the overview. */
export type PageMessage =
  { type: 'show'; scope: Scope | undefined } | { type: 'open'; location: Location } | { type: 'fetch' };

/** `scope` is what was asked for, so that the page can tell a late answer. */
export type HostMessage = { scope: Scope | undefined } & ({ report: Report } | { failure: string });
