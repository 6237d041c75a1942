// Finds the patches that set sizes but miss the object or the container that they were meant for.
import { formatTitle, getContainers, type KubernetesObject } from '../../kubernetes/objects/objects';
import { childOrigin, isSameOrigin, isWithin, type Origin } from '../../kubernetes/objects/origin';
import type { Field } from '../../manifest/field';
import { findWorkloadKind } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import { findClosestSpelling } from '../../manifest/spelling';
import { getScalarText } from '../../syntax/tree';
import { findSizeFields } from '../markers';
import type { Renderable, RunView } from '../renderer';
import { findNode, getSoleItem, type Tracer } from '../trace';
import type { UnusedValue, ValueReferences } from '../unused-value';
import type { Build } from './build';
import { getLiteralName, listPatchEntries, selects, type PatchedObject, type PatchEntry } from './patches';
import { createAffixStripper, readBuildSources } from './sources';

/** The objects that a patch could have been meant for. */
type Candidates = readonly PatchedObject[];

export function findUnusedPatches(build: Renderable<Build>, run: RunView, trace: Tracer): ValueReferences {
  const { manifests, holders, added } = readBuildSources(build, run);
  const rendered = run.output?.manifests.map(({ manifest }) => manifest) ?? [];
  const root = holders.find(({ origin }) => origin.document.file === build.file);
  const checked = holders.flatMap((holder) => {
    // A kustomization's prefix is added after its patches, and objects may be renamed later, so sources count too.
    const isLast = holder === root || (added !== undefined && isSameOrigin(holder.origin, added));
    const entries = listPatchEntries(holder, manifests).filter(({ bodies }) => bodies.some(setsSizes));
    const replicaEntries = run.failure ? holder.get('replicas').items() : [];
    if (entries.length + replicaEntries.length === 0) return [];
    const candidates = [
      ...listCandidates(rendered, createAffixStripper(holders, isLast ? root?.origin : undefined)),
      ...listCandidates(manifests),
    ];
    return [
      ...entries.map((entry) => ({ entry, unused: run.isPartial ? [] : findMisses(entry, run, candidates, holders) })),
      ...replicaEntries.map((count) => ({ entry: undefined, unused: findMissedCount(count, run, candidates) })),
    ];
  });
  const entries = checked.flatMap(({ entry }) => entry ?? []);
  const strays = (entries.length > 0 ? rendered : []).flatMap((manifest) =>
    manifest.objects.flatMap((object) => findStrayContainers(object, entries, trace)),
  );
  const unused = [...checked.flatMap((result) => result.unused), ...strays];
  return { unused, inUse: checked.flatMap(listUsedTargets), needsMarkers: false };
}

/** Checks the patches that a deployer applies to the output of another renderer. */
export function findUnusedPostRenderers(entries: PatchEntry[], run: RunView): Omit<ValueReferences, 'needsMarkers'> {
  const rendered = run.output?.manifests.map(({ manifest }) => manifest) ?? [];
  const checked = entries
    .filter(({ bodies }) => bodies.some(setsSizes))
    .map((entry) => ({ entry, unused: findMisses(entry, run, listCandidates(rendered), []) }));
  return { unused: checked.flatMap(({ unused }) => unused), inUse: checked.flatMap(listUsedTargets) };
}

function listUsedTargets({
  entry,
  unused,
}: {
  entry: PatchEntry | undefined;
  unused: readonly UnusedValue[];
}): Origin[] {
  return entry?.target.present && unused.length === 0 ? [entry.target.origin, entry.target.get('name').origin] : [];
}

function listCandidates(manifests: readonly Manifest[], listNames = (name: string): string[] => [name]): Candidates {
  return manifests.flatMap(({ objects }) => objects.map((object) => ({ object, names: listNames(object.name ?? '') })));
}

function findMisses(
  { target, bodies }: PatchEntry,
  run: RunView,
  candidates: Candidates,
  holders: Field[],
): UnusedValue[] {
  if (target.present)
    return run.output && selectsNothing(target, candidates, holders, run)
      ? [describeMiss(target, target.get('name'), candidates, false)]
      : [];
  // A patch without a target fails the build if its object is missing.
  const [, kind, name] = /no matches for Id (\w+)\.[^/]*\/(\S+)\.[^.\s]+;/.exec(run.failure?.message ?? '') ?? [];
  const isMissing = (body: Field): boolean =>
    kind !== undefined && body.get('kind').string() === kind && body.at(['metadata', 'name']).string() === name;
  return bodies
    .filter((body) => isMissing(body) && setsSizes(body))
    .map((body) => describeMiss(body, body.at(['metadata', 'name']), candidates, true));
}

