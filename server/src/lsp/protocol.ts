// The requests that this server adds to LSP. The client imports only the types.
import type { Hover, Location as LspLocation, WorkspaceEdit } from 'vscode-languageserver';
import type { Changes } from '../features/changes/changes';
import type { CommandName } from '../features/commands/commands';
import type { EnvironmentChoice } from '../features/environment-choice';
import type { Report, Scope } from '../features/report/view';
import type { Status } from '../features/status';
import type { Position } from '../syntax/lines';

export type { Location } from '../analysis/results';
export type { Block, Inline, Line } from '../features/markup';
export type * from '../features/report/view';

export interface InitializationOptions {
  /** False keeps the server from running any program. */
  readonly trusted?: boolean;
  /** With this, a hover ends in a `command:` link to it, whose argument is a `DetailsRequest`. */
  readonly detailsCommand?: string;
}

export interface DetailsRequest {
  readonly uri: string;
  readonly position: Position;
}

export type { CommandName, EnvironmentChoice };

/** The name of an environment, or a file, a folder or a glob that stands for one. */
export type Mappable = { readonly environment: string } | { readonly match: string };

export interface CommandAnswer {
  /** A lone choice is to be made without asking. One with no edit cannot be made, and its detail says why. */
  readonly choices: readonly { title: string; detail: string; edit?: WorkspaceEdit | undefined }[];
  readonly message: string;
  /** Something was left undone, at `location` if that is known. */
  readonly isBlocked: boolean;
  readonly location?: LspLocation | undefined;
}

export interface ImportResult {
  readonly uri: string;
  readonly context: string;
  readonly namespace?: string | undefined;
  readonly summary: string;
  readonly missing: readonly string[];
  readonly isMapped: boolean;
  /** The environments that the context applies to. */
  readonly mappedEnvironments: readonly string[];
  /** The other environments, which it could be mapped to. */
  readonly choices: readonly EnvironmentChoice[];
  /** The same choices, as parameters of `kubeHeadroom/mapContext`. */
  readonly mappables: readonly Mappable[];
}

export type Labels = Readonly<Record<string, string>>;

export interface MeasureParams {
  readonly folder: string;
  readonly context: string;
  readonly namespace?: string | undefined;
  readonly days?: number | undefined;
  /** A URL that the user has given or agreed to. With neither this nor `krr`, the cluster is asked. */
  readonly prometheus?: string | undefined;
  /** For that URL alone: a bearer token, or headers with semicolons between them. A client must not log it. */
  readonly credentials?: string | undefined;
  /** The URI of KRR's JSON. */
  readonly krr?: string | undefined;
  /** Selects one cluster in a store that holds several. */
  readonly labels?: Labels | undefined;
}

/**
 * `refusal` is what a URL answered that wants other credentials. `clusters` are those of a shared store, and
 * nothing is saved until the request is repeated with one of them as its `labels`.
 */
export type MeasureAnswer = ImportResult | { readonly refusal: string } | { readonly clusters: readonly Labels[] };

/** What a branch changes, or how far that is worked out, or why it cannot be. */
export type ChangesAnswer =
  Changes | { readonly progress: NonNullable<Report['progress']> } | { readonly obstacle: string };

/** From the server, each with its parameters. */
export interface Notifications {
  /** What kubectl says while an import or a measurement waits for it, such as a login's address and code. It is plain text. */
  'kubeHeadroom/importPrompt': { text: string };
  'kubeHeadroom/measureProgress': { done: number; total: number; message: string };
}

/** Each method, with its parameters and its result. Locations in a report hold a URI as their `file`. */
export interface Requests {
  /** Answers as `textDocument/hover` does, with what is behind the Details link. */
  'kubeHeadroom/hoverDetails': [DetailsRequest, Hover | null];
  /** `rightSizeEnvironment` needs no `uri`. */
  'kubeHeadroom/command': [{ name: CommandName; uri: string | undefined; position: Position }, CommandAnswer];
  'kubeHeadroom/status': [{ uri: string; position: Position }, Status | null];
  /** Without a `target` that exists, `view` is of one that holds `uri`. `selected` says which it is. */
  'kubeHeadroom/report': [
    { target?: string | undefined; namespace?: string | undefined; uri?: string | undefined },
    Report,
  ];
  /** Since the merge base with `base`, or else with the default branch. `kubeHeadroom/changed` follows an answer that is only progress. */
  'kubeHeadroom/changes': [{ base?: string | undefined }, ChangesAnswer];
  /** The branches that the changes can be compared with, the most recently changed first. */
  'kubeHeadroom/branches': [object, { branches: string[] }];
  /** YAML, with a ResourceQuota for each namespace of one page of the report. It is empty where no workload is counted. */
  'kubeHeadroom/suggestQuota': [Partial<Scope>, { text: string }];
  /** `notCounted` is one line on what was left out, and why. */
  'kubeHeadroom/checkWorkspace': [object, { files: number; findings: number; notCounted?: string | undefined }];
  /** kubectl runs in `folder`, or else in the first workspace folder. */
  'kubeHeadroom/contexts': [{ folder?: string | undefined }, { contexts: string[]; current?: string | undefined }];
  'kubeHeadroom/import': [{ folder: string; context: string; namespace?: string | undefined }, ImportResult];
  /** What the config names. Nothing is contacted or run. */
  'kubeHeadroom/measureChoices': [
    { folder: string },
    { contexts: string[]; stores: readonly { url: string; context?: string | undefined }[] },
  ];
  'kubeHeadroom/measure': [MeasureParams, MeasureAnswer];
  /** A mapping that would apply to nothing is not written, and `warning` says why. An unsaved config is edited in the editor. */
  'kubeHeadroom/mapContext': [
    Mappable & { folder: string; context: string; namespace?: string | undefined },
    { uri: string; summary: string; isWritten: boolean; warning?: string | undefined },
  ];
}
