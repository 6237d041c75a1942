// Reports a finding that is caused by a typo in a unit as that typo, because its own message would read as wrong
// arithmetic: "256Mi is above 512m".
import { isSameOrigin } from '../kubernetes/objects/origin';
import type { Manifest } from '../manifest/manifest';
import { findUnitTypo, explainUnitTypo, suggestUnits } from './quantity/unit-typos';
import type { Finding, Rule } from './rule';

/** Returns the finding unchanged unless its field, or a value that it is compared with, has a typo in its unit. */
export function attributeToWrongUnit({ wrongUnitEffect }: Rule, finding: Finding): Finding {
  if (wrongUnitEffect === undefined || finding.onKey) return finding;
  for (const { origin } of [finding, ...(finding.related ?? [])]) {
    const { values } = origin.document as Partial<Manifest>;
    const value = values?.find(({ amount }) => isSameOrigin(amount.origin, origin));
    const typo = value && findUnitTypo(value);
    if (!typo) continue;
    // A typo in a LimitRange or a quota affects many objects, so each of them keeps its own finding.
    if (origin.document !== finding.origin.document)
      return { ...finding, message: `${finding.message} Note that ${explainUnitTypo(value, typo)}` };
    return {
      ...finding,
      origin,
      causes: [],
      related: finding.related?.filter((information) => !isSameOrigin(information.origin, origin)) ?? [],
      message: `${explainUnitTypo(value, typo)} ${wrongUnitEffect} ${suggestUnits(typo)}`,
      rootCause: 'wrong-unit',
    };
  }
  return finding;
}
