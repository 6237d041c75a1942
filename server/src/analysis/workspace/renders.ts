import { compareText, getOrCreate } from '../../base/collections';
import { isInside, nameOf, relativeTo } from '../../base/paths';
import { finish } from '../../base/task';
import type { Manifest } from '../../manifest/manifest';
import { readSourceFile, type SourceFile } from '../../manifest/source-file';
import { helmTracer } from '../../render/helm/trace';
import { kustomizeTracer } from '../../render/kustomize/trace';
import type { Renderable } from '../../render/layout';
import type { Tracer } from '../../render/trace';
import type { TreeNode } from '../../syntax/tree';
import { renderedMemberships } from '../../targets/bindings';
import { readable, type Content } from '../content';
import type { Placements } from './file-store';
import type { Structure } from './project-index';

/** One run of kustomize or helm that the host is asked to make. */
export interface RenderJob {
  readonly renderable: Renderable;
  readonly namespace: string | undefined;
  /** Changes when the disk or the config changes in a way that may change the output. */
  readonly stamp: string;
  /** The sources as they were on disk. */
  readonly basis: ReadonlyMap<string, Content | undefined>;
}

export type RenderOutcome = { readonly output: string } | { readonly failure: string; readonly isOfProgram?: boolean };

export interface Render {
  renderable: Renderable;
  readonly job: RenderJob;
  readonly outcome: RenderOutcome;
  readonly output: SourceFile | undefined;
  /** The sources that no longer say what was rendered. */
  readonly differing: Set<string>;
  tracer?: { revision: number; trace: Tracer };
}

/** The output of kustomize and helm. It counts only while the sources still say what it was made from. */
export class Renders {
  private readonly byId = new Map<string, Render>();
  private readonly changes = new Map<string, number>();

  constructor(
    private readonly structure: Structure,
    private readonly placements: Placements,
    private readonly disk: ReadonlyMap<string, Content>,
  ) {}

  /** The targets that hold a file, leaving out those that the config ignores. */
  holding(path: string): Renderable[] {
    return this.structure.layout
      .holding(path)
      .filter(({ file }) => !this.structure.projectOf(file).config.ignores(file));
  }

  active({ id }: Renderable): Render | undefined {
    const render = this.byId.get(id);
    return render?.output && render.differing.size === 0 ? render : undefined;
  }

  activeHolding(path: string): Render[] {
    return this.byId.size === 0 ? [] : this.holding(path).flatMap((renderable) => this.active(renderable) ?? []);
  }

  /** The render whose output has this path. */
  at(path: string): Render | undefined {
    return path.startsWith('\0') ? this.byId.get(path.slice(1)) : undefined;
  }

  /** The output as it is placed, which a trial may have changed. */
  manifestsOf({ renderable }: Render): Manifest[] {
    return this.placements.sourceAt(outputPath(renderable))?.manifests.map(({ manifest }) => manifest) ?? [];
  }

  dueFor(paths: Iterable<string>): Renderable[] {
    const renderables = new Set([...paths].flatMap((path) => this.holding(path)));
    return [...renderables].filter(
      (one) => this.disk.has(one.file) && this.byId.get(one.id)?.job.stamp !== this.stampOf(one),
    );
  }

  begin(renderable: Renderable): RenderJob {
    const { id, tool, folder, sources } = renderable;
    getOrCreate(this.changes, id, () => 0);
    const inChart = tool === 'helm' ? [...this.disk.keys()].filter((path) => isInside(path, folder)) : [];
    const basis = new Map([...sources, ...inChart].map((path) => [path, this.disk.get(path)]));
    return { renderable, namespace: this.namespaceOf(renderable), stamp: this.stampOf(renderable), basis };
  }

  isCurrent({ renderable, stamp }: RenderJob): boolean {
    const current = this.structure.layout.renderables.find(({ id }) => id === renderable.id);
    return current !== undefined && this.stampOf(current) === stamp;
  }

  *complete(job: RenderJob, outcome: RenderOutcome): Generator<void> {
    const { id, file } = job.renderable;
    const options = this.structure.optionsOf(file, 'manifest');
    const previous = this.byId.get(id)?.output;
    const output =
      'output' in outcome
        ? yield* readSourceFile({ file: outputPath(job.renderable) }, outcome.output, options, [previous])
        : undefined;
    const renderable = this.structure.layout.renderables.find((one) => one.id === id);
    if (!renderable) return;
    const differing = new Set([...job.basis.keys()].filter((path) => this.differs(job, path)));
    const render = { renderable, job, outcome, output, differing };
    this.byId.set(id, render);
    this.place(render);
  }

