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
  const { closure: kustomizations, allowsOutsideFiles, keepsSecrets } = settings;
  const [url] = kustomizations.flatMap(({ pluginUrls }) => pluginUrls);
  if (url !== undefined) {
    const gap = unsupportedGap(
      `a generator or a transformer reads ${url}, but network access is disabled during rendering`,
    );
    return { steps: [], stage: [], gaps: [gap] };
  }
  const imports = kustomizations.flatMap((kustomization) => kustomization.imports);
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
    takesSecrets: mayCopySecretValues(settings, files),
  };
  const inputs = [...sources.files, ...data.files, ...[...sources.folders, ...data.folders].flatMap(files.listFiles)];
  const isChangedByDeployer = (settings.added ?? settings.generated) !== undefined;
  if (!isChangedByDeployer && !isMarked && imports.length === 0 && !inputs.some(files.needsStaging))
    return { ...common, steps: [{ commands: buildCommands(folder, flags) }], stage: [] };

  const marking = isMarked ? new MarkerAllocator() : undefined;
  const stage = listStagedFiles(build, [...new Set(inputs)], files, marking);
  const steps = [{ commands: buildCommands(toStagedPath(folder), flags) }];
  return { ...common, steps, stage, markers: marking?.markers };
}

/** Lists the copies that the build reads in the staging folder. A later entry replaces an earlier one with its path. */
function listStagedFiles(
  build: Renderable<Build>,
  inputs: readonly string[],
  files: FileView,
  marking: MarkerAllocator | undefined,
): StagedFile[] {
  const kustomizations = build.settings.closure;
  const changedTexts = new Map<string, string>();
  for (const path of inputs) {
    // Helm templates are not YAML, so they get no markers.
    const source = path.includes('/templates/') ? undefined : files.getFile(path);
    if (marking && source?.manifests.length) changedTexts.set(path, markFile(source, marking, files.memo));
  }
  // A fetched remote file lies in the cache, and is staged at the path from which its kustomization imports it.
  const cachePaths = new Map(
    kustomizations.flatMap((kustomization) =>
      kustomization.imports
        .filter((file) => file.remote?.type === 'file' && isOnDisk(file, files))
        .map((file) => [getImportPath(file, kustomization), file.path ?? ''] as const),
    ),
  );
  const getText = (importPath: string): string => {
    const path = cachePaths.get(importPath) ?? importPath;
    return changedTexts.get(path) ?? files.getText(path) ?? '';
  };
  for (const [path, text] of rewriteKustomizations(build, files, getText)) changedTexts.set(path, text);

  // Each fetched chart is copied to the folder in which Kustomize looks for it, unless it is vendored there.
  const charts = kustomizations
    .flatMap(({ imports }) => imports)
    .flatMap(({ home, path }) => (home === undefined ? [] : { chartFolder: home, path }));
  const copies: StagedFile[] = [
    ...inputs.filter(files.exists).map((path) => ({ path, from: path })),
    ...charts.flatMap(({ chartFolder, path }) =>
      path === undefined || files.exists(`${chartFolder}/${CHART_FILE}`)
        ? []
        : files.listFiles(path).map((from) => ({ path: `${chartFolder}/${relativeTo(path, from)}`, from })),
    ),
    ...[...cachePaths].map(([path, from]) => (changedTexts.has(from) ? { path, text: getText(from) } : { path, from })),
    ...[...changedTexts].map(([path, text]) => ({ path, text })),
  ];
  // Kustomize has no flag to skip a chart's schema, which may refer to others on the network.
  const isChartSchema = (path: string): boolean =>
    getBaseName(path) === 'values.schema.json' && charts.some(({ chartFolder }) => isInside(path, chartFolder));
  return copies.filter(({ path }) => !isChartSchema(path)).map((copy) => ({ ...copy, path: toStagedPath(copy.path) }));
}

/** Yields the path and the new text of each kustomization that must change for the build to work offline. */
function* rewriteKustomizations(
  { folder, settings }: Renderable<Build>,
  files: FileView,
  getText: (path: string) => string,
): Generator<[path: string, text: string]> {
  const { closure: kustomizations, added: deployerPatch, generated: generatedResources } = settings;
  const lacksRemote = kustomizations.some(({ imports }) =>
    imports.some((imported) => imported.remote && !isOnDisk(imported, files)),
  );
  const looksLikeResource = (path: string): boolean =>
    mayBeFolder(path) || /apiVersion[^]*kind|kind[^]*apiVersion/.test(getText(path));
  for (const [position, kustomization] of kustomizations.entries()) {
    const isRoot = position === 0;
    const isChangedByDeployer = isRoot && (deployerPatch ?? generatedResources) !== undefined;
    // `realFolder` is set for a kustomization that is reached through a symbolic link.
    if (!isChangedByDeployer && kustomization.imports.length === 0 && !kustomization.realFolder && !lacksRemote)
      continue;
    const written =
      isRoot && generatedResources
        ? { resources: generatedResources.filter(looksLikeResource).map((path) => getRelativePath(folder, path)) }
        : parsePlainData(getText(kustomization.file));
    if (!isMap(written)) continue;
    let edited = localizeImports(written, kustomization, files);
    if (isRoot && deployerPatch) edited = addFields(edited, deployerPatch.fields);
    // A patch for an object of a missing remote base would fail the whole build.
    if (lacksRemote) edited = removeOrphans(edited, kustomization, kustomizations, { ...files, getText });
    yield [kustomization.file, toYaml(edited)];
  }
}

/** Whether a Secret's values may reach any object, by substitution into a deployer's patch or through a replacement. */
function mayCopySecretValues({ closure, added, takesSecrets: isSubstituted }: Build, files: FileView): boolean {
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