/** Reports an entry of `replicas` that failed the build because it names no object. */
function findMissedCount(count: Field, { failure }: RunView, candidates: Candidates): UnusedValue[] {
  const name = count.get('name');
  const isCause = failure?.message.includes(`resource with name ${name.string() ?? ''} does not match a config`);
  return isCause ? [describeMiss(count, name, candidates, true)] : [];
}

/** Finds the containers that a patch added by misnaming an existing container. They have no image. */
function findStrayContainers(object: KubernetesObject, entries: readonly PatchEntry[], trace: Tracer): UnusedValue[] {
  if (!findWorkloadKind(object.group, object.kind, [])?.builtIn) return [];
  const hasImage = ({ origin }: { origin: Origin }): boolean => findNode(childOrigin(origin, 'image')) !== undefined;
  const containers = getContainers(object);
  const others = containers.filter(hasImage).map(({ name }) => name);
  return containers
    .filter((container) => !hasImage(container) && others.length > 0)
    .flatMap(({ origin, name }): UnusedValue[] => {
      const source = trace(origin.document as Manifest, childOrigin(origin, 'name').path);
      const isPatch =
        source?.exact && entries.some(({ bodies }) => bodies.some((body) => isWithin(source.origin, body.origin)));
      return isPatch
        ? [{ kind: 'no-container', origin: source.origin, wanted: name, object: formatTitle(object), others }]
        : [];
    });
}

const SIZE_POINTER = /\/(?:resources|replicas|replicaCount)(?:\/|$)/;
const LITERAL = /^[\w.-]+$/;
const SELECTORS = ['labelSelector', 'annotationSelector'];

function setsSizes(body: Field): boolean {
  // A patch in quotes is not parsed.
  if (body.node?.kind === 'scalar')
    return /\/(?:resources|replicas)\b|\b(?:resources|replicas)"?:/.test(body.node.text);
  return (
    body.items().some((operation) => SIZE_POINTER.test(operation.get('path').string() ?? '')) ||
    findSizeFields(body.node).some(({ kind, path }) => kind === 'count' || (kind === 'block' && path.length > 0))
  );
}

/** Whether a target certainly selects nothing, given that `holders` may set labels and namespaces temporarily. */
function selectsNothing(target: Field, candidates: Candidates, holders: Field[], { memo }: RunView): boolean {
  const givesLabels = holders.some((holder) =>
    ['labels', 'commonLabels', 'commonAnnotations'].some((key) => holder.get(key).present),
  );
  if (givesLabels && SELECTORS.some((key) => target.get(key).present)) return false;
  const allows = (key: string, values: readonly (string | undefined)[]): boolean => {
    const wanted = target.get(key).string() ?? '';
    return !LITERAL.test(wanted) || values.includes(wanted);
  };
  const namespaces = holders.map((holder) => holder.get('namespace').string());
  const wantedName = getLiteralName(target);
  return !candidates.some(({ object, names }) => {
    if (wantedName !== undefined && !names.includes(wantedName)) return false;
    const apiVersion = getScalarText(findNode(childOrigin(object.origin, 'apiVersion')));
    return (
      selects(target, { object: { ...object, name: names[0] }, names }, memo) &&
      allows('group', [object.group]) &&
      allows('version', [apiVersion?.split('/').at(-1)]) &&
      (object.namespace?.unknown === true || allows('namespace', [object.namespace?.value ?? 'default', ...namespaces]))
    );
  });
}

/** Describes a patch that matches no object. `selector` is its target, or the patch itself if it has none. */
function describeMiss(selector: Field, name: Field, candidates: Candidates, fails: boolean): UnusedValue {
  const kind = selector.get('kind').string();
  const sameKind = candidates.filter(({ object }) =>
    kind === undefined ? object.type === 'workload' : object.kind === kind,
  );
  const names = [...new Set(sameKind.flatMap((candidate) => candidate.names.slice(0, 1)))];
  const isNameWrong = name.present && !names.includes(name.string() ?? '');
  const terms = ['group', 'version', 'namespace', ...SELECTORS].flatMap((key) => {
    const value = selector.get(key).string();
    return value === undefined || (isNameWrong && !SELECTORS.includes(key)) ? [] : `${key} ${value}`;
  });
  const wanted = [kind ?? 'object', name.string() ?? [], terms.length > 0 ? `with ${terms.join(', ')}` : []].flat();
  const meant = isNameWrong ? (findClosestSpelling(name.string() ?? '', names) ?? getSoleItem(names)) : undefined;
  return { kind: 'no-object', origin: (isNameWrong ? name : selector).origin, wanted: wanted.join(' '), meant, fails };
}
