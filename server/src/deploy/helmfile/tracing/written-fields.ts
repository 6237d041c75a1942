// Finds the fields of a template as it is written, which is where findings are shown and fixes are made.
import type { FieldPath } from '../../../kubernetes/objects/origin';
import type { Address } from '../../../render/address';
import { parse } from '../../../syntax/parse/parse';
import { splitDocuments } from '../../../syntax/scan/split';
import { contains, getEntry, getEntryEnd, type Entry, type Key, type Span, type TreeNode } from '../../../syntax/tree';

/** A field of a file, whether or not it has a value there. */
export interface WrittenField {
  readonly address: Address;
  readonly node: TreeNode | undefined;
  /** The offset of the field's document in the file. */
  readonly base: number;
}

export class WrittenFile {
  private readonly spans: readonly Span[];
  private readonly tops: (WrittenField | undefined)[] = [];

  constructor(
    private readonly file: string,
    private readonly text: string,
  ) {
    this.spans = [...splitDocuments(text)];
  }

  /** Returns the top of the document at an offset. */
  getTop(offset: number): WrittenField {
    const index = Math.max(
      0,
      this.spans.findLastIndex(({ start }) => start <= offset),
    );
    const { start = 0, end } = this.spans[index] ?? {};
    return (this.tops[index] ??= {
      address: { file: this.file, index, path: [] },
      node: parse(this.text.slice(start, end), true).root,
      base: start,
    });
  }

  /** Returns the field whose key, or whose list item, starts at an offset. It is usually a member of `parent`. */
  findField(offset: number, parent: WrittenField | undefined, key: Key): WrittenField | undefined {
    const startsHere = (entry: Entry | undefined): boolean => entry?.start === offset - (parent?.base ?? 0);
    const member = startsHere(getEntry(parent?.node, key)) ? key : listEntries(parent).find(startsHere)?.key;
    if (parent && member !== undefined) return getMember(parent, member);
    // An action may put text at another depth than the one at which it is written.
    for (let field = this.getTop(offset); ;) {
      const at = offset - field.base;
      const entry = listEntries(field).find(
        (candidate) => !candidate.merged && contains({ start: candidate.start, end: getEntryEnd(candidate) }, at),
      );
      if (!entry) return undefined;
      field = getMember(field, entry.key);
      if (entry.start === at && typeof entry.key === typeof key) return field;
    }
  }
}

export function getMember({ address, node, base }: WrittenField, key: Key): WrittenField {
  const path: FieldPath = [...address.path, key];
  return { address: { ...address, path }, node: getEntry(node, key)?.value, base };
}

export function listEntries(field: Pick<WrittenField, 'node'> | undefined): Entry[] {
  return field?.node && field.node.kind !== 'scalar' ? [...field.node.entries.values()] : [];
}
