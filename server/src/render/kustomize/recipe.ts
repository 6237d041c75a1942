import { uniqueBy } from '../../base/collections';
import type { Memo } from '../../base/memo';
import { isInside, nameOf, relativeTo } from '../../base/paths';
import type { SourceFile } from '../../manifest/source-file';
import { applySplices } from '../../syntax/edit/changes';
import { toYaml } from '../../syntax/edit/emit';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { Data, isMap } from '../data';
import { unfetched, unsupported } from '../gap';
import { CHART_FILE } from '../helm/chart';
import { toStagedPath, type Recipe, type RenderDestination, type StagedFile } from '../job';
import { MarkerAllocator, sizesIn } from '../markers';
import { FETCHED_MARK } from '../remotes';
import type { FileView, Renderable } from '../renderer';
import { buildCommands, type Build } from './build';
import { mayBeFolder, type Import } from './kustomization';
import { getImportPath, getRelativePath, localizeImports, removeOrphans } from './rewrite';

const COPIES_SECRET = /\b(?:source|objref)["']?:[^]*\bkind["']?:\s*["']?Secret\b/;

/** Builds in place if the files on disk are right as they are, and otherwise from copies in the staging folder. */
export function createKustomizeRecipe(
  build: Renderable<Build>,
  files: FileView,
  { kubernetesVersion }: RenderDestination,
  isMarked: boolean,
): Recipe {
  const { folder, sources, data, settings } = build;
  const { closure, added, generated, allowsOutsideFiles, keepsSecrets } = settings;
  const [url] = closure.flatMap(({ pluginUrls }) => pluginUrls);
  if (url !== undefined) {
    const gap = unsupported(`a generator or a transformer reads ${url}, and rendering never uses the network`);
    return { steps: [], stage: [], gaps: [gap] };
  }
  const imports = closure.flatMap((included) => included.imports);
  const gaps = imports.flatMap((imported) =>
    imported.remote && !isAvailable(imported, files) ? unfetched(imported.remote) : [],
  );
  const inflates = imports.some(({ home }) => home !== undefined);
  const flags = [
    ...(inflates ? ['--enable-helm'] : []),
    // Kustomize has the flag since 5.3.
    ...(inflates && kubernetesVersion ? [`--helm-kube-version=${kubernetesVersion}`] : []),
    ...(allowsOutsideFiles ? ['--load-restrictor=LoadRestrictionsNone'] : []),
  ];
  const common = {
    gaps,
    helpers: inflates ? ['helm'] : [],
    secrets: keepsSecrets ? ('needed' as const) : undefined,
    takesSecrets: takesSecrets(settings, files),
  };
  const inputs = [...sources.files, ...data.files, ...[...sources.folders, ...data.folders].flatMap(files.filesIn)];
  if (!added && !generated && !isMarked && imports.length === 0 && !inputs.some(files.needsStaging))
    return { ...common, steps: [{ commands: buildCommands(folder, flags) }], stage: [] };

  const marking = isMarked ? new MarkerAllocator() : undefined;
  const stage = listStagedFiles(build, [...new Set(inputs)], files, marking);
  return {
    ...common,
    steps: [{ commands: buildCommands(toStagedPath(folder), flags) }],
    stage,
    markers: marking?.markers,
  };
}

/** Whether an import is on disk: fetched, mapped to a local folder, or already in Kustomize's chart home. */
function isAvailable({ home, copy }: Import, { exists }: FileView): boolean {
  return (
    copy === undefined || exists(`${copy}/${FETCHED_MARK}`) || (home !== undefined && exists(`${home}/${CHART_FILE}`))
  );
}

