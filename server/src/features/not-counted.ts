// Puts what was not counted into words.
import type { NotCounted } from '../analysis/results';
import { groupBy } from '../base/collections';
import { listed } from '../kubernetes/units';

const LIST_THEM = 'kube-headroom check --rule not-rendered says which';
const DESCRIBE_IT = 'describe it under kinds in .kube-headroom.yaml';
const DESCRIBE_FILE = 'list each file under targets or ignore in .kube-headroom.yaml';
export const UNCLAIMED_REMEDY =
  'Describe how the file is deployed under targets in .kube-headroom.yaml, or list it under ignore.';

/** Each completes "3 …", and names the cure: at the command line, and then in the editor. */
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
  failed: ['that failed to render', LIST_THEM, ''],
  timeout: ['that took too long to render', 'raise --timeout', 'raise kubeHeadroom.timeoutSeconds'],
  unsupported: ['that cannot be followed', LIST_THEM, ''],
  'unknown-kind': ['of a kind whose pods are not known', DESCRIBE_IT, DESCRIBE_IT],
  unclaimed: ['with sizes that no known workload uses', DESCRIBE_FILE, DESCRIBE_FILE],
  limit: ['beyond a limit', LIST_THEM, ''],
  syntax: ['with a YAML error', '', ''],
};

/** One line for all, by cause. Undefined if everything was counted. */
export function summaryOfNotCounted(all: readonly NotCounted[], where: 'command' | 'editor'): string | undefined {
  const parts = [...groupBy(all, ({ cause }) => cause)]
    .sort(([, left], [, right]) => right.length - left.length)
    .map(([cause, own]) => {
      const [words, command, editor] = CAUSES[cause];
      const things = new Set(
        own.map(({ location, kind, name, environment }) => JSON.stringify([location, kind, name, environment])),
      );
      const cure =
        cause === 'missing' ? listed([...new Set(own.map(({ reason }) => reason))]) : { command, editor }[where];
      return `${things.size} ${words}${cure && ` (${cure})`}`;
    });
  return parts.length > 0 ? `Not counted: ${parts.join('; ')}.` : undefined;
}

export function titleOfNotCounted({ kind = 'A document', name, cause }: NotCounted): string {
  if (cause === 'unclaimed' && name !== undefined) return name;
  return name === undefined ? kind : `${kind} ${name}`;
}

export function notCountedJson(all: readonly NotCounted[], nameOfFile: (path: string) => string): object[] {
  return all.map(({ location, kind, name, environment, namespace, cause, reason }) => ({
    file: nameOfFile(location.file),
    line: location.range.start.line + 1,
    kind: kind ?? null,
    name: name ?? null,
    environment: environment ?? null,
    namespace: namespace ?? null,
    cause,
    reason,
  }));
}
