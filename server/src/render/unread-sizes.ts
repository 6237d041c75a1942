// A render loses the fields that the analysis does not read. A comment keeps the amounts of the sizes among them for the gate.
import { tryParseQuantity } from '../kubernetes/quantity';
import type { Manifest } from '../manifest/manifest';
import { findSizes, mayHoldSizes } from '../manifest/sizes/written-sizes';

/** Returns a comment with the sizes in an object of unknown kind, which `diff` needs once the fields are removed. */
export function describeUnreadSizes({ objects, text }: Manifest): string {
  if (!objects.every(({ type, kind }) => type === 'other' && kind !== 'Secret') || !mayHoldSizes(text)) return '';
  const sizes = findSizes('', text).flatMap((document) => document.sizes);
  const isForPods = sizes.some(({ isKubernetesShaped }) => isKubernetesShaped);
  const amounts = sizes.flatMap(({ value, isScale }) =>
    isForPods || isScale ? (tryParseQuantity(value)?.nanos ?? []) : [],
  );
  return amounts.length > 0 ? `\n# Unread sizes: ${amounts.join(' ')}\n` : '';
}

/** Reads the amounts in the comments of `describeUnreadSizes`, in billionths of their unit. */
export function readUnreadSizes(output: string): string[] {
  return [...output.matchAll(/^# Unread sizes: (.+)/gm)].flatMap(([, amounts = '']) => amounts.split(' '));
}
