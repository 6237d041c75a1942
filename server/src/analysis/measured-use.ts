import type { Subject } from '../capacity/predictions';
import { matchMeasurements } from '../usage/measured';
import { NOT_MEASURED, type Measured } from '../usage/recommendation';
import type { UsageFile } from '../usage/usage-file';
import type { AnalysisContext } from './context';

/**
 * Returns the measurements of a subject (a workload in one target) from the usage file of its kubectl context. The
 * sources of an unrendered kustomization get none, because overlays may still change them.
 */
export function findMeasuredUse(context: AnalysisContext, subject: Subject): Measured {
  const { workspace, capacity, services } = context;
  const { binding, object } = subject.targetObject;
  if (binding.context === undefined || object.type !== 'workload' || binding.target.kind === 'listed')
    return NOT_MEASURED;
  const { root } = binding.target.project;
  const file = context.once(indexUsageFiles, root).get(binding.context);
  if (!file) return NOT_MEASURED;
  return services.memo.get(subject, matchMeasurements, {
    subject,
    referringRollouts: capacity.findReferringRollouts(subject),
    file,
    autoscalers: capacity.findAutoscalers(subject),
    configMaps: capacity.findConfigMaps(subject),
    margins: workspace.projects.getConfig(`${root}/`).margins,
    today: workspace.inputs.today,
  });
}

export function isMeasured(context: AnalysisContext, subject: Subject): boolean {
  return findMeasuredUse(context, subject).size > 0;
}

/** Returns the readable usage files of a project, by kubectl context. */
export function indexUsageFiles({ workspace }: AnalysisContext, root: string): Map<string, UsageFile> {
  const paths = workspace.usageFiles.keys().filter((path) => workspace.projects.getProject(path).root === root);
  const files = paths.sort().map((path) => workspace.usageFiles.get(path));
  return new Map(files.flatMap((file) => (file && 'context' in file ? [[file.context, file]] : [])));
}
