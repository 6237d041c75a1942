import { isAlias, isMap, isPair, isScalar, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import {
  getEntryEnd,
  type CollectionNode,
  type Entry,
  type Key,
  type ScalarNode,
  type Span,
  type TreeNode,
  type YamlError,
} from '../tree';
import { LimitReached, MAX_ALIAS_EXPANSION, MAX_DEPTH } from './limits';
import { FILLER, hasPlaceholder } from './placeholders';

const STYLES: Partial<Record<Scalar.Type, ScalarNode['style']>> = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
};
/** The keys whose literal block scalars hold YAML of their own: inline patches and Helm values. */
const EMBEDDING_KEY = /^(?:patch|patchesStrategicMerge|templatePatch|values|[\w.-]*values[\w.-]*\.ya?ml)$/;
/** The key whose literal block scalar is a template of several objects. It is read as a list of its documents. */
const TEMPLATE_KEY = 'resourcesTemplate';

type EntryHead = Pick<Entry, 'key' | 'start' | 'end' | 'overrides'>;

/** Converts the `yaml` package's nodes to our tree, resolving aliases, merge keys and duplicates as kubectl does. */
export class TreeBuilder {
  syntaxError: YamlError | undefined;
  /** Each anchor's node and its size in nodes. The value is undefined while that node is still being built. */
  private readonly anchors = new Map<string, { node: TreeNode; size: number } | undefined>();
  private writtenNodes = 0;
  private aliasedNodes = 0;

  constructor(
    private readonly source: string,
    /** The offset in `source` at which the parsed text starts. */
    private readonly base: number,
    private readonly parseEmbedded?: (content: Span, isTemplate: boolean) => TreeNode | undefined,
  ) {}

  build(node: ParsedNode, depth = 0, parentKey: Key = ''): TreeNode {
    const span = this.getSpan(node);
    if (depth > MAX_DEPTH) throw new LimitReached('depth', span.start);
    if (isAlias(node)) return this.resolveAlias(node.source, span);

    const nodesBefore = this.writtenNodes++ + this.aliasedNodes;
    if (node.anchor) this.anchors.set(node.anchor, undefined);
    let built: TreeNode;
    if (isScalar(node)) built = this.buildEmbedded(node, span, parentKey) ?? this.buildScalar(node, span);
    else built = isMap(node) ? this.buildMap(node, span, depth) : this.buildList(node, span, depth, parentKey);
    if (node.anchor)
      this.anchors.set(node.anchor, { node: built, size: this.writtenNodes + this.aliasedNodes - nodesBefore });
    return built;
  }

  private getSpan({ range }: ParsedNode): Span {
    return { start: range[0] + this.base, end: range[1] + this.base };
  }

  private resolveAlias(name: string, span: Span): TreeNode {
    const anchored = this.anchors.get(name);
    if (!anchored) {
      const message = this.anchors.has(name)
        ? `The anchor &${name} contains itself.`
        : `The anchor &${name} is not defined earlier in this document.`;
      this.syntaxError ??= { span, message, missingAnchor: !this.anchors.has(name) };
      return { ...createEmptyScalar(span.start), placeholder: true };
    }
    this.aliasedNodes += anchored.size;
    if (this.aliasedNodes > MAX_ALIAS_EXPANSION) throw new LimitReached('aliases', span.start);
    return anchored.node;
  }

  private buildScalar(node: Scalar.Parsed, { start, end }: Span): ScalarNode {
    const style = STYLES[node.type ?? 'PLAIN'] ?? 'block';
    const quote = style === 'single' || style === 'double' ? 1 : 0;
    // The parser saw filler characters in place of template syntax, so such a scalar is read from the source.
    const text = node.source.includes(FILLER) ? this.source.slice(start + quote, end - quote) : node.source;
    if (style === 'block') end = start + this.source.slice(start, end).trimEnd().length;
    return { kind: 'scalar', start, end, text, style, tag: node.tag, placeholder: hasPlaceholder(node.source) };
  }

  private buildEmbedded(node: Scalar.Parsed, { start, end }: Span, parentKey: Key): TreeNode | undefined {
    const isTemplate = parentKey === TEMPLATE_KEY;
    if (!this.parseEmbedded || node.type !== 'BLOCK_LITERAL' || !(isTemplate || EMBEDDING_KEY.test(String(parentKey))))
      return undefined;
    const contentStart = this.source.indexOf('\n', start) + 1;
    return contentStart > 0 && contentStart < end
      ? this.parseEmbedded({ start: contentStart, end }, isTemplate)
      : undefined;
  }

