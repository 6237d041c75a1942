import { uniqueBy } from '../../base/collections';
import type { Memo } from '../../base/memo';
import { getBaseName, isInside, relativeTo } from '../../base/paths';
import type { SourceFile } from '../../manifest/source-file';
import { applySplices } from '../../syntax/edit/changes';
import { parsePlainData, toYaml } from '../../syntax/plain-data';
import { isMap } from '../data';
import { unfetchedGap, unsupportedGap } from '../gap';
import { CHART_FILE } from '../helm/release';
import { toStagedPath, type Recipe, type RenderRequest, type StagedFile } from '../job';
import { findSizeFields, MarkerAllocator } from '../markers';
import type { FileView, Renderable } from '../renderer';
import { buildCommands, type Build } from './build';
import { mayBeFolder } from './kustomization';
import { addFields, getImportPath, getRelativePath, isOnDisk, localizeImports, removeOrphans } from './rewrite';

/** Matches a replacement or a var that may take its value from a Secret. */
const COPIES_SECRET = /\b(?:source|objref)["']?:[^]*\bkind["']?:\s*["']?Secret\b/;

/** Builds in place if the files on disk are right as they are, and otherwise from copies in the staging folder. */
export function createKustomizeRecipe(build: Renderable<Build>, files: FileView, request: RenderRequest): Recipe {
  const { kubernetesVersion, isMarked } = request;
  const { folder, sources, data, settings } = build;
  const { closure, added, generated, allowsOutsideFiles, keepsSecrets } = settings;
  const [url] = closure.flatMap(({ pluginUrls }) => pluginUrls);
  if (url !== undefined) {
    const gap = unsupportedGap(`a generator or a transformer reads ${url}, and rendering never uses the network`);
    return { steps: [], stage: [], gaps: [gap] };
  }
  const imports = closure.flatMap((included) => included.imports);
  const gaps = imports.flatMap((imported) =>
    imported.remote && !isOnDisk(imported, files) ? unfetchedGap(imported.remote) : [],
  );
  const inflatesCharts = imports.some(({ home }) => home !== undefined);
  const flags = [
    ...(inflatesCharts ? ['--enable-helm'] : []),
    // Kustomize has the flag since 5.3.
    ...(inflatesCharts && kubernetesVersion ? [`--helm-kube-version=${kubernetesVersion}`] : []),
    ...(allowsOutsideFiles ? ['--load-restrictor=LoadRestrictionsNone'] : []),
  ];
  const common = {
    gaps,
    helpers: inflatesCharts ? ['helm'] : [],
    secrets: keepsSecrets ? ('needed' as const) : undefined,
    takesSecrets: takesSecrets(settings, files),
  };
  const inputs = [...sources.files, ...data.files, ...[...sources.folders, ...data.folders].flatMap(files.listFiles)];
  if (!added && !generated && !isMarked && imports.length === 0 && !inputs.some(files.needsStaging))
    return { ...common, steps: [{ commands: buildCommands(folder, flags) }], stage: [] };

  const marking = isMarked ? new MarkerAllocator() : undefined;
  const stage = listStagedFiles(build, [...new Set(inputs)], files, marking);
  const steps = [{ commands: buildCommands(toStagedPath(folder), flags) }];
  return { ...common, steps, stage, markers: marking?.markers };
}

