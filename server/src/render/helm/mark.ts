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
import type { FileView } from '../renderer';
import { ReleaseTemplates } from './references';
import { pathOfParameter, type Release } from './release';
import { valuesOf, type Values, type ValuesLayer } from './values';

/** What a block may lack, each with the unit of its marker. */
const USUAL_VALUES = { cpu: '1m', memory: '1Mi' };

/** Returns a copy of a release in which a marker replaces every size, and fills every gap that a fix might fill. */
export function withMarkers(release: Release, files: FileView): { release: Release; markers: Markers } {
  const values = valuesOf(release, { ...files, originAt: () => undefined });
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
  const absent: [path: FieldPath, sample: string][] = [];
  const sizes = values.layers.flatMap((layer) => values.listSizes(layer));
  for (const { kind, path } of uniqueBy(sizes, (size) => size.path.join('\0'))) {
    const written = values.lookUp(path);
    if (!written || isCutOff(values, path.slice(0, -1))) continue;
    const { node, layer } = written;
    if (kind === 'block') absent.push(...absentFrom(values, path));
    else if (node.kind === 'scalar' && sizeKindOf(node, path)) {
      const marker = marking.mark(kind, path, node.text);
      if (layer.kind === 'parameter') onCommandLine.set(path.join('\0'), marker);
      else write(path, resolveScalar(node).type === 'number' ? Number(marker) : marker);
    }
  }
  const referenced = new ReleaseTemplates(release.parts, files).listReferencedPaths();
  for (const path of uniqueBy(referenced, (keys) => keys.join('\0')))
    absent.push(...listAbsentAtReference(values, path));
  for (const [path, sample] of absent) write(path, marking.mark('quantity', path, sample));
  const parameters = release.parameters.map((one) => {
    const marker = onCommandLine.get(pathOfParameter(one.name).join('\0'));
    return marker === undefined ? one : { ...one, value: one.value.startsWith('"') ? `"${marker}"` : marker };
  });
  return {
    release: { ...release, parameters, values: [...release.values, { text: toYaml(data), address: undefined }] },
    markers: marking.markers,
  };
}

/** Lists where to mark a `resources` block that no values file has, or the annotations of a pod, for a fix to extend. */
function listAbsentAtReference(values: Values, path: FieldPath): [FieldPath, string][] {
  const key = String(path.at(-1));
  if (key !== 'resources' && !/^podAnnotations$/i.test(key)) return [];
  // Creating the enclosing map could enable a part of the chart.
  if (path.length > 1 && values.lookUp(path.slice(0, -1))?.node.kind !== 'map') return [];
  const node = values.lookUp(path)?.node;
  if (key === 'resources') return node ? [] : [...absentFrom(values, path)];
  return !node || isNull(node) || node.kind === 'map' ? [[[...path, 'kube-headroom-marker'], '1m']] : [];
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