/** Lists the copies of a build's inputs, with markers put in and with its kustomizations rewritten to work offline. */
function listStagedFiles(
  { folder, settings: { closure, added, generated } }: Renderable<Build>,
  inputs: readonly string[],
  files: FileView,
  marking: MarkerAllocator | undefined,
): StagedFile[] {
  const imports = closure.flatMap((included) => included.imports);
  const isOnDisk = (imported: Import): boolean => isAvailable(imported, files);
  const isPartial = imports.some((imported) => imported.remote && !isOnDisk(imported));
  const texts = new Map<string, string>();
  for (const path of inputs) {
    const source = path.includes('/templates/') ? undefined : files.getFile(path);
    if (marking && source?.manifests.length) texts.set(path, markFile(source, marking, files.memo));
  }
  const remoteFiles = new Map(
    closure.flatMap((included) =>
      included.imports
        .filter((file) => file.remote?.type === 'file' && isOnDisk(file))
        .map((file) => [getImportPath(file, included), file.path ?? ''] as const),
    ),
  );
  const textOf = (place: string): string => {
    const path = remoteFiles.get(place) ?? place;
    return texts.get(path) ?? files.textOf(path) ?? '';
  };
  const isListed = (path: string): boolean =>
    mayBeFolder(path) || /apiVersion[^]*kind|kind[^]*apiVersion/.test(textOf(path));
  for (const [position, included] of closure.entries()) {
    const isRoot = position === 0;
    if (!(isRoot && (added ?? generated)) && included.imports.length === 0 && !included.realFolder && !isPartial)
      continue;
    const written =
      isRoot && generated
        ? { resources: generated.filter(isListed).map((path) => getRelativePath(folder, path)) }
        : plainDataIn(textOf(included.file));
    if (!isMap(written)) continue;
    let edited = localizeImports(written, included, isOnDisk);
    if (isRoot && added) edited = addFields(edited, added.fields);
    if (isPartial) edited = removeOrphans(edited, included, closure, { ...files, textOf });
    texts.set(included.file, toYaml(edited));
  }
  const stage: StagedFile[] = [
    ...inputs.filter(files.exists).map((path) => ({ path: toStagedPath(path), from: path })),
    ...imports.flatMap(({ home, path }) =>
      home === undefined || path === undefined || files.exists(`${home}/${CHART_FILE}`)
        ? []
        : files.filesIn(path).map((from) => ({ path: toStagedPath(`${home}/${relativeTo(path, from)}`), from })),
    ),
    ...[...remoteFiles].map(([place, from]) =>
      texts.has(from) ? { path: toStagedPath(place), text: textOf(from) } : { path: toStagedPath(place), from },
    ),
    ...[...texts].map(([path, text]) => ({ path: toStagedPath(path), text })),
  ];
  // Kustomize has no flag to skip a chart's schema, which may refer to others on the network.
  const homes = imports.flatMap(({ home }) => (home === undefined ? [] : toStagedPath(home)));
  return stage.filter(
    ({ path }) => nameOf(path) !== 'values.schema.json' || !homes.some((home) => isInside(path, home)),
  );
}

/** Whether a Secret's values may reach any object, by substitution into `added` or through a replacement. */
function takesSecrets({ closure, added, takesSecrets: isSubstituted }: Build, files: FileView): boolean {
  if (added && isSubstituted) return true;
  return closure.some(({ file, inputs }) =>
    [file, ...inputs].some((path) => COPIES_SECRET.test(files.textOf(path) ?? '')),
  );
}

/** Adds a deployer's fields as `kustomize edit` would: lists grow, maps are merged, and scalars are replaced. */
function addFields(
  written: Record<string, unknown>,
  fields: Readonly<Record<string, unknown>>,
): Record<string, unknown> {
  const combined = Object.entries(fields).map(([key, value]): [string, unknown] => {
    const current = new Data(written).get(key);
    if (Array.isArray(value)) return [key, [...current.items().map((item) => item.value), ...(value as unknown[])]];
    return [key, isMap(value) && isMap(current.value) ? { ...current.value, ...value } : value];
  });
  return { ...written, ...Object.fromEntries(combined) };
}

/** Returns a file's text with markers for its sizes. A marker's source is its file, document index and path. */
function markFile({ path: file, text, manifests }: SourceFile, marking: MarkerAllocator, memo: Memo): string {
  const splices = manifests.flatMap(({ manifest, offset, index }) =>
    uniqueBy(manifest.root ? memo.once(sizesIn, manifest.root) : [], ({ node }) => node).flatMap(
      ({ kind, path, node }) => {
        const start = node.kind === 'scalar' ? manifest.text.indexOf(node.text, node.start) : -1;
        if (kind === 'block' || node.kind !== 'scalar' || start < 0 || start >= node.end) return [];
        const marker = marking.mark(kind, [file, index, ...path], node.text);
        return [{ start: offset + start, end: offset + start + node.text.length, text: marker }];
      },
    ),
  );
  return applySplices(
    text,
    splices.sort((left, right) => left.start - right.start),
  );
}
