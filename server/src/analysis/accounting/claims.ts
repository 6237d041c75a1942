// Decides whether a document's sizes (requests, limits, replica counts, quotas) are accounted for: by a chart, a
// kustomization, a deployer such as an Argo CD Application, or the object itself.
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

/** Whether a document's sizes are counted as written, or reported in another way, such as by a syntax error. */
export function isAccountedFor(context: AnalysisContext, manifest: Manifest): boolean {
  if (manifest.syntaxError) return true;
  if (manifest.objects.some(({ type, uncountedBlock }) => type !== 'other' || uncountedBlock)) return true;
  const declarations = context.once(indexDeclarations, manifest.file).get(manifest.text) ?? [];
  const isReferencedStore = ({ role, name, address }: Declaration): boolean =>
    role === 'store' &&
    (context.once(listReferencedStores, undefined).has(name) || suppliesParameters(context, address));
  return declarations.some((object) => isDeployer(object) || isReferencedStore(object));
}

/** Whether a render takes parameters from a document, as from the Secret of a cluster. */
function suppliesParameters({ workspace }: AnalysisContext, { file, index }: Declaration['address']): boolean {
  return workspace.layout
    .listRendersDeclaredIn(file)
    .some(({ deployment }) => deployment?.takesFrom?.some((from) => from.file === file && from.index === index));
}

/** Whether an object is an autoscaler whose workload is not in any known file. */
export function scalesNothing(context: AnalysisContext, object: KubernetesObject): boolean {
  if (object.type !== 'autoscaler') return false;
  return listDeployedSubjects(context, object, undefined).every(
    (subject) => context.capacity.findScaledWorkloads(subject).length === 0,
  );
}

/** Whether a file may reach a cluster in a way that is not traced, so that its sizes cannot be called unused. */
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

/** The index is by text, because the plan may give a document another role and so have it decoded again. */
function indexDeclarations({ workspace }: AnalysisContext, path: string): Map<string, Declaration[]> {
  return groupBy(workspace.declared.get(path) ?? [], ({ text }) => text);
}

function readsAnything(context: AnalysisContext, { sources }: Renderable): boolean {
  const { getText, listFiles } = getFileView(context);
  const files = [...sources.files, ...sources.folders.flatMap(listFiles)];
  return files.some((path) => READS_ANYTHING.test(getText(path) ?? ''));
}

/** Returns the files that the plan and its renders name, except those that hold whole objects. */
function listPlannedFiles({ workspace: { layout } }: AnalysisContext): Set<string> {
  const { renderables, reads, placements } = layout.plan;
  const namedFiles = new Set([reads, ...renderables].flatMap(({ sources, data }) => [...sources.files, ...data.files]));
  return new Set([...namedFiles].filter((path) => !placements.has(path) && layout.findIncluders(path).length === 0));
}

/** Returns the names of the ConfigMaps and Secrets from which any deployer takes values or variables. */
function listReferencedStores({ workspace, services }: AnalysisContext): Set<string> {
  const renders = workspace.layout.plan.hasDeployers ? workspace.renders.values() : [];
  const inOutput = renders.flatMap(({ output }) => (output ? listDeclarations(output.source, services.memo) : []));
  const deployers = [...workspace.declared.values().flat(), ...inOutput].filter(isDeployer);
  const references = deployers.flatMap((deployer) => deployer.tool.listStoreReferences?.(deployer) ?? []);
  return new Set(references.map(({ name }) => name));
}
