import { expect, test } from 'vitest';
import { formatSnapshot, readSnapshot } from './snapshot-text';

const COMMENTED = `# kube-headroom-snapshot: 1
# context: prod
# date: 2026-12-28T09:00:00Z
# Ask the platform team before importing again.
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
  namespace: blog
spec:
  hard:
    pods: "5"
---
# Raised for the sale.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
  namespace: shop
spec:
  hard:
    pods: "10" # kube-headroom-ignore quota-exceeded: until March
`;

function rewrite(text: string): string {
  const snapshot = readSnapshot('/.kube-headroom/prod.yaml', text, 'prod');
  if ('obstacle' in snapshot) throw new Error(snapshot.obstacle);
  return formatSnapshot(snapshot, text);
}

test.each(['\n', '\r\n'])("a snapshot that is written again keeps the user's comments, with line ends %j", (end) => {
  expect(rewrite(COMMENTED.replaceAll('\n', end))).toBe(COMMENTED);
});
