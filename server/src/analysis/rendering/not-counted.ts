// Lists the renders and deployers (such as HelmReleases) that may request resources but are missing from the totals.
import { groupBy } from '../../base/collections';
import { getBaseName, getFolder } from '../../base/paths';
import { UNKNOWN_ENVIRONMENT } from '../../deploy/expansion';
import type { Plan } from '../../deploy/plan';
import type { Deployment } from '../../render/deployment';
import { NOT_RENDERED, type Gap } from '../../render/gap';
import type { RenderResult } from '../../render/job';
import { getHomeFile, type Renderable } from '../../render/renderer';
import { bindDeployed, bindRender } from '../../targets/bindings';
import { describeTarget, type NotDeployedReason, type Target, type TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import type { Inputs } from '../inputs';
import type { Workspace } from '../workspace/workspace';

export interface Uncounted {
  readonly gap: Gap;
  readonly kind: string;
  readonly name: string;
  /** Undefined if the environment is not known. */
  readonly environment: string | undefined;
  readonly namespace: string | undefined;
  readonly projectRoot: string;
  readonly notDeployed: NotDeployedReason | undefined;
  readonly deployment: Deployment | undefined;
  readonly renderable?: Renderable;
  /** The rest of the deployer or the render is counted. */
  readonly isPartial: boolean;
}

const UNRENDERED: Record<Inputs['rendering'], Gap> = {
  on: NOT_RENDERED,
  off: { cause: 'off', reason: 'rendering is turned off' },
  untrusted: { cause: 'untrusted', reason: 'the workspace is not trusted, so neither helm nor kustomize is run' },
};

export function getUncounted(context: AnalysisContext): readonly Uncounted[] {
  return context.once(listUncounted, undefined);
}

/** Whether the totals for an object's namespace in a target include everything that is deployed there. */
export function isComplete(context: AnalysisContext, target: Target, object: TargetObject): boolean {
  const unknownObjects = context.workspace.objects.uncounted.get(target.id) ?? [];
  if (unknownObjects.some(({ namespaceKey }) => namespaceKey === object.namespaceKey)) return false;
  const gaps = context.once(groupByProject, undefined).get(target.project.root) ?? [];
  const name = describeTarget(target);
  return !gaps.some(({ deployment, environment, namespace, notDeployed }) => {
    if (notDeployed && name === undefined) return false;
    // Plain files have no known cluster, so they may go to the same one as any deployer does.
    if (name === undefined) return target.kind === 'plain' && deployment?.by && namespace === object.namespace;
    const isInTarget = environment === undefined ? target.kind !== 'rendered' : environment === name;
    return isInTarget && (namespace ?? object.namespace) === object.namespace;
  });
}

function groupByProject(context: AnalysisContext): Map<string, Uncounted[]> {
  return groupBy(getUncounted(context), ({ projectRoot }) => projectRoot);
}

function listUncounted({ workspace, services: { memo } }: AnalysisContext): Uncounted[] {
  const { layout, projects, renders, inputs } = workspace;
  const { gaps, renderables } = layout.plan;
  return [
    ...memo.get(gaps, describePlanGaps, { gaps, projects, rendering: inputs.rendering }),
    ...renderables.flatMap((renderable) => {
      if (renderable.feedsPlan) return [];
      const result = renders.get(renderable.id)?.result;
      return memo.get(renderable, describeUnrendered, { renderable, result, projects, rendering: inputs.rendering });
    }),
  ];
}

type WorkspaceState = Pick<Workspace, 'projects'> & Pick<Inputs, 'rendering'>;

function describePlanGaps({ gaps, projects, rendering }: Pick<Plan, 'gaps'> & WorkspaceState): Uncounted[] {
  return gaps.map(({ deployment, gap: planned, isPartial = false }): Uncounted => {
    const gap = planned.cause === 'pending' ? UNRENDERED[rendering] : planned;
    const project = projects.getProject(deployment.home);
    const [binding] = bindDeployed(deployment.home, '', deployment, project);
    const { kind = '', name = '' } = deployment.by ?? {};
    const environment = deployment.environment === UNKNOWN_ENVIRONMENT ? undefined : binding?.target.name;
    const namespace = binding?.forcedNamespace ?? binding?.defaultNamespace;
    const notDeployed = binding?.target.notDeployed;
    return { gap, kind, name, environment, namespace, notDeployed, projectRoot: project.root, deployment, isPartial };
  });
}

interface RenderState extends WorkspaceState {
  readonly renderable: Renderable;
  readonly result: RenderResult | undefined;
}

function describeUnrendered({ renderable, result, projects, rendering }: RenderState): Uncounted[] {
  const project = projects.getProject(getHomeFile(renderable));
  const failure =
    result && 'failure' in result.outcome && result.job.steps.length > 0 ? result.outcome.failure : undefined;
  const gaps = [
    ...(result?.job.gaps ?? [UNRENDERED[rendering]]),
    ...(failure ? [{ cause: failure.cause, reason: failure.message }] : []),
  ];
  // A render that may fail, such as a chart with only its default values, is a gap only if the program is missing.
  if (gaps.length === 0 || (renderable.mayFail && failure?.cause !== 'missing')) return [];
  const { deployment, configured, renderer, folder, file } = renderable;
  const [binding] = bindRender(renderable, project);
  const label = binding && (binding.label ?? describeTarget(binding.target));
  const fallbackName = label === undefined || label === '.' ? getBaseName(getFolder(file) || folder) : label;
  return gaps.map((gap) => ({
    gap,
    kind: deployment?.by?.kind ?? renderer.pluralName.slice(0, -1),
    name: deployment?.by?.name ?? configured?.name ?? fallbackName,
    environment: binding ? describeTarget(binding.target) : deployment?.environment,
    namespace:
      binding?.forcedNamespace ??
      (renderer.predictNamespace
        ? renderer.predictNamespace(renderable, binding?.defaultNamespace)
        : binding?.defaultNamespace),
    notDeployed: binding ? binding.target.notDeployed : deployment?.notDeployed,
    projectRoot: project.root,
    deployment,
    renderable,
    isPartial: result !== undefined && 'output' in result.outcome,
  }));
}
