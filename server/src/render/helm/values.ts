// Works out which file, inline values or command-line parameter of a release sets each value.
import { getOrCreate, groupBy, startsWith, uniqueBy } from '../../base/collections';
import type { Memo } from '../../base/memo';
import { SIDES } from '../../kubernetes/objects/amount';
import { childOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import { parse } from '../../syntax/parse/parse';
import { isNull, resolveScalar } from '../../syntax/parse/scalars';
import { parsePlainData, toYaml } from '../../syntax/plain-data';
import { getNode, listEntriesOnPath, type TreeNode } from '../../syntax/tree';
import { Data, setValueAt } from '../data';
import { findSizeFields, getSizeKind, MarkerAllocator, type Markers, type SizeField } from '../markers';
import { PARAMETER_FLAGS, type InlineValues, type Parameter } from '../release-values';
import type { FileView, RunView } from '../renderer';
import { ResolvedSourceMap, type PassedValue } from '../source-map';
import { DEFAULTS_FILE, parseParameterName, type Release } from './release';

/** One source of values: a document of a values file, inline values, or a parameter. */
export interface ValuesLayer {
  readonly root: TreeNode | undefined;
  readonly text: string;
  /** The path in the release's values at which `root` is merged in. */
  readonly mount: FieldPath;
  /** The place where `root` is written, if that is in the workspace. */
  readonly origin: Origin | undefined;
  readonly kind: 'parameter' | 'given' | 'defaults';
  /** Present if a template produced `root`. */
  readonly sourceMap?: ResolvedSourceMap | undefined;
  /** The layer whose template copies this one. The copy stands above that layer, so that it is the one to be edited. */
  readonly copiedBy?: ValuesLayer | undefined;
}

export interface WrittenValue {
  readonly layer: ValuesLayer;
  readonly node: TreeNode;
  readonly origin: Origin | undefined;
}

/** The layers of a release's values, highest precedence first. All paths start at the top of the release's values. */
export class Values {
  private quantitiesByEnding: ReadonlyMap<string, readonly SizeField[]> | undefined;

  constructor(
    readonly layers: readonly ValuesLayer[],
    private readonly memo: Memo,
  ) {}

  /** Lists the sizes that one layer sets, with their paths in the release's values. */
  listSizes({ root, mount, kind }: ValuesLayer): SizeField[] {
    if (!root) return [];
    if (kind !== 'parameter')
      return this.memo.once(findSizeFields, root).map((size) => ({ ...size, path: [...mount, ...size.path] }));
    const sizeKind = getSizeKind(root, mount);
    return sizeKind ? [{ kind: sizeKind, path: mount, node: root }] : [];
  }

  /** Lists the paths of the quantities that have the same last two keys as a path, such as `limits.cpu`. */
  listQuantitiesEndingLike(path: FieldPath): FieldPath[] {
    this.quantitiesByEnding ??= groupBy(
      this.layers.flatMap((layer) => this.listSizes(layer)).filter(({ kind }) => kind === 'quantity'),
      (size) => size.path.slice(-2).join('\0'),
    );
    return this.quantitiesByEnding.get(path.slice(-2).join('\0'))?.map((size) => size.path) ?? [];
  }

  /** Lists the layers that set a path, highest precedence first. A layer with a list on the path hides the rest. */
  listWritten(path: FieldPath): WrittenValue[] {
    const written: WrittenValue[] = [];
    for (const layer of this.layers) {
      if (!startsWith(path, layer.mount)) continue;
      const rest = path.slice(layer.mount.length);
      const node = getNode(layer.root, rest);
      if (node) written.push({ layer, node, origin: this.findPlace(layer, path) });
      if (listEntriesOnPath(layer.root, rest).some(({ value }) => value.kind === 'list')) break;
    }
    return written;
  }

  lookUp(path: FieldPath): WrittenValue | undefined {
    return this.listWritten(path)[0];
  }

  /** Returns the place where a layer sets a path, or would set it. */
  findPlace({ origin, mount, kind, sourceMap }: ValuesLayer, path: FieldPath): Origin | undefined {
    const isReached = startsWith(path, mount) && (kind !== 'parameter' || path.length === mount.length);
    if (!isReached) return undefined;
    const rest = path.slice(mount.length);
    return sourceMap ? sourceMap.findPlace(origin, rest) : origin && childOrigin(origin, ...rest);
  }

  /** Lists the values from which a template computes the value at a path. */
  listOperands(path: FieldPath): Origin[] {
    return this.listWritten(path).flatMap(
      ({ layer: { sourceMap, mount } }) => sourceMap?.listOperands(path.slice(mount.length)) ?? [],
    );
  }
}

type InlineSource = InlineValues | Parameter | PassedValue;

function parseInline(source: InlineSource): Pick<ValuesLayer, 'root' | 'text'> {
  const text = 'text' in source ? source.text : source.value;
  return { root: text === undefined ? undefined : parse(text).root, text: text ?? '' };
}

/** Returns the layer of inline values or of a parameter, followed by the layers of what its template copies. */
function readInline(
  source: InlineSource,
  position: Pick<ValuesLayer, 'mount' | 'kind' | 'copiedBy'>,
  run: Pick<RunView, 'memo'> & Partial<RunView>,
): ValuesLayer[] {
  const [{ address, sourceMap }, { memo, resolveAddress }] = [source, run];
  const layer = { ...memo.once(parseInline, source), ...position, origin: address && resolveAddress?.(address) };
  if (!sourceMap || !resolveAddress) return [layer];
  const mapped = { ...layer, sourceMap: new ResolvedSourceMap(sourceMap, resolveAddress) };
  const copies = sourceMap.passed.flatMap((passed) => {
    const copy = getNode(layer.root, passed.mount);
    const kind = copy?.kind === 'scalar' && !isNull(copy) ? 'parameter' : 'given';
    return readInline(passed, { mount: [...position.mount, ...passed.mount], kind, copiedBy: mapped }, run);
  });
  return [mapped, ...copies];
}

/** Without `resolveAddress`, inline values and parameters have no origin. */
export function readValues(release: Release, sources: Pick<RunView, 'getFile' | 'memo'> & Partial<RunView>): Values {
  const { getFile, memo } = sources;
  const readFile = (path: string, mount: FieldPath, kind: ValuesLayer['kind']): ValuesLayer[] => {
    const manifests = getFile(path)?.manifests.map(({ manifest }) => manifest) ?? [];
    // Helm merges the documents of one file in the same way as separate files.
    const maps = manifests.filter(({ root }) => root?.kind === 'map');
    const documents = maps.length > 0 ? maps : manifests.slice(0, 1);
    const layers = documents.map((document) => ({
      root: document.root,
      text: document.text,
      mount,
      kind,
      origin: { document, path: [] },
    }));
    return kind === 'defaults' ? layers.reverse() : layers;
  };
  const defaults = `${release.parts[0]?.folder ?? ''}/${DEFAULTS_FILE}`;
  const givenLayers = release.values.flatMap((source, index): ValuesLayer[] => {
    if (!('file' in source)) return readInline(source, { mount: [], kind: 'given' }, sources);
    // Listing the chart's own values.yaml first changes nothing, since `chartDefaults` has it anyway.
    const isDefaults = source.file === defaults;
    return isDefaults && index === 0 && !release.dropsDefaults
      ? []
      : readFile(source.file, [], isDefaults ? 'defaults' : 'given');
  });
  const parameters = PARAMETER_FLAGS.flatMap((flag) =>
    release.parameters.filter((parameter) => parameter.flag === flag),
  ).flatMap((parameter) =>
    readInline(parameter, { mount: parseParameterName(parameter.name), kind: 'parameter' }, sources),
  );
  const chartDefaults = release.parts
    .slice(release.dropsDefaults ? 1 : 0)
    .flatMap(({ folder, keys }) =>
      folder === undefined ? [] : readFile(`${folder}/${DEFAULTS_FILE}`, keys, 'defaults'),
    );
  return new Values([...[...givenLayers, ...parameters].reverse(), ...chartDefaults], memo);
}

/** The resources that a block may lack, each with a sample value that gives its marker a unit. */
const SAMPLE_VALUES = { cpu: '1m', memory: '1Mi' };

/** Returns a copy of a release with a marker, a unique number, for every size and every absent request or limit. */
export function markRelease(release: Release, files: FileView): { release: Release; markers: Markers } {
  const values = readValues(release, files);
  const marking = new MarkerAllocator();
  const dataByLayer = new Map<ValuesLayer, Data>();
  const onCommandLine = new Map<string, string>();
  let markerData: unknown = {};
  const write = (path: FieldPath, marker: string | number): void => {
    const listDepth = path.findIndex((key) => typeof key === 'number');
    const listPath = path.slice(0, listDepth);
    // A list is replaced whole, so the marker goes into a copy of it.
    if (listDepth >= 0 && !new Data(markerData).get(...listPath).present) {
      const layer = values.lookUp(listPath)?.layer;
      const whole = layer && getOrCreate(dataByLayer, layer, () => new Data(parsePlainData(layer.text)));
      const list = whole?.get(...listPath.slice(layer?.mount.length));
      if (!list?.present) return;
      markerData = setValueAt(markerData, listPath, list.value);
    }
    markerData = setValueAt(markerData, path, marker);
  };
  const sizes = values.layers.flatMap((layer) => values.listSizes(layer));
  for (const { kind, path } of uniqueBy(sizes, (size) => size.path.join('\0'))) {
    const written = values.lookUp(path);
    if (!written || isCutOff(values, path.slice(0, -1))) continue;
    const { node, layer } = written;
    if (kind === 'block') {
      for (const [absent, sample] of listAbsent(values, path)) write(absent, marking.mark('quantity', absent, sample));
    } else if (node.kind === 'scalar' && getSizeKind(node, path)) {
      const marker = marking.mark(kind, path, node.text);
      if (layer.kind === 'parameter') onCommandLine.set(path.join('\0'), marker);
      else write(path, resolveScalar(node).type === 'number' ? Number(marker) : marker);
    }
  }
  const parameters = release.parameters.map((parameter) => {
    const marker = onCommandLine.get(parseParameterName(parameter.name).join('\0'));
    return marker === undefined
      ? parameter
      : { ...parameter, value: parameter.value.startsWith('"') ? `"${marker}"` : marker };
  });
  // The markers override all other values, and Helm's order of precedence then gives the file that sets each size.
  const markedValues = [...release.values, { text: toYaml(markerData), address: undefined }];
  return { release: { ...release, parameters, values: markedValues }, markers: marking.markers };
}

/** Whether a scalar has replaced a map along a path, which a marker would restore. A null block does not count. */
function isCutOff(values: Values, path: FieldPath): boolean {
  return path.some((key, index) => {
    const node = values.lookUp(path.slice(0, index + 1))?.node;
    const isPartOfBlock = SIDES.some((side) => side === key) || (node && getSizeKind(node, [key]) === 'block');
    return node?.kind === 'scalar' && !(isPartOfBlock && isNull(node));
  });
}

/** Lists the requests and limits that a `resources` block lacks, each with a sample value. */
function* listAbsent(values: Values, block: FieldPath): Generator<[FieldPath, string]> {
  for (const side of SIDES) {
    if (isCutOff(values, [...block, side])) continue;
    for (const [resource, text] of Object.entries(SAMPLE_VALUES)) {
      const node = values.lookUp([...block, side, resource])?.node;
      if (!node || isNull(node)) yield [[...block, side, resource], text];
    }
  }
}
