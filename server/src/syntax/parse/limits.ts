export const MAX_DOCUMENT_SIZE = 8 * 2 ** 20;
/** Each token costs up to 500 bytes of memory. A typical line has six tokens, including whitespace. */
export const MAX_TOKENS = 500_000;
export const MAX_DEPTH = 200;
export const MAX_ALIAS_EXPANSION = 1_000_000;

/** Each message completes a sentence that starts "This document". */
const MESSAGES = {
  size: () => `is larger than ${MAX_DOCUMENT_SIZE / 2 ** 20} MB`,
  tokens: () => `has more than ${MAX_TOKENS.toLocaleString('en-US')} YAML tokens`,
  depth: () => `is nested more than ${MAX_DEPTH} levels deep`,
  aliases: () => `has aliases that expand to more than ${MAX_ALIAS_EXPANSION.toLocaleString('en-US')} values`,
};

/** Thrown to stop reading a document at once. */
export class LimitReached extends Error {
  constructor(
    limit: keyof typeof MESSAGES,
    /** The offset at which the limit was exceeded, or 0 if the document as a whole is too large. */
    readonly offset = 0,
  ) {
    super(MESSAGES[limit]());
  }
}

/** Runs a parse whose result the caller can do without, and returns undefined if the parse reaches a limit. */
export function tryWithinLimits<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof LimitReached) return undefined;
    throw error;
  }
}
