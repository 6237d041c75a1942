import { ancestorsOf, isInside, relativeTo, sharedFolder } from '../../base/paths';
import { toYaml } from '../../syntax/edit/emit';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { Data, isMap } from '../data';
import { unfetched } from '../gap';
import { CHART_FILE } from '../helm/chart';
import { STAGE, staged, type Recipe, type StagedFile } from '../job';
import { Marking } from '../markers';
import { FETCHED_MARK } from '../remotes';
import type { FileView, Renderable } from '../renderer';
import { buildCommands, type Build } from './build';
import { mayBeFolder, type Import, type Kustomization } from './kustomization';
import { markedText } from './mark';
import { withoutOrphans } from './orphans';

export function kustomizeRecipe(
  { folder, sources, data, settings }: Renderable<Build>,
  files: FileView,
  _namespace: string | undefined,
  isMarked: boolean,
): Recipe {
  const { closure, added, generated, isByFlux } = settings;
  const imports = closure.flatMap((one) => one.imports);
  const isAtHand = ({ home, copy }: Import): boolean =>
    copy === undefined ||
    files.exists(`${copy}/${FETCHED_MARK}`) ||
    (home !== undefined && files.exists(`${home}/${CHART_FILE}`));
  const gaps = imports.flatMap((one) => (one.remote && !isAtHand(one) ? unfetched(one.remote) : []));
  const inflates = imports.some(({ home }) => home !== undefined);
  const flags = [
    ...(inflates ? ['--enable-helm'] : []),
    ...(isByFlux ? ['--load-restrictor=LoadRestrictionsNone'] : []),
  ];
  const common = { gaps, helpers: inflates ? ['helm'] : [], secrets: isByFlux ? ('needed' as const) : undefined };
  const inputs = [...sources.files, ...data.files, ...[...sources.folders, ...data.folders].flatMap(files.filesIn)];
  if (!added && !generated && !isMarked && imports.length === 0 && !inputs.some(files.isUnsaved))
    return { ...common, steps: [{ commands: buildCommands(folder, flags) }], stage: [] };

  const marking = new Marking();
  const texts = new Map(
    (isMarked ? [...new Set(inputs)] : []).flatMap((path) => {
      const source = path.includes('/templates/') ? undefined : files.fileAt(path);
      return source?.manifests.length ? [[path, markedText(source, marking)] as const] : [];
    }),
  );
  const textOf = (path: string): string => texts.get(path) ?? files.textOf(path) ?? '';
  const isListed = (path: string): boolean =>
    mayBeFolder(path) || /apiVersion[^]*kind|kind[^]*apiVersion/.test(textOf(path));
  for (const [position, one] of closure.entries()) {
    const isRoot = position === 0;
    if (!(isRoot && (added ?? generated)) && one.imports.length === 0 && gaps.length === 0) continue;
    const written =
      isRoot && generated
        ? { resources: generated.filter(isListed).map((path) => pathFrom(folder, path)) }
        : plainDataIn(textOf(one.file));
    if (!isMap(written)) continue;
    let edited = withImports(written, one, isAtHand);
    if (isRoot && added) edited = withAdded(edited, added.fields);
    if (gaps.length > 0) edited = withoutOrphans(edited, one, closure, { ...files, textOf }, texts);
    texts.set(one.file, toYaml(edited));
  }
  const stage: StagedFile[] = [
    ...[...new Set(inputs)].filter(files.exists).map((path) => ({ path: staged(path), from: path })),
    ...imports.flatMap(({ home, path }) =>
      home === undefined || path === undefined || files.exists(`${home}/${CHART_FILE}`)
        ? []
        : files.filesIn(path).map((from) => ({ path: staged(`${home}/${relativeTo(path, from)}`), from })),
    ),
    ...[...texts].map(([path, text]) => ({ path: staged(path), text })),
  ];
  const steps = [{ commands: buildCommands(staged(folder), flags) }];
  return { ...common, steps, stage, markers: isMarked ? marking.markers : undefined };
}

/** Each import becomes its copy, or is left out so that the rest can be built. */
function withImports(
  written: Record<string, unknown>,
  { folder, imports }: Kustomization,
  isAtHand: (one: Import) => boolean,
): Record<string, unknown> {
  const inPlaceOf = (item: unknown, entry: unknown): unknown[] => {
    const one = imports.find((other) => other.entry === entry);
    if (!one) return [item];
    if (!isAtHand(one)) return [];
    return [one.home === undefined ? pathFrom(folder, one.path ?? '') : item];
  };
  const lists = Object.entries(written).map(([key, value]): [string, unknown] => [
    key,
    Array.isArray(value)
      ? value.flatMap((item: unknown, index) => inPlaceOf(item, key === 'helmCharts' ? index : item))
      : value,
  ]);
  // Kustomize refuses a kustomization with nothing in it.
  return {
    ...Object.fromEntries(lists),
    ...(imports.length > 0 && { metadata: written.metadata ?? { name: 'staged' } }),
  };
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

/** A relative path that holds on the stage, where even another drive is a folder. */
function pathFrom(folder: string, path: string): string {
  const [from, to] = [staged(folder), staged(path)];
  const shared = sharedFolder(from, to) || STAGE;
  const ups = [...ancestorsOf(from)].filter((one) => one !== shared && isInside(one, shared));
  return `${'../'.repeat(ups.length) || './'}${relativeTo(shared, to)}`;
}
