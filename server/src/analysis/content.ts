import { endsLookLikeManifest, SMALL_TEXT } from '../manifest/prefilter';

export const MAX_FILE_MEGABYTES = 64;
export const MAX_FILE_SIZE = MAX_FILE_MEGABYTES * 2 ** 20;
/** How much is read at each end of a file that cannot be read whole. */
export const END_SIZE = 64 * 2 ** 10;

/** Why a file's text is not available. It is a phrase such as "is larger than 64 MB". */
export interface Refusal {
  readonly refusal: string;
}

export type Content = string | Refusal;

export interface OpenBuffer {
  readonly text: string;
  /** The editor calls it Helm values, whatever its name. */
  readonly isValues?: boolean;
  /** The editor's language is neither YAML nor JSON, so the text is only searched for sizes. */
  readonly isOnlySearched?: boolean;
}

export const TOO_LARGE: Refusal = { refusal: `is larger than ${MAX_FILE_MEGABYTES} MB, which is the limit` };

const NOT_UTF8: Refusal = { refusal: 'is saved as UTF-16 or holds NUL bytes. Save it as UTF-8' };

/** The text to analyse, with every offset kept. It is empty for an unreadable file that is none of our business. */
export function readable(text: string): Content {
  if (text.length > MAX_FILE_SIZE) return oversized(text.slice(0, END_SIZE), text.slice(-END_SIZE));
  if (!text.includes('\0')) return text.includes('\r') ? text.replace(/\r(?!\n)/g, '\n') : text;
  const isOurs =
    text.length > SMALL_TEXT
      ? isManifest(text.slice(0, END_SIZE), text.slice(-END_SIZE))
      : /apiVersion|resources:|rules:|paths:/.test(narrowed(text));
  return isOurs ? NOT_UTF8 : '';
}

/** The content of a file above the limit, given its two ends. Data files dwarf manifests, and none is worth a message. */
export function oversized(head: string, tail: string): Content {
  return isManifest(head, tail) ? TOO_LARGE : '';
}

function isManifest(head: string, tail: string): boolean {
  return endsLookLikeManifest(narrowed(head), narrowed(tail));
}

/** The ASCII in UTF-16 that was read as UTF-8, without what became of its byte order mark. */
function narrowed(text: string): string {
  return text.replaceAll('\0', '').replaceAll('\uFFFD', '');
}
