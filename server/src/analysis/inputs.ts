import { areSameInputs } from '../base/memo';
import { PersistentMap } from '../base/persistent-map';
import type { Preferences } from '../config/config';
import { NO_REVISIONS, type Revisions } from '../deploy/revisions';
import type { Repository } from '../deploy/sources';
import { endsLookLikeManifest, SMALL_TEXT } from '../manifest/prefilter';
import type { RenderResult } from '../render/job';

/** Everything that the host (the server or the CLI) has told the engine. Every answer follows from these alone. */
export interface Inputs {
  readonly roots: readonly string[];
  /** The editor's settings. The config file overrides them. */
  readonly preferences: Preferences;
  /** The git checkouts that the workspace folders are in. */
  readonly repositories: readonly Repository[];
  readonly revisions: Revisions;
  /** The folder outside the workspace that fetched charts and bases are kept in. */
  readonly cache: string;
  /** The environment variables of the host's process, for the templates that read them. */
  readonly variables: Readonly<Record<string, string | undefined>>;
  /** Whether the host runs programs, or why not. */
  readonly rendering: 'on' | 'off' | 'untrusted';
  /** Whether the first scan of the folders is still running, so that it is too early to say what is deployed. */
  readonly isPartlyRead: boolean;
  /** Whether the files are from an earlier commit, which a program can read only as copies in a staging folder. */
  readonly isBaseline: boolean;
  /** The date, such as 2026-12-28, from which the age of a measurement is computed. */
  readonly today: string;
  readonly disk: PersistentMap<FileContent>;
  /** A hash or timestamp of each file that a render reads but that is not parsed. Templates use `VERBATIM`. */
  readonly digests: PersistentMap<string>;
  /** The text of files that may hold sizes and are not read as manifests, such as Jsonnet, CUE and templates. */
  readonly searchedTexts: PersistentMap<string>;
  /** The real path of each file that is reached through a symbolic link. */
  readonly links: PersistentMap<string>;
  /** The open documents, which take precedence over the files on disk. */
  readonly buffers: PersistentMap<OpenBuffer>;
  readonly renders: PersistentMap<RenderResult>;
}

/** Changes to a map. An undefined value removes its entry. */
type Updates<V> = readonly (readonly [key: string, value: V | undefined])[];

export interface InputChange extends Partial<
  Pick<
    Inputs,
    | 'roots'
    | 'preferences'
    | 'repositories'
    | 'revisions'
    | 'cache'
    | 'variables'
    | 'rendering'
    | 'isPartlyRead'
    | 'isBaseline'
    | 'today'
  >
> {
  readonly disk?: Updates<FileContent>;
  readonly digests?: Updates<string>;
  readonly searchedTexts?: Updates<string>;
  readonly links?: Updates<string>;
  readonly buffers?: Updates<OpenBuffer>;
  readonly renders?: Updates<RenderResult>;
}

/** Marks a digest that holds the whole text of its file. */
export const VERBATIM = '=';

export const NO_INPUTS: Inputs = {
  roots: [],
  preferences: {},
  repositories: [],
  revisions: NO_REVISIONS,
  cache: '\0',
  variables: {},
  rendering: 'on',
  isPartlyRead: false,
  isBaseline: false,
  today: '',
  disk: PersistentMap.empty(),
  digests: PersistentMap.empty(),
  searchedTexts: PersistentMap.empty(),
  links: PersistentMap.empty(),
  buffers: PersistentMap.empty(),
  renders: PersistentMap.empty(),
};

/** Returns the inputs after a change, or the same object if the change has no effect. */
export function applyChange(inputs: Inputs, change: InputChange): Inputs {
  const { disk = [], digests = [], searchedTexts = [], links = [], buffers = [], renders = [], ...replaced } = change;
  const changed = {
    ...inputs,
    ...replaced,
    disk: inputs.disk.withAll(disk),
    digests: inputs.digests.withAll(digests),
    searchedTexts: inputs.searchedTexts.withAll(searchedTexts),
    links: inputs.links.withAll(links),
    buffers: inputs.buffers.withAll(buffers),
    renders: inputs.renders.withAll(renders),
  };
  return areSameInputs(inputs, changed) ? inputs : changed;
}

/** Whether a file is open and its text differs from the text on disk. */
export function isUnsaved({ buffers, disk }: Inputs, path: string): boolean {
  const [bufferText, diskText] = [buffers.get(path)?.text, disk.get(path)];
  // Trimming drops a byte order mark, which editors leave out of a buffer.
  return bufferText !== undefined && (typeof diskText !== 'string' || bufferText.trim() !== diskText.trim());
}

export function getVerbatimText({ digests }: Pick<Inputs, 'digests'>, path: string): string | undefined {
  const digest = digests.get(path);
  return digest?.startsWith(VERBATIM) ? digest.slice(VERBATIM.length) : undefined;
}

export const MAX_FILE_MEGABYTES = 64;
export const MAX_FILE_SIZE = MAX_FILE_MEGABYTES * 2 ** 20;
/** How many bytes are read at each end of a file that cannot be read whole. */
export const SAMPLE_SIZE = 64 * 2 ** 10;

/** Takes the place of a file's text. The reason is a phrase such as "is larger than 64 MB". */
interface UnreadableFile {
  readonly reason: string;
}

export type FileContent = string | UnreadableFile;

export interface OpenBuffer {
  readonly text: string;
  /** Whether the editor's language for the file is Helm values, whatever the file's name. */
  readonly isValues?: boolean;
  /** The editor's language is neither YAML nor JSON, so the text is only searched for sizes, unless a render names it. */
  readonly isOnlySearched?: boolean;
}

const TOO_LARGE: UnreadableFile = { reason: `is larger than the limit of ${MAX_FILE_MEGABYTES} MB` };

const NOT_UTF8: UnreadableFile = { reason: 'is saved as UTF-16 or contains NUL bytes. Save it as UTF-8' };

/** Normalises line ends without moving any offset. An unreadable file that is not about Kubernetes becomes empty. */
export function toReadableContent(text: string): FileContent {
  if (text.length > MAX_FILE_SIZE) return toOversizedContent(text.slice(0, SAMPLE_SIZE), text.slice(-SAMPLE_SIZE));
  if (!text.includes('\0')) return text.includes('\r') ? text.replace(/\r(?!\n)/g, '\n') : text;
  const isRelevant =
    text.length > SMALL_TEXT
      ? isManifest(text.slice(0, SAMPLE_SIZE), text.slice(-SAMPLE_SIZE))
      : /apiVersion|resources:|rules:|paths:/.test(extractAscii(text));
  return isRelevant ? NOT_UTF8 : '';
}

/** Classifies a file above the size limit by its two ends. Only a manifest is reported, since most are data files. */
export function toOversizedContent(head: string, tail: string): FileContent {
  return isManifest(head, tail) ? TOO_LARGE : '';
}

function isManifest(head: string, tail: string): boolean {
  return endsLookLikeManifest(extractAscii(head), extractAscii(tail));
}

/** Recovers the ASCII text from UTF-16 that was decoded as UTF-8, without the remains of its byte order mark. */
function extractAscii(text: string): string {
  return text.replaceAll('\0', '').replaceAll('\uFFFD', '');
}
