// Describes what was found and assumed about a project's deployment, for `init` and for Set Up Environments.
import type { Analysis, Assumption, Environment, NewTarget, UnlistedTarget } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import { getFolder, relativeTo } from '../../base/paths';
import type { ConfigEntry } from '../../config/add-entries';
import { joinWords, plural } from '../../kubernetes/formatting';
import { findRendererByEntryFile } from '../../render/renderers';
import type { PickOption } from './questions';

export interface Setup {
  /** The items in the order in which they are shown. */
  readonly items: readonly SetupItem[];
  /** The environments that a target can join. */
  readonly environmentNames: readonly string[];
  /** The clusters that the config already describes for Argo CD. */
  readonly clusterNames: readonly string[];
  /** The folders of the project's charts. */
  readonly charts: readonly string[];
  /** For each cluster generator that selects no known cluster, the labels that it asks for. */
  readonly wantedLabels: readonly Readonly<Record<string, string>>[];
  readonly createTargetEntry: (target: NewTarget) => ConfigEntry;
}

/** One line of the overview. The optional members say how the user can correct it. Paths are relative to the config. */
export interface SetupItem {
  readonly heading: string;
  readonly label: string;
  /** Describes the item while it has no `entry`. */
  readonly status: string;
  /** The entry that is going to be written for the item. */
  readonly entry?: ConfigEntry | undefined;
  /** The entry that confirms what was assumed. */
  readonly confirmation?: ConfigEntry;
  /** The item can be put into an environment as this target. */
  readonly target?: Omit<NewTarget, 'environment'> | undefined;
  /** The item is a values file, or may be one, so a chart can be chosen for it. */
  readonly valuesFile?: string | undefined;
  /** The item can be ignored by this path. */
  readonly path?: string | undefined;
}

/** The reasons for not being deployed that may be wrong, with the most likely mistake first. */
const CORRECTABLE_REASONS = ['unreached', 'defaults', 'example'] as const;
const ENTRY_NOUNS = { environments: 'cluster', targets: 'target', sources: 'source', ignore: 'ignored path' };

export function describeSetup(analysis: Analysis, root: string): Setup {
  const paths = analysis.paths().filter((path) => analysis.getProjectRoot(path) === root);
  const named = analysis.listEnvironments(root).filter(({ kind, isOffered }) => kind === 'named' && isOffered);
  const unlisted = analysis.listUnlistedTargets(root);
  const listWithReason = (reason: UnlistedTarget['notDeployed']): SetupItem[] =>
    unlisted.filter(({ notDeployed }) => notDeployed === reason).map(describeUnlisted);
  const notCounted = analysis.listNotCounted(paths);
  const unclaimedFiles = new Set(
    notCounted.flatMap(({ cause, location }) => (cause === 'unclaimed' ? location.file : [])),
  );
  return {
    items: [
      ...named.map(describeEnvironment),
      ...listWithReason(undefined),
      ...analysis.listAssumptions(root).map(describeAssumption),
      ...[...unclaimedFiles].map((file) => describeUnclaimed(relativeTo(root, file))),
      ...CORRECTABLE_REASONS.flatMap(listWithReason),
    ],
    environmentNames: named.map(({ name }) => name),
    clusterNames: [...analysis.getConfig(`${root}/`).grouping.environments.values()].flatMap(({ name, cluster }) =>
      cluster ? name : [],
    ),
    charts: paths
      .filter((path) => findRendererByEntryFile(path)?.name === 'helm' && !analysis.isIgnored(path))
      .map((path) => relativeTo(root, getFolder(path))),
    wantedLabels: notCounted.flatMap(({ clusterLabels }) => (clusterLabels ? [clusterLabels] : [])),
    createTargetEntry: (target) => analysis.createTargetEntry(root, target),
  };
}

export function toOption({ heading, label, status, entry }: SetupItem): PickOption {
  return { heading, label, description: entry ? describeEntry(entry) : status };
}

/** Counts entries by their list, as in "2 targets and 1 source". */
export function describeEntries(entries: readonly ConfigEntry[]): string {
  const byList = groupBy(entries, ({ list }) => list);
  return joinWords([...byList].map(([list, { length }]) => plural(length, ENTRY_NOUNS[list])));
}

/** Returns a phrase that can follow "is", with the entry's file or URL as its subject. */
export function describeEntry(entry: ConfigEntry): string {
  switch (entry.list) {
    case 'ignore':
      return 'ignored';
    case 'sources':
      return entry.path === '.' ? 'this repository' : `folder ${entry.path}`;
    case 'environments':
      return 'labels' in entry.fields
        ? `a cluster with ${plural(Object.keys(entry.fields.labels).length, 'label')}`
        : `deployed by ${joinWords(entry.fields.deployedBy)}`;
    case 'targets': {
      const renderedWith = ['chart', 'template'].flatMap((key) => {
        const path = entry.fields[key];
        return typeof path === 'string' ? ` with ${key} ${path}` : [];
      });
      return `deployed to ${entry.environment}${renderedWith.join('')}`;
    }
  }
}

function describeEnvironment({ name, contexts, files }: Environment): SetupItem {
  const context = contexts.length > 0 ? `, context ${joinWords(contexts)}` : '';
  return { heading: 'Environments', label: name, status: `deployed from ${plural(files.length, 'file')}${context}` };
}

function describeAssumption({ subject, file, entry, target }: Assumption): SetupItem {
  const path = file === undefined ? undefined : subject;
  const valuesFile = target?.fields.chart === undefined ? undefined : path;
  const status = `assumed to be ${describeEntry(entry)}`;
  return { heading: 'Assumed', label: subject, status, entry, confirmation: entry, target, valuesFile, path };
}

function describeUnlisted({ path, noun, notDeployed, target }: UnlistedTarget): SetupItem {
  return {
    heading: notDeployed ? 'Not deployed' : 'Environments',
    label: path,
    status: `${noun}, ${notDeployed ? 'checked but not included in totals' : 'counted separately'}`,
    target,
    // Ignoring the project's own folder, or a chart that has real values, would ignore other items too.
    path: path === '.' || notDeployed === 'defaults' ? undefined : path,
  };
}

function describeUnclaimed(path: string): SetupItem {
  return {
    heading: 'Not counted',
    label: path,
    status: 'has resource settings that no known workload uses',
    valuesFile: path,
    path,
  };
}
