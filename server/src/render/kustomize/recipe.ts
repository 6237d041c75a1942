import { isInside, nameOf, relativeTo } from '../../base/paths';
import { toYaml } from '../../syntax/edit/emit';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { Data, isMap } from '../data';
import { unfetched, unsupported } from '../gap';
import { CHART_FILE } from '../helm/chart';
import { staged, type Recipe, type RenderDestination, type StagedFile } from '../job';
import { Marking } from '../markers';
import { FETCHED_MARK } from '../remotes';
import type { FileView, Renderable } from '../renderer';
import { buildCommands, type Build } from './build';
import { pathFrom, placeOf, withImports } from './imports';
import { mayBeFolder, type Import } from './kustomization';
import { markedText } from './mark';
import { withoutOrphans } from './orphans';

const COPIES_SECRET = /\b(?:source|objref)["']?:[^]*\bkind["']?:\s*["']?Secret\b/;

export function kustomizeRecipe(
  { folder, sources, data, settings }: Renderable<Build>,
  files: FileView,
  { kubernetesVersion }: RenderDestination,
  isMarked: boolean,
): Recipe {
  const { closure, added, generated, allowsOutsideFiles, keepsSecrets } = settings;
  const [url] = closure.flatMap(({ pluginUrls }) => pluginUrls);
  if (url !== undefined) {
    const gap = unsupported(`a generator or a transformer reads ${url}, and rendering never uses the network`);
    return { steps: [], stage: [], gaps: [gap] };
  }
  const imports = closure.flatMap((one) => one.imports);
  const isAtHand = ({ home, copy }: Import): boolean =>
    copy === undefined ||
    files.exists(`${copy}/${FETCHED_MARK}`) ||
    (home !== undefined && files.exists(`${home}/${CHART_FILE}`));
  const gaps = imports.flatMap((one) => (one.remote && !isAtHand(one) ? unfetched(one.remote) : []));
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
  if (!added && !generated && !isMarked && imports.length === 0 && !inputs.some(files.needsStage))
    return { ...common, steps: [{ commands: buildCommands(folder, flags) }], stage: [] };

  const marking = new Marking();
  const texts = new Map(
    (isMarked ? [...new Set(inputs)] : []).flatMap((path) => {
      const source = path.includes('/templates/') ? undefined : files.fileAt(path);
      return source?.manifests.length ? [[path, markedText(source, marking, files.memo)] as const] : [];
    }),
  );
  const remoteFiles = new Map(
    closure.flatMap((one) =>
      one.imports
        .filter((file) => file.remote?.type === 'file' && isAtHand(file))
        .map((file) => [placeOf(file, one), file.path ?? ''] as const),
    ),
  );
  const textOf = (place: string): string => {
    const path = remoteFiles.get(place) ?? place;
    return texts.get(path) ?? files.textOf(path) ?? '';
  };
  const isListed = (path: string): boolean =>
    mayBeFolder(path) || /apiVersion[^]*kind|kind[^]*apiVersion/.test(textOf(path));
  for (const [position, one] of closure.entries()) {
    const isRoot = position === 0;
    if (!(isRoot && (added ?? generated)) && one.imports.length === 0 && !one.realFolder && gaps.length === 0) continue;
    const written =
      isRoot && generated
        ? { resources: generated.filter(isListed).map((path) => pathFrom(folder, path)) }
        : plainDataIn(textOf(one.file));
    if (!isMap(written)) continue;
    let edited = withImports(written, one, isAtHand);
    if (isRoot && added) edited = withAdded(edited, added.fields);
    if (gaps.length > 0) edited = withoutOrphans(edited, one, closure, { ...files, textOf });
    texts.set(one.file, toYaml(edited));
  }
  const stage: StagedFile[] = [
    ...[...new Set(inputs)].filter(files.exists).map((path) => ({ path: staged(path), from: path })),
    ...imports.flatMap(({ home, path }) =>
      home === undefined || path === undefined || files.exists(`${home}/${CHART_FILE}`)
        ? []
        : files.filesIn(path).map((from) => ({ path: staged(`${home}/${relativeTo(path, from)}`), from })),
    ),
    ...[...remoteFiles].map(([place, from]) =>
      texts.has(from) ? { path: staged(place), text: textOf(from) } : { path: staged(place), from },
    ),
    ...[...texts].map(([path, text]) => ({ path: staged(path), text })),
  ];
  const steps = [{ commands: buildCommands(staged(folder), flags) }];
  // Kustomize has no flag to skip a chart's schema, which may refer to others on the network.
  const homes = imports.flatMap(({ home }) => (home === undefined ? [] : staged(home)));
  const isSchema = ({ path }: StagedFile): boolean =>
    nameOf(path) === 'values.schema.json' && homes.some((home) => isInside(path, home));
  return {
    ...common,
    steps,
    stage: stage.filter((one) => !isSchema(one)),
    markers: isMarked ? marking.markers : undefined,
  };
}

/** A deployer's options may have a Secret's values put in, and a replacement may copy them to any object. */
function takesSecrets({ closure, added, takesSecrets: isSubstituted }: Build, files: FileView): boolean {
  if (added && isSubstituted) return true;
  return closure.some(({ file, inputs }) =>
    [file, ...inputs].some((path) => COPIES_SECRET.test(files.textOf(path) ?? '')),
  );
}

/** As `kustomize edit` would: a list grows, and anything else is replaced. */
function withAdded(
  written: Record<string, unknown>,
  fields: Readonly<Record<string, unknown>>,
): Record<string, unknown> {
  const combined = Object.entries(fields).map(([key, value]): [string, unknown] => {
    const own = new Data(written).get(key);
    if (Array.isArray(value)) return [key, [...own.items().map((item) => item.value), ...(value as unknown[])]];
    return [key, isMap(value) && isMap(own.value) ? { ...own.value, ...value } : value];
  });
  return { ...written, ...Object.fromEntries(combined) };
}
