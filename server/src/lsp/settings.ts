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

function toRecord(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

/** Reads the settings that a client sent. An invalid setting falls back to its default. */
export function parseSettings(section: unknown): Settings {
  const { rules, startingValues, diagnostics, hover, inlayHints, render, timeoutSeconds } = toRecord(section);
  const levels = Object.entries(toRecord(rules)).filter((entry): entry is [string, Level] =>
    LEVELS.some((level) => level === entry[1]),
  );
  const quantities = Object.entries(toRecord(startingValues)).map(([key, value]) => [key, String(value)] as const);
  return {
    rules: Object.fromEntries(levels),
    startingValues: Object.fromEntries(
      quantities.filter(([key, text]) => new RegExp(startingValueSchema(key).pattern ?? '').test(text)),
    ),
    wholeWorkspace: toRecord(diagnostics).scope === 'workspace',
    inlayHints: toRecord(inlayHints).enabled !== false,
    hoverDetails: toRecord(hover).details === true,
    render: toRecord(render).enabled !== false,
    timeoutSeconds:
      typeof timeoutSeconds === 'number' && timeoutSeconds > 0
        ? Math.min(timeoutSeconds, 3600)
        : DEFAULT_TIMEOUT_SECONDS,
  };
}
