// Finds the patches of sizes that miss what they were meant for.
import { containersOf, titleOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { childOf, isWithin, type Origin } from '../../kubernetes/objects/origin';
import type { Field } from '../../manifest/field';
import { workloadKindOf } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import { nearMiss } from '../../manifest/near-miss';
import { parse } from '../../syntax/parse/parse';
import { nodeAt } from '../../syntax/tree';
import type { Idle, Usage } from '../idle';
import { sizesIn } from '../markers';
import type { FileView, Renderable, RunView } from '../renderer';
import { onlyOne, type Tracer } from '../trace';
import type { Build } from './build';
import { patchEntriesIn, type PatchEntry } from './operations';
import { selects } from './patch-targets';
import { sourcesOfBuild } from './sources';
import { unaffixer } from './trace';

const SIZE_POINTER = /\/(?:resources|replicas|replicaCount)(?:\/|$)/;

export function usageOfPatches(build: Renderable<Build>, run: RunView, _files: FileView, trace: Tracer): Usage {
  const { manifests, holders } = sourcesOfBuild(build, run);
  const entries = holders
    .flatMap((holder) => patchEntriesIn(holder, manifests))
    .filter(({ bodies }) => bodies.some(setsSizes));
  if (entries.length === 0) return { idle: [], inUse: [], needsMarkers: false };
  const rendered = run.output?.manifests.map(({ manifest }) => manifest) ?? [];
  const namesBefore = unaffixer(holders, undefined);
  // An object may have been renamed or deleted after the patch found it.
  const objects = [...rendered, ...manifests].flatMap((manifest) =>
    manifest.objects.map((object) => ({
      object,
      names: namesBefore(object.name ?? ''),
      wholeTree: () => parse(manifest.text).root,
    })),
  );
  const known = objects.map(({ object }) => object);
  const missed = (entry: PatchEntry): Idle[] => {
    if (!entry.target.present) return entry.bodies.flatMap((body) => failsBuild(body, run, known) ?? []);
    const isMissed = run.output && !objects.some((one) => selects(entry.target, one));
    return isMissed
      ? [describeMiss(entry.target.get('kind'), entry.target.get('name'), entry.target, known, false)]
      : [];
  };
  const idle = [
    ...(run.isPartial ? [] : entries.flatMap(missed)),
    ...rendered.flatMap((manifest) =>
      manifest.objects.flatMap((object) => strayContainers(manifest, object, entries, trace)),
    ),
  ];
  return {
    idle,
    inUse: entries
      .filter((entry) => entry.target.present && (run.isPartial || missed(entry).length === 0))
      .flatMap(({ target }) => [target.origin, target.get('name').origin]),
    needsMarkers: false,
  };
}

function setsSizes(body: Field): boolean {
  return (
    body.items().some((operation) => SIZE_POINTER.test(operation.get('path').string() ?? '')) ||
    sizesIn(body.node).some(({ kind, path }) => kind === 'count' || (kind === 'block' && path.length > 0))
  );
}

/** A patch with no target must find its object. */
function failsBuild(body: Field, { failure }: RunView, known: readonly KubernetesObject[]): Idle | undefined {
  const [kind, name] = [body.get('kind'), body.at(['metadata', 'name'])];
  const [, missingKind, missingName] =
    /no matches for Id (\w+)\.[^/]*\/(\S+)\.[^.\s]+;/.exec(failure?.message ?? '') ?? [];
  const isCause = missingKind !== undefined && missingKind === kind.string() && missingName === name.string();
  return isCause && setsSizes(body) ? describeMiss(kind, name, body, known, true) : undefined;
}

function describeMiss(
  kind: Field,
  name: Field,
  whole: Field,
  known: readonly KubernetesObject[],
  fails: boolean,
): Idle {
  const names = [...new Set(known.filter((one) => one.kind === kind.string()).flatMap((one) => one.name ?? []))];
  const selector = ['labelSelector', 'annotationSelector'].flatMap((key) => whole.get(key).string() ?? []);
  const isName = name.present && !names.includes(name.string() ?? '');
  return {
    kind: 'no-object',
    origin: (isName ? name : whole).origin,
    wanted: [kind.string() ?? 'object', name.string() ?? [], selector.map((one) => `with ${one}`)].flat().join(' '),
    meant: isName ? (nearMiss(name.string() ?? '', names) ?? onlyOne(names)) : undefined,
    fails,
  };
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
