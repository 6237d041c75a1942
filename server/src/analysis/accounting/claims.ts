// Decides whether a chart, a kustomization, a deployer or the object itself accounts for the sizes in a document.
import { groupBy } from '../../base/collections';
import { ancestorsOf, folderOf, relativeTo } from '../../base/paths';
import { dataOf, declaredIn, isDeployer, type Declared } from '../../deploy/declared';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { Manifest } from '../../manifest/manifest';
import { DEFAULTS_FILE } from '../../render/helm/chart';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { fileViewOf } from '../rendering/file-view';
import { isNamedBy } from '../rendering/named-files';
import { uncountedIn } from '../rendering/not-counted';
import { viewsOf } from '../rendering/views';

/** A template can open any file of its chart, and a kustomization can copy a field from any of its objects. */
const READS_ANYTHING = /\.Files\b|^(?:replacements|vars|transformers|generators):/m;

/** Whether a chart, a kustomization or a generator takes the file as a template, as values or as a patch. */
export function isRenderSource(context: AnalysisContext, path: string): boolean {
  const { catalog } = context.workspace.layout;
  if (catalog.builds.listersOf(path).length > 0) return false;
  if (catalog.builds.roleOf(path) !== undefined || context.once(listNamedFiles, undefined).has(path)) return true;
  const chart = [...ancestorsOf(folderOf(path))].find((folder) => catalog.charts.has(folder));
  return (
    chart !== undefined &&
    (path === `${chart}/${DEFAULTS_FILE}` || /^(?:templates\/|Chart\.)/.test(relativeTo(chart, path)))
  );
}

/** Whether the sizes of a document are counted as they are written, or else are reported under another cause. */
export function isAccountedFor(context: AnalysisContext, manifest: Manifest): boolean {
  if (manifest.fault) return true;
  if (manifest.objects.some(({ type, uncountedBlock }) => type !== 'other' || uncountedBlock)) return true;
  const declared = context.once(indexDeclaredByDocument, manifest.file).get(manifest) ?? [];
  return declared.some((one) => isDeployer(one) || (one.role === 'store' && isReadByFlux(context, one.name)));
}

/** An autoscaler sets the replica count of a workload that may be in no known file. */
export function scalesNothing(context: AnalysisContext, object: KubernetesObject): boolean {
  return (
    object.type === 'autoscaler' &&
    viewsOf(context, object, undefined).every((view) => context.capacity.scaledBy(view).length === 0)
  );
}

/** Whether a file may reach a cluster in a way that is not followed, so that it cannot be called unclaimed. */
export function mayBeRead(context: AnalysisContext, path: string): boolean {
  return (
    listRendersThatMayRead(context, path).length > 0 ||
    uncountedIn(context).some((uncounted) => isNamedBy(context, uncounted, path))
  );
}

export function listRendersThatMayRead(context: AnalysisContext, path: string): Renderable[] {
  return context.workspace.layout.withInput(path).filter((renderable) => context.once(readsAnything, renderable));
}

function indexDeclaredByDocument({ workspace }: AnalysisContext, path: string): Map<Manifest, Declared[]> {
  return groupBy(workspace.declared.get(path) ?? [], ({ manifest }) => manifest);
}

function readsAnything(context: AnalysisContext, { sources }: Renderable): boolean {
  const { textOf, filesIn } = fileViewOf(context);
  return [...sources.files, ...sources.folders.flatMap(filesIn)].some((path) =>
    READS_ANYTHING.test(textOf(path) ?? ''),
  );
}

/** Without the files that a generated kustomization lists, which are whole objects. */
function listNamedFiles({ workspace: { layout } }: AnalysisContext): Set<string> {
  const { renderables, reads, placements } = layout.plan;
  const named = new Set([reads, ...renderables].flatMap(({ sources, data }) => [...sources.files, ...data.files]));
  return new Set([...named].filter((path) => !placements.has(path) && layout.listersOf(path).length === 0));
}

function isReadByFlux(context: AnalysisContext, name: string): boolean {
  return context.once(listStoresOfFlux, undefined).has(name);
}

function listStoresOfFlux({ workspace }: AnalysisContext): Set<string> {
  const outputs = workspace.layout.plan.hasFlux
    ? workspace.renders.values().flatMap(({ output }) => output?.source ?? [])
    : [];
  const deployers = [...workspace.declared.values().flat(), ...outputs.flatMap(declaredIn)];
  return new Set(deployers.flatMap(listStoreNames));
}

/** The ConfigMaps and Secrets that a Flux object takes values or variables from. */
export function listStoreNames(deployer: Declared): string[] {
  if (deployer.role !== 'flux' || !/(?:values|substitute)From/.test(deployer.manifest.text)) return [];
  const spec = dataOf(deployer).get('spec');
  return [...spec.get('valuesFrom').items(), ...spec.get('postBuild', 'substituteFrom').items()].flatMap(
    (reference) => reference.get('name').string() ?? [],
  );
}
