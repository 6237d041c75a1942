// What a chart or a deployer does to a value on its way to the cluster, which a rule cannot see.
import { groupBy } from '../../base/collections';
import { isSameOrigin, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import type { Manifest, Value } from '../../manifest/manifest';
import { isSameLiteral } from '../../render/trace';
import { withDoubt } from '../../rules/uncertainty';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { inputPathsOf } from '../rendering/jobs';
import { tracerOf } from '../rendering/tracing';
import { activeRendersOf, manifestsOf, type Render } from '../workspace/workspace';
import type { RuleFinding } from './checker';

/** An error that rests on a guess, or on values that are out of view, is not certain. */
export function allowingFor(doubt: string | undefined, found: RuleFinding): RuleFinding {
  const { rule, finding, manifest } = found;
  const isCertain = rule.severity === 'error' && !finding.uncertain && !manifest.fault;
  return doubt && isCertain ? { ...found, finding: withDoubt(finding, doubt) } : found;
}

export function getsUnitFromTemplate(context: AnalysisContext, { rule, manifest, finding }: RuleFinding): boolean {
  const isBareNumber = ({ amount, certainty }: Value): boolean =>
    amount.origin === finding.origin && certainty === 'loose' && /^[\d.]+$/.test(amount.text);
  if (!rule.checkValue || !manifest.values.some(isBareNumber)) return false;
  const { layout, files } = context.workspace;
  return layout
    .withSource(manifest.file)
    .some((renderable) =>
      inputPathsOf(context, renderable).some((path) =>
        renderable.renderer.addsUnit?.(files.get(path)?.source.text ?? '', finding.origin.path),
      ),
    );
}

/** For a file whose builds have all been rendered. Returns the same list if no finding is about a replaced value. */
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
  const written = nodeAt(root, origin.path);
  if (written?.kind !== 'scalar' || !workspace.layout.catalog.isRewrittenByListers(file)) return false;
  return activeRendersOf(workspace, file).every((render) => {
    if (render.isStale) return false;
    const bySource = context.once(traceValues, render);
    const isTraced = bySource.get(origin.document)?.some(({ source }) => source && isSameOrigin(source, origin));
    return !isTraced && !bySource.get(undefined)?.some((one) => one.key === key && isSameLiteral(written, one.node));
  });
}

interface RenderedValue {
  readonly key: string;
  readonly node: TreeNode | undefined;
  /** Undefined where the source is not certain. */
  readonly source: Origin | undefined;
}

/** The quantities in a render's output, by the document that sets each. */
function traceValues(context: AnalysisContext, render: Render): Map<SourceDocument | undefined, RenderedValue[]> {
  const traceField = tracerOf(context, render);
  const values = manifestsOf(render.output).flatMap((manifest) =>
    manifest.values.map(({ key, amount: { origin } }): RenderedValue => {
      const trace = traceField(manifest, origin.path);
      return { key, node: nodeAt(manifest.root, origin.path), source: trace?.exact ? trace.origin : undefined };
    }),
  );
  return groupBy(values, ({ source }) => source?.document);
}
