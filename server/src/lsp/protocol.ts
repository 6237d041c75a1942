// The requests that this server adds to LSP. The client imports only the types.
import type { Hover, Location as LspLocation, WorkspaceEdit } from 'vscode-languageserver';
import type { Changes } from '../features/changes/changes';
import type { CommandName } from '../features/commands/commands';
import type { EnvironmentChoice } from '../features/environment-choice';
import type { LinkSubject } from '../features/report/links';
import type { Report, ReportScope } from '../features/report/view';
import type { PickQuestion, TextQuestion } from '../features/setup/questions';
import type { Status } from '../features/status';
import type { ClusterLabels } from '../host/measure/clusters';
import type { Position } from '../syntax/lines';

export type { Location } from '../analysis/results';
export type { Block, Inline, Line } from '../features/markup';
export type * from '../features/report/view';

export interface InitializationOptions {
  /** False keeps the server from running any program. */
  readonly trusted?: boolean;
  /** A client command. If it is set, a hover ends in a link that runs it with a `DetailsRequest`. */
  readonly detailsCommand?: string;
}

export interface DetailsRequest {
  readonly uri: string;
  readonly position: Position;
}

export type { ClusterLabels, CommandName, EnvironmentChoice, PickQuestion };

/** What a context is mapped to: an environment by name, or the environment of a file, a folder or a glob. */
export type MappingTarget = { readonly environment: string } | { readonly match: string };

export interface CommandAnswer {
  /** A single choice is applied without asking. A choice without an edit is unavailable, and `detail` says why. */
  readonly choices: readonly { title: string; detail: string; edit?: WorkspaceEdit | undefined }[];
  readonly message: string;
  /** Whether some of the work could not be done. */
  readonly isBlocked: boolean;
  /** Where the work was blocked, if that is known. */
  readonly location?: LspLocation | undefined;
}

export interface ImportResult {
  readonly uri: string;
  readonly context: string;
  readonly namespace?: string | undefined;
  /** One short sentence, which `summary` expands on. */
  readonly headline: string;
  readonly summary: string;
  /** Sentences on what could not be read, and other warnings. */
  readonly missing: readonly string[];
  readonly isMapped: boolean;
  /** The environments that the context applies to. */
  readonly mappedEnvironments: readonly string[];
  /** The other environments, to which the context could be mapped. */
  readonly choices: readonly EnvironmentChoice[];
  /** The same choices, as parameters of `kubeHeadroom/mapContext`. */
  readonly mappables: readonly MappingTarget[];
}

export interface MeasureParams {
  readonly folder: string;
  readonly context: string;
  readonly namespace?: string | undefined;
  readonly days?: number | undefined;
  /** A URL that the user has given or agreed to. Without this and `krr`, the cluster is queried. */
  readonly prometheus?: string | undefined;
  /** A bearer token, or headers separated by semicolons, for that URL only. A client must not log them. */
  readonly credentials?: string | undefined;
  /** The URI of KRR's JSON. */
  readonly krr?: string | undefined;
  /** Selects one cluster in a store that holds several. */
  readonly labels?: ClusterLabels | undefined;
}

/**
 * `refusal` is the answer of a URL that rejected the credentials. `clusters` lists the clusters in a shared store:
 * nothing is saved until the request is repeated with one of them as `labels`.
 */
export type MeasureAnswer =
  ImportResult | { readonly refusal: string } | { readonly clusters: readonly ClusterLabels[] };

/** The changes on a branch, or the progress in computing them, or the reason why they are unavailable. */
export type ChangesAnswer =
  Changes | { readonly progress: NonNullable<Report['progress']> } | { readonly obstacle: string };

/** The result of changing the config. `warning` says why it was not written, or what still needs attention. */
export interface ConfigResult {
  readonly uri: string;
  readonly summary: string;
  readonly isWritten: boolean;
  readonly warning?: string | undefined;
}

/** The questions that the server asks during `kubeHeadroom/setUp`. The answer null cancels the dialog. */
export interface ClientRequests {
  /** Returns the index of the chosen option. */
  'kubeHeadroom/pick': [PickQuestion, number | null];
  'kubeHeadroom/askText': [TextQuestion, string | null];
}

/** The notifications that the server sends, each with its parameters. */
export interface Notifications {
  /** Plain text that kubectl prints while an import or a measurement waits for it, such as a login address and code. */
  'kubeHeadroom/importPrompt': { text: string };
  'kubeHeadroom/measureProgress': { done: number; total: number; message: string };
}

/** The requests, each with its parameters and its result. A location in a report has a URI as its `file`. */
export interface Requests {
  /** Answers like `textDocument/hover`, with the content behind the Details link. */
  'kubeHeadroom/hoverDetails': [DetailsRequest, Hover | null];
  /** `rightSizeEnvironment` needs no `uri`. */
  'kubeHeadroom/command': [{ name: CommandName; uri: string | undefined; position: Position }, CommandAnswer];
  'kubeHeadroom/followLink': [LinkSubject, { location?: LspLocation | undefined }];
  'kubeHeadroom/status': [{ uri: string; position: Position }, Status | null];
  /** If `target` does not exist, `view` shows a target that contains `uri`, and `selected` names it. */
  'kubeHeadroom/report': [
    { target?: string | undefined; namespace?: string | undefined; uri?: string | undefined },
    Report,
  ];
  /** Compares with the merge base of `base` or the default branch. `kubeHeadroom/changed` follows a progress answer. */
  'kubeHeadroom/changes': [{ base?: string | undefined }, ChangesAnswer];
  /** The branches that the changes can be compared with, the most recently changed first. */
  'kubeHeadroom/branches': [object, { branches: string[] }];
  /** Returns YAML with a ResourceQuota for each namespace on a report page. It is empty if no workload counts. */
  'kubeHeadroom/suggestQuota': [Partial<ReportScope>, { text: string }];
  /** `notCounted` is one line that says what was left out, and why. */
  'kubeHeadroom/checkWorkspace': [object, { files: number; findings: number; notCounted?: string | undefined }];
  /** kubectl runs in `folder`, or else in the first workspace folder. */
  'kubeHeadroom/contexts': [{ folder?: string | undefined }, { contexts: string[]; current?: string | undefined }];
  'kubeHeadroom/import': [{ folder: string; context: string; namespace?: string | undefined }, ImportResult];
  /** Returns the contexts and the stores that the config names. Nothing is contacted or run. */
  'kubeHeadroom/measureChoices': [
    { folder: string },
    { contexts: string[]; stores: readonly { url: string; context?: string | undefined }[] },
  ];
  'kubeHeadroom/measure': [MeasureParams, MeasureAnswer];
  /** A mapping that would apply to nothing is not written, and `warning` says why. An unsaved config is edited in the editor. */
  'kubeHeadroom/mapContext': [
    MappingTarget & { folder: string; context: string; namespace?: string | undefined },
    ConfigResult,
  ];
  /** Leads the dialog of Set Up Environments. Returns null if the user cancels, or changes nothing. */
  'kubeHeadroom/setUp': [{ folder: string }, ConfigResult | null];
}
