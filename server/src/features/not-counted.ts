// Describes gaps: the workloads and files that could not be counted, each with its cause.
import type { Location, NotCounted, SizeCounts } from '../analysis/results';
import { groupBy, uniqueBy } from '../base/collections';
import { plural } from '../kubernetes/formatting';
import type { Gap } from '../render/gap';
import { getSoleItem } from '../render/trace';
import { appendNotes } from './figures';

const LIST_HINT = 'run kube-headroom check --rule not-rendered for details';
const KINDS_HINT = 'describe each kind under kinds in .kube-headroom.yaml';
const TARGETS_HINT = 'list each file under targets or ignore in .kube-headroom.yaml';
export const UNCLAIMED_REMEDY =
  'Describe how the file is deployed under targets in .kube-headroom.yaml, or list it under ignore.';

/** Describes `count` gaps. The `noun` is their kind, such as "chart". */
type Describe = (count: number, noun: string) => string;

/** For each cause: the clause that counts its gaps, and the remedy on the command line and in the editor. */
const CAUSES: Record<Exclude<NotCounted['cause'], 'missing'>, [describe: Describe, command: string, editor: string]> = {
  unfetched: [
    (count, noun) => `${plural(count, noun)} with a remote chart or base that has not been fetched`,
    'run kube-headroom fetch',
    'run Fetch Remote Charts and Bases',
  ],
  untrusted: [
    (count, noun) => describeSkipped(count, noun, 'the workspace is not trusted'),
    '',
    'trust the workspace to run helm and kustomize',
  ],
  off: [
    (count, noun) => describeSkipped(count, noun, 'rendering is turned off'),
    'remove --no-render',
    'turn on kubeHeadroom.render.enabled',
  ],
  pending: [
    (count, noun) => `${plural(count, noun)} not rendered yet`,
    'check the whole repository',
    'run Check Whole Workspace',
  ],
  failed: [(count, noun) => `${plural(count, noun)} that failed to render`, LIST_HINT, ''],
  timeout: [
    (count, noun) => `${plural(count, noun)} that took too long to render`,
    'increase --timeout',
    'increase kubeHeadroom.timeoutSeconds',
  ],
  unsupported: [(count, noun) => `${plural(count, noun)} with an unsupported configuration`, LIST_HINT, ''],
  'unknown-kind': [
    (count) => `${plural(count, 'custom resource')} of ${count === 1 ? 'an unknown kind' : 'unknown kinds'}`,
    KINDS_HINT,
    KINDS_HINT,
  ],
  unclaimed: [
    (count) => `${plural(count, 'file')} with resource settings that no known workload uses`,
    TARGETS_HINT,
    TARGETS_HINT,
  ],
  limit: [(count, noun) => `${plural(count, noun)} that exceeded an analysis limit`, LIST_HINT, ''],
  syntax: [(count) => `${plural(count, 'document')} with a YAML syntax error`, '', ''],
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
      if (cause === 'missing') return describeSkipped(count, nameKind(group), reason);
      const [describe, command, editor] = CAUSES[cause];
      return appendNotes(describe(count, nameKind(group)), [{ command, editor }[where]]);
    });
  return clauses.length > 0 ? `Not counted: ${clauses.join('; ')}.` : undefined;
}

function describeSkipped(count: number, noun: string, reason: string): string {
  return `${plural(count, noun)} ${count === 1 ? 'was' : 'were'} skipped because ${reason}`;
}

/** The remedy for one size, by cause. */
const SIZE_REMEDIES: Record<Gap['cause'], string> = {
  unfetched: 'Run Fetch Remote Charts and Bases to count it.',
  missing: 'Install the program, and save a file to render again.',
  untrusted: 'Trust the workspace to count it.',
  off: 'Turn on kubeHeadroom.render.enabled to count it.',
  pending: 'Run Check Whole Workspace to count it.',
  failed: 'Fix that error to count it.',
  timeout: 'Increase kubeHeadroom.timeoutSeconds to count it.',
  unsupported: 'Describe what is deployed under targets in .kube-headroom.yaml to count it.',
  'unknown-kind': 'Describe the kind under kinds in .kube-headroom.yaml to count it.',
  unclaimed: UNCLAIMED_REMEDY,
  limit: 'Reduce what is deployed, or check a smaller part separately.',
  syntax: 'Fix the YAML to count it.',
};

/** Returns the cause and the remedy for one size that is not counted. */
export function explainUncountedSize({ cause, reason }: Gap): string {
  // Some reasons end with their own remedy.
  const remedy = reason.includes('.kube-headroom.yaml') ? '' : ` ${SIZE_REMEDIES[cause]}`;
  return `This value is not included in totals or checked against quotas: ${reason.replace(/\.$/, '')}.${remedy}`;
}

/** Returns the counts in one line, or undefined if every size is counted. */
export function summarizeSizes({ counted, unused, notCounted }: SizeCounts): string | undefined {
  return unused + notCounted > 0
    ? `Resource settings (such as requests, limits and replica counts): ${counted} counted, ${unused} unused, ${notCounted} not counted.`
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
