// Finds the patches that set sizes but miss the object or the container that they were meant for.
import { containersOf, titleOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { childOf, isSameOrigin, isWithin, type Origin } from '../../kubernetes/objects/origin';
import type { Field } from '../../manifest/field';
import { workloadKindOf } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import { nodeAt } from '../../syntax/tree';
import type { Address } from '../address';
import type { Idle, ValueReferences } from '../idle';
import type { FileView, Renderable, RunView } from '../renderer';
import type { Tracer } from '../trace';
import type { Build } from './build';
import {
  describeMiss,
  listHolders,
  listPatchEntries,
  selectsNothing,
  setsSizes,
  type PatchCandidate,
  type PatchEntry,
} from './patches';
import { createAffixStripper, readBuildSources } from './sources';

export function findUnusedPatches(
  build: Renderable<Build>,
  run: RunView,
  _files: FileView,
  trace: Tracer,
): ValueReferences {
  const { manifests, holders, added } = readBuildSources(build, run);
  const rendered = run.output?.manifests.map(({ manifest }) => manifest) ?? [];
  const root = holders.find(({ origin }) => origin.document.file === build.file);
  const checked = holders.flatMap((holder) => {
    // A kustomization's own prefix comes after its patches. An object may also have been renamed or deleted since.
    const isLast = holder === root || (added !== undefined && isSameOrigin(holder.origin, added));
    const entries = listPatchEntries(holder, manifests).filter(({ bodies }) => bodies.some(setsSizes));
    const counts = run.failure ? holder.get('replicas').items() : [];
    if (entries.length + counts.length === 0) return [];
    const candidates = [
      ...listCandidates(rendered, createAffixStripper(holders, isLast ? root?.origin : undefined)),
      ...listCandidates(manifests, (name) => [name]),
    ];
    return [
      ...entries.map((entry) => ({ entry, unused: run.isPartial ? [] : findMisses(entry, run, candidates, holders) })),
      ...counts.map((count) => ({ entry: undefined, unused: findMissedCount(count, run, candidates) })),
    ];
  });
  const entries = checked.flatMap(({ entry }) => entry ?? []);
  const strays = (entries.length > 0 ? rendered : []).flatMap((manifest) =>
    manifest.objects.flatMap((object) => findStrayContainers(manifest, object, entries, trace)),
  );
  return {
    unused: [...checked.flatMap(({ unused }) => unused), ...strays],
    inUse: checked.flatMap(listUsedTargets),
    needsMarkers: false,
  };
}

/** Checks the patches that a deployer applies to the output of a Helm release. */
export function findUnusedPostRenderers(
  addresses: readonly Address[],
  run: RunView,
): Pick<ValueReferences, 'unused' | 'inUse'> {
  const candidates = (): PatchCandidate[] =>
    listCandidates(run.output?.manifests.map(({ manifest }) => manifest) ?? [], (name) => [name]);
  const postRenderers = addresses.flatMap((address) => run.resolveAddress(address) ?? []);
  const checked = listHolders([], postRenderers)
    .flatMap((holder) => listPatchEntries(holder, []))
    .filter(({ bodies }) => bodies.some(setsSizes))
    .map((entry) => ({ entry, unused: findMisses(entry, run, candidates(), []) }));
  return { unused: checked.flatMap(({ unused }) => unused), inUse: checked.flatMap(listUsedTargets) };
}

function listUsedTargets({ entry, unused }: { entry: PatchEntry | undefined; unused: readonly Idle[] }): Origin[] {
  return entry?.target.present && unused.length === 0 ? [entry.target.origin, entry.target.get('name').origin] : [];
}

function listCandidates(manifests: readonly Manifest[], listNames: (name: string) => string[]): PatchCandidate[] {
  return manifests.flatMap((manifest) =>
    manifest.objects.map((object) => ({ manifest, object, names: listNames(object.name ?? '') })),
  );
}

function findMisses(
  { target, bodies }: PatchEntry,
  run: RunView,
  candidates: readonly PatchCandidate[],
  holders: readonly Field[],
): Idle[] {
  if (target.present)
    return run.output && selectsNothing(target, candidates, holders)
      ? [describeMiss(target, target.get('name'), candidates, false)]
      : [];
  // A patch without a target fails the build if its object is missing.
  const [, kind, name] = /no matches for Id (\w+)\.[^/]*\/(\S+)\.[^.\s]+;/.exec(run.failure?.message ?? '') ?? [];
  return bodies
    .filter(
      (body) =>
        kind !== undefined && body.get('kind').string() === kind && body.at(['metadata', 'name']).string() === name,
    )
    .filter(setsSizes)
    .map((body) => describeMiss(body, body.at(['metadata', 'name']), candidates, true));
}

/** Reports an entry of `replicas` that failed the build because it names no object. */
function findMissedCount(count: Field, { failure }: RunView, candidates: readonly PatchCandidate[]): Idle[] {
  const name = count.get('name');
  const isCause = failure?.message.includes(`resource with name ${name.string() ?? ''} does not match a config`);
  return isCause ? [describeMiss(count, name, candidates, true)] : [];
}

/** Finds the containers that a patch added by misnaming an existing container. They have no image. */
function findStrayContainers(
  manifest: Manifest,
  object: KubernetesObject,
  entries: readonly PatchEntry[],
  trace: Tracer,
): Idle[] {
  if (!workloadKindOf(object.group, object.kind, [])?.builtIn) return [];
  const hasImage = ({ origin }: { origin: Origin }): boolean =>
    nodeAt(manifest.root, [...origin.path, 'image']) !== undefined;
  const containers = containersOf(object);
  const others = containers.filter(hasImage).map(({ name }) => name);
  return containers
    .filter((container) => !hasImage(container) && others.length > 0)
    .flatMap(({ origin, name }): Idle[] => {
      const source = trace(manifest, childOf(origin, 'name').path);
      const isPatch =
        source?.exact && entries.some(({ bodies }) => bodies.some((body) => isWithin(source.origin, body.origin)));
      return isPatch
        ? [{ kind: 'no-container', origin: source.origin, wanted: name, object: titleOf(object), others }]
        : [];
    });
}
