// Which workloads and quotas a report covers, and under which target each is listed.
import { siteOf, type Location } from '../../analysis/diagnostics/locations';
import type { Engine } from '../../analysis/engine';
import { getOrCreate } from '../../base/collections';
import { isInside, sharedFolder } from '../../base/paths';
import type { Ledger } from '../../capacity/totals';
import type { KubernetesObject, Workload } from '../../kubernetes/objects/objects';
import { nodeAt } from '../../syntax/tree';
import { isSnapshotFile } from '../../targets/snapshot';
import { folderLabel } from '../../targets/target-names';
import { isOfType, type Member, type Target } from '../../targets/target-object';
import { usesOf, type QuotaUse } from '../quota-usage';

export interface Listed {
  readonly target: Target;
  readonly label: string;
}

export interface Survey {
  readonly workloads: readonly (Listed & { readonly member: Member<Workload> })[];
  readonly quotas: readonly (Listed & QuotaUse)[];
}

/** `base` is the folder that labels are relative to, where they can be. */
export function survey(engine: Engine, paths: readonly string[], base?: string): Survey {
  const members = membersIn(engine, paths);
  const workloads = members.filter((member) => isOfType(member, 'workload'));
  const governing = workloads.flatMap((member) =>
    [...engine.forecast.settingOf(member).definitions.values()].map(({ source }) => source),
  );
  const quotas = [...new Set([...members, ...governing])].filter((member) => isOfType(member, 'quota'));
  const folders = new Map<Ledger, string>();
  const labelOf = (target: Target, folder: string): string =>
    target.name ??
    folderLabel(target.kind === 'plain' || target.kind === 'snapshot' ? folder : target.folder, target, base);
  const uses = quotas.flatMap((quota) => {
    const found = usesOf(engine, quota);
    const isAsked = ({ target }: QuotaUse): boolean => target.kind !== 'snapshot';
    return found.filter(isAsked).map((use) => ({
      ...use,
      label: labelOf(
        use.target,
        getOrCreate(folders, use.ledger, () => folderOfUse(use)),
      ),
    }));
  });
  const listedWorkloads = workloads.map((member) => {
    const shared = engine.forecast
      .settingOf(member)
      .quotas.flatMap((quota) => folders.get(engine.sums.underQuota(member, quota)) ?? []);
    const folder = shared.find((one) => isInside(member.folder, one)) ?? member.folder;
    return { member, target: member.target, label: labelOf(member.target, folder) };
  });
  return { workloads: listedWorkloads, quotas: uses };
}

/** A kustomization's sources are counted as it renders them, and as written only when nothing renders them. */
function membersIn(engine: Engine, paths: readonly string[]): Member[] {
  const { workspace } = engine;
  workspace.refresh();
  const written = paths
    .filter((path) => !isSnapshotFile(path))
    .flatMap((path) => workspace.placements.sourceAt(path)?.manifests ?? [])
    .flatMap(({ manifest }) => engine.membersOf(manifest))
    .filter(
      ({ target, file, broken }) =>
        !broken && (target.kind !== 'listed' || workspace.renders.activeHolding(file).length === 0),
    );
  const renders = new Set(paths.flatMap((path) => workspace.renders.activeHolding(path)));
  return [
    ...written,
    ...[...renders]
      .flatMap((render) => workspace.renders.manifestsOf(render))
      .flatMap((manifest) => engine.membersOf(manifest)),
  ];
}

/** Plain files that share a quota are listed under the folder that holds them all. */
function folderOfUse({ quota, ledger }: QuotaUse): string {
  const folders = new Set(ledger.keys().flatMap((key) => ledger.consumers(key).map(({ member }) => member.folder)));
  if (quota.target.kind !== 'snapshot') folders.add(quota.folder);
  if (folders.size === 0) return quota.target.project.root;
  return [...folders].reduce(sharedFolder);
}

/** The first line of an object, or of its source. */
export function startOf({ workspace }: Engine, { origin }: KubernetesObject): Location | undefined {
  const site = siteOf(workspace, { origin });
  if (!site) return undefined;
  const { source, manifest } = site;
  const start = (source.placeOf(manifest)?.offset ?? 0) + (nodeAt(manifest.root, site.origin.path)?.start ?? 0);
  return { file: source.path, range: source.lines.rangeOf({ start, end: start }) };
}

export function schedulableOf({ forecast }: Engine, member: Member): number | undefined {
  const placement = forecast.placementOf(member);
  const isKnown =
    placement && forecast.predictionOf(member).admitted !== undefined && (placement.exact || placement.fitting === 0);
  return isKnown ? placement.fitting : undefined;
}
