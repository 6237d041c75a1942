// What holds for the findings of every rule, so that no rule has to see to it.
import { nameOrigin, operatorOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { isSameOrigin, isWithin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { withDoubt } from '../../rules/doubts';
import type { Finding, Place } from '../../rules/rule';

/** `kubectl create` reads an empty quantity as 0, but `kubectl apply` drops it, so a refusal that rests on one is not certain. */
export function allowingForNull(finding: Finding): Finding {
  const isNull = ({ origin }: Place): boolean =>
    (origin.document as Partial<Manifest>).values?.some(
      ({ form, amount }) => form === 'null' && isSameOrigin(amount.origin, origin),
    ) === true;
  const restsOnNull =
    !finding.uncertain && !finding.onKey && finding.related?.length && [finding, ...finding.related].some(isNull);
  return restsOnNull
    ? withDoubt(finding, 'That holds where an empty value is read as 0; kubectl apply drops it instead.')
    : finding;
}

/** What an operator's schema takes is known only of one release. */
export function allowingForOperator(finding: Finding, { objects }: Manifest): Finding {
  const isOperated = objects.some((object) => operatorOf(object) && isWithin(finding.origin, object.origin));
  return isOperated ? { ...finding, uncertain: true } : finding;
}

/** A Rollout that borrows its pod template is told about it on its own name. */
export function onOwnObject(finding: Finding, object: KubernetesObject): Finding {
  const { origin, onKey, related = [] } = finding;
  if (isWithin(origin, object.origin)) return finding;
  return {
    ...finding,
    origin: nameOrigin(object),
    onKey: false,
    related: [{ origin, onKey, message: 'In this pod template.' }, ...related],
  };
}
