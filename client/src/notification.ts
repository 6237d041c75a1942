import * as vscode from 'vscode';
import { escapeLinks } from './plain-text';
import type { Server } from './server';

const SHOW_DETAILS = 'Show Details';

export interface Result {
  /** One or two short sentences on what was done. */
  readonly headline: string;
  readonly warnings: readonly string[];
  readonly details: readonly string[];
}

/** Shows the first warning and the headline, with a button for the rest. Returns any other button that is clicked. */
export async function notify(server: Server, result: Result, buttons: string[] = []): Promise<string | undefined> {
  const { headline, warnings, details } = result;
  const [warning, ...otherWarnings] = warnings;
  const more = otherWarnings.length > 0 ? `The details list ${warnings.length} warnings.` : undefined;
  const text = escapeLinks([warning, headline, more].filter(Boolean).join(' '));
  // VS Code cuts a notification to one line unless it has a button.
  const allButtons = warnings.length + details.length > 0 ? [...buttons, SHOW_DETAILS] : buttons;
  const clicked = await vscode.window[warning ? 'showWarningMessage' : 'showInformationMessage'](text, ...allButtons);
  if (clicked !== SHOW_DETAILS) return clicked;
  server.showInOutput([headline, ...details, ...warnings]);
  return undefined;
}
