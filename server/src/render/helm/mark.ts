// The markers for a release go in one more values file, over all the others. They show which value reaches which field,
// and Helm's order of precedence says which file that value is from.
import { getOrCreate, uniqueBy } from '../../base/collections';
import { SIDES } from '../../kubernetes/objects/amount';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { toYaml } from '../../syntax/edit/emit';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { isNull, resolveScalar } from '../../syntax/parse/scalars';
import { Data, withValueAt } from '../data';
import { Marking, sizeKindOf, type Markers } from '../markers';
import { pathOfParameter, type Release } from './release';
import type { Values, ValuesLayer } from './values';

/** What a block may lack, each with the unit of its marker. */
const USUAL_VALUES = { cpu: '1m', memory: '1Mi' };

/** Charts conventionally take the annotations of their pods under this key. */
const ANNOTATIONS_KEY = /^podAnnotations$/i;

/** `referenced` has the paths of the values that the templates refer to. */
export function withMarkers(
  release: Release,
  values: Values,
  referenced: readonly FieldPath[],
): { release: Release; markers: Markers } {
  const marking = new Marking();
  const plain = new Map<ValuesLayer, Data>();
  const onCommandLine = new Map<string, string>();
  let data: unknown = {};
  const write = (path: FieldPath, marker: string | number): void => {
    const listDepth = path.findIndex((key) => typeof key === 'number');
    const listPath = path.slice(0, listDepth);
    // A list is replaced whole, so the marker goes into a copy of it.
    if (listDepth >= 0 && !new Data(data).get(...listPath).present) {
      const layer = values.lookUp(listPath)?.layer;
      const whole = layer && getOrCreate(plain, layer, () => new Data(plainDataIn(layer.text)));
      const list = whole?.get(...listPath.slice(layer?.mount.length));
      if (!list?.present) return;
      data = withValueAt(data, listPath, list.value);
    }
    data = withValueAt(data, path, marker);
  };

  const markAbsent = (block: FieldPath): void => {
    for (const [absent, text] of absentFrom(values, block)) write(absent, marking.mark('quantity', absent, text));
  };

  const sizes = values.layers.flatMap((layer) => values.listSizes(layer));
  for (const { kind, path } of uniqueBy(sizes, (size) => size.path.join('\0'))) {
    const written = values.lookUp(path);
    if (!written || isCutOff(values, path.slice(0, -1))) continue;
    const { node, layer } = written;
    if (kind === 'block') {
      markAbsent(path);
    } else if (node.kind === 'scalar' && sizeKindOf(node, path)) {
      const marker = marking.mark(kind, path, node.text);
      if (layer.kind === 'parameter') onCommandLine.set(path.join('\0'), marker);
      else write(path, resolveScalar(node).type === 'number' ? Number(marker) : marker);
    }
  }
  // A fix may have to add a block or an annotation that no values file has yet.
  for (const path of uniqueBy(referenced, (keys) => keys.join('\0'))) {
    const key = String(path.at(-1));
    if (key !== 'resources' && !ANNOTATIONS_KEY.test(key)) continue;
    // Creating the enclosing map could enable a part of the chart.
    if (path.length > 1 && values.lookUp(path.slice(0, -1))?.node.kind !== 'map') continue;
    const node = values.lookUp(path)?.node;
    if (key === 'resources') {
      if (!node) markAbsent(path);
    } else if (!node || isNull(node) || node.kind === 'map') {
      const annotation = [...path, 'kube-headroom-marker'];
      write(annotation, marking.mark('quantity', annotation, '1m'));
    }
  }
  const parameters = release.parameters.map((one) => {
    const marker = onCommandLine.get(pathOfParameter(one.name).join('\0'));
    return marker === undefined ? one : { ...one, value: one.value.startsWith('"') ? `"${marker}"` : marker };
  });
  return {
    release: { ...release, parameters, values: [...release.values, { text: toYaml(data), address: undefined }] },
    markers: marking.markers,
  };
}

/** Whether a layer has removed something above a place, which a marker would bring back. A block may be emptied. */
function isCutOff(values: Values, path: FieldPath): boolean {
  return path.some((key, index) => {
    const node = values.lookUp(path.slice(0, index + 1))?.node;
    const isPartOfBlock = SIDES.some((side) => side === key) || (node && sizeKindOf(node, [key]) === 'block');
    return node?.kind === 'scalar' && !(isPartOfBlock && isNull(node));
  });
}

function* absentFrom(values: Values, block: FieldPath): Generator<[FieldPath, string]> {
  for (const side of SIDES) {
    if (isCutOff(values, [...block, side])) continue;
    for (const [resource, text] of Object.entries(USUAL_VALUES)) {
      const node = values.lookUp([...block, side, resource])?.node;
      if (!node || isNull(node)) yield [[...block, side, resource], text];
    }
  }
}
