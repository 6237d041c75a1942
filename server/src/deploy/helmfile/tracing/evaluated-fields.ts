// Relates each field of an evaluated document to the text that writes it, and to the state values that it takes.
import { getOrCreate } from '../../../base/collections';
import { mergeData } from '../../../render/data';
import { parse } from '../../../syntax/parse/parse';
import { splitDocuments } from '../../../syntax/scan/split';
import { getEntry, getEntryEnd, type Key, type TreeNode } from '../../../syntax/tree';
import { getData, type Place, type StateDocument } from '../documents';
import type { Evaluator } from '../evaluator';
import { trackAction } from './action-values';
import { EvaluatedOffsets, type Output } from './evaluated-offsets';
import { readActions } from './scopes';
import { computeFrom, selectMember, type TrackedValue } from './tracked-values';
import { getMember, WrittenFile, type WrittenField } from './written-fields';

export interface EvaluatedField {
  readonly document: StateDocument;
  /** The name of the release that the template was evaluated for. */
  readonly release: string | undefined;
  readonly node: TreeNode | undefined;
  /** Undefined if the text at the field's path belongs to a branch of the template that was not taken. */
  readonly written: WrittenField | undefined;
  /** Present if actions produce the value. */
  readonly tracked: TrackedValue | undefined;
}

interface ReadDocument {
  readonly root: TreeNode | undefined;
  readonly offsets: EvaluatedOffsets;
  readonly file: WrittenFile;
  /** False if the evaluated text is from an earlier version of the file, or from an excerpt of it. */
  readonly hasOffsets: boolean;
}

const LONE_ACTION = /^\{\{(?:(?!\{\{).)*\}\}$/s;

/** Serves the documents of one environment. */
export class FieldFinder {
  private readonly documents = new Map<StateDocument, ReadDocument>();
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly evaluator: Evaluator,
    private readonly environment: string,
  ) {}

  findField({ document, path }: Place, release?: string): EvaluatedField {
    const { root: node, offsets, file, hasOffsets } = this.read(document);
    const written = file.getTop(hasOffsets ? offsets.toFileOffset(node?.start ?? 0) : document.start);
    const top = this.track({ document, release, node, written, tracked: undefined });
    return path.reduce((field, key) => this.getMember(field, key), top);
  }

  getMember(parent: EvaluatedField, key: Key): EvaluatedField {
    const { offsets, file, hasOffsets } = this.read(parent.document);
    const entry = getEntry(parent.node, key);
    const member = { ...parent, node: entry?.value, written: parent.written && getMember(parent.written, key) };
    if (!hasOffsets) return member;
    const written = entry && !parent.tracked && file.findField(offsets.toFileOffset(entry.start), parent.written, key);
    if (written) return this.track({ ...member, written });
    // The field is absent, or an action writes its key too.
    const output = entry && offsets.findOutputAround({ start: entry.start, end: getEntryEnd(entry) });
    const map = parent.tracked ?? (output && this.trackOutput(parent, output));
    const tracked = map && (parent.tracked || typeof key === 'string' ? selectMember(map, key) : computeFrom([map]));
    return { ...member, written: member.written?.node ? undefined : member.written, tracked };
  }

  /** Adds the origin of a value that actions produce. */
  private track(field: EvaluatedField): EvaluatedField {
    const { document, node } = field;
    const { offsets, hasOffsets } = this.read(document);
    if (!node || !hasOffsets) return field;
    if (node.kind !== 'scalar') {
      const output = offsets.findOutputAround(node);
      return { ...field, tracked: output && this.trackOutput(field, output) };
    }
    // Helmfile evaluates the actions in `valuesTemplate` and `setTemplate` in a second pass.
    const outputs = isActionScalar(node)
      ? [...readActions(node.text).values()].map((action) => ({ action, countIterations: () => -1, text: '' }))
      : offsets.listOutputsIn(node);
    const values = outputs.map((output) => this.trackOutput(field, output));
    const isWhole = values.length === 1 && (LONE_ACTION.test(node.text) || outputs[0]?.text.includes(node.text));
    return { ...field, tracked: isWhole || values.length === 0 ? values[0] : computeFrom(values) };
  }

  private trackOutput(
    { document, release }: EvaluatedField,
    output: Pick<Output, 'action' | 'countIterations'>,
  ): TrackedValue {
    return trackAction(output.action, {
      readState: (path) => document.layers.map((layer) => getData(layer, ...path).value).reduce(mergeData, undefined),
      environment: this.environment,
      release,
      countIterations: output.countIterations,
    });
  }

  private read(document: StateDocument): ReadDocument {
    return getOrCreate(this.documents, document, () => {
      const { evaluator, counts } = this;
      const { file, source, start, text, offset, isStale } = document;
      const fileText = evaluator.files.readValues(file) ?? '';
      // Many releases may evaluate one file, and each result is kept for the next plan.
      const count = counts.set(file, (counts.get(file) ?? 0) + 1).get(file) ?? 0;
      const slot = text === source ? `${file} ${document.index}` : `${evaluator.name} ${file} ${count}`;
      return {
        root: evaluator.remember(slot, parseAt, { text, offset }),
        offsets: new EvaluatedOffsets(document),
        file: evaluator.remember(file, createWrittenFile, { file, text: fileText }),
        hasOffsets: !isStale && fileText.startsWith(source, start),
      };
    });
  }
}

export function isActionScalar(node: TreeNode): boolean {
  return node.kind === 'scalar' && node.text.includes('{{');
}

/** Parses the document at an offset. Line breaks take the place of the text before it, so that offsets stay the same. */
function parseAt({ text, offset }: { text: string; offset: number }): TreeNode | undefined {
  const { end } = [...splitDocuments(text)].find(({ start }) => start === offset) ?? {};
  return parse('\n'.repeat(offset) + text.slice(offset, end)).root;
}

function createWrittenFile({ file, text }: { file: string; text: string }): WrittenFile {
  return new WrittenFile(file, text);
}
