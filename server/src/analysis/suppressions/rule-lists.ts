import { RULE_IDS } from '../../rules/registry';

/** `RULE, RULE: reason`. A misplaced or forgotten colon must never widen it to every rule. */
export function rulesIn(list: string): string[] {
  const [before = '', after = ''] = list.split(':');
  const wordsOf = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
  const [first, ...others] = wordsOf(before);
  if (first === undefined) return wordsOf(after).filter((word) => RULE_IDS.includes(word));
  if (others.length === 0 && ['all', '*', 'true'].includes(first)) return [];
  return [first, ...others.filter((word) => RULE_IDS.includes(word) || before.includes(`, ${word}`))];
}

export function covers(rules: readonly string[], ruleId: string): boolean {
  return rules.length === 0 || rules.includes(ruleId);
}
