import { groupBy } from '../base/collections';
import { ancestorsOf } from '../base/paths';
import type { FluxLink } from '../manifest/manifest';
import { renderIdOf, type Renderable } from './renderer';

/** What the Flux objects in view do to folders of this repository. */
export class FluxLinks {
  private readonly namespaces: ReadonlyMap<string, readonly string[]>;
  private readonly rewritten: ReadonlySet<string>;

  /** The links have absolute paths. */
  constructor(links: readonly FluxLink[]) {
    const byFolder = groupBy(
      links.filter(({ namespace }) => namespace),
      ({ path }) => path,
    );
    this.namespaces = new Map(
      [...byFolder].map(([folder, own]) => [
        folder,
        [...new Set(own.flatMap(({ namespace }) => namespace ?? []))].sort(),
      ]),
    );
    this.rewritten = new Set(links.filter(({ rewrites }) => rewrites).map(({ path }) => path));
  }

  /** The namespace that Flux gives the files of a folder, if all its Kustomizations agree. */
  namespaceOf(folder: string): string | undefined {
    if (this.namespaces.size === 0) return undefined;
    const [nearest] = [...ancestorsOf(folder)]
      .map((one) => this.namespaces.get(one))
      .filter((names) => names !== undefined);
    return nearest?.length === 1 ? nearest[0] : undefined;
  }

  rewrites(folder: string): boolean {
    return this.rewritten.size > 0 && [...ancestorsOf(folder)].some((one) => this.rewritten.has(one));
  }

  /** What is sent to several namespaces is rendered once for each. */
  perNamespace(renderable: Renderable): Renderable[] {
    const namespaces = renderable.configured?.namespace ? undefined : this.namespaces.get(renderable.folder);
    return (
      namespaces?.map((targetNamespace) => ({
        ...renderable,
        id: renderIdOf(renderable.id, targetNamespace),
        targetNamespace,
      })) ?? [renderable]
    );
  }
}
