import type { Engine } from '../../analysis/engine';
import { groupsOf, viewOf, type Group } from './build-view';
import { survey } from './survey';
import type { Report } from './view';

/** The report on one target: the chosen one, or else one that holds the given file. */
export function reportOn(engine: Engine, chosen: string | undefined, file: string | undefined): Report {
  const groups = groupsOf(survey(engine, engine.workspace.paths().sort()));
  const renders = file === undefined ? [] : engine.workspace.renders.activeHolding(file);
  const holdsFile = ({ workloads, quotas }: Group): boolean =>
    [...workloads, ...quotas.map(({ quota }) => quota)].some(
      (member) => member.file === file || renders.some(({ output }) => output?.path === member.file),
    );
  const group = groups.find(({ id }) => id === chosen) ?? groups.find(holdsFile) ?? groups[0];
  return {
    targets: groups.map(({ id, label }) => ({ id, label })),
    selected: group?.id,
    view: group && viewOf(engine, group),
  };
}
