// Finds the patches of sizes that miss what they were meant for.
import { containersOf, titleOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { childOf, isSameOrigin, isWithin, type Origin } from '../../kubernetes/objects/origin';
import type { Field } from '../../manifest/field';
import { workloadKindOf } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import { nodeAt } from '../../syntax/tree';
import type { Address } from '../address';
import type { Idle, Usage } from '../idle';
import type { FileView, Renderable, RunView } from '../renderer';
import type { Tracer } from '../trace';
import type { Build } from './build';
import {
  describeMiss,
  holdersAmong,
  patchEntriesIn,
  selectsNothing,
  setsSizes,
  type Candidate,
  type PatchEntry,
} from './patches';
import { sourcesOfBuild, unaffixer } from './sources';

export function usageOfPatches(build: Renderable<Build>, run: RunView, _files: FileView, trace: Tracer): Usage {
  const { manifests, holders, added } = sourcesOfBuild(build, run);
  const rendered = run.output?.manifests.map(({ manifest }) => manifest) ?? [];
  const root = holders.find(({ origin }) => origin.document.file === build.file);
  const checked = holders.flatMap((holder) => {
    // A kustomization's own prefix comes after its patches. An object may also have been renamed or deleted since.
    const isLast = holder === root || (added !== undefined && isSameOrigin(holder.origin, added));
    const entries = patchEntriesIn(holder, manifests).filter(({ bodies }) => bodies.some(setsSizes));
    const counts = run.failure ? holder.get('replicas').items() : [];
    if (entries.length + counts.length === 0) return [];
    const candidates = [
      ...candidatesIn(rendered, unaffixer(holders, isLast ? root?.origin : undefined)),
      ...candidatesIn(manifests, (name) => [name]),
    ];
    return [
      ...entries.map((entry) => ({ entry, idle: run.isPartial ? [] : missesOf(entry, run, candidates, holders) })),
      ...counts.map((count) => ({ entry: undefined, idle: failsOnCount(count, run, candidates) })),
    ];
  });
  const entries = checked.flatMap(({ entry }) => entry ?? []);
  const strays = (entries.length > 0 ? rendered : []).flatMap((manifest) =>
    manifest.objects.flatMap((object) => strayContainers(manifest, object, entries, trace)),
  );
  return {
    idle: [...checked.flatMap(({ idle }) => idle), ...strays],
    inUse: checked.flatMap(placesInUse),
    needsMarkers: false,
  };
}

/** For the patches that Flux applies to a release's output. */
export function usageOfPostRenderers(addresses: readonly Address[], run: RunView): Pick<Usage, 'idle' | 'inUse'> {
  const candidates = (): Candidate[] =>
    candidatesIn(run.output?.manifests.map(({ manifest }) => manifest) ?? [], (name) => [name]);
  const postRenderers = addresses.flatMap((address) => run.originAt(address) ?? []);
  const checked = holdersAmong([], postRenderers)
    .flatMap((holder) => patchEntriesIn(holder, []))
    .filter(({ bodies }) => bodies.some(setsSizes))
    .map((entry) => ({ entry, idle: missesOf(entry, run, candidates(), []) }));
  return { idle: checked.flatMap(({ idle }) => idle), inUse: checked.flatMap(placesInUse) };
}

function placesInUse({ entry, idle }: { entry: PatchEntry | undefined; idle: readonly Idle[] }): Origin[] {
  return entry?.target.present && idle.length === 0 ? [entry.target.origin, entry.target.get('name').origin] : [];
}

function candidatesIn(manifests: readonly Manifest[], namesOf: (name: string) => string[]): Candidate[] {
  return manifests.flatMap((manifest) =>
    manifest.objects.map((object) => ({ manifest, object, names: namesOf(object.name ?? '') })),
  );
}

function missesOf(
  { target, bodies }: PatchEntry,
  run: RunView,
  candidates: readonly Candidate[],
  holders: readonly Field[],
): Idle[] {
  if (target.present)
    return run.output && selectsNothing(target, candidates, holders)
      ? [describeMiss(target, target.get('name'), candidates, false)]
      : [];
  // A patch with no target must find its object.
  const [, kind, name] = /no matches for Id (\w+)\.[^/]*\/(\S+)\.[^.\s]+;/.exec(run.failure?.message ?? '') ?? [];
  return bodies
    .filter(
      (body) =>
        kind !== undefined && body.get('kind').string() === kind && body.at(['metadata', 'name']).string() === name,
    )
    .filter(setsSizes)
    .map((body) => describeMiss(body, body.at(['metadata', 'name']), candidates, true));
}

/** So must an entry of `replicas`. */
function failsOnCount(count: Field, { failure }: RunView, candidates: readonly Candidate[]): Idle[] {
  const name = count.get('name');
  const isCause = failure?.message.includes(`resource with name ${name.string() ?? ''} does not match a config`);
  return isCause ? [describeMiss(count, name, candidates, true)] : [];
}

/** A patch that names another container adds one, which has no image. */
function strayContainers(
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
