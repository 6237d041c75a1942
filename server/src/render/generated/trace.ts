// Traces a field of a generated object to its template and, where an action fills the field, on to the input.
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { childOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { isNull } from '../../syntax/parse/scalars';
import { getEntryEnd, getNode, getScalarText, listEntriesOnPath, type TreeNode } from '../../syntax/tree';
import type { Renderable, RunView } from '../renderer';
import {
  exactTrace,
  findNode,
  findObjectAt,
  followField,
  getSoleItem,
  inexactTrace,
  isSameLiteral,
  type Trace,
  type Tracer,
} from '../trace';
import type { Generation } from './generation';

interface MountedInputs {
  readonly mount: FieldPath;
  readonly origin: Origin;
}

const ACTION = /<<.*?>>/g;
/** Matches the fields that follow `inputs`, a variable or the dot, or else a quoted key, as `get` and `index` take. */
const REFERENCE = /(?:\.[\p{L}_][\p{L}\d_]*)+|"([\w-]+)"/gu;
/** The lines after a key that hold nothing but actions, such as `<<- toYaml inputs.resources | nindent 8 >>`. */
const ACTION_LINES = /^(?:\s*<<.*>>)*/;
/** An input belongs to one set of objects, so it ranks as more specific than the template that all sets share. */
const LAYERS = { input: 0, template: 1 };
const MAX_DEPTH = 12;

export function createGeneratedTracer({ settings }: Renderable<Generation>, run: RunView): Tracer {
  const inputs = settings.inputs.flatMap(({ mount, address }) => {
    const origin = run.resolveAddress(address);
    return origin ? { mount, origin } : [];
  });
  return (rendered, path) => {
    const address = settings.objects[run.output?.findManifest(rendered)?.index ?? -1]?.address;
    const [holder, object] = [address && run.resolveAddress(address), findObjectAt(rendered, path)];
    const template = holder && object && findTemplate(holder, object);
    if (!template) return holder && inexactTrace(holder);
    const { origin, node, reachable } = followField({ origin: template }, object, path);
    const value = getNode(rendered.root, path);
    const actions = listActionsAt(origin);
    if (actions.length > 0) return traceToInput(inputs, actions, rendered, path) ?? inexactTrace(origin);
    // In a template with branches, the tree holds only the last of equal keys.
    const isSetHere = value?.kind !== 'scalar' || run.isStale || isSameLiteral(node, value);
    if (!reachable || !isSetHere) return inexactTrace(origin);
    return { ...exactTrace(origin, LAYERS.template), suppliers: value ? [] : [origin] };
  };
}

/** Picks an object's template from a list of them, by its kind and then by the fixed parts of its name. */
function findTemplate(holder: Origin, { kind, name = '' }: KubernetesObject): Origin | undefined {
  const list = findNode(holder);
  if (list?.kind !== 'list') return list?.kind === 'map' ? holder : undefined;
  const ofKind = [...list.entries.values()].filter(({ value }) => getScalarText(value, ['kind']) === kind);
  const listFixedParts = (node: TreeNode): string[] => (getScalarText(node, ['metadata', 'name']) ?? '').split(ACTION);
  const [best] = ofKind
    .map(({ key, value }) => ({ key, parts: listFixedParts(value) }))
    .filter(({ parts }) => (parts.length > 1 ? parts.every((part) => name.includes(part)) : parts[0] === name))
    .sort((left, right) => right.parts.join('').length - left.parts.join('').length);
  return best && childOrigin(holder, best.key);
}

/** Returns the actions that supply a field: in its own value, or in that of the deepest key on the way to it. */
function listActionsAt({ document, path }: Origin): string[] {
  const { root, text } = document as Manifest;
  const entries = listEntriesOnPath(root, path);
  const entry = entries.at(-1);
  if (!entry) return [];
  const { value } = entry;
  if (value.kind === 'scalar' && !isNull(value)) return value.text.match(ACTION) ?? [];
  if (value.kind !== 'scalar' && entries.length === path.length) return [];
  const following = ACTION_LINES.exec(text.slice(getEntryEnd(entry)).replace(/^:/, ''))?.[0] ?? '';
  return (following.match(ACTION) ?? []).filter((action) => !/^<<-?\s*(?:end|else|if|range|with)\b/.test(action));
}

/** Finds the input that the actions name and that has the rendered value. A computed value has no such input. */
function traceToInput(
  inputs: readonly MountedInputs[],
  actions: readonly string[],
  rendered: Manifest,
  path: FieldPath,
): Trace | undefined {
  const references = actions.flatMap((action) =>
    [...action.matchAll(REFERENCE)].map(([fields, key]) => (key === undefined ? fields.split('.').slice(1) : [key])),
  );
  // An action may supply a whole map, so the field may lie at any depth below the input that it names.
  const candidates = references.flatMap((keys) =>
    inputs.flatMap(({ mount, origin }) =>
      findEndingWith(origin, mount, keys).flatMap((named) =>
        [...path.keys(), path.length].map((depth) => ({ named, place: childOrigin(named, ...path.slice(depth)) })),
      ),
    ),
  );
  const value = getNode(rendered.root, path);
  const hasValue = ({ place }: { place: Origin }): boolean =>
    value?.kind === 'scalar' ? isSameLiteral(findNode(place), value) : !!value && findNode(place)?.kind === value.kind;
  const distinct = new Map(candidates.filter(hasValue).map(({ place }) => [place.path.join('\0'), place]));
  const place = getSoleItem([...distinct.values()]);
  if (place) return exactTrace(place, LAYERS.input);
  if (value) {
    const named = candidates.find((candidate) => findNode(candidate.named)?.kind === 'scalar')?.named;
    return named && inexactTrace(named, { places: [named] });
  }
  // An absent field belongs in the input that supplies the map around it.
  const parent = path.length > 0 ? traceToInput(inputs, actions, rendered, path.slice(0, -1)) : undefined;
  const absent = parent?.exact ? childOrigin(parent.origin, ...path.slice(-1)) : undefined;
  return absent && { ...exactTrace(absent, LAYERS.input), suppliers: [absent] };
}

/** Lists the inputs whose path ends with some keys. A reference inside `range` or `with` has only the last ones. */
function findEndingWith(origin: Origin, seenAt: FieldPath, keys: readonly string[]): Origin[] {
  const node = findNode(origin);
  if (keys.every((key, index) => key === seenAt.at(index - keys.length))) return [origin];
  if (!node || node.kind === 'scalar' || seenAt.length > MAX_DEPTH) return [];
  return [...node.entries.keys()].flatMap((key) => findEndingWith(childOrigin(origin, key), [...seenAt, key], keys));
}
