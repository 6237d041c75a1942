// What a chart or Flux does to a value on its way to the cluster, which a rule cannot see.
import { isInside } from '../../base/paths';
import type { Value } from '../../manifest/manifest';
import { addsUnitTo } from '../../render/helm/references';
import { withDoubt } from '../../rules/doubts';
import type { Workspace } from '../workspace/workspace';
import type { Found } from './checker';

export function allowingForFlux({ structure }: Workspace, found: Found, folder: string): Found {
  const { rule, finding, manifest } = found;
  const isCertain = rule.severity === 'error' && !finding.uncertain && !manifest.fault;
  if (!isCertain || !structure.layout.isRewrittenByFlux(folder)) return found;
  return { ...found, finding: withDoubt(finding, "Flux's own patches or values may change that.") };
}

export function getsUnitFromChart(workspace: Workspace, { rule, manifest, finding }: Found): boolean {
  const isBareNumber = ({ amount, certainty }: Value): boolean =>
    amount.origin === finding.origin && certainty === 'loose' && /^[\d.]+$/.test(amount.text);
  if (!rule.value || !manifest.values.some(isBareNumber)) return false;
  const charts = workspace.structure.layout.holding(manifest.file).filter(({ tool }) => tool === 'helm');
  return [...workspace.disk].some(
    ([path, text]) =>
      typeof text === 'string' &&
      charts.some(({ folder }) => isInside(path, folder)) &&
      addsUnitTo(text, finding.origin.path),
  );
}
