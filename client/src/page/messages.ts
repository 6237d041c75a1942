import type { ChangesAnswer, Location, Report, Scope } from '../../../server/src/lsp/protocol';

/** The changes of the branch, one environment or namespace, or else the overview. */
export type Page = 'changes' | Scope | undefined;

export type PageCommand = 'fetch' | 'chooseBase' | 'measureUsage' | 'rightSizeEnvironment';

export type PageMessage =
  | { type: 'show'; page: Page }
  | { type: 'open'; location: Location }
  | { type: 'suggestQuota'; scope: Scope }
  | { type: 'command'; name: PageCommand };

/** `page` is what was asked for, so that a late answer can be told. */
export type Answer = { page: Page } & ({ report: Report } | { changes: ChangesAnswer } | { failure: string });

export type HostMessage = Answer | { turnTo: 'changes' };
