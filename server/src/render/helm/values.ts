// Which of a release's files, or which of its inline values, sets each value.
import { startsWith } from '../../base/collections';
import type { Memo } from '../../base/memo';
import { childOf, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import { parse } from '../../syntax/parse/parse';
import { entriesAlong, nodeAt, type TreeNode } from '../../syntax/tree';
import { sizeKindOf, sizesIn, type Size } from '../markers';
import type { RunView } from '../renderer';
import { DEFAULTS_FILE } from './chart';
import { PARAMETER_FLAGS, pathOfParameter, type Parameter, type Release, type InlineValues } from './release';

/** One source of values. */
export interface ValuesLayer {
  readonly root: TreeNode | undefined;
  readonly text: string;
  /** The path in the release's values that its root stands for. */
  readonly mount: FieldPath;
  /** Where its root is written, if that is in view. */
  readonly origin: Origin | undefined;
  readonly kind: 'parameter' | 'given' | 'defaults';
}

export interface WrittenValue {
  readonly layer: ValuesLayer;
  readonly node: TreeNode;
  readonly origin: Origin | undefined;
}

/** Paths start at the top of the release's values. */
export class Values {
  /** The layer that wins comes first. */
  constructor(
    readonly layers: readonly ValuesLayer[],
    private readonly memo: Memo,
  ) {}

  /** Lists the sizes that one layer sets, with their paths in the release's values. */
  listSizes({ root, mount, kind }: ValuesLayer): Size[] {
    if (!root) return [];
    if (kind !== 'parameter')
      return this.memo.once(sizesIn, root).map((size) => ({ ...size, path: [...mount, ...size.path] }));
    const sizeKind = sizeKindOf(root, mount);
    return sizeKind ? [{ kind: sizeKind, path: mount, node: root }] : [];
  }

  /** Each layer that has the path, down to one that replaces what is around it whole. */
  writtenAt(path: FieldPath): WrittenValue[] {
    const written: WrittenValue[] = [];
    for (const layer of this.layers) {
      if (!startsWith(path, layer.mount)) continue;
      const rest = path.slice(layer.mount.length);
      const node = nodeAt(layer.root, rest);
      if (node) written.push({ layer, node, origin: this.placeIn(layer, path) });
      // Helm merges maps, but replaces a list whole.
      if (entriesAlong(layer.root, rest).some(({ value }) => value.kind === 'list')) break;
    }
    return written;
  }

  lookUp(path: FieldPath): WrittenValue | undefined {
    return this.writtenAt(path)[0];
  }

  /** Where a layer has a path, or would have it. */
  placeIn({ origin, mount, kind }: ValuesLayer, path: FieldPath): Origin | undefined {
    const isReached = startsWith(path, mount) && (kind !== 'parameter' || path.length === mount.length);
    return origin && isReached ? childOf(origin, ...path.slice(mount.length)) : undefined;
  }
}

function parseInline(source: InlineValues | Parameter): TreeNode | undefined {
  return parse('text' in source ? source.text : source.value).root;
}

export function valuesOf(
  release: Release,
  { fileAt, originAt, memo }: Pick<RunView, 'fileAt' | 'originAt' | 'memo'>,
): Values {
  const ofFile = (path: string, mount: FieldPath, kind: ValuesLayer['kind']): ValuesLayer[] => {
    const manifests = fileAt(path)?.manifests.map(({ manifest }) => manifest) ?? [];
    // Helm merges the documents of a file, as it does files.
    const maps = manifests.filter(({ root }) => root?.kind === 'map');
    const layers = (maps.length > 0 ? maps : manifests.slice(0, 1)).map((document) => ({
      root: document.root,
      text: document.text,
      mount,
      origin: { document, path: [] },
      kind,
    }));
    return kind === 'defaults' ? layers.reverse() : layers;
  };
  const inline = (source: InlineValues | Parameter, text: string): Omit<ValuesLayer, 'mount' | 'kind'> => ({
    root: memo.once(parseInline, source),
    text,
    origin: source.address && originAt(source.address),
  });
  const defaults = `${release.parts[0]?.folder ?? ''}/${DEFAULTS_FILE}`;
  const given = release.values.flatMap((source, index): ValuesLayer[] => {
    if (!('file' in source)) return [{ ...inline(source, source.text), mount: [], kind: 'given' }];
    const isDefaults = source.file === defaults;
    return isDefaults && index === 0 && !release.dropsDefaults
      ? []
      : ofFile(source.file, [], isDefaults ? 'defaults' : 'given');
  });
  const parameters = PARAMETER_FLAGS.flatMap((flag) => release.parameters.filter((one) => one.flag === flag)).map(
    (one): ValuesLayer => ({ ...inline(one, one.value), mount: pathOfParameter(one.name), kind: 'parameter' }),
  );
  return new Values(
    [
      ...[...given, ...parameters].reverse(),
      ...release.parts
        .slice(release.dropsDefaults ? 1 : 0)
        .flatMap(({ folder, keys }) =>
          folder === undefined ? [] : ofFile(`${folder}/${DEFAULTS_FILE}`, keys, 'defaults'),
        ),
    ],
    memo,
  );
}
