import { isWithin } from '../../kubernetes/objects/origin';
import type { IgnoreAnnotation } from '../../manifest/manifest';
import type { Rule } from '../../rules/rule';
import type { RuleFinding } from '../diagnostics/checker';
import { covers, rulesIn } from './rule-lists';

export const IGNORE_ANNOTATION = 'kube-headroom/ignore';

const POLARIS_EXEMPTION = /^polaris\.fairwinds\.com\/(cpu|memory)(Requests|Limits)Missing-exempt$/;
const KUBE_LINTER_CHECK = /^ignore-check\.kube-linter\.io\/unset-(cpu|memory)-requirements$/;
const ALL_VALUES = ['requests.cpu', 'requests.memory', 'limits.cpu', 'limits.memory'];

function annotationsOver({ manifest, finding }: RuleFinding): IgnoreAnnotation[] {
  return manifest.ignoreAnnotations.filter(({ object }) => isWithin(finding.origin, object));
}

export function annotationsSilencing(found: RuleFinding, rules: readonly Rule[]): IgnoreAnnotation[] {
  return annotationsOver(found).filter(
    ({ key, value }) => key === IGNORE_ANNOTATION && covers(rulesIn(value.value, rules), found.rule.id),
  );
}

/** What is left of a finding after other linters' annotations have excused missing values. With nothing left, it is latent. */
export function afterForeignAnnotations(found: RuleFinding): RuleFinding {
  const { excusing } = found.finding;
  if (!excusing || found.manifest.ignoreAnnotations.length === 0) return found;
  const finding = excusing(annotationsOver(found).flatMap(valuesExcusedBy));
  return { ...found, finding: finding ?? { ...found.finding, latent: true } };
}

function valuesExcusedBy({ key, value: { value } }: IgnoreAnnotation): string[] {
  const [, unset] = KUBE_LINTER_CHECK.exec(key) ?? [];
  if (unset) return [`requests.${unset}`, `limits.${unset}`];
  const isExempt = value.toLowerCase() === 'true';
  const [, resource, side = ''] = POLARIS_EXEMPTION.exec(key) ?? [];
  if (resource) return isExempt ? [`${side.toLowerCase()}.${resource}`] : [];
  const excusesAll =
    key === 'kube-linter.io/ignore-all' ||
    (key === 'polaris.fairwinds.com/exempt' && isExempt) ||
    (key === 'kube-score/ignore' && value.split(',').some((check) => check.trim() === 'container-resources'));
  return excusesAll ? ALL_VALUES : [];
}
