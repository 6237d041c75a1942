// Finds the pins that a change moves, and the changed files that pins keep from their environments.
import { compareText, groupBy, uniqueBy } from '../../base/collections';
import { isNextRevision } from '../../deploy/pinned-deployments';
import type { Deployment } from '../../render/deployment';
import { formatPins, type Pin } from '../../targets/pins';
import type { ChangeModel, MovedPin, NotCompared } from '../change-model';
import type { AnalysisContext } from '../context';
import { findLocation } from '../diagnostics/locations';
import { createAddressLookup } from '../rendering/file-view';
import { getPinnedEnvironmentName, listDeployments, listPinnedEnvironments } from '../rendering/pinned-files';
import type { ListedSubject, WorkloadSelection } from '../report/selection';

type Sides = Readonly<Record<'before' | 'after', AnalysisContext>>;

export function comparePins(sides: Sides, changed: ReadonlySet<string>): Pick<ChangeModel, 'movedPins' | 'heldByPins'> {
  const hasPins = [sides.before, sides.after].some(({ workspace }) => workspace.layout.plan.revisionQueries.length > 0);
  if (!hasPins) return { movedPins: [], heldByPins: [] };
  const held = [...changed]
    .sort()
    .flatMap((file) => listPinnedEnvironments(sides.after, file).map((environment) => ({ ...environment, file })));
  const heldByPins = [...groupBy(held, ({ name, pins }) => `${name}\0${formatPins(pins)}`)]
    .sort(([left], [right]) => compareText(left, right))
    .map(([, group]) => ({ environment: group[0].name, pins: group[0].pins, files: group.map(({ file }) => file) }));
  return { movedPins: listMovedPins(sides), heldByPins };
}

/** Leaves out the sizes of each environment's next revision, because no cluster gets them until a pin moves. */
export function dropNextRevisions(selection: WorkloadSelection): WorkloadSelection {
  const drop = <T extends Pick<ListedSubject, 'listedUnder'>>(entries: readonly T[]): T[] =>
    entries.filter(({ listedUnder }) => !isNextRevision(listedUnder));
  const { workloads, claims, quotas } = selection;
  return { ...selection, workloads: drop(workloads), claims: drop(claims), quotas: drop(quotas) };
}

/** Finds the deployers that a change points at another branch. The working tree stands for both, so nothing is compared. */
export function findChangedBranches({ before, after }: Sides): NotCompared[] {
  const earlier = groupByDeployer(before);
  const changes = [...groupByDeployer(after)].flatMap(([key, sources]) => {
    const known = earlier.get(key)?.flatMap(({ branches = [] }) => branches.map(({ name }) => name));
    const [{ by, branches = [], namespace }] = sources;
    const branch = known && branches.find(({ name }) => !known.includes(name));
    const origin = branch && createAddressLookup(after.workspace)(branch.address);
    const location = origin && findLocation(after, { origin });
    if (!location || !by) return [];
    const reason = `its revision has changed to ${branch.name}, which is treated as a branch and read from the working tree. If this revision is a tag, run git fetch --tags`;
    const environment = getPinnedEnvironmentName(after, sources[0]);
    const subject = { kind: by.kind, name: by.name, environment, namespace, location };
    return {
      ...subject,
      side: 'both',
      cause: 'unsupported',
      reason,
      sizes: [],
      isBlocking: true,
    } satisfies NotCompared;
  });
  return uniqueBy(changes, ({ location }) => JSON.stringify(location));
}

function groupByDeployer(context: AnalysisContext): Map<string, [Deployment, ...Deployment[]]> {
  const deployed = listDeployments(context).filter(
    ({ by, notDeployed, discoveryOnly }) => by && !notDeployed && !discoveryOnly,
  );
  return groupBy(deployed, ({ environment, by }) => [environment, by?.kind, by?.name].join('\0'));
}

function listMovedPins(sides: Sides): MovedPin[] {
  const earlier = indexPins(sides.before);
  const moves = [...indexPins(sides.after)].flatMap(([key, { environment, pins: after }]) => {
    const before = earlier.get(key)?.pins;
    return before && formatPins(before) !== formatPins(after) ? [{ environment, before, after }] : [];
  });
  const describe = ({ environment, before, after }: MovedPin): string =>
    [environment, formatPins(before), formatPins(after)].join('\0');
  return uniqueBy(moves, describe).sort((left, right) => compareText(describe(left), describe(right)));
}

/** Returns the pins of each deployer. A deployer that follows a branch has none. */
function indexPins(context: AnalysisContext): Map<string, { environment: string; pins: Pin[] }> {
  return new Map(
    [...groupByDeployer(context)].map(([key, sources]) => [
      key,
      {
        environment: getPinnedEnvironmentName(context, sources[0]),
        pins: uniqueBy(
          sources.flatMap(({ pins = [] }) => pins),
          ({ name }) => name,
        ),
      },
    ]),
  );
}
