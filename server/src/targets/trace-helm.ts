import type { KubernetesObject } from '../kubernetes/objects';
import { childOf, isSameOrigin, isWithin, type FieldPath, type Origin } from '../kubernetes/origin';
import type { Manifest } from '../manifest/manifest';
import { lineEnd, lineStart } from '../syntax/lines';
import { nodeAt, type TreeNode } from '../syntax/tree';
import { layersOf, lookUp, referencesIn, type FileLookup, type ValuesLayer, type ValuesReference } from './helm-values';
import type { Renderable } from './layout';
import { follow, isSameLiteral, objectAt, onlyOne, type SourceObject, type Tracer } from './trace';

/** How far before a reference the key that it fills may stand, as in `resources:` above a `toYaml`. */
const KEY_DISTANCE = 200;

interface Site {
  readonly rendered: Manifest;
  readonly object: KubernetesObject;
  readonly source: SourceObject | undefined;
  readonly layers: readonly ValuesLayer[];
  /** The part of the template that made the field: its container, or else all of it. */
  readonly text: string;
  /** Whether `text` can have made no other container. */
  readonly isOwn: boolean;
}

export function helmTracer(chart: Renderable, fileAt: FileLookup): Tracer {
  return (rendered, path) => {
    const template = `${chart.folder}/${/^# Source: [^/]+\/(.+?)\r?$/m.exec(rendered.text)?.[1] ?? ''}`;
    const file = fileAt(template);
    const manifests = file?.manifests.map(({ manifest }) => manifest) ?? [];
    const object = objectAt(rendered, path);
    const sources = manifests.flatMap((manifest) =>
      manifest.parts.filter(({ kind }) => kind === object?.kind).map((part) => ({ manifest, object: part })),
    );
    const source = sources.find((one) => one.object.name === object?.name) ?? sources[0];
    if (object) {
      const layers = layersOf(chart, template, fileAt);
      const site = { rendered, object, source, layers, ...narrow(source, rendered, object, path, file?.text ?? '') };
      const node = nodeAt(rendered.root, path);
      const origin = node?.kind === 'scalar' ? traceLiteral(site, path, node) : traceStructure(site, path);
      if (origin) return { origin, exact: true };
    }
    const document =
      source?.manifest ??
      manifests.find(({ root }) => root?.kind === 'map') ??
      fileAt(chart.file)?.manifests[0]?.manifest;
    return document && { origin: source?.object.origin ?? { document, path: [] }, exact: false };
  };
}

function narrow(
  source: SourceObject | undefined,
  rendered: Manifest,
  object: KubernetesObject,
  path: FieldPath,
  whole: string,
): Pick<Site, 'text' | 'isOwn'> {
  const containers = object.type === 'workload' ? (object.pod?.containers ?? []) : [];
  const container = containers.find(({ origin }) => isWithin({ document: rendered, path }, origin));
  const node = source && container && follow(source, rendered, object, container.origin.path).node;
  if (!source || !node) return { text: whole, isOwn: containers.length <= 1 };
  const { text, directives } = source.manifest;
  // The template lines after the container's last field still belong to it.
  const end = directives.reduce(
    (reached, line) => (line.start >= reached && text.slice(reached, line.start).trim() === '' ? line.end : reached),
    lineEnd(text, node.end),
  );
  return { text: text.slice(node.start, end), isOwn: true };
}

function traceLiteral(site: Site, path: FieldPath, node: TreeNode): Origin | undefined {
  const { source, rendered, object, layers } = site;
  const inTemplate = source && follow(source, rendered, object, path);
  if (inTemplate && isSameLiteral(inTemplate.node, node)) return inTemplate.origin;
  const referenced = throughReferences(site, path)
    .filter((found) => isSameLiteral(found.node, node))
    .map(({ origin }) => origin);
  if (referenced.length > 0) return onlyOne(unique(referenced));

  // The template may reach the value through a variable or a helper.
  const ending = path.slice(-2).join('\0');
  const anywhere = layers.flatMap(({ manifest, prefix }) =>
    manifest.values
      .filter(({ amount }) => amount.origin.path.slice(-2).join('\0') === ending)
      .flatMap(({ amount }) => lookUp(layers, amount.origin.path.slice(prefix.length)) ?? []),
  );
  return onlyOne(unique(anywhere.filter((found) => isSameLiteral(found.node, node)).map(({ origin }) => origin)));
}

/** A map, or a field that is absent. */
function traceStructure(site: Site, path: FieldPath): Origin | undefined {
  const { source, rendered, object, text, isOwn, layers } = site;
  const blockIndex = path.lastIndexOf('resources');
  const references =
    blockIndex < 0 ? [] : referencesIn(text).filter((reference) => /resources$/i.test(String(reference.path.at(-1))));
  if (references.length > 0) {
    const block = isOwn
      ? onlyOne(unique(references.flatMap((reference) => lookUp(layers, reference.path)?.origin ?? [])))
      : undefined;
    return block && childOf(block, ...path.slice(blockIndex + 1));
  }
  const inTemplate = source && follow(source, rendered, object, path);
  if (!inTemplate?.reachable) return undefined;
  // A template line could be what supplies, or withholds, an absent field.
  const isFixed = inTemplate.node !== undefined || (isOwn && !/^\s*\{\{/m.test(text) && !/resources:.*\{\{/.test(text));
  return isFixed ? inTemplate.origin : undefined;
}

/** What each reference would supply for the field, were it put in at the field or at a map above it. */
function throughReferences({ text, layers }: Site, path: FieldPath): { origin: Origin; node: TreeNode }[] {
  const fills = (reference: ValuesReference, key: string, isLeaf: boolean): boolean => {
    const around = isLeaf
      ? text.slice(lineStart(text, reference.start), reference.start)
      : text.slice(Math.max(0, reference.start - KEY_DISTANCE), reference.end + KEY_DISTANCE);
    return around.includes(`${key}:`);
  };
  return referencesIn(text).flatMap((reference) =>
    path.flatMap((key, index) =>
      fills(reference, String(key), index === path.length - 1)
        ? (lookUp(layers, [...reference.path, ...path.slice(index + 1)]) ?? [])
        : [],
    ),
  );
}

function unique(origins: readonly Origin[]): Origin[] {
  return origins.filter((origin, index) => origins.findIndex((other) => isSameOrigin(origin, other)) === index);
}
