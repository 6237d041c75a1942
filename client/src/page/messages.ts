import type { ChangesAnswer, Location, Report, ReportScope } from '../../../server/src/lsp/protocol';

/** The page to show: the changes of the branch, one environment or namespace, or the overview if undefined. */
export type Page = 'changes' | ReportScope | undefined;

export type PageCommand = 'fetch' | 'chooseBase' | 'measureUsage' | 'rightSizeEnvironment';

/** A message from the webview to the extension. */
export type PageMessage =
  | { type: 'show'; page: Page }
  | { type: 'open'; location: Location }
  | { type: 'suggestQuota'; scope: ReportScope }
  | { type: 'command'; name: PageCommand };

/** `page` repeats what was asked for, so that the webview can ignore a late answer for another page. */
export type Answer = { page: Page } & ({ report: Report } | { changes: ChangesAnswer } | { failure: string });

/** A message from the extension to the webview. */
export type HostMessage = Answer | { turnTo: 'changes' };
