// Findings about values that a chart's schema rejects. They concern the sources of a render, and not its output.
import { groupBy } from '../../base/collections';
import { childOrigin } from '../../kubernetes/objects/origin';
import { isFetchedPath } from '../../render/remotes';
import { getHomeFile } from '../../render/renderer';
import type { RejectedValue } from '../../render/schema-violation';
import { describeViolation, schemaViolation } from '../../rules/deployment/schema-violation';
import { withAssumption } from '../../rules/uncertainty';
import { bindRender } from '../../targets/bindings';
import { describeTarget } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { createAddressLookup, getFileView } from '../rendering/file-view';
import type { Render } from '../workspace/workspace';
import { findSourceLocation, type SourceLocation } from './locations';
import type { RuleFinding } from './rule-finding';

interface SchemaFinding extends RuleFinding {
  readonly location: SourceLocation;
  readonly target: string | undefined;
}

const DEFAULTS_ASSUMPTION = 'Assumes that the chart is deployed with its default values.';
const UNKNOWN_VALUES_ASSUMPTION =
  'Assumes that the variables and secrets in the values do not affect the schema check.';

export function listSchemaFindings(context: AnalysisContext, path: string): SchemaFinding[] {
  const { workspace } = context;
  const renders = workspace.renders.size > 0 ? workspace.layout.listDownstreamRenders(path) : [];
  return renders.flatMap(({ id }) => {
    const render = workspace.renders.get(id);
    return render?.result.outcome.violations?.length ? (context.once(groupFindings, render).get(path) ?? []) : [];
  });
}

function groupFindings(context: AnalysisContext, { renderable, result }: Render): Map<string, SchemaFinding[]> {
  const { workspace, services } = context;
  const { renderer, deployment, configured, mayFail } = renderable;
  const sources = { ...getFileView(context), memo: services.memo, resolveAddress: createAddressLookup(workspace) };
  // The defaults of a chart that has real values are checked together with those.
  const rejected = mayFail
    ? []
    : (renderer.locateViolations?.(renderable, result.outcome.violations ?? [], sources) ?? []);
  const [binding] = bindRender(renderable, workspace.projects.getProject(getHomeFile(renderable)));
  const deployer = deployment?.by && sources.resolveAddress(deployment.by.address);
  const findPlace = ({ places, kind }: RejectedValue): SourceLocation | undefined => {
    for (const origin of [...places, ...(deployer ? [childOrigin(deployer, 'metadata', 'name')] : [])]) {
      const location = findSourceLocation(context, { origin, onKey: kind !== 'invalid' });
      if (location && !isFetchedPath(workspace.inputs.cache, location.source.path)) return location;
    }
    return undefined;
  };
  const findings = rejected.flatMap((value): SchemaFinding[] => {
    const assumption =
      deployment?.assumption ??
      ((deployment?.by ?? configured) ? undefined : DEFAULTS_ASSUMPTION) ??
      (value.hasUnknownValues ? UNKNOWN_VALUES_ASSUMPTION : undefined);
    // Where the values are not all known, those that are out of view probably supply what is missing.
    const location =
      assumption !== undefined && value.isBlank && value.kind !== 'unknown' ? undefined : findPlace(value);
    if (!location) return [];
    const { origin, manifest } = location;
    const key = [value.name, value.kind, value.requirement].join(' ');
    const finding = withAssumption({ origin, key, message: describeViolation(value) }, assumption);
    const target = binding && describeTarget(binding.target);
    return [{ rule: schemaViolation, finding, manifest, location, target }];
  });
  return groupBy(findings, ({ location }) => location.source.path);
}
