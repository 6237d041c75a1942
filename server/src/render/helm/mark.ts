// The markers of a release go into an extra values file that overrides all others. They show which value reaches which
// field, and Helm's order of precedence then gives the file that sets the value.
import { getOrCreate, uniqueBy } from '../../base/collections';
import { SIDES } from '../../kubernetes/objects/amount';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { toYaml } from '../../syntax/edit/emit';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { isNull, resolveScalar } from '../../syntax/parse/scalars';
import { Data, withValueAt } from '../data';
import { MarkerAllocator, sizeKindOf, type Markers } from '../markers';
import type { FileView } from '../renderer';
import { pathOfParameter, type Release } from './release';
import { readValues, type Values, type ValuesLayer } from './values';

/** The resources that a block may lack, each with a sample value that gives its marker a unit. */
const SAMPLE_VALUES = { cpu: '1m', memory: '1Mi' };

/** Returns a copy of a release in which a marker replaces every size, and fills each request or limit that is absent. */
export function markRelease(release: Release, files: FileView): { release: Release; markers: Markers } {
  const values = readValues(release, { ...files, resolveAddress: () => undefined });
  const marking = new MarkerAllocator();
  const dataByLayer = new Map<ValuesLayer, Data>();
  const onCommandLine = new Map<string, string>();
  let data: unknown = {};
  const write = (path: FieldPath, marker: string | number): void => {
    const listDepth = path.findIndex((key) => typeof key === 'number');
    const listPath = path.slice(0, listDepth);
    // A list is replaced whole, so the marker goes into a copy of it.
    if (listDepth >= 0 && !new Data(data).get(...listPath).present) {
      const layer = values.lookUp(listPath)?.layer;
      const whole = layer && getOrCreate(dataByLayer, layer, () => new Data(plainDataIn(layer.text)));
      const list = whole?.get(...listPath.slice(layer?.mount.length));
      if (!list?.present) return;
      data = withValueAt(data, listPath, list.value);
    }
    data = withValueAt(data, path, marker);
  };
  const sizes = values.layers.flatMap((layer) => values.listSizes(layer));
  for (const { kind, path } of uniqueBy(sizes, (size) => size.path.join('\0'))) {
    const written = values.lookUp(path);
    if (!written || isCutOff(values, path.slice(0, -1))) continue;
    const { node, layer } = written;
    if (kind === 'block') {
      for (const [absent, sample] of listAbsent(values, path)) write(absent, marking.mark('quantity', absent, sample));
    } else if (node.kind === 'scalar' && sizeKindOf(node, path)) {
      const marker = marking.mark(kind, path, node.text);
      if (layer.kind === 'parameter') onCommandLine.set(path.join('\0'), marker);
      else write(path, resolveScalar(node).type === 'number' ? Number(marker) : marker);
    }
  }
  const parameters = release.parameters.map((parameter) => {
    const marker = onCommandLine.get(pathOfParameter(parameter.name).join('\0'));
    return marker === undefined
      ? parameter
      : { ...parameter, value: parameter.value.startsWith('"') ? `"${marker}"` : marker };
  });
  return {
    release: { ...release, parameters, values: [...release.values, { text: toYaml(data), address: undefined }] },
    markers: marking.markers,
  };
}

/** Whether a scalar has replaced a map along a path, which a marker would restore. A null block does not count. */
function isCutOff(values: Values, path: FieldPath): boolean {
  return path.some((key, index) => {
    const node = values.lookUp(path.slice(0, index + 1))?.node;
    const isPartOfBlock = SIDES.some((side) => side === key) || (node && sizeKindOf(node, [key]) === 'block');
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
