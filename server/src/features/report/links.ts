// The report's links. Tracing a rendered value to its file takes extra renders, which are made only for a clicked link.
import type { WorkloadEntry, ReportModel } from '../../analysis/report-model';
import type { Location } from '../../analysis/results';
import { formatTitle } from '../../kubernetes/objects/objects';

/** Names what a link leads to, so that it can be found again in a later report. */
export interface LinkSubject {
  /** The path of the object's file, or the id of its render. */
  readonly source: string;
  /** The kind and name of the object. */
  readonly name: string;
  /** Set for a link to a finding. */
  readonly rule?: string | undefined;
  readonly podSet?: string | undefined;
}

/** The best location that is known so far. `kubeHeadroom/followLink` may find a more specific one. */
export interface ReportLocation extends Location {
  readonly subject?: LinkSubject;
}

export function linkToSizes(workload: WorkloadEntry): ReportLocation | undefined {
  const { source, podSet } = workload;
  return attachSubject(workload.locateSizes(), { source, name: formatTitle(workload), podSet });
}

export function attachSubject(location: Location | undefined, subject: LinkSubject): ReportLocation | undefined {
  return location && { ...location, subject };
}

export function findLinkTarget(model: ReportModel, { source, name, rule, podSet }: LinkSubject): Location | undefined {
  if (rule !== undefined)
    return model.fitFindings.find((found) => found.source === source && found.name === name && found.rule === rule)
      ?.location;
  return model.workloads
    .find(
      (entry) => entry.source === source && formatTitle(entry) === name && entry.podSet === (podSet ?? entry.podSet),
    )
    ?.locateSizes();
}
