import type { Memo } from '../../base/memo';
import type { OnFailure, Task } from '../../base/task';
import { isConfigFile } from '../../config/config';
import type { Layout } from '../../deploy/layout';
import type { SourceDocument } from '../../kubernetes/objects/origin';
import { isPlain, isSameOptions, type DecodeOptions, type FileRole } from '../../manifest/manifest';
import { readSourceFile, SourceFile } from '../../manifest/source-file';
import type { RenderResult } from '../../render/job';
import { homeOf, type Renderable } from '../../render/renderer';
import { isSnapshotFile } from '../../targets/snapshot';
import { isUsageFile } from '../../usage/usage-file';
import { readable, type Content } from '../content';
import type { Inputs } from '../inputs';
import type { ProjectIndex } from './project-index';
import { sourceAround, type Workspace, type WorkspaceFile } from './workspace';

export type ParsedFile = Pick<WorkspaceFile, 'source' | 'content' | 'refusal'>;

/** Every plan reads all outputs again, also those that then turn out to be in no target. */
const parsedOutputs = new WeakMap<RenderResult, { readonly key: string; readonly source: SourceFile }>();

/** Parses the texts of one update, and no document that an earlier version holds. */
export class Reader {
  private readonly entryFiles = new Map<string, SourceFile>();
  /** By the id of the render. */
  private readonly outputs = new Map<string, SourceFile>();

  constructor(
    private readonly inputs: Inputs,
    private readonly earlier: readonly Workspace[],
    private readonly onFailure: OnFailure,
    readonly memo: Memo,
  ) {}

  textOf(path: string): string | undefined {
    const content = this.contentOf(path);
    const text = typeof content === 'string' ? readable(content) : undefined;
    return typeof text === 'string' ? text : undefined;
  }

  /** A kustomization or Chart.yaml, which is read before the roles of files are known. */
  *entryFile(path: string, projects: ProjectIndex): Task<SourceFile | undefined> {
    const text = this.textOf(path);
    if (text === undefined) return undefined;
    const source = yield* this.parse({ file: path }, text, optionsFor(path, 'fragment', projects));
    this.entryFiles.set(path, source);
    return source;
  }

  *file(
    path: string,
    projects: ProjectIndex,
    layout: Layout,
    known: ParsedFile | undefined = this.earlier[0]?.files.get(path),
  ): Task<ParsedFile | undefined> {
    const content = this.contentOf(path);
    const buffer = this.inputs.buffers.get(path);
    // An ignored file is still parsed for hovers, and to trace what a render takes from it.
    if (content === undefined || (projects.isIgnored(path) && !buffer && layout.withInput(path).length === 0))
      return undefined;
    const role = isSnapshotFile(path) ? 'manifest' : isConfigFile(path) ? 'fragment' : layout.roleOf(path);
    const options = optionsFor(path, buffer?.isValues && isPlain(role) ? 'values' : role, projects);
    if (known?.content === content && isSameOptions(known.source.options, options)) return known;

    const read = typeof content === 'string' ? readable(content) : content;
    const [text, refusal] = typeof read === 'string' ? [read] : ['', read.refusal];
    const name = { file: path };
    return {
      content,
      refusal,
      // Of the config, only the values that it sets are traced to.
      source:
        buffer?.isOnlySearched || isUsageFile(path) || (isConfigFile(path) && !/\bset["']?:/.test(text))
          ? new SourceFile(name, text, options, [])
          : yield* this.parse(name, text, options),
    };
  }

  /** Parses a render's output as it reaches the cluster, with its deployer's variables substituted. */
  *output(renderable: Renderable, result: RenderResult, projects: ProjectIndex): Task<SourceFile | undefined> {
    const { job, outcome } = result;
    if (!('output' in outcome)) return undefined;
    const { substitution } = renderable.deployment ?? {};
    const options = optionsFor(homeOf(renderable), 'manifest', projects);
    const key = JSON.stringify([renderable.file, substitution]);
    const known = parsedOutputs.get(result);
    let source = known?.key === key && isSameOptions(known.source.options, options) ? known.source : undefined;
    if (!source) {
      const text = substitution ? substitution.apply(outcome.output, substitution) : outcome.output;
      source = yield* this.parse({ file: renderable.file, render: job.id }, text, options);
      parsedOutputs.set(result, { key, source });
    }
    this.outputs.set(job.id, source);
    return source;
  }

  /** Only the documents that a marker has changed are parsed. */
  *marked(
    renderable: Renderable,
    result: RenderResult,
    projects: ProjectIndex,
    unmarked: SourceFile | undefined,
  ): Task<SourceFile | undefined> {
    if (unmarked) this.outputs.set(result.job.id, unmarked);
    return yield* this.output(renderable, result, projects);
  }

  private contentOf(path: string): Content | undefined {
    return this.inputs.buffers.get(path)?.text ?? this.inputs.disk.get(path);
  }

  private *parse(name: SourceDocument, text: string, options: DecodeOptions): Task<SourceFile> {
    const versions = [...new Set(this.earlier)].map((workspace) => sourceAround(workspace, name)?.source);
    // A kustomization that is renamed keeps its render's id, but not the name that its documents bear.
    const reusable = [...versions, name.render ? this.outputs.get(name.render) : this.entryFiles.get(name.file)].filter(
      (one) => one?.path === name.file,
    );
    try {
      return yield* readSourceFile(name, text, options, reusable);
    } catch (error) {
      this.onFailure(`Reading ${name.file}`, error);
      return new SourceFile(name, text, options, []);
    }
  }
}

function optionsFor(path: string, role: FileRole, projects: ProjectIndex): DecodeOptions {
  const { customKinds } = projects.configOf(path);
  return { role, customKinds, injectors: projects.projectOf(path).grouping.injectors };
}