/** Lists the copies of a build's inputs, with markers put in and with its kustomizations rewritten to work offline. */
function listStagedFiles(
  { folder, settings: { closure, added, generated } }: Renderable<Build>,
  inputs: readonly string[],
  files: FileView,
  marking: MarkerAllocator | undefined,
): StagedFile[] {
  const imports = closure.flatMap((included) => included.imports);
  const isPartial = imports.some((imported) => imported.remote && !isOnDisk(imported, files));
  const texts = new Map<string, string>();
  for (const path of inputs) {
    const source = path.includes('/templates/') ? undefined : files.getFile(path);
    if (marking && source?.manifests.length) texts.set(path, markFile(source, marking, files.memo));
  }
  const remoteFiles = new Map(
    closure.flatMap((included) =>
      included.imports
        .filter((file) => file.remote?.type === 'file' && isOnDisk(file, files))
        .map((file) => [getImportPath(file, included), file.path ?? ''] as const),
    ),
  );
  const readText = (place: string): string => {
    const path = remoteFiles.get(place) ?? place;
    return texts.get(path) ?? files.getText(path) ?? '';
  };
  const isListed = (path: string): boolean =>
    mayBeFolder(path) || /apiVersion[^]*kind|kind[^]*apiVersion/.test(readText(path));
  for (const [position, included] of closure.entries()) {
    const isRoot = position === 0;
    // A kustomization is rewritten only if a deployer changes it, it has imports or is linked, or a remote is missing.
    if (!(isRoot && (added ?? generated)) && included.imports.length === 0 && !included.realFolder && !isPartial)
      continue;
    const written =
      isRoot && generated
        ? { resources: generated.filter(isListed).map((path) => getRelativePath(folder, path)) }
        : parsePlainData(readText(included.file));
    if (!isMap(written)) continue;
    let edited = localizeImports(written, included, files);
    if (isRoot && added) edited = addFields(edited, added.fields);
    if (isPartial) edited = removeOrphans(edited, included, closure, { ...files, getText: readText });
    texts.set(included.file, toYaml(edited));
  }
  const stage: StagedFile[] = [
    ...inputs.filter(files.exists).map((path) => ({ path: toStagedPath(path), from: path })),
    ...imports.flatMap(({ home, path }) =>
      home === undefined || path === undefined || files.exists(`${home}/${CHART_FILE}`)
        ? []
        : files.listFiles(path).map((from) => ({ path: toStagedPath(`${home}/${relativeTo(path, from)}`), from })),
    ),
    ...[...remoteFiles].map(([place, from]) =>
      texts.has(from) ? { path: toStagedPath(place), text: readText(from) } : { path: toStagedPath(place), from },
    ),
    ...[...texts].map(([path, text]) => ({ path: toStagedPath(path), text })),
  ];
  // Kustomize has no flag to skip a chart's schema, which may refer to others on the network.
  const homes = imports.flatMap(({ home }) => (home === undefined ? [] : toStagedPath(home)));
  return stage.filter(
    ({ path }) => getBaseName(path) !== 'values.schema.json' || !homes.some((home) => isInside(path, home)),
  );
}

/** Whether a Secret's values may reach any object, by substitution into `added` or through a replacement. */
function takesSecrets({ closure, added, takesSecrets: isSubstituted }: Build, files: FileView): boolean {
  if (added && isSubstituted) return true;
  return closure.some(({ file, inputs }) =>
    [file, ...inputs].some((path) => COPIES_SECRET.test(files.getText(path) ?? '')),
  );
}

/** Returns a file's text with markers for its sizes. A marker's source is its file, document index and path. */
function markFile({ path: file, text, manifests }: SourceFile, marking: MarkerAllocator, memo: Memo): string {
  const splices = manifests.flatMap(({ manifest, offset, index }) => {
    const sizes = manifest.root ? memo.once(findSizeFields, manifest.root) : [];
    return uniqueBy(sizes, ({ node }) => node).flatMap(({ kind, path, node }) => {
      const start = node.kind === 'scalar' ? manifest.text.indexOf(node.text, node.start) : -1;
      if (kind === 'block' || node.kind !== 'scalar' || start < 0 || start >= node.end) return [];
      const marker = marking.mark(kind, [file, index, ...path], node.text);
      return [{ start: offset + start, end: offset + start + node.text.length, text: marker }];
    });
  });
  splices.sort((left, right) => left.start - right.start);
  return applySplices(text, splices);
}
