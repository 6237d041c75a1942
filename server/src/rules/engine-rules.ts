// Findings that the engine makes itself, since they are about no Kubernetes object.
import type { Span } from '../syntax/tree';
import { mended, podWith } from './examples';
import type { Rule } from './rule';

/** A finding about a file or a target, rather than an object. */
export interface Notice {
  readonly rule: Rule;
  readonly span: Span;
  readonly message: string;
  readonly removal?: Span | undefined;
}

export const notRendered: Rule = {
  id: 'not-rendered',
  severity: 'information',
  summary: 'A kustomization or chart could not be rendered.',
  reason:
    'kustomize or helm is missing, failed or ran too long, or the target needs a remote base, a chart dependency or a plugin. Its files are still checked one by one.',
};

export const missingSnapshot: Rule = {
  id: 'missing-snapshot',
  severity: 'warning',
  summary: 'The config names a context that has no snapshot and no node pool.',
  reason:
    "Nothing is known of that cluster, so its policy and nodes are not checked. Import it, or correct the context's name.",
};

export const invalidConfig: Rule = {
  id: 'invalid-config',
  severity: 'error',
  summary: '.kube-headroom.yaml has a mistake.',
  reason:
    'The command exits with 2. The editor goes on with the entries that are valid. This rule cannot be turned off.',
};

export const unusedSuppression: Rule = {
  id: 'unused-suppression',
  severity: 'hint',
  summary: 'A suppression silences nothing.',
  reason: 'Left in place, it would hide a later mistake.',
  example: mended(
    podWith('limits: { cpu: 1, memory: 512Mi } # kube-headroom-ignore suspicious-unit'),
    ' # kube-headroom-ignore suspicious-unit',
    '',
  ),
};