  /** The cause may have been a missing program or dependency, which no source shows. */
  retryFailed(): void {
    for (const [id, { output }] of this.byId) if (!output) this.outdate(id);
  }

  clear(): void {
    for (const { renderable } of this.byId.values()) this.placements.remove(outputPath(renderable));
    this.byId.clear();
  }

  /** Any file counts, such as a chart's helpers. Returns whether a target holds it. */
  noteDiskChange(path: string): boolean {
    const holders = this.changes.size === 0 ? [] : this.structure.layout.holding(path);
    for (const { id } of holders) this.outdate(id);
    return holders.length > 0;
  }

  noteSource(path: string): void {
    for (const render of this.byId.values()) {
      if (!render.job.basis.has(path)) continue;
      if (this.differs(render.job, path)) render.differing.add(path);
      else render.differing.delete(path);
      this.place(render);
    }
  }

  followLayout(): void {
    const current = new Map(this.structure.layout.renderables.map((renderable) => [renderable.id, renderable]));
    for (const [id, render] of this.byId) {
      const renderable = current.get(id);
      if (renderable) this.place(Object.assign(render, { renderable }));
      else {
        this.placements.remove(outputPath(render.renderable));
        this.byId.delete(id);
      }
    }
  }

  tracerOf(render: Render): Tracer {
    const { revision } = this.placements;
    if (render.tracer?.revision !== revision) {
      const { renderable } = render;
      const fileAt = (path: string): SourceFile | undefined => this.placements.sourceAt(path);
      const sources = (): SourceFile[] => [...renderable.sources].flatMap((path) => fileAt(path) ?? []);
      const trace =
        renderable.tool === 'helm'
          ? helmTracer(renderable, fileAt)
          : kustomizeTracer(sources(), fileAt(renderable.file));
      render.tracer = { revision, trace };
    }
    return render.tracer.trace;
  }

  /** One for each target that failed, and one in all for a missing program. */
  notices(): { file: string; message: string }[] {
    const notices = new Map<string, { file: string; message: string }>();
    const failed = [...this.byId.values()].filter(({ output }) => !output);
    for (const { renderable, outcome } of failed.sort((left, right) =>
      compareText(left.renderable.id, right.renderable.id),
    )) {
      if ('output' in outcome) continue;
      const { file, folder, configured, tool } = renderable;
      const relative = relativeTo(this.structure.projectOf(file).root, folder);
      const name = configured?.name ?? (relative === '.' ? nameOf(folder) : relative);
      const subject = outcome.isOfProgram ? `${tool === 'helm' ? 'Charts' : 'Kustomizations'} are` : `${name} is`;
      const message = `${subject} checked file by file, not rendered: ${outcome.failure}.`;
      getOrCreate(notices, message, () => ({ file, message }));
    }
    return [...notices.values()];
  }

  private outdate(id: string): void {
    this.changes.set(id, (this.changes.get(id) ?? 0) + 1);
  }

  private place(render: Render): void {
    const { renderable, output } = render;
    if (output && this.active(renderable))
      this.placements.put(output, renderedMemberships(renderable, this.structure.projectOf(renderable.file)));
    else this.placements.remove(outputPath(renderable));
  }

  private namespaceOf(renderable: Renderable): string | undefined {
    return renderedMemberships(renderable, this.structure.projectOf(renderable.file))[0]?.defaultNamespace;
  }

  private stampOf(renderable: Renderable): string {
    return [this.changes.get(renderable.id) ?? 0, this.namespaceOf(renderable), ...renderable.sources].join('\0');
  }

  /** Comments and blank lines change nothing that was rendered. */
  private differs({ basis }: RenderJob, path: string): boolean {
    const then = basis.get(path);
    const text = typeof then === 'string' ? readable(then) : undefined;
    const now = this.placements.sourceAt(path);
    if (typeof text !== 'string' || now?.text === text) return false;
    return !now || substanceOf(now) !== substanceOf(finish(readSourceFile({ file: path }, text, now.options, [now])));
  }
}

/** No real file can have this path. */
function outputPath({ id }: Renderable): string {
  return `\0${id}`;
}

function substanceOf({ manifests }: SourceFile): string {
  const plain = (node: TreeNode): unknown =>
    node.kind === 'scalar' ? node.text : [...node.entries].map(([key, { value }]) => [key, plain(value)]);
  const documents = manifests.flatMap(({ manifest: { root, fault, directives, text } }) => {
    const isEmpty = directives.length === 0 && (!root || root.start === root.end);
    return isEmpty
      ? []
      : [[root && plain(root), fault?.message, directives.map(({ start, end }) => text.slice(start, end))]];
  });
  return JSON.stringify(documents);
}
