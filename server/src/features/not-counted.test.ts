import { expect, test } from 'vitest';
import type { NotCounted } from '../analysis/results';
import { summarizeNotCounted } from './not-counted';

function skipped(kind: string, name: string, reason: string): NotCounted {
  const start = { line: 0, character: 0 };
  const location = { file: `/repo/${name}.yaml`, range: { start, end: start } };
  return { kind, name, reason, location, cause: 'missing', environment: undefined, namespace: undefined };
}

const NO_HELM = 'helm was not found on PATH';
const NO_KUSTOMIZE = 'neither kustomize nor kubectl was found on PATH';

test.each([
  [[skipped('Chart', 'web', NO_HELM)], `1 chart was skipped because ${NO_HELM}`],
  [
    [skipped('Chart', 'web', NO_HELM), skipped('HelmRelease', 'api', NO_HELM)],
    `2 targets were skipped because ${NO_HELM}`,
  ],
  [
    [skipped('HelmRelease', 'api', NO_HELM), skipped('Kustomization', 'prod', NO_KUSTOMIZE)],
    `1 HelmRelease was skipped because ${NO_HELM}; 1 kustomization was skipped because ${NO_KUSTOMIZE}`,
  ],
])('the summary names each program that is missing: %#', (gaps, summary) => {
  expect(summarizeNotCounted(gaps, 'command')).toBe(`Not counted: ${summary}.`);
});
