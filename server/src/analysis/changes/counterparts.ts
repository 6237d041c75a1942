// Which object of the baseline is which of the workspace. Files may have moved, so that goes by identity.
import { getOrCreate, groupBy } from '../../base/collections';
import { pairUp, type Matcher } from '../../base/pairs';
import { nameOf } from '../../base/paths';
import type { Manifest } from '../../manifest/manifest';
import { currentGroupOf } from '../../manifest/kinds';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { objectsOf } from '../workspace/workspace';
import { isHiddenFrom } from './blind-spots';

export function counterpartsBetween(after: AnalysisContext, before: AnalysisContext): Counterparts {
  return new Counterparts(before, after);
}

export class Counterparts {
  /** By kind and name. Each leads both ways. */
  private readonly pairs = new Map<
    string,
    readonly [ReadonlyMap<TargetObject, TargetObject>, ReadonlyMap<TargetObject, TargetObject>]
  >();

  constructor(
    readonly before: AnalysisContext,
    readonly after: AnalysisContext,
  ) {}

  earlierOf(object: TargetObject): TargetObject | undefined {
    if (holds(this.before, object)) return object;
    // As the user types, most are where they were, and the workspace need not be indexed for those.
    const [only, second] = namesakesIn(this.before, object).filter((one) => spotOf(one) === spotOf(object));
    const isAlone = object.occurrence === 0 && only?.occurrence === 0 && !second;
    return isAlone && holdsOnce(this.after, object) ? only : this.pairsFor(object)[0].get(object);
  }

  laterOf(object: TargetObject): TargetObject | undefined {
    return holds(this.after, object) ? object : this.pairsFor(object)[1].get(object);
  }

  private pairsFor(
    object: TargetObject,
  ): readonly [ReadonlyMap<TargetObject, TargetObject>, ReadonlyMap<TargetObject, TargetObject>] {
    return getOrCreate(this.pairs, titleKeyOf(object), () => {
      const moved = (keyOf: Matcher<TargetObject>['keyOf']): Matcher<TargetObject> => ({
        keyOf,
        allows: (earlier, later) => this.mayHaveMoved(earlier, later),
      });
      const earlierOf = pairUp(namesakesIn(this.before, object), namesakesIn(this.after, object), [
        { keyOf: (one) => one },
        { keyOf: (one) => spotOf(one) + textOf(one) },
        { keyOf: spotOf },
        { keyOf: addressOf, allows: ({ binding }) => binding.target.kind !== 'plain' },
        moved(({ binding }) => nameOf(binding.folder)),
        moved(textOf),
        moved(() => ''),
      ]);
      return [earlierOf, new Map([...earlierOf].map(([later, earlier]) => [earlier, later]))];
    });
  }

  /** A folder is only the name of an environment for want of a better one. What Argo CD or Flux names is a cluster. */
  private mayHaveMoved(earlier: TargetObject, later: TargetObject): boolean {
    const kinds = [earlier, later].map(({ binding }) => binding.target.kind);
    const [isSameNamespace, isGuessed] = [
      earlier.namespace === later.namespace,
      earlier.isNamespaceGuessed || later.isNamespaceGuessed,
    ];
    const isOnlyIn = (other: AnalysisContext, { binding: { target } }: TargetObject): boolean =>
      target.kind === 'plain' || target.kind === 'listed' || !other.workspace.objects.targets.get(target.id);
    return (
      (isSameNamespace || isGuessed) &&
      !kinds.includes('deployed') &&
      !kinds.every((kind) => kind === 'configured') &&
      (kinds[0] === 'listed') === (kinds[1] === 'listed') &&
      isOnlyIn(this.after, earlier) &&
      isOnlyIn(this.before, later) &&
      !isHiddenFrom(this.after, this.before, earlier) &&
      !isHiddenFrom(this.before, this.after, later)
    );
  }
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

function titleKeyOf({ object: { group, kind, name } }: TargetObject): string {
  return [currentGroupOf(group, kind), kind, name].join('\0');
}

/** An environment keeps its name when the config begins to speak of it, but not its id. */
function addressOf({ binding: { target }, namespace }: TargetObject): string {
  return [target.name === undefined ? target.id : `${target.project.root}\0${target.name}`, namespace].join('\0');
}

function spotOf(object: TargetObject): string {
  return `${addressOf(object)}\0${object.binding.source}`;
}

function textOf({ object }: TargetObject): string {
  return (object.origin.document as Manifest).text;
}
