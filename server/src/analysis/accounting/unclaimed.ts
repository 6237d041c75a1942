// The sizes that no known tool deploys. This is the default for a tool or a layout that is not recognised.
import { relativeTo } from '../../base/paths';
import { isOwnFile } from '../../config/reach';
import { plural } from '../../kubernetes/units';
import type { Manifest } from '../../manifest/manifest';
import { isForeignPath } from '../../manifest/sizes/formats';
import {
  findSizes,
  listVariables,
  mayHoldSizes,
  type SizedDocument,
  type WrittenSize,
} from '../../manifest/sizes/written-sizes';
import { sizesIn } from '../../render/markers';
import { isFetchedPath } from '../../render/remotes';
import { Lines } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { verbatimTextOf } from '../inputs';
import type { Location, NotCounted } from '../results';
import { manifestsOf, pathsIn, type Workspace } from '../workspace/workspace';
import { isAccountedFor, isRenderSource, mayBeRead, scalesNothing } from './claims';

/** The name says that the file has Helm values, so a plain `replicas` in it is a count of pods. */
const VALUES_FILE = /(?:^|[/._-])(?:values|helmfile)(?:[._-][^/]*)?(?:\/[^/]+)?$|\.gotmpl$/;

/** The sizes in a file that nothing is known to deploy, and that nothing may read either. */
export function locateUnclaimedSizes(context: AnalysisContext, path: string): Location[] {
  const sizes = findUnclaimedSizes(context, path);
  return sizes.length === 0 || mayBeRead(context, path) ? [] : sizes.map((size) => locateInFile(context, path, size));
}

/** The sizes in a file that are not sure to reach a counted workload. The gate needs an explanation for each change. */
export function findDoubtfulSizes(context: AnalysisContext, path: string): WrittenSize[] {
  const isSure = (manifest: Manifest): boolean =>
    isAccountedFor(context, manifest) && !manifest.objects.some((object) => scalesNothing(context, object));
  if (isRenderSource(context, path)) return [];
  const source = context.workspace.files.get(path)?.source;
  const { keyPaths, variables } = context.once(indexUnclaimedSizes, undefined);
  return listSizedDocuments(context, path).flatMap(({ start, end, sizes }) => {
    if (source?.manifests.some(({ manifest, offset }) => offset >= start && offset < end && isSure(manifest)))
      return [];
    const certain = new Set(selectSizesOfPods(context, path, sizes));
    return sizes.filter(
      (size) =>
        certain.has(size) || size.isScale || keyPaths.has(size.keys.join('.')) || variables.has(size.keys.at(-1) ?? ''),
    );
  });
}

/** With the variables that unclaimed sizes refer to. */
export function listSizedDocuments(context: AnalysisContext, path: string): readonly SizedDocument[] {
  return context.once(searchFile, path);
}

/** At most one entry, which stands on the first size of the file. */
export function describeUnclaimedFile(context: AnalysisContext, path: string): NotCounted[] {
  const locations = locateUnclaimedSizes(context, path);
  const [first] = locations;
  return first ? [describeUnclaimed(context, first, `its ${plural(locations.length, 'size')}`)] : [];
}

export function describeUnclaimed({ workspace }: AnalysisContext, location: Location, sizes: string): NotCounted {
  return {
    location,
    kind: 'File',
    name: relativeTo(workspace.projects.projectOf(location.file).root, location.file),
    environment: undefined,
    namespace: undefined,
    cause: 'unclaimed',
    reason: `no known workload uses ${sizes}`,
  };
}

function searchFile(context: AnalysisContext, path: string): SizedDocument[] {
  const text = searchedTextOf(context.workspace, path);
  return text ? findSizes(path, text, { variables: context.once(indexUnclaimedSizes, undefined).variables }) : [];
}

/** A number in another file is a size if it has the keys of an unclaimed size, or if such a size refers to it. */
function indexUnclaimedSizes(context: AnalysisContext): Record<'keyPaths' | 'variables', ReadonlySet<string>> {
  const sizes = pathsIn(context.workspace.inputs).flatMap((path) => findUnclaimedSizes(context, path));
  return {
    keyPaths: new Set(sizes.map(({ keys }) => keys.join('.'))),
    variables: new Set(sizes.flatMap(listVariables)),
  };
}

function findUnclaimedSizes(context: AnalysisContext, path: string): WrittenSize[] {
  const { workspace, services } = context;
  const text = workspace.inputs.isPartlyRead ? undefined : searchedTextOf(workspace, path);
  if (!text || isRenderSource(context, path)) return [];
  const source = workspace.files.get(path)?.source;
  const accounted =
    source?.manifests.filter(({ manifest }) => isAccountedFor(context, manifest)).map(({ offset }) => offset) ?? [];
  const slot = source ?? services.memo.slot(workspace.inputs.searched, path);
  const documents = services.memo.get(slot, searchOtherDocuments, { path, text, accounted });
  return documents.flatMap(({ sizes }) => selectSizesOfPods(context, path, sizes));
}

/** Of the sizes of one document, those that are not likely to be settings of another program. */
function selectSizesOfPods(
  context: AnalysisContext,
  path: string,
  sizes: readonly WrittenSize[],
): readonly WrittenSize[] {
  const isValuesFile = VALUES_FILE.test(path.slice(context.workspace.projects.projectOf(path).root.length));
  const isChartValue = ({ keys }: WrittenSize): boolean => context.once(listChartCounts, undefined).has(keys.join('.'));
  return isValuesFile || sizes.some(({ isKubernetesShaped }) => isKubernetesShaped)
    ? sizes
    : sizes.filter(isChartValue);
}

/** `accounted` has the offsets of the documents to leave out, in order. */
function searchOtherDocuments(file: { path: string; text: string; accounted: readonly number[] }): SizedDocument[] {
  const { path, text, accounted } = file;
  let next = 0;
  const isWanted = ({ start, end }: Span): boolean => {
    while ((accounted[next] ?? Infinity) < start) next++;
    return (accounted[next] ?? Infinity) >= end && mayHoldSizes(text.slice(start, end));
  };
  return findSizes(path, text, { isWanted });
}

/** The keys under which the charts of the workspace take a replica count. */
function listChartCounts({ workspace: { layout, files } }: AnalysisContext): Set<string> {
  const defaults = layout.catalog.defaultValuesFiles.flatMap((path) => manifestsOf(files.get(path)));
  const counts = defaults.flatMap(({ root }) => sizesIn(root).filter(({ kind }) => kind === 'count'));
  return new Set(counts.map(({ path }) => path.join('.')));
}

/** Undefined for a file that is absent, ignored, fetched, or in a format of another program. */
export function searchedTextOf({ inputs, projects, files }: Workspace, path: string): string | undefined {
  if (isOwnFile(path) || isForeignPath(path) || isFetchedPath(inputs.cache, path) || projects.isIgnored(path))
    return undefined;
  const text = files.get(path)?.source.text ?? '';
  return text === '' && !inputs.buffers.get(path) ? (inputs.searched.get(path) ?? verbatimTextOf(inputs, path)) : text;
}

export function locateInFile(context: AnalysisContext, path: string, span: Span): Location {
  return { file: path, range: context.once(indexLines, path).rangeOf(span) };
}

function indexLines({ workspace }: AnalysisContext, path: string): Lines {
  const source = workspace.files.get(path)?.source;
  return source?.text ? source.lines : new Lines(searchedTextOf(workspace, path) ?? '');
}
