// Finds unclaimed sizes: requests, limits and replica counts that no known tool deploys, as in an unrecognised layout.
import { relativeTo } from '../../base/paths';
import { isHeadroomFile } from '../../config/project-files';
import { joinBriefly, plural } from '../../kubernetes/formatting';
import type { Manifest } from '../../manifest/manifest';
import { hasParameterExtension, isKeyValueFile } from '../../manifest/openshift';
import { isForeignPath } from '../../manifest/sizes/formats';
import {
  findSizes,
  listVariables,
  mayHoldSizes,
  type SizedDocument,
  type WrittenSize,
} from '../../manifest/sizes/written-sizes';
import { findSizeFields } from '../../render/markers';
import { isFetchedPath } from '../../render/remotes';
import { Lines } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { getVerbatimText } from '../inputs';
import type { Location, NotCounted } from '../results';
import { listManifests, listUserPaths, type Workspace } from '../workspace/workspace';
import { isAccountedFor, isRenderSource, mayBeRead, scalesNothing } from './claims';

/** Matches the name of a values file, in which even a lone `replicas` is a count of pods. */
const VALUES_FILE = /(?:^|[/._-])values(?:[._-][^/]*)?(?:\/[^/]+)?$|\.gotmpl$/;

/** Returns the sizes in a file that nothing is known to deploy, unless something uncounted may read the file. */
function locateUnclaimedSizes(context: AnalysisContext, path: string): Location[] {
  const sizes = findUnclaimedSizes(context, path);
  return sizes.length === 0 || mayBeRead(context, path) ? [] : sizes.map((size) => locateInFile(context, path, size));
}

/** Returns the sizes in a file that may not reach a counted workload. A comparison must report each change to them. */
export function findUncertainSizes(context: AnalysisContext, path: string): WrittenSize[] {
  const isCounted = (manifest: Manifest): boolean =>
    isAccountedFor(context, manifest) && !manifest.objects.some((object) => scalesNothing(context, object));
  if (isRenderSource(context, path)) return [];
  const source = context.workspace.files.get(path)?.source;
  const { keyPaths, variables } = context.once(indexUnclaimedSizes, undefined);
  return listSizedDocuments(context, path).flatMap(({ start, end, sizes }) => {
    if (source?.manifests.some(({ manifest, offset }) => offset >= start && offset < end && isCounted(manifest)))
      return [];
    const podSizes = new Set(selectPodSizes(context, path, sizes));
    return sizes.filter(
      (size) =>
        podSizes.has(size) ||
        size.isScale ||
        keyPaths.has(size.keys.join('.')) ||
        variables.has(size.keys.at(-1) ?? ''),
    );
  });
}

/** Returns the documents of a file that hold sizes, counting the variables that unclaimed sizes refer to as sizes. */
export function listSizedDocuments(context: AnalysisContext, path: string): readonly SizedDocument[] {
  return context.once(searchFile, path);
}

/** Returns one "not counted" entry, located at the file's first unclaimed size, or no entry if it has none. */
export function describeUnclaimedFile(context: AnalysisContext, path: string): NotCounted[] {
  const locations = locateUnclaimedSizes(context, path);
  const [first] = locations;
  return first ? [describeUnclaimed(context, first, `its ${plural(locations.length, 'resource setting')}`)] : [];
}

/** Returns a clause that names the charts which a file could belong to, or nothing if its keys fit none. */
function describeFittingCharts({ layout, projects }: Workspace, path: string): string {
  const { root } = projects.getProject(path);
  const charts = layout.plan.fittingCharts[path]?.map((folder) => relativeTo(root, folder));
  if (!charts) return '';
  return `, although its keys match the ${charts.length > 1 ? 'charts' : 'chart'} in ${joinBriefly(charts.sort())}`;
}

export function describeUnclaimed({ workspace }: AnalysisContext, location: Location, sizes: string): NotCounted {
  const name = relativeTo(workspace.projects.getProject(location.file).root, location.file);
  const reason = `no known workload uses ${sizes}${describeFittingCharts(workspace, location.file)}`;
  return { location, kind: 'File', name, environment: undefined, namespace: undefined, cause: 'unclaimed', reason };
}

