import type { ReportModel } from '../../analysis/report-model';
import { addCosts, computeCost, explainCost } from '../cost';
import { titleOfNotCounted } from '../not-counted';
import { buildFigures, buildFiguresWithCost } from './cells';
import { buildMeasuredView } from './measured';
import type { Section } from './sections';
import { buildShares, buildWorkloadShares } from './shares';
import { buildOverallVerdict, findFullestQuotaLine, listProblems } from './verdict';
import type { Overview, OverviewRow, TargetView } from './view';

export function buildOverview({ total, notCounted, workloads }: ReportModel, sections: readonly Section[]): Overview {
  const isComplete = notCounted.length === 0 && sections.every(({ entry }) => entry.isComplete);
  const costs = sections.map(({ entry }) => computeCost(entry.billed, entry.target.prices, isComplete));
  const [onlySection] = sections.length === 1 ? sections : [];
  return {
    measured: buildMeasuredView(workloads),
    verdict: buildOverallVerdict(sections, isComplete),
    environments: sections.map((section) => ({
      ...buildOverviewRow(section),
      namespaces: section.namespaces.map(buildOverviewRow),
    })),
    total: buildFiguresWithCost(total, addCosts(costs), isComplete),
    costNote: explainCost(sections.map(({ entry }) => entry.target.prices)),
    shares: onlySection
      ? buildWorkloadShares(onlySection.workloads)
      : buildShares(
          sections.map(({ entry: { target, requests, isComplete: exact } }) => ({
            name: target.title,
            note: '',
            scope: { target: target.id },
            requests: new Map(
              [...requests].map(([name, requested]) => [name, { ...requested, exact: requested.exact && exact }]),
            ),
          })),
        ),
    notCounted: buildNotCountedRows(notCounted.filter(({ target }) => !target)),
  };
}

export function buildNotCountedRows(entries: ReportModel['notCounted']): TargetView['notCounted'] {
  return entries.map((gap) => ({
    name: titleOfNotCounted(gap),
    namespace: gap.namespace ?? '',
    reason: gap.reason,
    location: gap.location,
  }));
}

function buildOverviewRow(section: Section): OverviewRow {
  const { entry, namespace } = section;
  const distinctGaps = new Set(section.notCounted.map((gap) => JSON.stringify([gap.location, gap.kind, gap.name])));
  return {
    name: namespace ?? entry.target.title,
    scope: { target: entry.target.id, namespace },
    total: buildFigures(entry, entry.target, entry.isComplete),
    quota: findFullestQuotaLine(section),
    troubles: listProblems(section),
    notCounted: distinctGaps.size > 0 ? `${distinctGaps.size} not counted` : '',
  };
}
