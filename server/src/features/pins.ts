// Says which environments are pinned to a tag or a commit: in hints and hovers, in the report and in a comparison.
import type { ChangeModel } from '../analysis/change-model';
import type { ObjectEntry } from '../analysis/report-model';
import type { PinnedEnvironment } from '../analysis/results';
import { uniqueBy } from '../base/collections';
import { joinBriefly } from '../kubernetes/formatting';
import { appendPins, formatPins, type Pin } from '../targets/pins';

const MAX_NOTES = 10;

/** Returns the wordings of the hint on a file that pinned environments deploy, from the longest to the shortest. */
export function listPinnedHintWordings(environments: readonly PinnedEnvironment[]): string[] {
  const subject = `${joinBriefly(environments.map(({ name }) => name))} ${environments.length > 1 ? 'are' : 'is'}`;
  const pins = environments.flatMap((environment) => environment.pins);
  return [`(${subject} pinned to ${formatPins(pins)})`, `(${subject} pinned)`, '(pinned)'];
}

export function explainPinned(environments: readonly PinnedEnvironment[]): string {
  const names = joinBriefly(environments.map(({ name, pins }) => appendPins(name, pins)));
  return `Changes to this file do not affect ${names} until ${environments.length > 1 ? 'their pinned revisions are' : 'its pinned revision is'} updated.`;
}

/** Returns a sentence for each pin that a change moves, and for each environment whose pin keeps a change from it. */
export function describePinChanges(
  { movedPins, heldByPins }: ChangeModel,
  nameOfFile: (path: string) => string,
): string[] {
  const describe = (pins: readonly Pin[]): string => formatPins(pins) || 'the working tree';
  const notes = [
    ...movedPins.map(
      ({ environment, before, after }) =>
        `A pinned revision in ${environment} changes from ${describe(before)} to ${describe(after)}.`,
    ),
    ...heldByPins.map(
      ({ environment, pins, files }) =>
        `The change to ${joinBriefly(files.map(nameOfFile))} does not affect ${environment}, which is pinned to ${formatPins(pins)}.`,
    ),
  ];
  const omitted = notes.length - MAX_NOTES;
  return omitted > 1
    ? [
        ...notes.slice(0, MAX_NOTES),
        `There are ${omitted} more notes about pinned revisions in the JSON output of diff.`,
      ]
    : notes;
}

/** Returns the distinct pins of some entries of the report. */
export function listPins(entries: readonly Pick<ObjectEntry, 'pins'>[]): Pin[] {
  return uniqueBy(
    entries.flatMap(({ pins }) => pins),
    ({ name }) => name,
  );
}

/** Returns a note such as "at v1.2.0" or "partly at v1.2.0 and v1.3.0", or no note if nothing is pinned. */
export function noteRevisions(entries: readonly Pick<ObjectEntry, 'pins'>[]): string | undefined {
  const names = listPins(entries).map(({ name }) => name);
  const extent = entries.every(({ pins }) => pins.length > 0) ? '' : 'partly ';
  return names.length > 0 ? `${extent}at ${joinBriefly(names)}` : undefined;
}

/** The `commit` is null if the clone lacks the revision. */
export function pinsToJson(pins: readonly Pin[]): object[] {
  return pins.map(({ name, commit = null }) => ({ name, commit }));
}
