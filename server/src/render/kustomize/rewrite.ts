// Rewrites a kustomization so that Kustomize finds everything in the staging folder and downloads nothing.
import { getBaseName, isInside, resolveFrom, toRelativePath } from '../../base/paths';
import { parsePlainData } from '../../syntax/plain-data';
import { splitDocuments } from '../../syntax/scan/split';
import { Data, isMap } from '../data';
import { CHART_FILE } from '../helm/release';
import { toStagedPath } from '../job';
import { FETCHED_MARK } from '../remotes';
import type { FileView } from '../renderer';
import { formatChartEntry, isChartField, type Import, type Kustomization } from './kustomization';

/** The content of a kustomization file, as plain data. */
type Fields = Readonly<Record<string, unknown>>;
type Files = Pick<FileView, 'exists' | 'getFile' | 'getText'>;

/** Replaces a value that refers to an import which is not on disk. */
const MISSING = Symbol('missing');

/** Whether an import is fetched, mapped to a local folder, or already in Kustomize's chart home. */
export function isOnDisk({ home, copy }: Import, { exists }: Files): boolean {
  return copy === undefined || exists(`${copy}/${FETCHED_MARK}`) || (!!home && exists(`${home}/${CHART_FILE}`));
}

/** Adds a deployer's fields as `kustomize edit` would: lists grow, maps are merged, and scalars are replaced. */
export function addFields(written: Fields, fields: Fields): Fields {
  const combined = Object.entries(fields).map(([key, value]): [string, unknown] => {
    const current = new Data(written).get(key);
    if (Array.isArray(value)) return [key, [...current.items().map((item) => item.value), ...(value as unknown[])]];
    return [key, isMap(value) && isMap(current.value) ? { ...current.value, ...value } : value];
  });
  return { ...written, ...Object.fromEntries(combined) };
}

/** Returns the path at which a build finds an import. Kustomize reads files only from the kustomization's folder. */
export function getImportPath(imported: Import, { folder, imports }: Kustomization): string {
  return imported.remote?.type === 'file'
    ? `${folder}/.remote-${imports.indexOf(imported) + 1}.yaml`
    : (imported.path ?? '');
}

/** Points each import at its local copy. Entries that need a missing import are dropped, so that the rest builds. */
export function localizeImports(written: Fields, kustomization: Kustomization, files: Files): Fields {
  const { folder, realFolder, imports } = kustomization;
  const isMissing = (entry: string): boolean =>
    imports.some((imported) => imported.entry === entry && !isOnDisk(imported, files));
  const replaceEntry = (entry: string): string | typeof MISSING => {
    // The staging folder has no links, so a path that leaves a linked folder must lead to the real folder.
    if (realFolder !== undefined && /^(?:\.\/)*\.\.(?:\/|$)/.test(entry))
      return getRelativePath(folder, resolveFrom(realFolder, entry));
    if (isMissing(entry)) return MISSING;
    const imported = imports.find((candidate) => candidate.entry === entry && candidate.home === undefined);
    return imported ? getRelativePath(folder, getImportPath(imported, kustomization)) : entry;
  };
  // A generator's file may be written `key=address`. Otherwise its key is its name, which must not change.
  const replaceFile = (file: string): string | typeof MISSING => {
    const [, key, entry = file] = /^([\w.-]+)=(.*)$/.exec(file) ?? [];
    const path = replaceEntry(entry);
    return path === MISSING ? path : path === entry ? file : `${key ?? getBaseName(entry)}=${path}`;
  };
  const replace = (value: unknown, key: string): unknown => {
    if (typeof value === 'string') return key === 'files' ? replaceFile(value) : replaceEntry(value);
    if (Array.isArray(value)) {
      const items = value.map((item) => replace(item, key));
      // A generator still creates its object without some of its files, but a chart would get the wrong values.
      return key === 'additionalvaluesfiles' && items.includes(MISSING) ? MISSING : items.filter(isPresent);
    }
    if (!isMap(value) || key === 'valuesinline') return value;
    const members = Object.entries(value).map(([name, member]) => [name, replace(member, name.toLowerCase())]);
    return members.every(([, member]) => isPresent(member)) ? Object.fromEntries(members) : MISSING;
  };
  const fields = Object.entries(written).map(([key, value]): [string, unknown] => {
    const hasCharts = isChartField(key) && Array.isArray(value);
    const kept = hasCharts ? value.filter((_, index) => !isMissing(formatChartEntry(key, index))) : value;
    return [key, replace(kept, key.toLowerCase())];
  });
  // Kustomize rejects an empty kustomization, so `metadata` is added in case every entry was dropped.
  return {
    ...Object.fromEntries(fields.filter(([, value]) => isPresent(value))),
    ...(imports.length > 0 && { metadata: written.metadata ?? { name: 'staged' } }),
  };
}

