import type { Preferences } from '../config/config';
import { LEVELS, startingValueSchema } from '../config/schema';
import { DEFAULT_TIMEOUT_SECONDS } from '../host/rendering/render';
import type { Level } from '../rules/rule';

export const SECTION = 'kubeHeadroom';

export interface Settings extends Preferences {
  readonly wholeWorkspace: boolean;
  readonly inlayHints: boolean;
  readonly hoverDetails: boolean;
  readonly render: boolean;
  readonly timeoutSeconds: number;
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

/** Whatever a client sends that is not valid falls back to its default. */
export function settingsFrom(section: unknown): Settings {
  const { rules, startingValues, diagnostics, hover, inlayHints, render, timeoutSeconds } = fieldsOf(section);
  const levels = Object.entries(fieldsOf(rules)).filter((entry): entry is [string, Level] =>
    LEVELS.some((level) => level === entry[1]),
  );
  const quantities = Object.entries(fieldsOf(startingValues)).map(([key, value]) => [key, String(value)] as const);
  return {
    rules: Object.fromEntries(levels),
    startingValues: Object.fromEntries(
      quantities.filter(([key, text]) => new RegExp(startingValueSchema(key).pattern ?? '').test(text)),
    ),
    wholeWorkspace: fieldsOf(diagnostics).scope === 'workspace',
    inlayHints: fieldsOf(inlayHints).enabled !== false,
    hoverDetails: fieldsOf(hover).details === true,
    render: fieldsOf(render).enabled !== false,
    timeoutSeconds:
      typeof timeoutSeconds === 'number' && timeoutSeconds > 0
        ? Math.min(timeoutSeconds, 3600)
        : DEFAULT_TIMEOUT_SECONDS,
  };
}
