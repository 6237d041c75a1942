import type { Rule } from '../../rules/rule';

/** `RULE, RULE: reason`. A misplaced or forgotten colon must never widen it to every rule. */
export function rulesIn(list: string, rules: readonly Rule[]): string[] {
  const isRuleId = (word: string): boolean => rules.some(({ id }) => id === word);
  const [before = '', after = ''] = list.split(':');
  const wordsOf = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
  const [first, ...others] = wordsOf(before);
  if (first === undefined) return wordsOf(after).filter(isRuleId);
  if (others.length === 0 && ['all', '*', 'true'].includes(first)) return [];
  return [first, ...others.filter((word) => isRuleId(word) || before.includes(`, ${word}`))];
}

export function covers(rules: readonly string[], ruleId: string): boolean {
  return rules.length === 0 || rules.includes(ruleId);
}
