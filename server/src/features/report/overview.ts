import type { ReportModel } from '../../analysis/report-model';
import { costOf, costTogether, noteOnCost } from '../cost';
import { titleOfNotCounted } from '../not-counted';
import { figuresOf, figuresWith } from './cells';
import { measuredViewOf } from './measured';
import type { Section } from './sections';
import { sharesOf, sharesOfWorkloads } from './shares';
import { fullestQuotaLineOf, troublesOf, verdictOnAll } from './verdict';
import type { Overview, OverviewRow, TargetView } from './view';

export function overviewOf({ total, notCounted, workloads }: ReportModel, sections: readonly Section[]): Overview {
  const isComplete = notCounted.length === 0 && sections.every(({ entry }) => entry.isComplete);
  const costs = sections.map(({ entry }) => costOf(entry.billed, entry.target.prices, isComplete));
  const [only] = sections.length === 1 ? sections : [];
  return {
    measured: measuredViewOf(workloads),
    verdict: verdictOnAll(sections, isComplete),
    environments: sections.map((section) => ({ ...rowOf(section), namespaces: section.namespaces.map(rowOf) })),
    total: figuresWith(total, costTogether(costs), isComplete),
    costNote: noteOnCost(sections.map(({ entry }) => entry.target.prices)),
    shares: only
      ? sharesOfWorkloads(only.workloads)
      : sharesOf(
          sections.map(({ entry: { target, requests, isComplete: exact } }) => ({
            name: target.title,
            note: '',
            scope: { target: target.id },
            requests: new Map([...requests].map(([name, one]) => [name, { ...one, exact: one.exact && exact }])),
          })),
        ),
    notCounted: notCountedRows(notCounted.filter(({ target }) => !target)),
  };
}

export function notCountedRows(entries: ReportModel['notCounted']): TargetView['notCounted'] {
  return entries.map((one) => ({
    name: titleOfNotCounted(one),
    namespace: one.namespace ?? '',
    reason: one.reason,
    location: one.location,
  }));
}

function rowOf(section: Section): OverviewRow {
  const { entry, namespace } = section;
  const things = new Set(section.notCounted.map((one) => JSON.stringify([one.location, one.kind, one.name])));
  return {
    name: namespace ?? entry.target.title,
    scope: { target: entry.target.id, namespace },
    total: figuresOf(entry, entry.target, entry.isComplete),
    quota: fullestQuotaLineOf(section),
    troubles: troublesOf(section),
    notCounted: things.size > 0 ? `${things.size} not counted` : '',
  };
}
