// Rules without a check of their own. The engine reports them, because they are about files and not objects.
import type { Remote } from '../render/remotes';
import type { Span } from '../syntax/tree';
import { podWith, toExample } from './examples';
import type { Rule } from './rule';

/** A finding about a file or a target, rather than an object. */
export interface Notice {
  readonly rule: Rule;
  readonly span: Span;
  readonly message: string;
  readonly removal?: Span | undefined;
  /** The remote charts or repositories that must be fetched to clear the notice. */
  readonly remotes?: readonly Remote[];
}

export const notRendered: Rule = {
  id: 'not-rendered',
  severity: 'information',
  summary: 'A kustomization, a chart, or what Argo CD or Flux deploys, is not counted.',
  reason:
    'kustomize or helm is missing, failed or ran too long, the workspace is not trusted, or it needs a plugin or a remote that is not fetched. Its files are still checked one by one, and totals without it say "at least".',
  awaitsIndex: true,
};

export const renderFailed: Rule = {
  id: 'render-failed',
  severity: 'error',
  summary: 'A change breaks a chart, a kustomization or a deployer that rendered before.',
  reason:
    'Nothing in that target can be deployed or checked until it renders again. The finding comes from a comparison with an earlier commit: diff, check --since, and the page of changes in the editor.',
};

export const missingSnapshot: Rule = {
  id: 'missing-snapshot',
  severity: 'warning',
  summary: 'The config names a context that has no snapshot, usage file or node pool.',
  reason:
    "Nothing is known of that cluster, so its policy and nodes are not checked. Import it, or correct the context's name.",
  awaitsIndex: true,
};

export const unusedSnapshot: Rule = {
  id: 'unused-snapshot',
  severity: 'warning',
  summary: 'A snapshot applies to no file.',
  reason: "No file is mapped to its context, so nothing is checked against that cluster's policy and nodes.",
  awaitsIndex: true,
};

export const unusedMeasurement: Rule = {
  id: 'unused-measurement',
  severity: 'warning',
  summary: 'A usage file applies to no file.',
  reason: 'No file is mapped to its context, so no request is compared with what was measured there.',
  awaitsIndex: true,
};

export const unreadableMeasurement: Rule = {
  id: 'unreadable-measurement',
  severity: 'warning',
  summary: 'A usage file is damaged, or is in a newer format.',
  reason: 'None of it is used, and measuring leaves it as it is. Restore it from git, or delete it and measure again.',
};

export const unmatchedPath: Rule = {
  id: 'unmatched-path',
  severity: 'warning',
  summary: "A path in the config's paths or targets matches no file, or a target with no files names no environment.",
  reason:
    'It is misspelt, or its files have moved. They then lack the namespace, the snapshot or the values that were meant for them.',
  awaitsIndex: true,
};

export const shadowedPath: Rule = {
  id: 'shadowed-path',
  severity: 'warning',
  summary: "An entry in the config's paths never wins.",
  reason:
    'An entry above it, or a target, gives all its files their context or namespace. They may be checked against the wrong cluster.',
  awaitsIndex: true,
};

export const unusedIgnore: Rule = {
  id: 'unused-ignore',
  severity: 'hint',
  summary: "An entry in the config's ignore leaves nothing out.",
  reason: 'It is misspelt, its files are gone, or git ignores them already.',
  awaitsIndex: true,
};

export const invalidConfig: Rule = {
  id: 'invalid-config',
  severity: 'error',
  summary: '.kube-headroom.yaml has a mistake.',
  reason:
    'The command exits with 2. The editor goes on with the entries that are valid. This rule cannot be turned off.',
  // A mistake in the config must not be able to hide itself.
  isMandatory: true,
};

export const unusedSuppression: Rule = {
  id: 'unused-suppression',
  severity: 'hint',
  summary: 'A suppression silences nothing.',
  reason: 'Left in place, it would hide a later mistake.',
  example: toExample(podWith('limits: { cpu: 1, memory: 512Mi }« # kube-headroom-ignore suspicious-unit→»')),
};
