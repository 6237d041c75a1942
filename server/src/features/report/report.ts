import type { Analysis } from '../../analysis/analysis';
import type { ReportModel } from '../../analysis/report-model';
import type { Task } from '../../base/task';
import { summaryOfNotCounted } from '../not-counted';
import { overviewOf } from './overview';
import { sectionsOf } from './sections';
import { viewOf } from './to-view';
import type { Report, Scope } from './view';

export interface ReportChoice extends Partial<Scope> {
  /** Where no target is chosen, or it is gone, one that holds this file stands in. */
  readonly file?: string | undefined;
  /** Set while programs run. */
  readonly runs?: Report['progress'];
}

const FEW_RUNS = 4;

/** So that a click from page to page works nothing out again. */
const models = new WeakMap<Analysis, ReportModel>();

/** The editor's report: the overview, and the page of one target. */
export function* reportOn(analysis: Analysis, { target, namespace, file, runs }: ReportChoice = {}): Task<Report> {
  const model = models.get(analysis) ?? (yield* analysis.report(analysis.paths()));
  models.set(analysis, model);
  const sections = sectionsOf(model);
  const sources = file === undefined ? [] : [file, ...analysis.rendersOf(file).map(({ id }) => id)];
  const selected =
    sections.find(({ entry }) => entry.target.id === target) ??
    sections.find(({ workloads, quotas }) =>
      [...workloads, ...quotas].some(({ source }) => sources.includes(source)),
    ) ??
    sections[0];
  const section = namespace === undefined ? selected : selected?.namespaces.find((one) => one.namespace === namespace);
  // One run after an edit is not worth a flicker.
  const isWaiting = sections.length === 0 || model.notCounted.some(({ cause }) => cause === 'pending');
  const progress = runs && (isWaiting || runs.total > FEW_RUNS) ? runs : undefined;
  // The progress stands for what is on its way.
  const leftOut = model.notCounted.filter(({ cause }) => !progress || cause !== 'pending');
  return {
    overview: overviewOf(model, sections),
    progress,
    targets: model.targets.map(({ id, title }) => ({ id, label: title })),
    selected: selected?.entry.target.id,
    notCounted: summaryOfNotCounted(leftOut, 'editor'),
    canFetch: leftOut.some(({ cause }) => cause === 'unfetched'),
    view: section && viewOf(section, model),
  };
}
