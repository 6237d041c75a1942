import { isAlias, isMap, isPair, isScalar, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import {
  endOf,
  type CollectionNode,
  type Entry,
  type Key,
  type ScalarNode,
  type Span,
  type SyntaxFault,
  type TreeNode,
} from '../tree';
import { FILLER } from './filler';
import { LimitReached, MAX_ALIAS_EXPANSION, MAX_DEPTH } from './limits';
import { holdsPlaceholder } from './placeholders';

const STYLES: Partial<Record<Scalar.Type, ScalarNode['style']>> = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
};
const EMBEDDING_KEY = /^(?:patch|patchesStrategicMerge|values|[\w.-]*values[\w.-]*\.ya?ml)$/;

type OpenEmbedded = (content: Span) => TreeNode | undefined;

/** Turns the parser's syntax tree into ours, resolving aliases, merge keys and duplicates as kubectl does. */
export function buildTree(
  contents: ParsedNode | null,
  source: string,
  base: number,
  openEmbedded: OpenEmbedded | undefined,
): { root: TreeNode | undefined; fault: SyntaxFault | undefined } {
  const builder = new TreeBuilder(source, base, openEmbedded);
  const root = contents ? builder.build(contents, 0, '') : undefined;
  return { root, fault: builder.fault };
}

class TreeBuilder {
  fault: SyntaxFault | undefined;
  /** Undefined while the anchored node is still being read. */
  private readonly anchors = new Map<string, { node: TreeNode; size: number } | undefined>();
  private written = 0;
  private expanded = 0;

  constructor(
    private readonly source: string,
    private readonly base: number,
    private readonly openEmbedded: OpenEmbedded | undefined,
  ) {}

  build(node: ParsedNode, depth: number, parentKey: Key): TreeNode {
    const span = this.spanOf(node);
    if (depth > MAX_DEPTH) throw new LimitReached('depth', span.start);
    if (isAlias(node)) return this.resolve(node.source, span);

    const before = this.written++ + this.expanded;
    if (node.anchor) this.anchors.set(node.anchor, undefined);
    let built: TreeNode;
    if (isScalar(node)) built = this.embedded(node, span, parentKey) ?? this.scalar(node, span);
    else built = isMap(node) ? this.map(node, span, depth) : this.list(node, span, depth, parentKey);
    if (node.anchor) this.anchors.set(node.anchor, { node: built, size: this.written + this.expanded - before });
    return built;
  }

  private spanOf({ range }: ParsedNode): Span {
    return { start: range[0] + this.base, end: range[1] + this.base };
  }

  private resolve(name: string, span: Span): TreeNode {
    const anchored = this.anchors.get(name);
    if (!anchored) {
      const message = this.anchors.has(name)
        ? `The anchor &${name} contains itself.`
        : `No anchor &${name} is defined above, in this document.`;
      this.fault ??= { span, message, missingAnchor: !this.anchors.has(name) };
      return { ...emptyAt(span.start), placeholder: true };
    }
    this.expanded += anchored.size;
    if (this.expanded > MAX_ALIAS_EXPANSION) throw new LimitReached('aliases', span.start);
    return anchored.node;
  }

  private scalar(node: Scalar.Parsed, { start, end }: Span): ScalarNode {
    const style = STYLES[node.type ?? 'PLAIN'] ?? 'block';
    const quote = style === 'single' || style === 'double' ? 1 : 0;
    const text = node.source.includes(FILLER) ? this.source.slice(start + quote, end - quote) : node.source;
    const contentEnd = style === 'block' ? start + this.source.slice(start, end).trimEnd().length : end;
    return {
      kind: 'scalar',
      start,
      end: contentEnd,
      text,
      style,
      tag: node.tag,
      placeholder: holdsPlaceholder(node.source),
    };
  }

  private embedded(node: Scalar.Parsed, { start, end }: Span, parentKey: Key): TreeNode | undefined {
    if (!this.openEmbedded || node.type !== 'BLOCK_LITERAL' || !EMBEDDING_KEY.test(String(parentKey))) return undefined;
    const contentStart = this.source.indexOf('\n', start) + 1;
    return contentStart > 0 && contentStart < end ? this.openEmbedded({ start: contentStart, end }) : undefined;
  }

