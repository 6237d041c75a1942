// A render loses the fields that the analysis does not read. A comment keeps the amounts of the sizes among them for the gate.
import { quantityOf } from '../kubernetes/quantity';
import type { Manifest } from '../manifest/manifest';
import { findSizes, mayHoldSizes } from '../manifest/sizes/written-sizes';

/** Empty unless the document is no workload or policy, and has sizes all the same. */
export function describeUnreadSizes({ objects, text }: Manifest): string {
  if (!objects.every(({ type, kind }) => type === 'other' && kind !== 'Secret') || !mayHoldSizes(text)) return '';
  const sizes = findSizes('', text).flatMap((document) => document.sizes);
  const isForPods = sizes.some(({ isKubernetesShaped }) => isKubernetesShaped);
  const amounts = sizes.flatMap(({ value, isScale }) => (isForPods || isScale ? (quantityOf(value)?.nanos ?? []) : []));
  return amounts.length > 0 ? `\n# Unread sizes: ${amounts.join(' ')}\n` : '';
}

/** In the form that `normalizeValue` gives. */
export function readUnreadSizes(output: string): string[] {
  return [...output.matchAll(/^# Unread sizes: (.+)/gm)].flatMap(([, amounts = '']) => amounts.split(' '));
}
