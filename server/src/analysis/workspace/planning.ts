// Keeps the plan of what is deployed in step with the files and the outputs that it is made from.
import { compareText, getOrCreate, isDeepEqual } from '../../base/collections';
import { isInside } from '../../base/paths';
import type { Task } from '../../base/task';
import { hasSkipMarker } from '../../deploy/argo/argo-helm';
import { declaredIn, mayHoldDeployer, type Declared } from '../../deploy/declared';
import { isJsonnet, type WorkspaceFiles } from '../../deploy/ground';
import { planOf, type Plan } from '../../deploy/plan';
import type { RenderResult } from '../../render/job';
import { isFetchedPath } from '../../render/remotes';
import type { Renderable } from '../../render/renderer';
import type { Catalog } from '../../render/renderers';
import { isUnsaved, type Inputs } from '../inputs';
import { pathsBelow } from './listing';
import { locatorOf } from './locator';
import { addPathContexts } from './path-contexts';
import type { ParsedFile, Reader } from './reader';
import type { Workspace } from './workspace';

type Basis = Pick<Workspace, 'inputs' | 'projects' | 'declared'>;

export function declaredWith(
  earlier: Workspace['declared'],
  parsed: ReadonlyMap<string, ParsedFile | undefined>,
  { inputs, projects }: Omit<Basis, 'declared'>,
): Workspace['declared'] {
  let declared = earlier;
  const isSame = (left: readonly Declared[], right: readonly Declared[] = []): boolean =>
    left.length === right.length &&
    left.every(
      ({ manifest, address }, index) =>
        manifest === right[index]?.manifest && address.index === right[index].address.index,
    );
  for (const [path, file] of parsed) {
    const source = projects.isIgnored(path) ? undefined : file?.source;
    // While a deployer is half typed, what it last deployed stays in view.
    if (source?.manifests.some(({ manifest }) => manifest.fault) && isUnsaved(inputs, path) && earlier.get(path))
      continue;
    const own = source ? declaredIn(source) : [];
    if (!isSame(own, declared.get(path))) declared = declared.with(path, own.length > 0 ? own : undefined);
  }
  return declared;
}

/** Whether anything has changed that the last plan was made from, other than the catalog. */
export function concernsPlan(previous: Workspace, { inputs, declared }: Basis, edited: readonly string[]): boolean {
  const { plan, catalog } = previous.layout;
  const before = previous.inputs;
  const matters = (objects: readonly Declared[] = []): boolean =>
    objects.some(({ role }) => role !== 'store' || plan.hasFlux);
  const cameOrWent = (path: string): boolean =>
    (inputs.disk.get(path) === undefined) !== (before.disk.get(path) === undefined);
  const isSkipped = ({ buffers, disk }: Inputs, path: string): boolean =>
    hasSkipMarker(buffers.get(path)?.text ?? disk.get(path));
  const listsFolders = catalog.charts.renderables.length > 0 || plan.hasDeployers;
  return (
    declared
      .changedSince(previous.declared)
      .some((path) => matters(declared.get(path)) || matters(previous.declared.get(path))) ||
    edited.some((path) => (listsFolders && cameOrWent(path)) || plan.reads.sources.files.includes(path)) ||
    (plan.hasDeployers && edited.some((path) => isSkipped(inputs, path) !== isSkipped(before, path))) ||
    (plan.hasDeployers && inputs.digests.changedSince(before.digests).some(isJsonnet)) ||
    plan.reads.data.files.some((path) => inputs.digests.get(path) !== before.digests.get(path)) ||
    inputs.renders
      .changedSince(before.renders)
      .some((id) => [inputs, before].some(({ renders }) => bearsOnPlan(renders.get(id))))
  );
}

/** What is as it was in the last plan stays the very same value, and so does the plan if all is. */
export function* planWith(last: Plan, catalog: Catalog, basis: Basis, reader: Reader): Task<Plan> {
  const plan = addPathContexts(yield* planOf(groundOf(catalog, basis, reader)), basis.projects);
  const known = new Map(last.renderables.map((one) => [one.id, one]));
  const renderables = plan.renderables
    .filter(({ file }) => !basis.projects.isIgnored(file))
    .map((one) => {
      const twin = known.get(one.id);
      return twin && (twin === one || isAlike(twin, one)) ? twin : one;
    });
  const restOf = ({ placements, fluxFolders, ...rest }: Plan): unknown => ({
    ...rest,
    renderables: [],
    maps: [[...placements], [...fluxFolders]],
  });
  const isSame =
    renderables.length === last.renderables.length &&
    renderables.every((one, index) => one === last.renderables[index]) &&
    isDeepEqual(restOf(plan), restOf(last));
  return isSame ? last : { ...plan, renderables };
}

const texts = new WeakMap<Renderable, string>();
const bearings = new WeakMap<RenderResult, boolean>();

function isAlike(left: Renderable, right: Renderable): boolean {
  const textOf = (one: Renderable): string =>
    getOrCreate(texts, one, () => JSON.stringify({ ...one, renderer: undefined, sources: undefined, data: undefined }));
  return (
    left.configured === right.configured &&
    isDeepEqual(left.sources, right.sources) &&
    isDeepEqual(left.data, right.data) &&
    textOf(left) === textOf(right)
  );
}

/** Any build of Flux's may hold a source or values for a release. */
function bearsOnPlan(result: RenderResult | undefined): boolean {
  if (!result || result.job.markers || !('output' in result.outcome)) return false;
  const { output } = result.outcome;
  return getOrCreate(bearings, result, () => result.job.secrets === 'needed' || mayHoldDeployer(output));
}

function groundOf(catalog: Catalog, { inputs, projects, declared }: Basis, reader: Reader): WorkspaceFiles {
  const isInWorkspace = (path: string): boolean =>
    !isFetchedPath(inputs.cache, path) && inputs.roots.some((root) => isInside(path, root));
  return {
    catalog,
    locate: locatorOf(projects, inputs.cache),
    declared: new Map(
      declared
        .keys()
        .sort(compareText)
        .map((path) => [path, declared.get(path) ?? []]),
    ),
    listManifestFiles: (folder) => pathsBelow(inputs.disk, folder),
    jsonnetBelow: (folder) => pathsBelow(inputs.digests, folder).filter(isJsonnet),
    exists: (path) => (inputs.disk.get(path) ?? inputs.digests.get(path)) !== undefined,
    readText: (path) => reader.textOf(path),
    isUserFile: (path) => !isFetchedPath(inputs.cache, path) && !projects.isIgnored(path),
    isInWorkspace,
    findProject: (path) => projects.projectOf(path),
    findRepository: (path) => repositoryOf(inputs, path) ?? { root: projects.repositoryOf(path), urls: [] },
    *outputOf(renderable) {
      const result = inputs.renders.get(renderable.id);
      return result && bearsOnPlan(result) ? yield* reader.output(renderable, result, projects) : undefined;
    },
  };
}

function repositoryOf({ repositories }: Inputs, path: string): Inputs['repositories'][number] | undefined {
  return repositories
    .filter(({ root }) => isInside(path, root))
    .sort((left, right) => right.root.length - left.root.length)[0];
}
