import { Engine } from '../analysis/engine';
import { findClosestSpelling } from '../manifest/spelling';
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
  } else writeOutput(`${describeRule(requireRule(id))}\n`);
}

/** Returns the rules of an engine that has read no files, for use before a workspace is opened. */
export function listRules(): readonly Rule[] {
  return new Engine(() => undefined).rules;
}

/** Returns the rule with this id, or throws a usage error that suggests a similar id. */
export function requireRule(id: string): Rule {
  const rules = listRules();
  const rule = rules.find((candidate) => candidate.id === id);
  if (!rule) {
    const suggestion = findClosestSpelling(
      id,
      rules.map((candidate) => candidate.id),
    );
    throw new UsageError(
      `${id} is not a rule. ${suggestion ? `Did you mean ${suggestion}?` : 'Run kube-headroom explain to list the rules.'}`,
    );
  }
  return rule;
}

export function describeRule({ id, severity, summary, reason, example }: Rule): string {
  const indent = (text: string): string => text.trimEnd().replace(/^/gm, '    ');
  const examples = example ? ['Reported:', indent(example.bad), 'Accepted:', indent(example.good)] : [];
  return [`${id} (${severity})`, summary, reason, ...examples].join('\n\n');
}