function isPresent(value: unknown): boolean {
  return value !== MISSING;
}

/** Returns a relative path that is valid in the staging folder, where even another drive is a folder. */
export function getRelativePath(folder: string, path: string): string {
  const relative = toRelativePath(toStagedPath(folder), toStagedPath(path));
  // Without a leading dot, Kustomize could take a folder such as github.com/shop for a URL.
  return relative.startsWith('../') ? relative : `./${relative}`;
}

/** Resolves a kustomization's paths as Kustomize does behind a symbolic link: `..` starts from the real folder. */
export function resolveFromRealFolder(written: Kustomization, realFolder: string | undefined): Kustomization {
  if (realFolder === undefined) return written;
  const { folder, imports } = written;
  const resolve = (path: string): string =>
    isInside(path, folder) ? path : resolveFrom(realFolder, getRelativePath(folder, path));
  return {
    ...written,
    realFolder,
    resources: written.resources.map(resolve),
    patches: written.patches.map(resolve),
    targetedPatches: written.targetedPatches.map(resolve),
    inputs: written.inputs.map(resolve),
    dataFiles: written.dataFiles.map(resolve),
    valuesFiles: written.valuesFiles.map(resolve),
    imports: imports.map((imported) =>
      imported.home === undefined ? imported : { ...imported, home: resolve(imported.home) },
    ),
  };
}

type Closure = readonly Kustomization[];
type ObjectTest = (kind: string | undefined, name: string | undefined) => boolean;

const SCALED_KINDS = ['Deployment', 'StatefulSet', 'ReplicaSet', 'ReplicationController'];
const GENERATORS = [
  ['configMapGenerator', 'ConfigMap'],
  ['secretGenerator', 'Secret'],
] as const;

