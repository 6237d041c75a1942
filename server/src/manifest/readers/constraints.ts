import type { NodeConstraints, NodeRequirement, Toleration } from '../../kubernetes/objects/pod';
import type { TreeNode } from '../../syntax/tree';
import type { Field } from '../field';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const NO_LABELS: ReadonlyMap<string, string> = new Map();

export function readConstraints(spec: Field): NodeConstraints {
  const selector = spec.get('nodeSelector');
  const tolerations = spec.get('tolerations');
  // A custom resource may keep its selector, tolerations and node affinity together under `affinity`.
  const required = (spec.key === 'affinity' ? spec : spec.get('affinity')).at(['nodeAffinity', REQUIRED]);
  const nodeName = spec.get('nodeName').text();
  const affinityUnknown = required.unknown || containsPlaceholder(required.node);
  const terms = required.items('nodeSelectorTerms');
  return {
    nodeName,
    selector: readLabels(selector),
    affinity: required.present && !affinityUnknown ? terms.map(readTerm) : undefined,
    tolerations: readTolerations(tolerations),
    hostNetwork: spec.get('hostNetwork').boolean() === true,
    partlyUnknown:
      affinityUnknown ||
      containsPlaceholder(selector.node) ||
      containsPlaceholder(tolerations.node) ||
      nodeName?.unknown === true,
  };
}

export function readLabels(field: Field): ReadonlyMap<string, string> {
  if (!field.isMap) return NO_LABELS;
  return new Map(field.members().flatMap((label) => (label.unknown ? [] : [[label.key, label.string() ?? '']])));
}

export function readTolerations(field: Field): Toleration[] {
  return field.items().map((item) => {
    const text = (key: string): string => item.get(key).string() ?? '';
    return { key: text('key'), operator: text('operator'), value: text('value'), effect: text('effect') };
  });
}

export function hasCrossNamespaceAffinity(affinity: Field): boolean {
  if (!affinity.isMap) return false;
  const terms = ['podAffinity', 'podAntiAffinity'].flatMap((kind) => {
    const [required, preferred] = [affinity.at([kind, REQUIRED]).items(), affinity.at([kind, PREFERRED]).items()];
    return [...required, ...preferred.map((weighted) => weighted.get('podAffinityTerm'))];
  });
  return terms.some((term) => term.items('namespaces').length > 0 || term.get('namespaceSelector').present);
}

function readTerm(term: Field): NodeRequirement[] {
  const read = (item: Field, isField: boolean): NodeRequirement => {
    const [key, operator, values] = [item.get('key'), item.get('operator'), item.items('values')];
    const texts = values.map((value) => value.string() ?? '');
    return { key: key.string() ?? '', operator: operator.string() ?? '', values: texts, field: isField };
  };
  const [byLabel, byField] = [term.items('matchExpressions'), term.items('matchFields')];
  return [...byLabel.map((item) => read(item, false)), ...byField.map((item) => read(item, true))];
}

function containsPlaceholder(node: TreeNode | undefined): boolean {
  if (!node) return false;
  return node.kind === 'scalar'
    ? node.placeholder
    : [...node.entries.values()].some(({ value }) => containsPlaceholder(value));
}
