// Matches the objects of the baseline with those of the workspace, by kind and name, because files may have moved.
import { getOrCreate, groupBy, pairUp, type PairingRule } from '../../base/collections';
import { getBaseName } from '../../base/paths';
import { isNextRevision } from '../../deploy/pinned-deployments';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { getCurrentGroup } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import { getNode, getScalarText } from '../../syntax/tree';
import type { TargetObject } from '../../targets/target-object';
import type { Versions } from '../change-model';
import type { AnalysisContext } from '../context';
import { listTargetObjects } from '../workspace/workspace';
import { isFallback, isHiddenFrom } from './blind-spots';
import { isRenamedWithEachRun, mayBeSameEnvironment, mayHaveMoved, pairRenamedJobs } from './moves';

export function createCounterparts(after: AnalysisContext, before: AnalysisContext): Counterparts {
  return new Counterparts(before, after);
}

interface Pairs {
  readonly toEarlier: ReadonlyMap<TargetObject, TargetObject>;
  readonly toLater: ReadonlyMap<TargetObject, TargetObject>;
}

export class Counterparts {
  /** The pairs found so far, keyed by group, kind and name. */
  private readonly pairs = new Map<string, Pairs>();
  private renamedJobs: Pairs | undefined;

  constructor(
    readonly before: AnalysisContext,
    readonly after: AnalysisContext,
  ) {}

  /** Finds the baseline's version of an object of the workspace. */
  findEarlier(object: TargetObject): TargetObject | undefined {
    if (containsObject(this.before, object)) return object;
    // Fast path for typing: an object that is unique and has not moved is matched without indexing the workspace.
    const key = toSourceKey(object);
    const [match, rival] = listSameName(this.before, object).filter((candidate) => toSourceKey(candidate) === key);
    const isUnique = object.object.name !== undefined && object.occurrence === 0 && match?.occurrence === 0 && !rival;
    return isUnique && isDefinedOnce(this.after, object) ? match : this.findPartner(object, 'toEarlier');
  }

  /** Finds the workspace's version of an object of the baseline. */
  findLater(object: TargetObject): TargetObject | undefined {
    return containsObject(this.after, object) ? object : this.findPartner(object, 'toLater');
  }

  /** Whether it proves nothing that the other side lacks this object of `side`, or lacks its findings. */
  isInconclusive(object: TargetObject, side: 'before' | 'after'): boolean {
    const [context, otherContext] = side === 'after' ? [this.after, this.before] : [this.before, this.after];
    if (isFallback(otherContext, context, object)) return true;
    const counterpart = side === 'after' ? this.findEarlier(object) : this.findLater(object);
    // An environment's next revision comes and goes with its pin, while its files stay the same.
    if (!counterpart && isNextRevision(object.binding.target)) return true;
    // A custom resource is a workload only on a side that has a description of its kind.
    return counterpart ? counterpart.object.type !== object.object.type : isHiddenFrom(otherContext, context, object);
  }

  /** Whether a pair can be compared: it has both versions, or the missing one is known not to exist. */
  isConclusive({ before, after }: Versions<unknown>, latest: TargetObject): boolean {
    return !!(before && after) || !this.isInconclusive(latest, after ? 'after' : 'before');
  }

  /** Finds the other version of an object by its name or, for a Job that has no such match, among the renamed Jobs. */
  private findPartner(object: TargetObject, direction: keyof Pairs): TargetObject | undefined {
    const sameName = this.pairByName(object)[direction].get(object);
    if (sameName ?? !isRenamedWithEachRun(object)) return sameName;
    const listUnpaired = (context: AnalysisContext, towards: keyof Pairs): TargetObject[] =>
      [...context.once(indexByTitle, undefined).values()]
        .flat()
        .filter((candidate) => isRenamedWithEachRun(candidate) && !this.pairByName(candidate)[towards].has(candidate));
    this.renamedJobs ??= indexBothWays(
      pairRenamedJobs(listUnpaired(this.before, 'toLater'), listUnpaired(this.after, 'toEarlier'), toSourceKey),
    );
    return this.renamedJobs[direction].get(object);
  }

