// Says what a report leaves out of its environments, and why.
import { groupBy } from '../../base/collections';
import { joinBriefly, plural } from '../../kubernetes/formatting';
import type { NotDeployedReason } from '../../targets/target-object';
import type { Section } from './sections';

const MAX_NAMED = 3;

/** For each reason: a label for one target, and the label for a count of targets. */
const REASONS: Record<NotDeployedReason, [one: string, several: string]> = {
  defaults: ['default values', 'default values'],
  base: ['base', 'bases'],
  example: ['example or test fixture', 'examples and test fixtures'],
  unreached: ['maybe not deployed', 'not known to be deployed'],
  pinned: ['newer than the pinned revision', 'files newer than their pinned revision'],
  configured: ['not deployed', 'not deployed according to .kube-headroom.yaml'],
};

export function describeNotDeployed(reason: NotDeployedReason): string {
  return REASONS[reason][0];
}

/** Returns a sentence on the sections that the overview omits. Those that may well be deployed are named. */
export function summarizeNotDeployed(sections: readonly Section[]): string | undefined {
  const byReason = groupBy(sections, ({ entry }) => entry.target.notDeployed);
  const unreached = byReason.get('unreached')?.map(({ entry }) => entry.target.title) ?? [];
  const counts = [...byReason].flatMap(([reason, { length }]) =>
    reason && reason !== 'unreached' ? `${REASONS[reason][1]} (${length})` : [],
  );
  const sentences = [
    counts.length > 0 && `Checked, but not included in totals: ${counts.sort().join(', ')}.`,
    unreached.length > 0 &&
      `${plural(unreached.length, 'target')} ${unreached.length === 1 ? 'is' : 'are'} not known to be deployed, and not included in totals: ${joinBriefly(unreached, MAX_NAMED)}. If you deploy a target manually or from CI, list it under targets in .kube-headroom.yaml.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}
