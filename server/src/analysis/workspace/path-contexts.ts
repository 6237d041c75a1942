// A context under `paths` that matches files of only one environment is the context of that whole environment.
import { groupBy, groupByEach } from '../../base/collections';
import type { Plan } from '../../deploy/plan';
import type { Deployment } from '../../render/deployment';
import { homeOf, type Renderable } from '../../render/renderer';
import { configuredEnvironmentOf } from '../../targets/bindings';
import type { PathRule } from '../../targets/project';
import type { ProjectIndex } from './project-index';

/** A render, or a file that is applied as it is. */
interface Part {
  readonly owner: Renderable | Deployment;
  readonly environmentKey: string;
  /** The entries of `paths` that have a context, in order. */
  readonly rules: readonly PathRule[];
  readonly home: string;
  /** The kustomization, the Chart.yaml or the applied file. */
  readonly entryFile: string;
  /** The values files, the patches and the files of its deployers. */
  readonly ownFiles: readonly string[];
}

/** Sets `pathContext` on the renderables and placements of a plan. */
export function addPathContexts(plan: Plan, projects: ProjectIndex): Plan {
  if (!projects.configured().some(({ grouping }) => grouping.paths.some(({ context }) => context))) return plan;
  const contexts = findContexts(listParts(plan, projects));
  const annotate = <T extends Renderable | Deployment>(owner: T, entryFile: string): T => {
    const pathContext = contexts.get(owner)?.get(entryFile);
    return pathContext === undefined ? owner : { ...owner, pathContext };
  };
  return {
    ...plan,
    renderables: plan.renderables.map((one) => annotate(one, one.file)),
    placements: new Map([...plan.placements].map(([file, all]) => [file, all.map((one) => annotate(one, file))])),
  };
}

function listParts({ renderables, placements }: Plan, projects: ProjectIndex): Part[] {
  const describe = (owner: Part['owner'], home: string, entryFile: string, name: string): Part => {
    const { root, grouping } = projects.projectOf(home);
    const rules = grouping.paths.filter(({ context }) => context);
    return { owner, home, entryFile, rules, ownFiles: owner.ownFiles, environmentKey: `${root}\0${name}` };
  };
  const rendered = renderables
    .filter(({ mayFail, deployment }) => !mayFail && !deployment?.isScout)
    .map((one) => {
      const configured = configuredEnvironmentOf(one.file, projects.projectOf(homeOf(one)), one.configured);
      return describe(one, homeOf(one), one.file, configured ?? one.deployment?.environment ?? one.id);
    });
  const placed = [...placements].flatMap(([file, all]) =>
    all.map((one) => describe(one, one.home, file, one.environment)),
  );
  return [...rendered, ...placed];
}

/** By owner and entry file, since one deployment places many files. */
function findContexts(parts: readonly Part[]): Map<Part['owner'], Map<string, string | undefined>> {
  const matched = parts.map((part) => {
    const files = [part.home, part.entryFile, ...part.ownFiles];
    return { part, rules: part.rules.filter(({ matches }) => files.some(matches)) };
  });
  const exclusiveRules = new Set(
    [...groupByEach(matched, ({ rules }) => rules)]
      .filter(([, users]) => new Set(users.map(({ part }) => part.environmentKey)).size === 1)
      .map(([rule]) => rule),
  );
  const resolved = [...groupBy(matched, ({ part }) => part.environmentKey).values()].flatMap((ofEnvironment) => {
    const findExclusive = (rules: readonly PathRule[]): PathRule | undefined =>
      rules.find((rule) => exclusiveRules.has(rule));
    const exclusive = ofEnvironment.flatMap(({ rules }) => findExclusive(rules) ?? []);
    // Parts that are mapped to different contexts keep their own, and say nothing about the other parts.
    const shared = new Set(exclusive.map(({ context }) => context)).size === 1 ? exclusive[0] : undefined;
    return ofEnvironment.map(({ part, rules }) => {
      const findDirect = (file: string): PathRule | undefined => rules.find(({ matches }) => matches(file));
      const candidates = [findDirect(part.home) ?? findDirect(part.entryFile), findExclusive(rules) ?? shared];
      return { part, context: part.rules.find((rule) => candidates.includes(rule))?.context };
    });
  });
  return new Map(
    [...groupBy(resolved, ({ part }) => part.owner)].map(([owner, own]) => [
      owner,
      new Map(own.map(({ part, context }) => [part.entryFile, context])),
    ]),
  );
}