  /** Pairs up all objects with this object's kind and name. The matchers go from the strictest to the loosest. */
  private pairByName(object: TargetObject): Pairs {
    return getOrCreate(this.pairs, toTitleKey(object), () => {
      const matchMoved = (keyOf: PairingRule<TargetObject>['keyOf']): PairingRule<TargetObject> => ({
        keyOf,
        allows: (earlier, later) => mayHaveMoved(this, earlier, later),
      });
      const isEnvironmentRenamed = (earlier: TargetObject, later: TargetObject): boolean =>
        mayBeSameEnvironment(this, earlier.binding.target.name, later.binding.target.name);
      const toEarlier = pairUp(listSameName(this.before, object), listSameName(this.after, object), [
        { keyOf: (candidate) => candidate },
        { keyOf: (candidate) => toSourceKey(candidate) + getObjectText(candidate) },
        { keyOf: toSourceKey },
        { keyOf: toNamespaceKey, allows: ({ binding }) => binding.target.kind !== 'plain' },
        { keyOf: ({ namespace }) => namespace, allows: isEnvironmentRenamed },
        matchMoved(({ binding }) => getBaseName(binding.folder)),
        matchMoved(getObjectText),
        // A rendered object whose overlay has a new name and whose text has changed is a different object.
        matchMoved((candidate) => (candidate.binding.target.kind === 'plain' ? '' : candidate)),
      ]);
      return indexBothWays(toEarlier);
    });
  }
}

function indexBothWays(toEarlier: Pairs['toEarlier']): Pairs {
  return { toEarlier, toLater: new Map([...toEarlier].map(([later, earlier]) => [earlier, later])) };
}

function containsObject({ workspace }: AnalysisContext, object: TargetObject): boolean {
  return listTargetObjects(workspace, object.object.origin.document).includes(object);
}

function isDefinedOnce({ workspace }: AnalysisContext, { binding, namespaceKey, nameKey }: TargetObject): boolean {
  const group = workspace.objects.targets.get(binding.target.id)?.groups.get(namespaceKey);
  return group?.definitions.get(nameKey)?.filter((object) => object.binding.source === binding.source).length === 1;
}

function listSameName(context: AnalysisContext, object: TargetObject): readonly TargetObject[] {
  return context.once(indexByTitle, undefined).get(toTitleKey(object)) ?? [];
}

function indexByTitle({ workspace: { files, renders } }: AnalysisContext): Map<string, TargetObject[]> {
  const [paths, ids] = [files.keys().sort(), renders.keys().sort()];
  const sources = [...paths.map((path) => files.get(path)), ...ids.map((id) => renders.get(id)?.output)];
  const objects = sources.flatMap((source) => source?.objects.flat() ?? []);
  return groupBy(objects, toTitleKey);
}

function toTitleKey({ object }: TargetObject): string {
  return [getCurrentGroup(object.group, object.kind), object.kind, getWrittenName(object)].join('\0');
}

/** Returns an object's name, or its `generateName` prefix if the API server generates the name. */
export function getWrittenName({ name, origin }: KubernetesObject): string | undefined {
  return name ?? getScalarText((origin.document as Manifest).root, [...origin.path, 'metadata', 'generateName']);
}

/** A named environment is identified by its name, because its id changes when it is added to the config. */
function toNamespaceKey({ binding: { target }, namespace }: TargetObject): string {
  return [target.name === undefined ? target.id : `${target.project.root}\0${target.name}`, namespace].join('\0');
}

/** Identifies an object's environment, namespace and source. */
function toSourceKey(object: TargetObject): string {
  return `${toNamespaceKey(object)}\0${object.binding.source}`;
}

function getObjectText({ object: { origin } }: TargetObject): string {
  const { root, text } = origin.document as Manifest;
  const node = getNode(root, origin.path);
  return text.slice(node?.start, node?.end).trim();
}
