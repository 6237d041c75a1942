// Findings on the config, and on a snapshot or a usage file that it does not use.
import { isInside } from '../../base/paths';
import type { Config } from '../../config/config';
import { idleEntriesIn } from '../../config/idle-entries';
import { filesOfProject, isContextUsed, namesContext } from '../../config/reach';
import { CONFIG_FILE } from '../../config/schema';
import { listedBriefly } from '../../kubernetes/units';
import { CHART_FILE } from '../../render/helm/chart';
import {
  invalidConfig,
  missingSnapshot,
  notRendered,
  unmatchedPath,
  unreadableMeasurement,
  unusedMeasurement,
  unusedSnapshot,
  type Notice,
} from '../../rules/engine-rules';
import { suspiciousUnit } from '../../rules/quantity/suspicious-unit';
import type { Rule } from '../../rules/rule';
import { lineEnd } from '../../syntax/lines';
import { holdsFiles } from '../../targets/project';
import { readSnapshotHeader } from '../../targets/snapshot';
import { usageFileOf } from '../../usage/usage-file';
import type { AnalysisContext } from '../context';
import { usageFilesIn } from '../measured-use';
import { mappablesIn } from '../rendering/mappables';
import { uncountedIn, type Uncounted } from '../rendering/not-counted';
import { prospectsOf } from '../rendering/prospects';
import { pathsIn } from '../workspace/workspace';

export function* noticesInConfig(context: AnalysisContext, path: string): Generator<Notice> {
  const { workspace, services } = context;
  const config = workspace.projects.configOf(path);
  const { root } = workspace.projects.projectOf(path);
  for (const mistake of config.mistakes) yield { rule: invalidConfig, ...mistake };
  for (const slip of config.unitSlips) yield { rule: suspiciousUnit, ...slip };
  yield* missingIn(context, config, root);
  const files = config.references.length > 0 ? filesIfAllKnown(context, path) : undefined;
  if (!files?.length) return;
  yield* services.memo.get(config, idleEntriesIn, { root, config, files });
  yield* unknownEnvironments(context, config, root);
}

export function noticesInSnapshot(analysis: AnalysisContext, path: string, text: string): Notice[] {
  const { context } = readSnapshotHeader(path, text);
  return ifUnmapped(analysis, { path, text, context }, unusedSnapshot, 'snapshot');
}

export function noticesInUsageFile(analysis: AnalysisContext, path: string, text: string): Notice[] {
  const file = analysis.workspace.usageFiles.get(path);
  if (!file) return [];
  if ('context' in file)
    return ifUnmapped(analysis, { path, text, context: file.context }, unusedMeasurement, 'usage file');
  const message = `This file ${file.obstacle}. None of it is used.`;
  return [{ rule: unreadableMeasurement, span: { start: 0, end: lineEnd(text, 0) }, message }];
}

function ifUnmapped(
  analysis: AnalysisContext,
  { path, text, context }: Record<'path' | 'text' | 'context', string>,
  rule: Rule,
  noun: string,
): Notice[] {
  const config = analysis.workspace.projects.configOf(path);
  const files = filesIfAllKnown(analysis, path);
  if (!files || isContextUsed(config, files, context)) return [];
  const advice = namesContext(config.grouping, context)
    ? `No entry for that context takes effect: see the findings in ${CONFIG_FILE}.`
    : `Map some to that context under paths in ${CONFIG_FILE}, or delete the ${noun}.`;
  const start = Math.max(0, text.search(/^(?:# )?context:/m));
  const message = `The ${noun} of context ${context} applies to no file. ${advice}`;
  return [{ rule, span: { start, end: lineEnd(text, start) }, message }];
}

function* missingIn(analysis: AnalysisContext, config: Config, root: string): Generator<Notice> {
  const { objects, inputs, layout, usageFiles } = analysis.workspace;
  const measured = analysis.once(usageFilesIn, root).values();
  const snapshots = objects.snapshots.get(root) ?? [];
  const contexts = [...snapshots.map(({ snapshot }) => snapshot), ...measured, ...config.grouping.nodePools].map(
    (one) => one?.context,
  );
  const isAbsent = (path: string): boolean => inputs.disk.get(path) === undefined;
  for (const { kind, value, span } of config.references) {
    if (kind === 'chart' && isAbsent(`${value}/${CHART_FILE}`)) {
      yield { rule: notRendered, span, message: `This folder has no ${CHART_FILE}, so the target is not rendered.` };
    } else if (kind === 'values' && isAbsent(value) && layout.withSource(value).length > 0) {
      // The host looks for a values file only once a render names it.
      const message =
        'This values file does not exist, so the target cannot be rendered. Correct its path or remove it.';
      yield { rule: unmatchedPath, span, message };
    } else if (kind === 'context' && !contexts.includes(value) && !usageFiles.get(usageFileOf(root, value))) {
      yield {
        rule: missingSnapshot,
        span,
        message: `Context ${value} has no snapshot, so nothing of that cluster is checked. Run kube-headroom import.`,
      };
    }
  }
}

/** A target with only a context takes effect through the environment of its name. */
function* unknownEnvironments(
  context: AnalysisContext,
  { grouping, references }: Config,
  root: string,
): Generator<Notice> {
  const bare = grouping.targets.filter((target) => !holdsFiles(target));
  if (bare.length === 0) return;
  const uncounted = uncountedIn(context).filter(({ projectRoot }) => projectRoot === root);
  const mayHideOne = ({ renderable, environment }: Uncounted): boolean =>
    renderable ? prospectsOf(context, renderable).deployers : environment === undefined;
  if (uncounted.some(mayHideOne)) return;
  const known = [
    ...grouping.targets.filter(holdsFiles),
    ...uncounted.flatMap(({ deployment }) => deployment ?? []),
    ...mappablesIn(context.workspace, root),
  ];
  const names = new Set(known.flatMap((one) => ('environment' in one ? one.environment : [])));
  for (const { name, environment } of bare.filter((one) => !names.has(one.environment))) {
    const span = references.find(({ kind, value }) => kind === 'name' && value === name)?.span;
    const others = names.size > 0 ? `Name one of ${listedBriefly([...names].sort())}, or give` : 'Give';
    const message = `No environment is named ${environment}, so this context applies to nothing. ${others} this target paths.`;
    if (span) yield { rule: unmatchedPath, span, message };
  }
}

/** Undefined where the workspace holds only some of the project's files, or its config is not read whole. */
function filesIfAllKnown(context: AnalysisContext, path: string): string[] | undefined {
  const { projects, inputs, files } = context.workspace;
  const { root } = projects.projectOf(path);
  const isInView = inputs.roots.some((folder) => isInside(root, folder));
  const isConfigSound = projects.configOf(path).mistakes.length === 0 && !files.get(`${root}/${CONFIG_FILE}`)?.refusal;
  return isInView && isConfigSound ? filesOfProject(root, context.once(allPaths, undefined)) : undefined;
}

function allPaths({ workspace }: AnalysisContext): string[] {
  return pathsIn(workspace.inputs);
}
