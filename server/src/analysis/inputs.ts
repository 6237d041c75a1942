import { areSameInputs } from '../base/memo';
import { PersistentMap } from '../base/persistent-map';
import type { Preferences } from '../config/config';
import type { Repository } from '../deploy/sources';
import { endsLookLikeManifest, SMALL_TEXT } from '../manifest/prefilter';
import type { RenderResult } from '../render/job';

/** All that the engine has been told. Every answer follows from this alone. */
export interface Inputs {
  readonly roots: readonly string[];
  /** From the editor. The config file overrides them. */
  readonly preferences: Preferences;
  /** The git checkouts that the workspace folders are in. */
  readonly repositories: readonly Repository[];
  /** The folder outside the workspace that fetched charts and bases are kept in. */
  readonly cache: string;
  /** Whether the host runs programs, or why not. */
  readonly rendering: 'on' | 'off' | 'untrusted';
  /** The first reading of the folders is under way, and it is too early to say what is deployed. */
  readonly isPartlyRead: boolean;
  /** The files are those of an earlier commit, which a program can read only on the stage. */
  readonly isPast: boolean;
  /** Such as 2026-12-28, for the age of a measurement. */
  readonly today: string;
  readonly disk: PersistentMap<Content>;
  /** For the files that a render reads and that are not parsed. A template's digest is `VERBATIM` and then its text. */
  readonly digests: PersistentMap<string>;
  /** The text of files that may hold sizes and are not read as manifests, such as Jsonnet, CUE and templates. */
  readonly searched: PersistentMap<string>;
  /** For a file that is reached through a symbolic link, where it really is. */
  readonly links: PersistentMap<string>;
  /** Open documents, which take the place of the disk's. */
  readonly buffers: PersistentMap<OpenBuffer>;
  readonly renders: PersistentMap<RenderResult>;
}

/** An undefined value removes its entry. */
type Updates<V> = readonly (readonly [key: string, value: V | undefined])[];

export interface Change extends Partial<
  Pick<Inputs, 'roots' | 'preferences' | 'repositories' | 'cache' | 'rendering' | 'isPartlyRead' | 'isPast' | 'today'>
> {
  readonly disk?: Updates<Content>;
  readonly digests?: Updates<string>;
  readonly searched?: Updates<string>;
  readonly links?: Updates<string>;
  readonly buffers?: Updates<OpenBuffer>;
  readonly renders?: Updates<RenderResult>;
}

export const VERBATIM = '=';

export const NO_INPUTS: Inputs = {
  roots: [],
  preferences: {},
  repositories: [],
  cache: '\0',
  rendering: 'on',
  isPartlyRead: false,
  isPast: false,
  today: '',
  disk: PersistentMap.empty(),
  digests: PersistentMap.empty(),
  searched: PersistentMap.empty(),
  links: PersistentMap.empty(),
  buffers: PersistentMap.empty(),
  renders: PersistentMap.empty(),
};

/** The very same inputs if the change changes nothing. */
export function withChange(inputs: Inputs, change: Change): Inputs {
  const { disk = [], digests = [], searched = [], links = [], buffers = [], renders = [], ...replaced } = change;
  const changed = {
    ...inputs,
    ...replaced,
    disk: inputs.disk.withAll(disk),
    digests: inputs.digests.withAll(digests),
    searched: inputs.searched.withAll(searched),
    links: inputs.links.withAll(links),
    buffers: inputs.buffers.withAll(buffers),
    renders: inputs.renders.withAll(renders),
  };
  return areSameInputs(inputs, changed) ? inputs : changed;
}

/** Whether a file is open, and says something else than on disk. */
export function isUnsaved({ buffers, disk }: Inputs, path: string): boolean {
  const [typed, saved] = [buffers.get(path)?.text, disk.get(path)];
  // Trimming drops a byte order mark, which editors leave out of a buffer.
  return typed !== undefined && (typeof saved !== 'string' || typed.trim() !== saved.trim());
}

export function verbatimTextOf({ digests }: Pick<Inputs, 'digests'>, path: string): string | undefined {
  const digest = digests.get(path);
  return digest?.startsWith(VERBATIM) ? digest.slice(VERBATIM.length) : undefined;
}

export const MAX_FILE_MEGABYTES = 64;
export const MAX_FILE_SIZE = MAX_FILE_MEGABYTES * 2 ** 20;
/** How much is read at each end of a file that cannot be read whole. */
export const END_SIZE = 64 * 2 ** 10;

/** Why a file's text is not available. It is a phrase such as "is larger than 64 MB". */
interface Refusal {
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

const TOO_LARGE: Refusal = { refusal: `is larger than ${MAX_FILE_MEGABYTES} MB, which is the limit` };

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
