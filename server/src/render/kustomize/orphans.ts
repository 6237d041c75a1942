// Without a remote base, a patch for one of its objects would fail the build, and so hide all that is local.
import { resolveFrom } from '../../base/paths';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { documentsIn } from '../../syntax/scan/split';
import { Data } from '../data';
import type { FileView } from '../renderer';
import type { Kustomization } from './kustomization';

type Files = Pick<FileView, 'fileAt' | 'textOf'>;
type IsHere = (kind: string | undefined, name: string | undefined) => boolean;

const SCALED_KINDS = ['Deployment', 'StatefulSet', 'ReplicaSet', 'ReplicationController'];
const GENERATORS = [
  ['configMapGenerator', 'ConfigMap'],
  ['secretGenerator', 'Secret'],
] as const;

/** A kustomization that builds even where the objects that it speaks of are not here. */
export function withoutOrphans(
  written: Record<string, unknown>,
  own: Kustomization,
  closure: readonly Kustomization[],
  files: Files,
): Record<string, unknown> {
  const items = (key: string): Data[] => new Data(written).get(key).items();
  const read = (path: string | undefined): string =>
    (path === undefined ? undefined : files.textOf(resolveFrom(own.folder, path))) ?? '';
  const reached = reachedBy(own, closure);
  // Generators run before components do.
  const earlier = reached.filter(
    (one) => one !== own && (!one.component || (own.component && closure.indexOf(one) < closure.indexOf(own))),
  );
  const [isHere, isMadeEarlier] = [finderIn(reached, reached, files), finderIn(reached, earlier, files)];
  const refersHere = (object: Data): boolean => isHere(object.get('kind').string(), object.get('name').string());

  const patches = [...items('patchesStrategicMerge'), ...items('patches')].flatMap((entry) => {
    const text = entry.string();
    const patch = text === undefined ? entry : new Data({ [/[\n{]/.test(text) ? 'patch' : 'path']: text });
    return withTargets(patch, patch.get('patch').string() ?? read(patch.get('path').string()));
  });
  const replacements = items('replacements').flatMap((entry) => {
    const inFile = new Data(plainDataIn(read(entry.get('path').string())));
    return Array.isArray(inFile.value) ? inFile.items() : [inFile.present ? inFile : entry];
  });
  const lists = {
    patchesStrategicMerge: [],
    replicas: [],
    patches: [...patches, ...items('replicas').map(asPatch)],
    replacements: replacements.filter((one) => refersHere(one.get('source'))).map(({ value }) => value),
    vars: items('vars')
      .filter((one) => refersHere(one.get('objref')))
      .map(({ value }) => value),
  };
  // A generator that would merge into an object of the remote base makes its own instead.
  const generators = GENERATORS.map(([key, kind]): [string, unknown[]] => [
    key,
    items(key).map((one) =>
      isMadeEarlier(kind, one.get('name').string()) ? one.value : { ...(one.value as object), behavior: 'create' },
    ),
  ]);
  const changed = [...Object.entries(lists), ...generators].filter(([key, list]) => key in written || list.length > 0);
  return { ...written, ...Object.fromEntries(changed) };
}

/** Kustomize lets a patch match nothing only if it has a target. One that cannot be read is left for it to report. */
function withTargets(entry: Data, text: string): unknown[] {
  if (entry.get('target').present) return [entry.value];
  const patches = [...documentsIn(text)].flatMap(({ start, end }) => {
    const patch = text.slice(start, end).replace(/^---.*\n/, '');
    if (!/^\s*[^\s#]/m.test(patch)) return [];
    const object = new Data(plainDataIn(patch));
    const target = {
      group: /^(.*)\//.exec(object.get('apiVersion').string() ?? '')?.[1],
      kind: object.get('kind').string(),
      name: asPattern(object.get('metadata', 'name').string()),
      namespace: asPattern(object.get('metadata', 'namespace').string()),
    };
    return [{ patch, target, options: entry.get('options').value }];
  });
  return patches.length > 0 && patches.every(({ target }) => target.kind && target.name) ? patches : [entry.value];
}

function asPatch(replicas: Data): object {
  return {
    target: { kind: `(${SCALED_KINDS.join('|')})`, name: asPattern(replicas.get('name').string()) },
    patch: JSON.stringify([{ op: 'add', path: '/spec/replicas', value: replicas.get('count').value }]),
  };
}

function asPattern(name: string | undefined): string | undefined {
  return name?.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}

/** A component works on the objects of whatever includes it. */
function reachedBy(own: Kustomization, closure: readonly Kustomization[]): readonly Kustomization[] {
  if (own.component) return closure;
  const reached = new Set([own]);
  for (const { resources } of reached) for (const one of closure) if (resources.includes(one.folder)) reached.add(one);
  return [...reached];
}

/** Looks among the objects that some kustomizations list, and those that `generating` generate. */
function finderIn(listing: readonly Kustomization[], generating: readonly Kustomization[], files: Files): IsHere {
  const textOf = ({ file }: Kustomization): string => files.textOf(file) ?? '';
  const objects = [
    ...listing
      .flatMap(({ resources }) => resources)
      .flatMap((path) => files.fileAt(path)?.manifests.flatMap(({ manifest }) => manifest.objects) ?? []),
    ...generating.flatMap((one) => {
      const written = new Data(plainDataIn(textOf(one)));
      return GENERATORS.flatMap(([key, kind]) =>
        written
          .get(key)
          .items()
          .map((generator) => ({ kind, name: generator.get('name').string() })),
      );
    }),
  ];
  const mayBeRenamed = listing.slice(1).some((one) => /\bname(?:Prefix|Suffix):/.test(textOf(one)));
  return (kind, name) =>
    objects.some(
      (one) =>
        (kind ?? one.kind) === one.kind &&
        (name === undefined || name === one.name || (mayBeRenamed && name.includes(one.name ?? '\0'))),
    );
}
