import type { Analysis } from '../../analysis/analysis';
import type { Task } from '../../base/task';
import { summarizeNotCounted } from '../not-counted';
import { selectListed, splitIntoSections, type Section } from './sections';
import { buildOverview, buildTargetView } from './to-view';
import type { Report, ReportScope } from './view';

export interface ReportPageOptions extends Partial<ReportScope> {
  /**
   * If no target (an environment or a release) is chosen, or the chosen one is gone, the one with this file is shown.
   */
  readonly file?: string | undefined;
  readonly renderProgress?: Report['progress'];
}

const MAX_RENDERS_WITHOUT_PROGRESS = 4;

/** Builds the editor's report: the overview, and the page of one target or namespace. */
export function* buildEditorReport(
  analysis: Analysis,
  { target, namespace, file, renderProgress }: ReportPageOptions = {},
): Task<Report> {
  const model = yield* analysis.getWorkspaceReport();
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
  const isWaiting = sections.length === 0 || model.notCounted.some(({ cause }) => cause === 'pending');
  // Progress is hidden for a small batch of renders, where the bar would only flicker.
  const progress =
    renderProgress && (isWaiting || renderProgress.total > MAX_RENDERS_WITHOUT_PROGRESS) ? renderProgress : undefined;
  // While progress is shown, pending renders are not also listed as not counted.
  const leftOut = model.notCounted.filter(({ cause }) => !progress || cause !== 'pending');
  return {
    overview: buildOverview(model, sections),
    progress,
    targets: [...new Set([...listed, ...(selected ? [selected] : [])])].map(
      ({
        entry: {
          target: { id, title },
        },
      }) => ({ id, label: title }),
    ),
    selected: selected?.entry.target.id,
    notCounted: summarizeNotCounted(leftOut, 'editor'),
    canFetch: leftOut.some(({ cause }) => cause === 'unfetched'),
    view: section && buildTargetView(section, model),
  };
}
