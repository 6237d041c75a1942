import { nearMiss } from '../manifest/near-miss';
import { RULE_IDS, RULES } from '../rules/registry';
import type { Rule } from '../rules/rule';
import { UsageError } from './arguments';
import { writeOutput } from './terminal';

export function runExplain(id: string | undefined): void {
  if (id === undefined) {
    const width = Math.max(...RULE_IDS.map(({ length }) => length));
    writeOutput(
      RULES.map((rule) => `${rule.id.padEnd(width)}  ${rule.severity.padEnd(11)}  ${rule.summary}\n`).join(''),
    );
  } else writeOutput(`${explanationOf(ruleNamed(id))}\n`);
}

export function ruleNamed(id: string): Rule {
  const rule = RULES.find((one) => one.id === id);
  if (!rule) {
    const meant = nearMiss(id, RULE_IDS);
    throw new UsageError(
      `${id} is not a rule. ${meant ? `Did you mean ${meant}?` : 'kube-headroom explain lists them.'}`,
    );
  }
  return rule;
}

export function explanationOf({ id, severity, summary, reason, example }: Rule): string {
  const indented = (text: string): string => text.trimEnd().replace(/^/gm, '    ');
  const examples = example ? ['Reported:', indented(example.bad), 'Accepted:', indented(example.good)] : [];
  return [`${id} (${severity})`, summary, reason, ...examples].join('\n\n');
}
