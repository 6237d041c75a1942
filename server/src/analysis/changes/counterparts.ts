// Which object of the baseline is which of the workspace. Files may have moved, so that goes by identity.
import { getOrCreate, groupBy } from '../../base/collections';
import { pairUp, type Matcher } from '../../base/pairs';
import { nameOf } from '../../base/paths';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { Manifest } from '../../manifest/manifest';
import { currentGroupOf } from '../../manifest/kinds';
import { nodeAt } from '../../syntax/tree';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { objectsOf } from '../workspace/workspace';
import { isHiddenFrom, isStandIn } from './blind-spots';
import { mayBeSameEnvironment } from './environment-moves';
import { mayHaveMoved } from './moves';
import { isRenamedWithEachRun, pairRenamedJobs } from './renamed-jobs';

export function counterpartsBetween(after: AnalysisContext, before: AnalysisContext): Counterparts {
  return new Counterparts(before, after);
}

interface Pairs {
  readonly earlierOf: ReadonlyMap<TargetObject, TargetObject>;
  readonly laterOf: ReadonlyMap<TargetObject, TargetObject>;
}

export class Counterparts {
  /** By kind and name. */
  private readonly pairs = new Map<string, Pairs>();
  private renamedJobs: Pairs | undefined;

  constructor(
    readonly before: AnalysisContext,
    readonly after: AnalysisContext,
  ) {}

  earlierOf(object: TargetObject): TargetObject | undefined {
    if (holds(this.before, object)) return object;
    // As the user types, most are where they were, and the workspace need not be indexed for those.
    const [only, second] = namesakesIn(this.before, object).filter((one) => spotOf(one) === spotOf(object));
    const isAlone = object.object.name !== undefined && object.occurrence === 0 && only?.occurrence === 0 && !second;
    return isAlone && holdsOnce(this.after, object) ? only : this.findPartner(object, 'earlierOf');
  }

  laterOf(object: TargetObject): TargetObject | undefined {
    return holds(this.after, object) ? object : this.findPartner(object, 'laterOf');
  }

  /** Whether it shows no change that an object, or what is said of it, is missing from the other side. */
  isInconclusive(object: TargetObject, side: 'before' | 'after'): boolean {
    const [own, other] = side === 'after' ? [this.after, this.before] : [this.before, this.after];
    if (isStandIn(other, own, object)) return true;
    const counterpart = side === 'after' ? this.earlierOf(object) : this.laterOf(object);
    // A custom resource is a workload only while something describes its kind.
    return counterpart ? counterpart.object.type !== object.object.type : isHiddenFrom(other, own, object);
  }

  private findPartner(object: TargetObject, direction: keyof Pairs): TargetObject | undefined {
    const namesake = this.pairsFor(object)[direction].get(object);
    if (namesake ?? !isRenamedWithEachRun(object)) return namesake;
    const listUnpaired = (context: AnalysisContext, towards: keyof Pairs): TargetObject[] =>
      [...context.once(indexByTitle, undefined).values()]
        .flat()
        .filter((one) => isRenamedWithEachRun(one) && !this.pairsFor(one)[towards].has(one));
    this.renamedJobs ??= inBothDirections(
      pairRenamedJobs(listUnpaired(this.before, 'laterOf'), listUnpaired(this.after, 'earlierOf'), spotOf),
    );
    return this.renamedJobs[direction].get(object);
  }

  private pairsFor(object: TargetObject): Pairs {
    return getOrCreate(this.pairs, titleKeyOf(object), () => {
      const moved = (keyOf: Matcher<TargetObject>['keyOf']): Matcher<TargetObject> => ({
        keyOf,
        allows: (earlier, later) => mayHaveMoved(this, earlier, later),
      });
      const earlierOf = pairUp(namesakesIn(this.before, object), namesakesIn(this.after, object), [
        { keyOf: (one) => one },
        { keyOf: (one) => spotOf(one) + textOf(one) },
        { keyOf: spotOf },
        { keyOf: addressOf, allows: ({ binding }) => binding.target.kind !== 'plain' },
        {
          keyOf: ({ namespace }) => namespace,
          allows: (earlier, later) =>
            mayBeSameEnvironment(this, earlier.binding.target.name, later.binding.target.name),
        },
        moved(({ binding }) => nameOf(binding.folder)),
        moved(textOf),
        // An overlay of another name and another size is no longer the same.
        moved((one) => (one.binding.target.kind === 'plain' ? '' : one)),
      ]);
      return inBothDirections(earlierOf);
    });
  }
}

function inBothDirections(earlierOf: Pairs['earlierOf']): Pairs {
  return { earlierOf, laterOf: new Map([...earlierOf].map(([later, earlier]) => [earlier, later])) };
}

function holds({ workspace }: AnalysisContext, object: TargetObject): boolean {
  return objectsOf(workspace, object.object.origin.document).includes(object);
}

function holdsOnce({ workspace }: AnalysisContext, { binding, namespaceKey, nameKey }: TargetObject): boolean {
  const definitions = workspace.objects.targets
    .get(binding.target.id)
    ?.groups.get(namespaceKey)
    ?.definitions.get(nameKey);
  return definitions?.filter((one) => one.binding.source === binding.source).length === 1;
}

function namesakesIn(context: AnalysisContext, object: TargetObject): readonly TargetObject[] {
  return context.once(indexByTitle, undefined).get(titleKeyOf(object)) ?? [];
}

function indexByTitle({ workspace: { files, renders } }: AnalysisContext): Map<string, TargetObject[]> {
  const sources = [
    ...files
      .keys()
      .sort()
      .map((path) => files.get(path)),
    ...renders
      .keys()
      .sort()
      .map((id) => renders.get(id)?.output),
  ];
  return groupBy(
    sources.flatMap((source) => source?.objects.flat() ?? []),
    titleKeyOf,
  );
}

function titleKeyOf({ object }: TargetObject): string {
  return [currentGroupOf(object.group, object.kind), object.kind, writtenNameOf(object)].join('\0');
}

/** For an object that gets its name from the API server, the start of that. */
export function writtenNameOf({ name, origin }: KubernetesObject): string | undefined {
  const start =
    name === undefined
      ? nodeAt((origin.document as Manifest).root, [...origin.path, 'metadata', 'generateName'])
      : undefined;
  return start?.kind === 'scalar' ? start.text : name;
}

/** An environment keeps its name when the config begins to speak of it, but not its id. */
function addressOf({ binding: { target }, namespace }: TargetObject): string {
  return [target.name === undefined ? target.id : `${target.project.root}\0${target.name}`, namespace].join('\0');
}

function spotOf(object: TargetObject): string {
  return `${addressOf(object)}\0${object.binding.source}`;
}

function textOf({ object: { origin } }: TargetObject): string {
  const { root, text } = origin.document as Manifest;
  const node = nodeAt(root, origin.path);
  return text.slice(node?.start, node?.end).trim();
}