  private buildList(node: YAMLSeq.Parsed, span: Span, depth: number, parentKey: Key): CollectionNode {
    const entries = new Map<Key, Entry>();
    let last: Entry | undefined;
    for (const item of node.items) {
      if (isPair(item)) continue;
      const start = item.range[0] + this.base;
      last = this.buildEntry({ key: entries.size, start, end: start, overrides: undefined }, item, depth, parentKey);
      entries.set(last.key, last);
    }
    return { kind: 'list', flow: node.flow === true, start: span.start, end: findEnd(node, span, last), entries, last };
  }

  private buildMap(node: YAMLMap.Parsed, span: Span, depth: number): CollectionNode {
    const entries = new Map<Key, Entry>();
    let last: Entry | undefined;
    let merges: Entry[] | undefined;
    for (const pair of node.items) {
      const keyNode = this.build(pair.key, depth + 1);
      const keySpan = this.getSpan(pair.key);
      const key = keyNode.kind === 'scalar' ? keyNode.text : this.source.slice(keySpan.start, keySpan.end);
      const decimalEntry = node.flow && !pair.value && last ? this.joinDecimalComma(last, keySpan) : undefined;
      const head = { key, start: keySpan.start, end: keySpan.end, overrides: findWrittenEntry(entries.get(key)) };
      last = decimalEntry ?? this.buildEntry(head, pair.value, depth, key);
      if (key === '<<' && keyNode.kind === 'scalar' && keyNode.style === 'plain') {
        this.applyMergeKey(entries, last);
        (merges ??= []).push(last);
      } else entries.set(last.key, last);
    }
    const end = findEnd(node, span, last);
    const map: CollectionNode = { kind: 'map', flow: node.flow === true, start: span.start, end, entries, last };
    return merges ? { ...map, merges } : map;
  }

  /**
   * YAML reads `{ cpu: 0,5 }` as the value 0 and a key 5. This joins them into the one invalid value that the user
   * meant, since Kubernetes rejects both readings.
   */
  private joinDecimalComma(entry: Entry, { end }: Span): Entry | undefined {
    const { value, alias } = entry;
    const text = this.source.slice(value.start, end);
    const isNumber = value.kind === 'scalar' && !alias && /^\d+(?:,\d+)+[a-zA-Z]*$/.test(text);
    return isNumber ? { ...entry, value: { ...value, end, text } } : undefined;
  }

  private buildEntry(head: EntryHead, node: ParsedNode | null, depth: number, parentKey: Key): Entry {
    const { key, start, end, overrides } = head;
    const value = node ? this.build(node, depth + 1, parentKey) : createEmptyScalar(end);
    const alias = node && isAlias(node) ? this.getSpan(node) : undefined;
    return { key, start, end, value, alias, merged: false, overrides };
  }

  /** A merge key overrides the entries above it. If it lists several maps, the first one wins. */
  private applyMergeKey(entries: Map<Key, Entry>, mergeEntry: Entry): void {
    const { value, start, end } = mergeEntry;
    const sources = value.kind === 'list' ? [...value.entries.values()].map((item) => item.value).reverse() : [value];
    for (const source of sources) {
      if (source.kind === 'map') {
        for (const [key, entry] of source.entries)
          entries.set(key, { ...entry, merged: true, overrides: findWrittenEntry(entries.get(key)) });
      } else if (source.kind === 'scalar' && source.placeholder) {
        entries.set(source.text, { ...mergeEntry, key: source.text });
      } else {
        this.syntaxError ??= { span: { start, end }, message: '<< needs a map, or a list of maps.' };
      }
    }
  }
}

/** Skips a merged entry. Overriding a merged value is intended, so only written entries count as overridden. */
function findWrittenEntry(entry: Entry | undefined): Entry | undefined {
  return entry?.merged ? entry.overrides : entry;
}

/** The parser's span of a block collection includes trailing comments and line breaks, which this leaves out. */
function findEnd({ flow }: { flow?: boolean }, { end }: Span, last: Entry | undefined): number {
  return flow || !last ? end : getEntryEnd(last);
}

function createEmptyScalar(offset: number): ScalarNode {
  return { kind: 'scalar', start: offset, end: offset, text: '', style: 'plain', tag: undefined, placeholder: false };
}