  private list(node: YAMLSeq.Parsed, span: Span, depth: number, parentKey: Key): CollectionNode {
    const entries = new Map<Key, Entry>();
    let last: Entry | undefined;
    for (const item of node.items) {
      if (isPair(item)) continue;
      const start = item.range[0] + this.base;
      last = this.entry(entries.size, { start, end: start }, item, depth, parentKey, undefined);
      entries.set(last.key, last);
    }
    return collection('list', node.flow, span, entries, last);
  }

  private map(node: YAMLMap.Parsed, span: Span, depth: number): CollectionNode {
    const entries = new Map<Key, Entry>();
    let last: Entry | undefined;
    let merges: Entry[] | undefined;
    for (const pair of node.items) {
      const keyNode = this.build(pair.key, depth + 1, '');
      const keySpan = this.spanOf(pair.key);
      const key = keyNode.kind === 'scalar' ? keyNode.text : this.source.slice(keySpan.start, keySpan.end);
      const joined = node.flow && !pair.value && last ? this.withDecimalComma(last, keySpan) : undefined;
      last = joined ?? this.entry(key, keySpan, pair.value, depth, key, ownEntry(entries.get(key)));
      if (key === '<<' && keyNode.kind === 'scalar' && keyNode.style === 'plain') {
        this.merge(entries, last);
        (merges ??= []).push(last);
      } else entries.set(last.key, last);
    }
    const map = collection('map', node.flow, span, entries, last);
    return merges ? { ...map, merges } : map;
  }

  /** YAML reads `{ cpu: 0,5 }` as 0 and a key 5. Kubernetes refuses both readings, and one value is what was meant. */
  private withDecimalComma(entry: Entry, { end }: Span): Entry | undefined {
    const { value, alias } = entry;
    const text = this.source.slice(value.start, end);
    const isNumber = value.kind === 'scalar' && !alias && /^\d+(?:,\d+)+[a-zA-Z]*$/.test(text);
    return isNumber ? { ...entry, value: { ...value, end, text } } : undefined;
  }

  private entry(
    key: Key,
    { start, end }: Span,
    node: ParsedNode | null,
    depth: number,
    parentKey: Key,
    overrides: Entry | undefined,
  ): Entry {
    const value = node ? this.build(node, depth + 1, parentKey) : emptyAt(end);
    return {
      key,
      start,
      end,
      value,
      alias: node && isAlias(node) ? this.spanOf(node) : undefined,
      merged: false,
      overrides,
    };
  }

  /** `<<` acts where it stands, and of several sources the first wins. */
  private merge(entries: Map<Key, Entry>, mergeEntry: Entry): void {
    const { value } = mergeEntry;
    const sources = value.kind === 'list' ? [...value.entries.values()].map((item) => item.value).reverse() : [value];
    for (const source of sources) {
      if (source.kind === 'map') {
        for (const [key, entry] of source.entries)
          entries.set(key, { ...entry, merged: true, overrides: ownEntry(entries.get(key)) });
      } else if (source.kind === 'scalar' && source.placeholder) {
        entries.set(source.text, { ...mergeEntry, key: source.text });
      } else {
        this.fault ??= {
          span: { start: mergeEntry.start, end: mergeEntry.end },
          message: '<< needs a map, or a list of maps.',
        };
      }
    }
  }
}

/** Replacing a merged value is what merging is for, so only written entries count as overridden. */
function ownEntry(entry: Entry | undefined): Entry | undefined {
  return entry?.merged ? entry.overrides : entry;
}

function collection(
  kind: CollectionNode['kind'],
  flow: boolean | undefined,
  { start, end }: Span,
  entries: Map<Key, Entry>,
  last: Entry | undefined,
): CollectionNode {
  // The parser counts trailing comments and line breaks into a block collection.
  return { kind, flow: flow === true, start, end: flow || !last ? end : endOf(last), entries, last };
}

function emptyAt(offset: number): ScalarNode {
  return { kind: 'scalar', start: offset, end: offset, text: '', style: 'plain', tag: undefined, placeholder: false };
}
