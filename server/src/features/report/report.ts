import type { Analysis } from '../../analysis/analysis';
import type { Task } from '../../base/task';
import { summarizeNotCounted } from '../not-counted';
import { selectListed, splitIntoSections, type Section } from './sections';
import { buildOverview, buildTargetView } from './to-view';
import type { Report, ReportScope, FitVerdict } from './view';

export interface ReportPageOptions extends Partial<ReportScope> {
  /**
   * If no target (an environment or a release) is chosen, or the chosen one is gone, the one with this file is shown.
   */
  readonly file?: string | undefined;
  readonly renderProgress?: Report['progress'];
}

const MAX_RENDERS_WITHOUT_PROGRESS = 4;
const STILL_COUNTING: FitVerdict = { summary: 'Counting the workloads…', answer: '', isTrouble: false };

/** Builds the editor's report: the overview, and the page of one target or namespace. */
export function* buildEditorReport(
  analysis: Analysis,
  { target, namespace, file, renderProgress }: ReportPageOptions = {},
): Task<Report> {
  const fullModel = yield* analysis.getWorkspaceReport();
  const isWaiting =
    fullModel.environments.length === 0 || fullModel.notCounted.some(({ cause }) => cause === 'pending');
  // Progress is hidden for a small batch of renders, where the bar would only flicker.
  const progress =
    renderProgress && (isWaiting || renderProgress.total > MAX_RENDERS_WITHOUT_PROGRESS) ? renderProgress : undefined;
  // While progress is shown, pending renders are not also listed as not counted.
  const model = {
    ...fullModel,
    notCounted: fullModel.notCounted.filter(({ cause }) => !progress || cause !== 'pending'),
  };
  const hideVerdict = <T extends { verdict: FitVerdict }>(page: T): T =>
    progress ? { ...page, verdict: STILL_COUNTING } : page;
  const sections = splitIntoSections(model);
  // A workload's source is the path of a file, or the id of a render.
  const sources = file === undefined ? [] : [file, ...analysis.listAffectedRenders(file).map(({ id }) => id)];
  const containsFile = ({ workloads, quotas }: Section): boolean =>
    [...workloads, ...quotas].some(({ source }) => sources.includes(source));
  const listed = selectListed(sections);
  const selected =
    sections.find(({ entry }) => entry.target.id === target) ??
    listed.find(containsFile) ??
    sections.find(containsFile) ??
    listed[0];
  const section =
    namespace === undefined ? selected : selected?.namespaces.find((candidate) => candidate.namespace === namespace);
  return {
    overview: { ...hideVerdict(buildOverview(model, sections)), ...(progress && { notDeployed: undefined }) },
    progress,
    targets: [...new Set([...listed, ...(selected ? [selected] : [])])].map(
      ({
        entry: {
          target: { id, title },
        },
      }) => ({ id, label: title }),
    ),
    selected: selected?.entry.target.id,
    notCounted: summarizeNotCounted(model.notCounted, 'editor'),
    canFetch: model.notCounted.some(({ cause }) => cause === 'unfetched'),
    view: section && hideVerdict(buildTargetView(section, model)),
  };
}
