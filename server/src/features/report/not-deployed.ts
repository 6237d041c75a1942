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
  unreached: ['no known deployer', 'without a known deployer'],
  pinned: ['ahead of its pin', 'revisions ahead of their pin'],
  configured: ['not deployed', 'not deployed according to the config'],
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
    counts.length > 0 && `Checked, but in no total: ${counts.sort().join(', ')}.`,
    unreached.length > 0 &&
      `No known deployer reaches ${plural(unreached.length, 'target')}, which ${unreached.length === 1 ? 'is' : 'are'} in no total: ${joinBriefly(unreached, MAX_NAMED)}. If CI or a person deploys one, list it under targets in .kube-headroom.yaml.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}
