// Describes the workloads and files that could not be counted.
import type { Location, NotCounted } from '../analysis/results';
import { groupBy } from '../base/collections';
import { listed } from '../kubernetes/units';

const LIST_HINT = 'kube-headroom check --rule not-rendered says which';
const KINDS_HINT = 'describe it under kinds in .kube-headroom.yaml';
const TARGETS_HINT = 'list each file under targets or ignore in .kube-headroom.yaml';
export const UNCLAIMED_REMEDY =
  'Describe how the file is deployed under targets in .kube-headroom.yaml, or list it under ignore.';

/** For each cause: the phrase that follows a count, and the remedy on the command line and in the editor. */
const CAUSES: Record<NotCounted['cause'], readonly [words: string, command: string, editor: string]> = {
  unfetched: [
    'with a remote chart or base that is not fetched',
    'run kube-headroom fetch',
    'run Fetch Remote Charts and Bases',
  ],
  missing: ['for want of a program', '', ''],
  untrusted: ['not rendered, because the workspace is not trusted', '', 'trust it to run helm and kustomize'],
  off: ['not rendered, because rendering is off', 'leave out --no-render', 'turn on kubeHeadroom.render.enabled'],
  pending: ['not rendered yet', 'check the whole repository', 'run Check Whole Workspace'],
  failed: ['that failed to render', LIST_HINT, ''],
  timeout: ['that took too long to render', 'raise --timeout', 'raise kubeHeadroom.timeoutSeconds'],
  unsupported: ['that cannot be followed', LIST_HINT, ''],
  'unknown-kind': ['of a kind whose pods are not known', KINDS_HINT, KINDS_HINT],
  unclaimed: ['with sizes that no known workload uses', TARGETS_HINT, TARGETS_HINT],
  limit: ['beyond a limit', LIST_HINT, ''],
  syntax: ['with a YAML error', '', ''],
};

/** Summarises the gaps by cause in one line. Returns undefined if everything was counted. */
export function summaryOfNotCounted(gaps: readonly NotCounted[], where: 'command' | 'editor'): string | undefined {
  const parts = [...groupBy(gaps, ({ cause }) => cause)]
    .sort(([, left], [, right]) => right.length - left.length)
    .map(([cause, group]) => {
      const [phrase, command, editor] = CAUSES[cause];
      const distinct = new Set(
        group.map(({ location, kind, name, environment }) => JSON.stringify([location, kind, name, environment])),
      );
      const remedy =
        cause === 'missing' ? listed([...new Set(group.map(({ reason }) => reason))]) : { command, editor }[where];
      return `${distinct.size} ${phrase}${remedy && ` (${remedy})`}`;
    });
  return parts.length > 0 ? `Not counted: ${parts.join('; ')}.` : undefined;
}

export function titleOfNotCounted({ kind = 'A document', name, cause }: NotCounted): string {
  if (cause === 'unclaimed' && name !== undefined) return name;
  return name === undefined ? kind : `${kind} ${name}`;
}

/** The `file` and `line` fields of all JSON output. Lines count from 1. */
export function locationToJson(location: Location | undefined, nameOfFile: (path: string) => string): object {
  return { file: location ? nameOfFile(location.file) : null, line: location ? location.range.start.line + 1 : null };
}

export function notCountedJson(gaps: readonly NotCounted[], nameOfFile: (path: string) => string): object[] {
  return gaps.map(({ location, kind, name, environment, namespace, cause, reason }) => ({
    ...locationToJson(location, nameOfFile),
    kind: kind ?? null,
    name: name ?? null,
    environment: environment ?? null,
    namespace: namespace ?? null,
    cause,
    reason,
  }));
}
