import type { Memo } from '../../base/memo';
import type { OnFailure, Task } from '../../base/task';
import { isConfigFile } from '../../config/config';
import { DEPLOYER_TYPES } from '../../deploy/declarations';
import type { Layout } from '../../deploy/layout';
import type { SourceDocument } from '../../kubernetes/objects/origin';
import { isPlainRole, isSameOptions, type DecodeOptions, type FileRole } from '../../manifest/manifest';
import { readSourceFile, SourceFile } from '../../manifest/source-file';
import type { RenderResult } from '../../render/job';
import { getHomeFile, type Renderable } from '../../render/renderer';
import { isSnapshotFile } from '../../targets/snapshot';
import { isUsageFile } from '../../usage/usage-file';
import { toReadableContent, type FileContent, type Inputs } from '../inputs';
import type { ProjectIndex } from './project-index';
import { findSource, type Workspace, type WorkspaceFile } from './workspace';

export type ParsedFile = Pick<WorkspaceFile, 'source' | 'content' | 'unreadableReason' | 'isOnlySearched'>;

/** Parses the files and outputs of one update, and reuses every document that an earlier workspace has parsed. */
export class WorkspaceReader {
  private readonly entryFiles = new Map<string, SourceFile>();
  /** Starts with the outputs that the previous workspace parsed, and grows as more are parsed. */
  parsedOutputs: Workspace['parsedOutputs'];

  constructor(
    private readonly inputs: Inputs,
    private readonly earlier: readonly [previous: Workspace, ...others: Workspace[]],
    private readonly onFailure: OnFailure,
    readonly memo: Memo,
  ) {
    const [previous] = earlier;
    const replacedIds = inputs.renders.changedSince(previous.inputs.renders);
    this.parsedOutputs = previous.parsedOutputs.withAll(replacedIds.map((id) => [id, undefined]));
  }

  getText(path: string): string | undefined {
    const content = this.getContent(path);
    const text = typeof content === 'string' ? toReadableContent(content) : undefined;
    return typeof text === 'string' ? text : undefined;
  }

  /** Parses a renderer's entry file, which must happen before the roles of other files are known. */
  *readEntryFile(path: string, projects: ProjectIndex): Task<SourceFile | undefined> {
    const text = this.getText(path);
    if (text === undefined) return undefined;
    const source = yield* this.parse(
      { file: path },
      text,
      getDecodeOptions(path, 'fragment', projects),
      this.entryFiles.get(path),
    );
    this.entryFiles.set(path, source);
    return source;
  }

  *readFile(
    path: string,
    projects: ProjectIndex,
    layout: Layout,
    existing: ParsedFile | undefined = this.earlier[0].files.get(path),
  ): Task<ParsedFile | undefined> {
    const content = this.getContent(path);
    const buffer = this.inputs.buffers.get(path);
    // An ignored file is still parsed for hovers, and to trace what a render takes from it.
    if (
      content === undefined ||
      (projects.isIgnored(path) && !buffer && layout.listRendersWithInput(path).length === 0)
    )
      return undefined;
    const role = isSnapshotFile(path) ? 'manifest' : isConfigFile(path) ? 'fragment' : layout.getRole(path);
    const options = getDecodeOptions(path, buffer?.isValues && isPlainRole(role) ? 'values' : role, projects);
    // The host supplies the saved text of a template only if a render names the file.
    const isOnlySearched = buffer?.isOnlySearched === true && this.inputs.disk.get(path) === undefined;
    const isUnchanged = existing?.content === content && existing.isOnlySearched === isOnlySearched;
    if (isUnchanged && isSameOptions(existing.source.options, options)) return existing;

    const read = typeof content === 'string' ? toReadableContent(content) : content;
    const [text, unreadableReason] = typeof read === 'string' ? [read] : ['', read.reason];
    const name = { file: path };
    return {
      content,
      isOnlySearched,
      unreadableReason,
      // The config is parsed as a document only if it sets values that findings may be traced to.
      source:
        isOnlySearched || isUsageFile(path) || (isConfigFile(path) && !/\bset["']?:/.test(text))
          ? new SourceFile(name, text, options, [])
          : yield* this.parse(name, text, options, this.entryFiles.get(path)),
    };
  }

  /** Parses a render's output, with any variables (such as Flux's) substituted. Reuses the documents of `similar`. */
  *readOutput(
    renderable: Renderable,
    result: RenderResult,
    projects: ProjectIndex,
    similar?: SourceFile,
  ): Task<SourceFile | undefined> {
    const { job, outcome } = result;
    if (!('output' in outcome)) return undefined;
    const { substitution } = renderable.deployment ?? {};
    const options = getDecodeOptions(getHomeFile(renderable), 'manifest', projects);
    const key = JSON.stringify([renderable.file, substitution]);
    const parsed = this.parsedOutputs.get(job.id);
    if (parsed?.key === key && isSameOptions(parsed.source.options, options)) return parsed.source;
    const text = substitution ? substitution.apply(outcome.output, substitution) : outcome.output;
    const source = yield* this.parse(
      { file: renderable.file, render: job.id },
      text,
      options,
      similar ?? parsed?.source,
    );
    this.parsedOutputs = this.parsedOutputs.with(job.id, { key, source });
    return source;
  }

  private getContent(path: string): FileContent | undefined {
    return this.inputs.buffers.get(path)?.text ?? this.inputs.disk.get(path);
  }

  private *parse(
    name: SourceDocument,
    text: string,
    options: DecodeOptions,
    similar: SourceFile | undefined,
  ): Task<SourceFile> {
    const versions = [...new Set(this.earlier)]
      .filter(({ files }) => !files.get(name.file)?.isOnlySearched || name.render !== undefined)
      .map((workspace) => findSource(workspace, name)?.source);
    // A render keeps its id if its entry file is renamed, but its documents then have the wrong file name.
    const reusable = [...versions, similar].filter((version) => version?.path === name.file);
    try {
      return yield* readSourceFile(name, text, options, reusable);
    } catch (error) {
      this.onFailure(`Reading ${name.file}`, error);
      return new SourceFile(name, text, options, []);
    }
  }
}

function getDecodeOptions(path: string, role: FileRole, projects: ProjectIndex): DecodeOptions {
  const { customKinds } = projects.getConfig(path);
  return { role, customKinds, injectors: projects.getProject(path).grouping.injectors, deployers: DEPLOYER_TYPES };
}
