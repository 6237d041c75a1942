import { groupBy } from '../base/collections';
import type { Manifest } from './manifest';

/** The manifests of a file's earlier versions, looked up by their text. Each can be taken only once. */
export class EarlierDocuments {
  private readonly taken = new Set<Manifest>();
  private next = 0;
  private byText: Map<string, number[]> | undefined;

  constructor(private readonly manifests: readonly Manifest[]) {}

  take(text: string): Manifest | undefined {
    // Most documents keep their order, and comparing a text is much faster than hashing it.
    const index = this.isAvailable(this.next) && this.manifests[this.next]?.text === text ? this.next : this.find(text);
    const manifest = this.manifests[index ?? -1];
    if (index === undefined || !manifest) return undefined;
    this.taken.add(manifest);
    this.next = index + 1;
    return manifest;
  }

  private find(text: string): number | undefined {
    if (this.manifests.length === 0) return undefined;
    this.byText ??= groupBy(this.manifests.keys(), (index) => this.manifests[index]?.text ?? '');
    return this.byText.get(text)?.find((index) => this.isAvailable(index));
  }

  private isAvailable(index: number): boolean {
    const manifest = this.manifests[index];
    return manifest !== undefined && !this.taken.has(manifest);
  }
}
