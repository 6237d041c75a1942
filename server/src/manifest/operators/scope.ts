import { matches, type Pattern } from '../../kubernetes/estimates/patterns';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { Field } from '../field';
import { ITEM, parsePath, type Path } from './paths';

/** An object, and the list items that its paths are about. */
export class Scope {
  constructor(
    readonly object: Field,
    private readonly items: readonly number[] = [],
  ) {}

  /** The first alternative that is there, or else the first that could be added. */
  at(path: Path): Field {
    const fields = parsePath(path).alternatives.flatMap((keys) => this.fieldsAt(keys));
    return fields.find(isThere) ?? fields.find(this.hasParent) ?? fields[0] ?? this.nowhere();
  }

  /** One scope for each item of a list, or this one where there is no list to go through. */
  each(path: Path | undefined): Scope[] {
    if (path === undefined) return [this];
    return this.at(path)
      .items()
      .flatMap((item, index) => (item.isMap ? [new Scope(this.object, [...this.items, index])] : []));
  }

  holds(condition: Readonly<Record<Path, Pattern>> = {}): boolean {
    return Object.entries(condition).every(([path, pattern]) => {
      const there = parsePath(path).alternatives.map((keys) => this.fieldsAt(keys).filter(isThere));
      const texts = there.find(({ length }) => length > 0)?.map((field) => field.string() ?? '');
      return matches(pattern, texts ?? []);
    });
  }

  /** An empty place, for what a kind has no field for. */
  nowhere(): Field {
    return new Field(this.object.notes, undefined, [...this.object.path, 'kind']);
  }

  private readonly hasParent = ({ path }: Field): boolean =>
    this.object.at(path.slice(this.object.path.length, -1)).present;

  /** An item that this scope does not fix stands for all of them. */
  private fieldsAt(keys: FieldPath): Field[] {
    const fixed = [...this.items];
    return keys.reduce(
      (fields, key) => {
        const index = key === ITEM ? fixed.shift() : key;
        return fields.flatMap((field) => (index === undefined ? field.items() : field.get(index)));
      },
      [this.object],
    );
  }
}

function isThere({ present, node }: Field): boolean {
  return present && !(node?.kind === 'list' && node.entries.size === 0);
}
