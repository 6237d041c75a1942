// Completes a rule's message with the object's name and its targets, and shortens it.
import { joinBriefly } from '../../kubernetes/formatting';
import { formatTitle } from '../../kubernetes/objects/objects';
import { appendPins } from '../../targets/pins';
import type { LocatedFinding } from './located-findings';

const LONGEST_WORD = 120;
const LONGEST_MESSAGE = 1200;

export function formatMessage({ finding, about }: LocatedFinding): string {
  return `${about ? `${formatTitle(about)}: ` : ''}${finding.message}`;
}

/** Returns the end of a message that says where the finding holds, such as " (in dev and prod at v1.2.0)". */
export function formatTargetSuffix({ beforeOverlays }: LocatedFinding, alike: readonly LocatedFinding[]): string {
  if (beforeOverlays) return ' (before overlays)';
  return alike.every(({ target }) => target === undefined)
    ? ''
    : formatTargets(
        omitUndeployed(alike).flatMap(({ target, pins }) => (target === undefined ? [] : appendPins(target, pins))),
      );
}

/** Defaults, a base or an example is named only if the finding holds in no environment. */
function omitUndeployed(alike: readonly LocatedFinding[]): readonly LocatedFinding[] {
  const deployed = alike.filter((found) => !isOnlyChecked(found));
  return deployed.length > 0 ? deployed : alike;
}

/** Whether a finding is about something that reaches no cluster. An unreached or a pinned target may reach one. */
export function isOnlyChecked({ notDeployed }: LocatedFinding): boolean {
  return notDeployed !== undefined && notDeployed !== 'unreached' && notDeployed !== 'pinned';
}

export function formatTargets(names: readonly string[]): string {
  const targets = [...new Set(names)].sort();
  return targets.length > 0 ? ` (in ${joinBriefly(targets)})` : '';
}

/** Shortens a message to one line, because it quotes the user's text, which may be huge or contain line breaks. */
export function clipMessage(message: string): string {
  const oneLine = message.includes('\n') ? message.replace(/\s+/g, ' ') : message;
  if (oneLine.length <= LONGEST_WORD) return oneLine;
  const short = oneLine
    .split(' ')
    .map((word) => cut(word, LONGEST_WORD))
    .join(' ');
  return cut(short, LONGEST_MESSAGE);
}

/** Truncates a text with an ellipsis, without splitting a surrogate pair. */
function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '')}…` : text;
}
