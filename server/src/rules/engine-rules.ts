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
  summary: 'A chart, a kustomization or an application could not be rendered, so it is not counted.',
  reason:
    'The message names the cause: a program that is missing, failed or timed out, an untrusted workspace, a plugin, or a remote chart that is not fetched. The files are still checked individually, and the affected totals say "at least".',
  awaitsIndex: true,
};

export const renderFailed: Rule = {
  id: 'render-failed',
  severity: 'error',
  summary: 'A change breaks a chart, a kustomization or an application that rendered before the change.',
  reason:
    'Nothing in that target can be deployed or checked until it renders again. The rule compares with an earlier commit, so only diff, check --since and Show Changes on This Branch report it.',
};

export const assumption: Rule = {
  id: 'assumption',
  severity: 'information',
  summary: 'Some findings in a file depend on an assumption.',
  reason:
    'The repository does not always say how a file is deployed, or which defaults an operator or a sidecar injector uses. A finding that depends on such an assumption is a warning instead of an error. Each assumption is stated once, at the top of the file. In JSON output, each finding lists its own assumptions.',
};

export const missingSnapshot: Rule = {
  id: 'missing-snapshot',
  severity: 'warning',
  summary: 'The config names a context that has no snapshot, usage file or node pool.',
  reason:
    "Workloads are not checked against the quotas, LimitRanges and nodes of that cluster. Import the cluster, or correct the context's name.",
  awaitsIndex: true,
};

export const unusedSnapshot: Rule = {
  id: 'unused-snapshot',
  severity: 'warning',
  summary: 'A snapshot applies to no file.',
  reason:
    "No file is mapped to its context, so nothing is checked against that cluster's quotas, LimitRanges and nodes.",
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
  reason:
    'The whole file is ignored, and measuring does not overwrite it. Restore the file from git, or delete it and measure again.',
};

export const unmatchedPath: Rule = {
  id: 'unmatched-path',
  severity: 'warning',
  summary: 'An entry in the config matches no file or no environment.',
  reason:
    'The entry has a typo, or its files have moved. Those files then do not get the namespace, the snapshot or the values that the entry sets.',
  awaitsIndex: true,
};

export const shadowedPath: Rule = {
  id: 'shadowed-path',
  severity: 'warning',
  summary: 'An entry under paths in the config is always overridden.',
  reason:
    'An earlier entry or a target already sets the context or namespace of all its files, so they may be checked against the wrong cluster.',
  awaitsIndex: true,
};

export const unusedIgnore: Rule = {
  id: 'unused-ignore',
  severity: 'hint',
  summary: 'An entry under ignore in the config matches no file.',
  reason: 'The entry has a typo, its files were deleted, or git already ignores them.',
  awaitsIndex: true,
};

export const invalidConfig: Rule = {
  id: 'invalid-config',
  severity: 'error',
  summary: '.kube-headroom.yaml is not valid.',
  reason: 'The command exits with 2. The editor keeps using the valid entries. This rule cannot be turned off.',
  // A mistake in the config must not be able to hide itself.
  isMandatory: true,
};

export const unusedSuppression: Rule = {
  id: 'unused-suppression',
  severity: 'hint',
  summary: 'A suppression comment or annotation matches no finding.',
  reason: 'An unused suppression would hide a later mistake in the same place.',
  example: toExample(podWith('limits: { cpu: 1, memory: 512Mi }« # kube-headroom-ignore suspicious-unit→»')),
};
