import { finish } from '../../base/task';
import { isPlain, type DecodeOptions, type FileRole } from '../../manifest/manifest';
import { SourceFile } from '../../manifest/source-file';
import { isKustomizationFile } from '../../render/kustomize/kustomization';
import { membershipsOf } from '../../targets/bindings';
import { Catalog } from '../../targets/object-index';
import { isSnapshotFile } from '../../targets/snapshot';
import { readable, type Content, type OpenBuffer } from '../content';
import { Placements } from './file-store';
import { Staging } from './parse-queue';
import { isConfigFile, isStructural, Structure } from './project-index';
import { Renders } from './renders';

/** All files in view. Unsaved buffers overlay the disk, and changes are worked in when somebody asks. */
export class Workspace {
  readonly catalog = new Catalog();
  readonly structure = new Structure();
  readonly placements = new Placements(this.catalog);
  readonly disk = new Map<string, Content>();
  readonly renders = new Renders(this.structure, this.placements, this.disk);
  readonly staging: Staging;
  private readonly buffers = new Map<string, OpenBuffer>();
  private readonly refusals = new Map<string, string>();
  private readonly dirty = new Set<string>();
  private readonly dirtyStructure = new Set<string>();
  private placedVersion = 0;

  constructor(onFailure: (where: string, error: unknown) => void) {
    this.staging = new Staging(onFailure);
  }

  setDisk(path: string, content: Content | undefined): void {
    if (this.disk.get(path) === content) return;
    if (content === undefined) this.disk.delete(path);
    else this.disk.set(path, content);
    this.renders.noteDiskChange(path);
    this.touch(path);
  }

  setBuffer(path: string, buffer: OpenBuffer | undefined): void {
    if (buffer) this.buffers.set(path, buffer);
    else this.buffers.delete(path);
    this.touch(path);
  }

  paths(): string[] {
    return [...new Set([...this.disk.keys(), ...this.buffers.keys()])];
  }

  sourceAt(path: string): SourceFile | undefined {
    this.refresh();
    return this.placements.sourceAt(path);
  }

  refusalOf(path: string): string | undefined {
    return this.refusals.get(path);
  }

  isIgnored(path: string): boolean {
    return !isConfigFile(path) && this.structure.projectOf(path).config.ignores(path);
  }

  /** Does the work of `refresh` in steps of one document, so that a caller can pause between them. */
  *catchUp(): Generator<void> {
    yield* this.loadDirty();
    this.structure.adoptFluxLinks();
    yield* this.loadDirty();
  }

  refresh(): void {
    finish(this.catchUp());
  }

  /** Takes in a file from the disk. It is parsed first, in steps, so that no question has to wait for it. */
  *ingest(path: string, content: Content): Generator<void> {
    if (this.disk.get(path) === content) return;
    if (isStructural(path)) {
      this.setDisk(path, content);
      yield* this.loadStructure();
      return;
    }
    yield* this.loadDirty();
    const text = typeof content === 'string' ? readable(content) : content;
    if (typeof text === 'string' && !this.buffers.has(path) && this.isWanted(path))
      yield* this.stage(path, text, this.optionsOf(path));
    this.setDisk(path, content);
    yield* this.loadDirty();
  }

  private touch(path: string): void {
    this.dirty.add(path);
    if (isStructural(path)) this.dirtyStructure.add(path);
  }

  private contentOf(path: string): Content | undefined {
    const content = this.buffers.get(path)?.text ?? this.disk.get(path);
    return typeof content === 'string' ? readable(content) : content;
  }

  private *loadStructure(): Generator<void> {
    for (const path of this.dirtyStructure) {
      const before = this.contentOf(path);
      if (isKustomizationFile(path) && typeof before === 'string')
        yield* this.stage(path, before, this.structure.optionsOf(path, 'fragment'));
      // The text may have changed during the pause.
      const content = this.contentOf(path);
      const text = typeof content === 'string' ? content : undefined;
      if (isConfigFile(path)) this.structure.noteConfig(path, text);
      else if (!isKustomizationFile(path)) this.structure.noteChart(path, text);
      else {
        const options = this.structure.optionsOf(path, 'fragment');
        this.structure.noteKustomization(
          path,
          text === undefined ? undefined : finish(this.stage(path, text, options)),
        );
      }
      this.dirtyStructure.delete(path);
    }
  }

  private *loadDirty(): Generator<void> {
    while (this.dirty.size > 0 || this.placedVersion !== this.structure.version) {
      yield* this.loadStructure();
      if (this.placedVersion !== this.structure.version) {
        this.placedVersion = this.structure.version;
        for (const path of this.paths()) this.dirty.add(path);
        this.renders.followLayout();
      }
      for (const path of this.dirty) {
        if (this.dirtyStructure.size > 0) break;
        const content = this.contentOf(path);
        if (typeof content === 'string' && this.isWanted(path)) yield* this.stage(path, content, this.optionsOf(path));
        if (this.dirty.delete(path)) this.place(path);
        this.staging.release(path);
        yield;
      }
    }
  }

  private place(path: string): void {
    const content = this.contentOf(path);
    const isAnalysed = content !== undefined && this.isWanted(path);
    if (typeof content === 'object') this.refusals.set(path, content.refusal);
    else this.refusals.delete(path);
    const source = isAnalysed
      ? finish(this.stage(path, typeof content === 'string' ? content : '', this.optionsOf(path)))
      : undefined;
    const { structure } = this;
    const isCounted = source && !this.isIgnored(path);
    if (!source) this.placements.remove(path);
    else
      this.placements.put(
        source,
        isCounted ? membershipsOf(path, source.text, structure.projectOf(path), structure.layout) : [],
      );
    structure.noteFluxLinks(path, isCounted ? source : undefined);
    this.renders.noteSource(path);
  }

  private *stage(path: string, text: string, options: DecodeOptions): Generator<void, SourceFile> {
    if (isConfigFile(path)) return new SourceFile({ file: path }, text, options, []);
    return yield* this.staging.parse(path, text, options, this.placements.sourceAt(path));
  }

  /** An ignored file is still parsed for hovers, and to trace what a render takes from it. */
  private isWanted(path: string): boolean {
    return !this.isIgnored(path) || this.buffers.has(path) || this.structure.layout.holding(path).length > 0;
  }

  private optionsOf(path: string): DecodeOptions {
    const role: FileRole = isSnapshotFile(path) ? 'manifest' : this.structure.layout.roleOf(path);
    return this.structure.optionsOf(path, isPlain(role) && this.buffers.get(path)?.isValues ? 'values' : role);
  }
}
