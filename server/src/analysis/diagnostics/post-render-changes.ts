// Adjusts findings for what a renderer or a deployer (a HelmRelease, say) does to a value, which rules cannot see.
import { groupBy } from '../../base/collections';
import { isSameOrigin, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import type { Manifest, Value } from '../../manifest/manifest';
import { isSameLiteral } from '../../render/trace';
import { withAssumption } from '../../rules/uncertainty';
import { getNode, type TreeNode } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { listInputPaths } from '../rendering/jobs';
import { getTracer } from '../rendering/tracing';
import { listActiveRenders, listManifests, type Render } from '../workspace/workspace';
import type { RuleFinding } from './rule-finding';

/** Makes an error uncertain if it depends on an assumption, such as a guessed deployment or values that are unknown. */
export function applyAssumption(assumption: string | undefined, found: RuleFinding): RuleFinding {
  const { rule, finding, manifest } = found;
  const isCertain = rule.severity === 'error' && !finding.uncertain && !manifest.syntaxError;
  if (!assumption || !isCertain) return found;
  // A finding about the text alone is true however the file is deployed. Only the rejection is then uncertain.
  return { ...found, finding: found.subject ? withAssumption(finding, assumption) : { ...finding, uncertain: true } };
}

/** Whether a finding is about a bare number in a values file, to which a template adds the unit. */
export function getsUnitFromTemplate(context: AnalysisContext, { rule, manifest, finding }: RuleFinding): boolean {
  const isBareNumber = ({ amount, certainty }: Value): boolean =>
    amount.origin === finding.origin && certainty === 'loose' && /^[\d.]+$/.test(amount.text);
  if (!rule.checkValue || !manifest.values.some(isBareNumber)) return false;
  const { layout, files } = context.workspace;
  return layout
    .listRendersWithSource(manifest.file)
    .some((renderable) =>
      listInputPaths(context, renderable).some((path) =>
        renderable.renderer.appendsUnitSuffix?.(files.get(path)?.source.text ?? '', finding.origin.path),
      ),
    );
}

/** Drops the findings about values that every render of the file replaces. Returns the same list if none is dropped. */
export function removeReplacedValues(
  context: AnalysisContext,
  findings: readonly RuleFinding[],
): readonly RuleFinding[] {
  const kept = findings.filter(({ rule, manifest, finding }) => {
    const value = rule.checkValue && manifest.values.find(({ amount }) => isSameOrigin(amount.origin, finding.origin));
    return value?.certainty !== 'whole' || !isReplaced(context, manifest, value);
  });
  return kept.length < findings.length ? kept : findings;
}

function isReplaced(context: AnalysisContext, { file, root }: Manifest, { key, amount: { origin } }: Value): boolean {
  const { workspace } = context;
  const written = getNode(root, origin.path);
  if (written?.kind !== 'scalar' || !workspace.layout.catalog.isRewrittenByIncluders(file)) return false;
  return listActiveRenders(workspace, file).every((render) => {
    if (render.isStale) return false;
    const bySource = context.once(traceValues, render);
    const isTraced = bySource.get(origin.document)?.some(({ source }) => source && isSameOrigin(source, origin));
    // The value is replaced if no rendered value is traced to it, and no untraced one has the same key and text.
    return (
      !isTraced && !bySource.get(undefined)?.some((value) => value.key === key && isSameLiteral(written, value.node))
    );
  });
}

interface RenderedValue {
  readonly key: string;
  readonly node: TreeNode | undefined;
  /** Undefined if the source is not certain. */
  readonly source: Origin | undefined;
}

/** Groups the quantities in a render's output by the document that sets each. */
function traceValues(context: AnalysisContext, render: Render): Map<SourceDocument | undefined, RenderedValue[]> {
  const traceField = getTracer(context, render);
  const values = listManifests(render.output).flatMap((manifest) =>
    manifest.values.map(({ key, amount: { origin } }): RenderedValue => {
      const trace = traceField(manifest, origin.path);
      return { key, node: getNode(manifest.root, origin.path), source: trace?.exact ? trace.origin : undefined };
    }),
  );
  return groupBy(values, ({ source }) => source?.document);
}
