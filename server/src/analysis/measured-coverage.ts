// Explains why workloads have no measurement although a usage file exists for their kubectl context.
import type { Subject } from '../capacity/predictions';
import { joinBriefly } from '../kubernetes/formatting';
import { formatTitle } from '../kubernetes/objects/objects';
import type { TargetObject } from '../targets/target-object';
import type { AnalysisContext } from './context';
import { indexUsageFiles, isMeasured } from './measured-use';
import { listObjectsToReport } from './report/selection';
import { listUserPaths } from './workspace/workspace';

const MAX_NAMES_LISTED = 2;

/** Returns a warning if a context has both a usage file and workloads, but none of their names match. */
export function describeNameMismatch(analysis: AnalysisContext, root: string, context: string): string | undefined {
  const file = analysis.once(indexUsageFiles, root).get(context);
  return file && analysis.once(compareNames, `${root}\0${context}`);
}

export function describeMissingMeasurement(analysis: AnalysisContext, subject: Subject): string | undefined {
  const { object, namespace, binding } = subject.targetObject;
  const { context, target } = binding;
  if (context === undefined || target.kind === 'listed' || isMeasured(analysis, subject)) return undefined;
  return analysis.once(indexUsageFiles, target.project.root).has(context)
    ? `No measurement from context ${context} matches ${addNamespace(formatTitle(object), namespace)}.`
    : undefined;
}

function addNamespace(title: string, namespace = ''): string {
  return namespace ? `${title} in ${namespace}` : title;
}

function compareNames(analysis: AnalysisContext, rootAndContext: string): string | undefined {
  const [root = '', context = ''] = rootAndContext.split('\0');
  const measurements = analysis.once(indexUsageFiles, root).get(context)?.measurements ?? [];
  const workloads = analysis
    .once(listMappedWorkloads, undefined)
    .filter(({ binding }) => binding.context === context && binding.target.project.root === root);
  const hasMatch = workloads.some((workload) =>
    analysis.capacity.getSubjects(workload).some((subject) => isMeasured(analysis, subject)),
  );
  if (workloads.length === 0 || hasMatch) return undefined;
  const listNames = (names: readonly string[]): string => joinBriefly([...new Set(names)].sort(), MAX_NAMES_LISTED);
  const measuredNames = measurements.map(({ kind, name, namespace, container }) =>
    addNamespace(`${kind} ${name} (container ${container})`, namespace),
  );
  const written = workloads.map(({ object, namespace }) => addNamespace(formatTitle(object), namespace));
  return `None of the workloads measured in context ${context} match a workload in the files, so there are no recommendations. The cluster has ${listNames(measuredNames) || 'no measurements'}, but the files have ${listNames(written)}. Check the namespace, the release name and the environment.`;
}

function listMappedWorkloads({ workspace }: AnalysisContext): TargetObject[] {
  return listObjectsToReport(workspace, listUserPaths(workspace.inputs)).filter(
    ({ object, binding }) =>
      object.type === 'workload' && binding.context !== undefined && binding.target.kind !== 'listed',
  );
}
