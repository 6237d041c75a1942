import { matchesValues, type Pattern } from '../../kubernetes/estimates/patterns';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { Field } from '../field';
import { ITEM, parsePath, type Path } from './definition';

/** Resolves a definition's paths in a custom resource. `items` has the index that each `[]` in a path refers to. */
export class PathScope {
  constructor(
    readonly object: Field,
    private readonly items: readonly number[] = [],
  ) {}

  /** Returns the first alternative that is present, or else the first that could be added. */
  at(path: Path): Field {
    const fields = parsePath(path).alternatives.flatMap((keys) => this.resolve(keys));
    return fields.find(hasContent) ?? fields.find(this.hasParent) ?? fields[0] ?? this.absentField();
  }

  /** Returns one scope for each item of a list, or just this scope if there is no path. */
  each(path: Path | undefined): PathScope[] {
    if (path === undefined) return [this];
    return this.at(path)
      .items()
      .flatMap((item, index) => (item.isMap ? [new PathScope(this.object, [...this.items, index])] : []));
  }

  meets(condition: Readonly<Record<Path, Pattern>> = {}): boolean {
    return Object.entries(condition).every(([path, pattern]) => {
      const fieldsByAlternative = parsePath(path).alternatives.map((keys) => this.resolve(keys).filter(hasContent));
      const texts = fieldsByAlternative.find(({ length }) => length > 0)?.map((field) => field.string() ?? '');
      return matchesValues(pattern, texts ?? []);
    });
  }

  /** Returns an absent field, for a part that the kind does not have. */
  absentField(): Field {
    return new Field(this.object.notes, undefined, [...this.object.path, 'kind']);
  }

  private readonly hasParent = ({ path }: Field): boolean =>
    this.object.at(path.slice(this.object.path.length, -1)).present;

  /** A `[]` for which this scope has no index expands to every item of the list. */
  private resolve(keys: FieldPath): Field[] {
    const indexes = [...this.items];
    let fields = [this.object];
    for (const key of keys) {
      const index = key === ITEM ? indexes.shift() : key;
      fields = fields.flatMap((field) => (index === undefined ? field.items() : field.get(index)));
    }
    return fields;
  }
}

function hasContent({ present, node }: Field): boolean {
  return present && !(node?.kind === 'list' && node.entries.size === 0);
}
