// What a chart or a deployer does to a value on its way to the cluster, which a rule cannot see.
import type { Value } from '../../manifest/manifest';
import { withDoubt } from '../../rules/uncertainty';
import type { AnalysisContext } from '../context';
import { inputPathsOf } from '../rendering/jobs';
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
  if (!rule.value || !manifest.values.some(isBareNumber)) return false;
  const { layout, files } = context.workspace;
  return layout
    .withSource(manifest.file)
    .some((renderable) =>
      inputPathsOf(context, renderable).some((path) =>
        renderable.renderer.addsUnit?.(files.get(path)?.source.text ?? '', finding.origin.path),
      ),
    );
}
