import type { Data } from '../render/data';

/** Tests labels against a Kubernetes label selector. An empty selector matches everything. */
export function matchesSelector(selector: Data, getLabel: (key: string) => string | undefined): boolean {
  const isSatisfied = (term: Data): boolean => {
    const [key = '', operator = ''] = term.stringsAt('key', 'operator');
    const value = getLabel(key);
    const matches = value !== undefined && (operator.includes('Exist') || term.strings('values').includes(value));
    // `NotIn` and `DoesNotExist` are the negations of `In` and `Exists`.
    return matches !== operator.includes('Not');
  };
  return (
    selector.entries('matchLabels').every(([name, expected]) => getLabel(name) === (expected.string() ?? '')) &&
    selector.items('matchExpressions').every(isSatisfied)
  );
}
