// Whether a chart could read a value at all, under other values than today's. In doubt, it could.
import { getOrCreate, startsWith } from '../../base/collections';
import type { FieldPath } from '../../kubernetes/objects/origin';
import type { FileView } from '../renderer';
import { referencesIn } from './references';
import type { Release } from './release';
import type { Values, ValuesLayer } from './values';

interface Reads {
  readonly paths: readonly FieldPath[];
  /** Those of its own templates. */
  readonly own: readonly FieldPath[];
  /** Those whose whole value is passed on, to a variable, a helper or the output. */
  readonly passed: readonly FieldPath[];
  /** Of all the templates, with the brackets in `(.a).b` left out. */
  readonly text: string;
  /** The values are used as a whole, or by templates that are out of view. */
  readonly isOpaque: boolean;
}

/** Charts are shared by many releases, so each text is read once. */
const readsByView = new WeakMap<FileView, Map<string, Reads>>();

interface Reading {
  readonly release: Release;
  readonly values: Values;
  readonly files: FileView;
  /** A marker that comes out in a Secret is not seen. */
  readonly hasSecrets: boolean;
}

export function mayBeRead(
  path: FieldPath,
  layer: ValuesLayer,
  { release: { parts }, values, files, hasSecrets }: Reading,
): boolean {
  const isDeclared = values.writtenAt(path).some((one) => one.layer.kind === 'defaults' && one.layer !== layer);
  const isGlobal = path[0] === 'global';
  return parts.some(({ keys, folder, isInView }) => {
    if (!isGlobal && !startsWith(path, keys)) return false;
    if (!isInView || folder === undefined) return true;
    const own = isGlobal ? path : path.slice(keys.length);
    const { paths, passed, text, isOpaque } = readsIn(folder, parts, files);
    // A packaged library may be handed all the values.
    const isHandedOn = isOpaque || parts.some((part) => !part.isInView);
    const chain = `.${own.join('.')}`;
    return (
      paths.some((read) => startsWith(read, own)) ||
      passed.some((read) => startsWith(own, read)) ||
      (isHandedOn && isDeclared) ||
      (isOpaque && (hasSecrets || includesChain(text, chain))) ||
      // A value may be a template itself.
      values.layers.some((one) => includesChain(one.text, `.Values${chain}`))
    );
  });
}

/** Whether any template of a release has the last key of a path as a field or in quotes. */
export function isKeyNamed(path: FieldPath, { parts }: Release, files: FileView): boolean {
  const key = String(path.at(-1));
  return parts.some(({ folder, keys }) => {
    if (folder === undefined || !startsWith(path, keys)) return false;
    return new RegExp(`[."]${key.replace(/\W/g, '\\$&')}\\b`).test(readsIn(folder, parts, files).text);
  });
}

function readsIn(folder: string, parts: Release['parts'], files: FileView): Reads {
  const byFolder = getOrCreate(readsByView, files, () => new Map<string, Reads>());
  return getOrCreate(byFolder, folder, () => {
    // A helper of any chart in the release may be given this chart's values.
    const texts = parts
      .flatMap((part) => (part.folder === undefined ? [] : files.filesIn(`${part.folder}/templates`)))
      .filter((path) => path.startsWith(`${folder}/templates/`) || /\/templates\/(?:.*\/)?_[^/]*$/.test(path))
      .map((path) => files.textOf(path) ?? '');
    const references = [...new Set(texts)].flatMap((text) =>
      referencesIn(text).map(({ path, start }) => ({ path, action: text.slice(text.lastIndexOf('{{', start), start) })),
    );
    const indexed = texts.flatMap((text) =>
      [...text.matchAll(/\b(?:index|get) \$?\.Values((?: "[^"]+")+)/g)].map(([, keys = '']) =>
        keys.slice(2, -1).split('" "'),
      ),
    );
    const passed = references.filter(
      ({ action }) => !/^\{\{-?\s*(?:else )?if\b/.test(action) && !/^\{\{-?\s*with\s+\$?$/.test(action),
    );
    const own = files.filesIn(`${folder}/templates`).flatMap((path) => referencesIn(files.textOf(path) ?? ''));
    const text = texts.join('\n');
    return {
      text: text.replaceAll(').', '.'),
      isOpaque: /\.Values\b(?!\.)|\btpl\b.*\.Files\b|\.Files\b.*\btpl\b/.test(text),
      own: own.map(({ path }) => path),
      paths: [...references.map(({ path }) => path), ...indexed],
      passed: [...passed.map(({ path }) => path), ...indexed],
    };
  });
}

/** The values that the templates name, also those of parts that are switched off. */
export function listPathsRead({ parts }: Release, files: FileView): FieldPath[] {
  return parts.flatMap(({ folder, keys }) =>
    (folder === undefined ? [] : readsIn(folder, parts, files).own).map((path) => [...keys, ...path]),
  );
}

/** `.replica` is not in `.replicas`. */
function includesChain(text: string, chain: string): boolean {
  return text
    .split(chain)
    .slice(1)
    .some((rest) => !/^\w/.test(rest));
}
