// Describes gaps: the workloads and files that could not be counted, each with its cause.
import type { Location, NotCounted, SizeCounts } from '../analysis/results';
import { groupBy, uniqueBy } from '../base/collections';
import { plural } from '../kubernetes/formatting';
import type { Gap } from '../render/gap';
import { getSoleItem } from '../render/trace';
import { appendNotes } from './figures';

const LIST_HINT = 'kube-headroom check --rule not-rendered says which';
const KINDS_HINT = 'describe it under kinds in .kube-headroom.yaml';
const TARGETS_HINT = 'list each file under targets or ignore in .kube-headroom.yaml';
export const UNCLAIMED_REMEDY =
  'Describe how the file is deployed under targets in .kube-headroom.yaml, or list it under ignore.';

/** For each cause: the phrase that follows a count, and the remedy on the command line and in the editor. */
const CAUSES: Record<Exclude<NotCounted['cause'], 'missing'>, [phrase: string, command: string, editor: string]> = {
  unfetched: [
    'with a remote chart or base that is not fetched',
    'run kube-headroom fetch',
    'run Fetch Remote Charts and Bases',
  ],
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
export function summarizeNotCounted(gaps: readonly NotCounted[], where: 'command' | 'editor'): string | undefined {
  // Each missing program gets a clause of its own, which names it.
  const groups = groupBy(gaps, ({ cause, reason }) => (cause === 'missing' ? reason : cause));
  const clauses = [...groups.values()]
    .sort((left, right) => right.length - left.length)
    .map((group) => {
      const [{ cause, reason }] = group;
      const { length: count } = uniqueBy(group, (gap) =>
        JSON.stringify([gap.location, gap.kind, gap.name, gap.environment]),
      );
      if (cause === 'missing')
        return `${plural(count, nameKind(group))} ${count === 1 ? 'was' : 'were'} skipped because ${reason}`;
      const [phrase, command, editor] = CAUSES[cause];
      return appendNotes(`${count} ${phrase}`, [{ command, editor }[where]]);
    });
  return clauses.length > 0 ? `Not counted: ${clauses.join('; ')}.` : undefined;
}

/** The remedy for one size, by cause. */
const SIZE_REMEDIES: Record<Gap['cause'], string> = {
  unfetched: 'Run Fetch Remote Charts and Bases to count it.',
  missing: 'Install the program, and save a file to render again.',
  untrusted: 'Trust the workspace to count it.',
  off: 'Turn on kubeHeadroom.render.enabled to count it.',
  pending: 'Run Check Whole Workspace to count it.',
  failed: 'Correct that error to count it.',
  timeout: 'Raise kubeHeadroom.timeoutSeconds to count it.',
  unsupported: 'Describe what is deployed under targets in .kube-headroom.yaml to count it.',
  'unknown-kind': 'Describe the kind under kinds in .kube-headroom.yaml to count it.',
  unclaimed: UNCLAIMED_REMEDY,
  limit: 'Reduce what is deployed, or check a part of it by itself.',
  syntax: 'Correct the YAML to count it.',
};

/** Returns the cause and the remedy for one size that is not counted. */
export function explainUncountedSize({ cause, reason }: Gap): string {
  // Some reasons end with their own remedy.
  const remedy = reason.includes('.kube-headroom.yaml') ? '' : ` ${SIZE_REMEDIES[cause]}`;
  return `This size is in no total, and is not checked against quotas: ${reason.replace(/\.$/, '')}.${remedy}`;
}

/** Returns the counts in one line, or undefined if every size is counted. */
export function summarizeSizes({ counted, unused, notCounted }: SizeCounts): string | undefined {
  return unused + notCounted > 0
    ? `Sizes: ${counted} counted, ${unused} unused, ${notCounted} not counted.`
    : undefined;
}

/** Returns a noun such as "chart" for gaps of one kind. A kind of several words, like HelmRelease, keeps its case. */
function nameKind(gaps: readonly NotCounted[]): string {
  const kind = getSoleItem([...new Set(gaps.map((gap) => gap.kind))]) ?? 'target';
  return /^.+[A-Z]/.test(kind) ? kind : kind.toLowerCase();
}

export function formatNotCountedTitle({ kind = 'A document', name, cause }: NotCounted): string {
  if (cause === 'unclaimed' && name !== undefined) return name;
  return name === undefined ? kind : `${kind} ${name}`;
}

/** The `file` and `line` fields of all JSON output. Lines count from 1. */
export function locationToJson(location: Location | undefined, nameOfFile: (path: string) => string): object {
  return { file: location ? nameOfFile(location.file) : null, line: location ? location.range.start.line + 1 : null };
}

export function notCountedToJson(gaps: readonly NotCounted[], nameOfFile: (path: string) => string): object[] {
  return gaps.map(({ location, kind, name, environment, namespace, notDeployed, cause, reason }) => ({
    ...locationToJson(location, nameOfFile),
    kind: kind ?? null,
    name: name ?? null,
    environment: environment ?? null,
    namespace: namespace ?? null,
    ...(notDeployed && { deployed: false }),
    cause,
    reason,
  }));
}
