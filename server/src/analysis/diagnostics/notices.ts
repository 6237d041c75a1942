// Finds the problems that concern a whole file or target: the config, a snapshot, a usage file or a skipped render.
import { groupBy } from '../../base/collections';
import { isInsideAny } from '../../base/paths';
import { isConfigFile, type Config } from '../../config/config';
import { normalizeEnvironmentName } from '../../config/patterns';
import { namesContext, selectProjectFiles } from '../../config/project-files';
import { CONFIG_FILE } from '../../config/schema';
import { findUnusedEntries } from '../../config/unused-entries';
import { joinBriefly } from '../../kubernetes/formatting';
import { RENDERERS } from '../../render/renderers';
import { analysisLimit } from '../../rules/document/analysis-limit';
import * as rules from '../../rules/engine-rules';
import type { Notice } from '../../rules/engine-rules';
import { suspiciousUnit } from '../../rules/quantity/unit-choice';
import type { Rule } from '../../rules/rule';
import { lineEnd } from '../../syntax/lines';
import { holdsFiles } from '../../targets/project';
import { isSnapshotFile, readSnapshotHeader } from '../../targets/snapshot';
import { getUsageFilePath, isUsageFile } from '../../usage/usage-file';
import type { AnalysisContext } from '../context';
import { listEnvironments } from '../environments';
import { describeNameMismatch } from '../measured-coverage';
import { indexUsageFiles } from '../measured-use';
import { listRenderNotices } from '../rendering/gap-notices';
import { getUncounted, type Uncounted } from '../rendering/not-counted';
import { guessExpectedKinds } from '../rendering/order';
import type { RenderNotice } from '../results';
import { listUserPaths, type WorkspaceFile } from '../workspace/workspace';

const MOST_LISTED = 6;

export function listNotices(
  context: AnalysisContext,
  { source: { path, text }, unreadableReason }: WorkspaceFile,
): Notice[] {
  const { workspace } = context;
  if (unreadableReason)
    return [
      {
        rule: analysisLimit,
        span: { start: 0, end: 0 },
        message: `This file was not checked: it ${unreadableReason}.`,
      },
    ];
  if (isConfigFile(path)) return [...checkConfig(context, path)];
  if (isSnapshotFile(path)) {
    const message = describeUnmapped(context, path, readSnapshotHeader(path, text).context, 'snapshot');
    return markContextLine(rules.unusedSnapshot, text, message);
  }
  if (isUsageFile(path)) return checkUsageFile(context, path, text);
  if (workspace.layout.plan.gaps.length + workspace.layout.renderables.size === 0) return [];
  const notices = context.once(groupRenderNotices, undefined).get(path) ?? [];
  return notices.map(({ span, message, remotes }) => ({ rule: rules.notRendered, span, message, remotes }));
}

function groupRenderNotices(context: AnalysisContext): Map<string, RenderNotice[]> {
  return groupBy(listRenderNotices(context), ({ file }) => file);
}

function* checkConfig(context: AnalysisContext, path: string): Generator<Notice> {
  const { workspace, services } = context;
  const config = workspace.projects.getConfig(path);
  const { root } = workspace.projects.getProject(path);
  for (const mistake of config.errors) yield { rule: rules.invalidConfig, ...mistake };
  for (const typo of config.unitTypos) yield { rule: suspiciousUnit, ...typo };
  yield* findMissingReferences(context, config, root);
  const files = config.references.length > 0 ? listProjectFiles(context, path) : undefined;
  if (!files?.length) return;
  yield* services.memo.get(config, findUnusedEntries, { root, config, files });
  yield* findUnknownEnvironments(context, config, root);
  yield* findOverruledTargets(config);
}

