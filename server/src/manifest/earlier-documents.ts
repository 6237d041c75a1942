import { groupBy } from '../base/collections';
import type { Manifest } from './manifest';

/** The documents of a file's earlier versions, each to be taken once by its text. */
export class EarlierDocuments {
  private readonly taken = new Set<Manifest>();
  private next = 0;
  private byText: Map<string, number[]> | undefined;

  constructor(private readonly all: readonly Manifest[]) {}

  take(text: string): Manifest | undefined {
    // Most come in their old order, and comparing a text is much quicker than hashing it.
    const index = this.isFree(this.next) && this.all[this.next]?.text === text ? this.next : this.find(text);
    const manifest = this.all[index ?? -1];
    if (index === undefined || !manifest) return undefined;
    this.taken.add(manifest);
    this.next = index + 1;
    return manifest;
  }

  private find(text: string): number | undefined {
    if (this.all.length === 0) return undefined;
    this.byText ??= groupBy(this.all.keys(), (index) => this.all[index]?.text ?? '');
    return this.byText.get(text)?.find((index) => this.isFree(index));
  }

  private isFree(index: number): boolean {
    const manifest = this.all[index];
    return manifest !== undefined && !this.taken.has(manifest);
  }
}
