// The YAML documents of Helmfiles and values files after their templates are evaluated, and places in them.
import type { FieldPath } from '../../kubernetes/objects/origin';
import { findClosestSpelling } from '../../manifest/spelling';
import { Data } from '../../render/data';
import { failedGap, type Gap } from '../../render/gap';
import { parseWithWrittenScalars } from '../../syntax/written-scalars';
import type { EvaluatedText } from './segments';

export interface StateDocument extends EvaluatedText, ParsedDocument {
  readonly file: string;
  /** The text as written: a whole values file, or one of the parts into which `---` divides a Helmfile. */
  readonly source: string;
  /** The offset of `source` in the file. */
  readonly start: number;
  /** The position of the document among those of the file, if no template adds or removes any. */
  readonly index: number;
  /** The maps of state values that the template was given, lowest precedence first. */
  readonly layers: readonly Place[];
}

export interface ParsedDocument {
  /** The offset of the document in `text`, which may hold several. */
  readonly offset: number;
  readonly data: Data;
  /** `data` with each scalar as it is written, which is how Helmfile reads a field such as `version: 1.10`. */
  readonly texts: Data;
}

/** A path in the evaluated YAML. It may lead through an alias or a merge key. */
export interface Place {
  readonly document: StateDocument;
  readonly path: FieldPath;
}

export function parseDocuments({ text }: { text: string }): ParsedDocument[] | undefined {
  return parseWithWrittenScalars(text)?.map(({ offset, value, texts }) => ({
    offset,
    data: new Data(value),
    texts: new Data(texts),
  }));
}

export function childPlace({ document, path }: Place, ...keys: FieldPath): Place {
  return { document, path: [...path, ...keys] };
}

export function getData({ document, path }: Place, ...keys: FieldPath): Data {
  return document.data.get(...path, ...keys);
}

export function getText({ document, path }: Place, ...keys: FieldPath): string | undefined {
  return document.texts.string(...path, ...keys);
}

/** Helmfile accepts the booleans of YAML 1.1 in a field that must be one. */
export function isFalse(text: string | undefined): boolean {
  return /^(?:false|no?|off)$/i.test(text?.trim() ?? '');
}

export function isTrue(text: string | undefined): boolean {
  return /^(?:true|y|yes|on)$/i.test(text?.trim() ?? '');
}

/** Helmfile rejects any unknown key. Its versions know different keys, so only a typo of one of `keys` is certain to be one. */
export function findMisspeltKey(fields: Fields, keys: readonly string[]): Gap | undefined {
  for (const key of fields.keys) {
    const meant = findClosestSpelling(key, keys);
    if (meant !== undefined && meant !== key)
      return failedGap(`helmfile rejects the key ${key}, which may be a typo for ${meant}`);
  }
  return undefined;
}

/** Maps that are merged, such as a Helmfile and its bases. Lists are joined, and the last of any other value applies. */
export class Fields {
  constructor(private readonly byKey: ReadonlyMap<string, readonly Place[]> = new Map()) {}

  static of(...maps: readonly Place[]): Fields {
    const toFields = (map: Place): Fields => {
      const entries = getData(map)
        .entries()
        .filter(([, value]) => value.present);
      return new Fields(new Map(entries.map(([key]) => [key, [childPlace(map, key)]])));
    };
    return maps.reduce((fields, map) => fields.append(toFields(map)), new Fields());
  }

  get keys(): string[] {
    return [...this.byKey.keys()];
  }

  append(later: Fields): Fields {
    const merged = new Map(this.byKey);
    for (const [key, places] of later.byKey) merged.set(key, [...this.places(key), ...places]);
    return new Fields(merged);
  }

  /** Like `append`, except that a list replaces the earlier one, as it does from one part of a Helmfile to the next. */
  override(later: Fields): Fields {
    return this.without(later.keys.filter((key) => later.items(key).length > 0)).append(later);
  }

  without(keys: readonly string[]): Fields {
    return new Fields(new Map([...this.byKey].filter(([key]) => !keys.includes(key))));
  }

  places(key: string): readonly Place[] {
    return this.byKey.get(key) ?? [];
  }

  text(key: string): string | undefined {
    return this.places(key)
      .map((place) => getText(place))
      .findLast(Boolean);
  }

  items(key: string): Place[] {
    return this.places(key).flatMap((list) =>
      getData(list)
        .items()
        .map((_, index) => childPlace(list, index)),
    );
  }

  texts(key: string): string[] {
    return this.items(key).flatMap((item) => getText(item) ?? []);
  }

  /** Returns the merged map under a key. */
  get(key: string): Fields {
    return Fields.of(...this.places(key));
  }
}