function checkUsageFile(analysis: AnalysisContext, path: string, text: string): Notice[] {
  const file = analysis.workspace.usageFiles.get(path);
  if (!file) return [];
  if ('context' in file) {
    const message =
      describeUnmapped(analysis, path, file.context, 'usage file') ?? findNameMismatch(analysis, path, file.context);
    return markContextLine(rules.unusedMeasurement, text, message);
  }
  const message = `This file ${file.obstacle}. The whole file is ignored.`;
  return [{ rule: rules.unreadableMeasurement, span: { start: 0, end: lineEnd(text, 0) }, message }];
}

/** Returns a message if the kubectl context of a snapshot or a usage file is not mapped to any environment. */
function describeUnmapped(analysis: AnalysisContext, path: string, context: string, noun: string): string | undefined {
  const config = analysis.workspace.projects.getConfig(path);
  const files = listProjectFiles(analysis, path);
  if (!files) return undefined;
  const { root } = analysis.workspace.projects.getProject(path);
  const isNamed = namesContext(config.grouping, context);
  const isUsed = (): boolean =>
    files.length === 0 ||
    analysis.once(listEnvironments, root).some(({ contexts }) => contexts.includes(context)) ||
    mayHideEnvironments(analysis, root);
  if (isNamed && isUsed()) return undefined;
  const advice = isNamed
    ? `The entry for that context in ${CONFIG_FILE} has no effect: an earlier entry takes precedence, or the entry does not identify exactly one environment.`
    : `Map an environment to that context under environments in ${CONFIG_FILE}, or delete the ${noun}.`;
  return `The ${noun} for context ${context} does not apply to any file. ${advice}`;
}

function findNameMismatch(analysis: AnalysisContext, path: string, context: string): string | undefined {
  const { root } = analysis.workspace.projects.getProject(path);
  // A workload that is not counted may be the one that was measured.
  const isComplete =
    listProjectFiles(analysis, path) && !getUncounted(analysis).some((gap) => gap.projectRoot === root);
  return isComplete ? describeNameMismatch(analysis, root, context) : undefined;
}

