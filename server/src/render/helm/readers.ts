// Whether a chart could read a value at all, under other values than today's. In doubt, it could.
import { getOrCreate, startsWith } from '../../base/collections';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { BLOCK_KEY } from '../markers';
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
}

/** Charts are shared by many releases, so each text is read once. */
const readsByView = new WeakMap<FileView, Map<string, Reads>>();

export function mayBeRead(
  path: FieldPath,
  layer: ValuesLayer,
  { release: { parts }, values, files }: { release: Release; values: Values; files: FileView },
): boolean {
  if (values.writtenAt(path).some((one) => one.layer.kind === 'defaults' && one.layer !== layer)) return true;
  const isGlobal = path[0] === 'global';
  return parts.some(({ keys, folder, isInView }) => {
    if (!isGlobal && !startsWith(path, keys)) return false;
    if (!isInView || folder === undefined) return true;
    const own = isGlobal ? path : path.slice(keys.length);
    const { paths, passed } = readsIn(folder, parts, files);
    return paths.some((read) => startsWith(read, own)) || passed.some((read) => startsWith(own, read));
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
    return {
      own: own.map(({ path }) => path),
      paths: [...references.map(({ path }) => path), ...indexed],
      passed: [...passed.map(({ path }) => path), ...indexed],
    };
  });
}

/** The blocks that the templates name, also those of parts that are switched off. */
export function blocksReadBy({ parts }: Release, files: FileView): FieldPath[] {
  return parts.flatMap(({ folder, keys }) =>
    (folder === undefined ? [] : readsIn(folder, parts, files).own)
      .filter((path) => BLOCK_KEY.test(String(path.at(-1))))
      .map((path) => [...keys, ...path]),
  );
}
