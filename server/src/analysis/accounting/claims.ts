// Decides whether a chart, a kustomization, a deployer or the object itself accounts for the sizes in a document.
import { groupBy } from '../../base/collections';
import { isDeployer, listDeclarations } from '../../deploy/declarations';
import type { Declaration } from '../../deploy/tool';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { Manifest } from '../../manifest/manifest';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { listDeployedSubjects } from '../rendering/deployed-subjects';
import { getFileView } from '../rendering/file-view';
import { isNamedBy } from '../rendering/named-files';
import { getUncounted } from '../rendering/not-counted';

/** A template can open any file of its chart, and a kustomization can copy a field from any of its objects. */
const READS_ANYTHING = /\.Files\b|^(?:replacements|vars|transformers|generators):/m;

/** Whether a chart, a kustomization or a generator takes the file as a template, as values or as a patch. */
export function isRenderSource(context: AnalysisContext, path: string): boolean {
  const { catalog } = context.workspace.layout;
  if (catalog.findIncluders(path).length > 0) return false;
  return catalog.isSource(path) || context.once(listPlannedFiles, undefined).has(path);
}

/** Whether the sizes of a document are counted as they are written, or else are reported under another cause. */
export function isAccountedFor(context: AnalysisContext, manifest: Manifest): boolean {
  if (manifest.syntaxError) return true;
  if (manifest.objects.some(({ type, uncountedBlock }) => type !== 'other' || uncountedBlock)) return true;
  const declared = context.once(indexDeclarations, manifest.file).get(manifest) ?? [];
  const isReferencedStore = ({ role, name }: Declaration): boolean =>
    role === 'store' && context.once(listReferencedStores, undefined).has(name);
  return declared.some((object) => isDeployer(object) || isReferencedStore(object));
}

/** Whether an object is an autoscaler whose workload is not in any known file. */
export function scalesNothing(context: AnalysisContext, object: KubernetesObject): boolean {
  if (object.type !== 'autoscaler') return false;
  return listDeployedSubjects(context, object, undefined).every(
    (view) => context.capacity.findScaledWorkloads(view).length === 0,
  );
}

/** Whether a file may reach a cluster in a way that is not followed, so that it cannot be called unclaimed. */
export function mayBeRead(context: AnalysisContext, path: string): boolean {
  if (listRendersThatMayRead(context, path).length > 0) return true;
  return getUncounted(context).some((uncounted) => isNamedBy(context, uncounted, path));
}

/** Returns the renders that have a file among their inputs, and that can read it in ways that are not traced. */
export function listRendersThatMayRead(context: AnalysisContext, path: string): Renderable[] {
  return context.workspace.layout
    .listRendersWithInput(path)
    .filter((renderable) => context.once(readsAnything, renderable));
}

function indexDeclarations({ workspace }: AnalysisContext, path: string): Map<Manifest | undefined, Declaration[]> {
  return groupBy(workspace.declared.get(path) ?? [], ({ manifest }) => manifest);
}

function readsAnything(context: AnalysisContext, { sources }: Renderable): boolean {
  const { getText, listFiles } = getFileView(context);
  const files = [...sources.files, ...sources.folders.flatMap(listFiles)];
  return files.some((path) => READS_ANYTHING.test(getText(path) ?? ''));
}

/** Returns the files that the plan and its renders name, except those that hold whole objects. */
function listPlannedFiles({ workspace: { layout } }: AnalysisContext): Set<string> {
  const { renderables, reads, placements } = layout.plan;
  const named = new Set([reads, ...renderables].flatMap(({ sources, data }) => [...sources.files, ...data.files]));
  return new Set([...named].filter((path) => !placements.has(path) && layout.findIncluders(path).length === 0));
}

/** Returns the names of the ConfigMaps and Secrets from which any deployer takes values or variables. */
function listReferencedStores({ workspace, services }: AnalysisContext): Set<string> {
  const renders = workspace.layout.plan.hasDeployers ? workspace.renders.values() : [];
  const rendered = renders.flatMap(({ output }) => (output ? listDeclarations(output.source, services.memo) : []));
  const deployers = [...workspace.declared.values().flat(), ...rendered].filter(isDeployer);
  const references = deployers.flatMap((deployer) => deployer.tool.listStoreReferences?.(deployer) ?? []);
  return new Set(references.map(({ name }) => name));
}