function markContextLine(rule: Rule, text: string, message: string | undefined): Notice[] {
  const start = Math.max(0, text.search(/^(?:# )?context:/m));
  return message === undefined ? [] : [{ rule, span: { start, end: lineEnd(text, start) }, message }];
}

function* findMissingReferences(analysis: AnalysisContext, config: Config, root: string): Generator<Notice> {
  const { objects, inputs, layout, usageFiles } = analysis.workspace;
  const measurements = analysis.once(indexUsageFiles, root).values();
  const snapshots = objects.snapshots.get(root) ?? [];
  const contexts = [...snapshots.map(({ snapshot }) => snapshot), ...measurements, ...config.grouping.nodePools].map(
    (source) => source?.context,
  );
  const isAbsent = (path: string): boolean => inputs.disk.get(path) === undefined;
  for (const { kind, value, span } of config.references) {
    const entryName = RENDERERS.find(({ targetConfigKey }) => targetConfigKey === kind)?.entryFileNames[0];
    if (entryName !== undefined && isAbsent(`${value}/${entryName}`)) {
      const cause = isInsideAny(value, inputs.roots) ? `has no ${entryName}` : 'is outside the workspace';
      yield { rule: rules.notRendered, span, message: `This folder ${cause}, so the target is not rendered.` };
    } else if (kind === 'values' && isAbsent(value) && layout.listRendersWithSource(value).length > 0) {
      // The host reads a values file only once a render names it, so its absence means nothing before then.
      const message =
        'This values file does not exist, so the target cannot be rendered. Correct its path or remove it.';
      yield { rule: rules.unmatchedPath, span, message };
    } else if ((kind === 'template' || kind === 'parameters') && isAbsent(value) && !inputs.isPartlyRead) {
      const message = 'This file does not exist, so the target cannot be processed. Correct its path or remove it.';
      yield { rule: rules.unmatchedPath, span, message };
    } else if (kind === 'context' && !contexts.includes(value) && !usageFiles.get(getUsageFilePath(root, value))) {
      const message = `Context ${value} has no snapshot, so nothing is checked against that cluster. Run kube-headroom import.`;
      yield { rule: rules.missingSnapshot, span, message };
    }
  }
}

/** Finds the entries in `environments`, and the targets without files, that name no existing environment. */
function* findUnknownEnvironments(context: AnalysisContext, config: Config, root: string): Generator<Notice> {
  const { grouping, references } = config;
  const withoutFiles = grouping.targets.filter((target) => !holdsFiles(target));
  if (withoutFiles.length + grouping.environments.size === 0 || mayHideEnvironments(context, root)) return;
  const environments = context.once(listEnvironments, root);
  const configured = grouping.targets.filter(holdsFiles).map(({ environment }) => environment);
  const named = new Set([...configured, ...environments.flatMap(({ name, kind }) => (kind === 'named' ? name : []))]);
  const allNames = new Set([...configured, ...environments.map(({ name }) => name)]);
  const { hasDeployers } = context.workspace.layout.plan;
  const offered = environments.flatMap(({ name, isOffered }) => (isOffered ? name : []));
  for (const { kind, value, span } of references) {
    const environment = kind === 'name' ? withoutFiles.find(({ name }) => name === value)?.environment : undefined;
    if (environment !== undefined && !named.has(environment)) {
      const advice = named.size > 0 ? `Use one of ${joinBriefly([...named].sort())}, or add` : 'Add';
      const message = `No environment is named ${environment}, so the context of this target has no effect. ${advice} paths to this target.`;
      yield { rule: rules.unmatchedPath, span, message };
    } else if (kind === 'environment' && !allNames.has(normalizeEnvironmentName(value))) {
      // A cluster that no generator selects yet is still a cluster.
      if (grouping.environments.get(normalizeEnvironmentName(value))?.cluster && hasDeployers) continue;
      const advice = offered.length > 0 ? `Use one of ${joinBriefly(offered, MOST_LISTED)}.` : 'Remove the entry.';
      const message = `No environment is named ${value}, so this entry has no effect. ${advice}`;
      yield { rule: rules.unmatchedPath, span, message };
    }
  }
}

function* findOverruledTargets({ grouping, references }: Config): Generator<Notice> {
  for (const target of grouping.targets) {
    const entry = grouping.environments.get(target.environment);
    const span = references.find(({ kind, value }) => kind === 'name' && value === target.name)?.span;
    for (const key of ['context', 'kubernetesVersion'] as const) {
      const [ofTarget, ofEnvironment] = [target[key], entry?.[key]];
      if (!span || !ofTarget || !ofEnvironment || ofTarget === ofEnvironment) continue;
      const message = `Target ${target.name} sets ${key} ${ofTarget}, which is ignored because environment ${target.environment} sets ${key} ${ofEnvironment}. Remove one of the two settings.`;
      yield { rule: rules.shadowedPath, span, message };
    }
  }
}

/** Returns whether something that is not counted may deploy to an environment that is not known yet. */
function mayHideEnvironments(context: AnalysisContext, root: string): boolean {
  const mayHideEnvironment = ({ renderable, environment }: Uncounted): boolean =>
    renderable ? guessExpectedKinds(context, renderable).deployers : environment === undefined;
  return getUncounted(context).some((uncounted) => uncounted.projectRoot === root && mayHideEnvironment(uncounted));
}

/** Lists a project's files. Returns undefined if some are outside the workspace, or if the config has a mistake. */
function listProjectFiles(context: AnalysisContext, path: string): string[] | undefined {
  const { projects, inputs, files } = context.workspace;
  const { root } = projects.getProject(path);
  const isConfigValid =
    projects.getConfig(path).errors.length === 0 && !files.get(`${root}/${CONFIG_FILE}`)?.unreadableReason;
  return isInsideAny(root, inputs.roots) && isConfigValid
    ? selectProjectFiles(root, context.once(listAllPaths, undefined))
    : undefined;
}

function listAllPaths({ workspace }: AnalysisContext): string[] {
  return listUserPaths(workspace.inputs);
}