/** Adapts what refers to the objects of a missing remote base, which would otherwise fail the whole build. */
export function removeOrphans(written: Fields, current: Kustomization, closure: Closure, files: Files): Fields {
  const items = (key: string): Data[] => new Data(written).get(key).items();
  const read = (path: string | undefined): string =>
    (path === undefined ? undefined : files.getText(resolveFrom(current.folder, path))) ?? '';
  const reached = listVisible(current, closure);
  // Generators run before components do.
  const earlier = reached.filter(
    (included) =>
      included !== current &&
      (!included.component || (current.component && closure.indexOf(included) < closure.indexOf(current))),
  );
  const exists = createObjectTest(reached, reached, files);
  const isGeneratedEarlier = createObjectTest(reached, earlier, files);
  const keepResolvable = (list: readonly Data[], key: string): unknown[] =>
    list.flatMap((item) =>
      exists(item.get(key, 'kind').string(), item.get(key, 'name').string()) ? [item.value] : [],
    );

  const patches = [...items('patchesStrategicMerge'), ...items('patches')].flatMap((entry) => {
    const text = entry.string();
    const patch = text === undefined ? entry : new Data({ [/[\n{]/.test(text) ? 'patch' : 'path']: text });
    return addTargets(patch, patch.get('patch').string() ?? read(patch.get('path').string()));
  });
  const replacements = items('replacements').flatMap((entry) => {
    const inFile = new Data(parsePlainData(read(entry.get('path').string())));
    return Array.isArray(inFile.value) ? inFile.items() : [inFile.present ? inFile : entry];
  });
  const lists = {
    patchesStrategicMerge: [],
    replicas: [],
    patches: [...patches, ...items('replicas').map(toReplicaPatch)],
    replacements: keepResolvable(replacements, 'source'),
    vars: keepResolvable(items('vars'), 'objref'),
  };
  // A generator that would merge into an object of the remote base creates that object instead.
  const generators = GENERATORS.map(([key, kind]): [string, unknown[]] => [
    key,
    items(key).map((item) =>
      isGeneratedEarlier(kind, item.get('name').string())
        ? item.value
        : { ...(item.value as object), behavior: 'create' },
    ),
  ]);
  const changed = [...Object.entries(lists), ...generators].filter(([key, list]) => key in written || list.length > 0);
  return { ...written, ...Object.fromEntries(changed) };
}

/** Gives a patch a target, as only then may it match nothing. An unreadable patch is left for Kustomize to report. */
function addTargets(entry: Data, text: string): unknown[] {
  if (entry.get('target').present) return [entry.value];
  const patches = [...splitDocuments(text)].flatMap(({ start, end }) => {
    const patch = text.slice(start, end).replace(/^---.*\n/, '');
    if (!/^\s*[^\s#]/m.test(patch)) return [];
    const object = new Data(parsePlainData(patch));
    const target = {
      group: /^(.*)\//.exec(object.get('apiVersion').string() ?? '')?.[1],
      kind: object.get('kind').string(),
      name: escapePattern(object.get('metadata', 'name').string()),
      namespace: escapePattern(object.get('metadata', 'namespace').string()),
    };
    return [{ patch, target, options: entry.get('options').value }];
  });
  return patches.length > 0 && patches.every(({ target }) => target.kind && target.name) ? patches : [entry.value];
}

function toReplicaPatch(replicas: Data): object {
  return {
    target: { kind: `(${SCALED_KINDS.join('|')})`, name: escapePattern(replicas.get('name').string()) },
    patch: JSON.stringify([{ op: 'add', path: '/spec/replicas', value: replicas.get('count').value }]),
  };
}

function escapePattern(name: string | undefined): string | undefined {
  return name?.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}

/** Lists the kustomizations whose objects a kustomization sees. A component sees those of whatever includes it. */
function listVisible(current: Kustomization, closure: readonly Kustomization[]): readonly Kustomization[] {
  if (current.component) return closure;
  const reached = new Set([current]);
  for (const { resources } of reached)
    for (const included of closure) if (resources.includes(included.folder)) reached.add(included);
  return [...reached];
}

/** Returns a test for whether `listing` lists an object, or `generating` generates it. */
function createObjectTest(listing: Closure, generating: Closure, files: Files): ObjectTest {
  const readText = ({ file }: Kustomization): string => files.getText(file) ?? '';
  const objects = [
    ...listing
      .flatMap(({ resources }) => resources)
      .flatMap((path) => files.getFile(path)?.manifests.flatMap(({ manifest }) => manifest.objects) ?? []),
    ...generating.flatMap((included) => {
      const written = new Data(parsePlainData(readText(included)));
      return GENERATORS.flatMap(([key, kind]) => {
        const generators = written.get(key).items();
        return generators.map((generator) => ({ kind, name: generator.get('name').string() }));
      });
    }),
  ];
  const mayBeRenamed = listing.slice(1).some((included) => /\bname(?:Prefix|Suffix):/.test(readText(included)));
  return (kind, name) =>
    objects.some(
      (object) =>
        (kind ?? object.kind) === object.kind &&
        (name === undefined || name === object.name || (mayBeRenamed && name.includes(object.name ?? '\0'))),
    );
}
