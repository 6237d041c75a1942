import { Engine } from '../analysis/engine';
import { nearMiss } from '../manifest/near-miss';
import type { Rule } from '../rules/rule';
import { UsageError } from './arguments';
import { writeOutput } from './terminal';

export function runExplain(id: string | undefined): void {
  if (id === undefined) {
    const rules = listRules();
    const width = Math.max(...rules.map((rule) => rule.id.length));
    writeOutput(
      rules.map((rule) => `${rule.id.padEnd(width)}  ${rule.severity.padEnd(11)}  ${rule.summary}\n`).join(''),
    );
  } else writeOutput(`${explanationOf(ruleNamed(id))}\n`);
}

/** Returns the rules of an engine that has read no files, for a command that needs them before it opens a workspace. */
export function listRules(): readonly Rule[] {
  return new Engine(() => undefined).rules;
}

export function ruleNamed(id: string): Rule {
  const rules = listRules();
  const rule = rules.find((one) => one.id === id);
  if (!rule) {
    const meant = nearMiss(
      id,
      rules.map((known) => known.id),
    );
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
