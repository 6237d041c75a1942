export const MAX_FILE_MEGABYTES = 64;
export const MAX_FILE_SIZE = MAX_FILE_MEGABYTES * 2 ** 20;

/** Why a file's text is not available. It completes "This file". */
export interface Refusal {
  readonly refusal: string;
}

export type Content = string | Refusal;

export interface OpenBuffer {
  readonly text: string;
  /** The editor calls it Helm values, whatever its name. */
  readonly isValues?: boolean;
}

export const TOO_LARGE: Refusal = { refusal: `is larger than ${MAX_FILE_MEGABYTES} MB, which is the limit` };

/** The text to analyse, with every offset kept. */
export function readable(text: string): Content {
  if (text.length > MAX_FILE_SIZE) return TOO_LARGE;
  if (!text.includes('\0')) return text.includes('\r') ? text.replace(/\r(?!\n)/g, '\n') : text;
  if (/apiVersion|resources:|rules:|paths:/.test(text.replaceAll('\0', ''))) {
    return { refusal: 'is saved as UTF-16 or holds NUL bytes. Save it as UTF-8' };
  }
  return '';
}