function searchFile(context: AnalysisContext, path: string): SizedDocument[] {
  const text = getSearchedText(context.workspace, path);
  return text ? findSizes(path, text, { variables: context.once(indexUnclaimedSizes, undefined).variables }) : [];
}

/** A number in another file is a size if it has the keys of an unclaimed size, or if such a size refers to it. */
function indexUnclaimedSizes(context: AnalysisContext): Record<'keyPaths' | 'variables', ReadonlySet<string>> {
  const sizes = listUserPaths(context.workspace.inputs).flatMap((path) => findUnclaimedSizes(context, path));
  const keyPaths = new Set(sizes.map(({ keys }) => keys.join('.')));
  return { keyPaths, variables: new Set(sizes.flatMap(listVariables)) };
}

/** Returns the sizes in those documents of a file that no known tool reads. */
export function findUnclaimedSizes(context: AnalysisContext, path: string): WrittenSize[] {
  const { workspace, services } = context;
  const text = workspace.inputs.isPartlyRead ? undefined : getSearchedText(workspace, path);
  if (!text || isRenderSource(context, path)) return [];
  const source = workspace.files.get(path)?.source;
  const accounted =
    source?.manifests.filter(({ manifest }) => isAccountedFor(context, manifest)).map(({ offset }) => offset) ?? [];
  const slot = source ?? services.memo.slot(workspace.inputs.searchedTexts, path);
  const documents = services.memo.get(slot, searchOtherDocuments, { path, text, accounted });
  return documents.flatMap(({ sizes }) => selectPodSizes(context, path, sizes));
}

/** Returns the sizes of one document, without those that are likely to be settings of another program. */
function selectPodSizes(context: AnalysisContext, path: string, sizes: readonly WrittenSize[]): readonly WrittenSize[] {
  const { projects, layout } = context.workspace;
  const isValuesFile =
    VALUES_FILE.test(path.slice(projects.getProject(path).root.length)) || path in layout.plan.fittingCharts;
  if (isValuesFile || sizes.some(({ isKubernetesShaped }) => isKubernetesShaped)) return sizes;
  return sizes.filter(({ keys }) => context.once(listReplicaKeys, undefined).has(keys.join('.')));
}

/** Searches a file for sizes, skipping the documents that start at the ascending offsets in `accounted`. */
function searchOtherDocuments(file: { path: string; text: string; accounted: readonly number[] }): SizedDocument[] {
  const { path, text, accounted } = file;
  let offsetIndex = 0;
  const isWanted = ({ start, end }: Span): boolean => {
    while ((accounted[offsetIndex] ?? Infinity) < start) offsetIndex++;
    return (accounted[offsetIndex] ?? Infinity) >= end && mayHoldSizes(text.slice(start, end));
  };
  return findSizes(path, text, { isWanted });
}

/** Returns the key paths at which the workspace's default values files have a replica count. */
function listReplicaKeys({ workspace: { layout, files } }: AnalysisContext): Set<string> {
  const defaults = layout.catalog.defaultValuesFiles.flatMap((path) => listManifests(files.get(path)));
  const counts = defaults.flatMap(({ root }) => findSizeFields(root).filter(({ kind }) => kind === 'count'));
  return new Set(counts.map(({ path }) => path.join('.')));
}

/** Returns the text to search for sizes, unless the file is absent, ignored, fetched or in a foreign format. */
export function getSearchedText({ inputs, projects, files, layout }: Workspace, path: string): string | undefined {
  if (isHeadroomFile(path) || isForeignPath(path) || isFetchedPath(inputs.cache, path) || projects.isIgnored(path))
    return undefined;
  // A .env or .properties file that no Template takes configures some other program.
  if (isKeyValueFile(path) && !hasParameterExtension(path) && !layout.parameterFiles.has(path)) return undefined;
  const text = files.get(path)?.source.text ?? '';
  return text === '' && !inputs.buffers.get(path)
    ? (inputs.searchedTexts.get(path) ?? getVerbatimText(inputs, path))
    : text;
}

export function locateInFile(context: AnalysisContext, path: string, span: Span): Location {
  return { file: path, range: context.once(indexLines, path).toRange(span) };
}

function indexLines({ workspace }: AnalysisContext, path: string): Lines {
  const source = workspace.files.get(path)?.source;
  return source?.text ? source.lines : new Lines(getSearchedText(workspace, path) ?? '');
}
