// Computes the new text of the config that maps a context to the environment or files that the user named.
import type { Analysis, Environment } from '../analysis/analysis';
import { folderOf } from '../base/paths';
import { readConfig } from '../config/config';
import { withEnvironmentMapped, withMapping, type MappingResult } from '../config/mapping';
import { patternFor } from '../config/patterns';
import { findContextOfFile } from '../config/reach';
import { CONFIG_FILE } from '../config/schema';
import { listed, listedBriefly } from '../kubernetes/units';
import { resolveAnswer, type ResolvedAnswer } from './environment-choice';

export interface MappingRequest {
  readonly root: string;
  /** The name of an environment, or a file, a folder or a glob. */
  readonly answer: string;
  readonly context: string;
  /** Set if only one namespace was read from the cluster. Plain files and overlays without a namespace get this one. */
  readonly namespace: string | undefined;
}

/** `text` is the current text of the config. A mapping that would apply to no file is rejected. */
export function mapContext(analysis: Analysis, text: string, request: MappingRequest): MappingResult {
  const { root, answer, context } = request;
  const resolution = resolveAnswer(analysis.environmentsIn(root), root, answer, context);
  if ('obstacle' in resolution) return resolution;
  return 'environment' in resolution
    ? mapEnvironment(analysis, text, resolution.environment, request)
    : mapFiles(analysis, text, resolution, request);
}

function mapEnvironment(
  analysis: Analysis,
  text: string,
  { name, kind, contexts, files }: Environment,
  { root, context, namespace }: MappingRequest,
): MappingResult {
  const file = `${root}/${CONFIG_FILE}`;
  let edit = withEnvironmentMapped(file, text, { environment: name, context }, analysis.rules);
  const setsNamespace = namespace !== undefined && kind !== 'named' && analysis.lacksNamespace(files);
  if (setsNamespace && 'text' in edit)
    edit = withMapping(file, edit.text, { match: patternFor(name), namespace }, analysis.rules);
  if ('obstacle' in edit) return edit;
  const project = { root, grouping: readConfig(file, edit.text, analysis.rules).grouping };
  const isPlain = kind === 'plain' || kind === 'group';
  if (isPlain && !files.some((path) => findContextOfFile(project, path) === context))
    return { obstacle: `Every folder in ${name} has its own entry under environments. Name one of those folders.` };
  const replaced = isPlain
    ? contexts.filter((earlier) => !files.some((path) => findContextOfFile(project, path) === earlier))
    : contexts;
  const subject = name === '.' ? 'the root folder' : `environment ${name}`;
  return {
    text: edit.text,
    summary: describeMapping(subject, context, setsNamespace ? namespace : undefined, replaced),
  };
}

function mapFiles(
  analysis: Analysis,
  text: string,
  { match, files, environments }: Extract<ResolvedAnswer, { match: string }>,
  { root, context, namespace }: MappingRequest,
): MappingResult {
  const file = `${root}/${CONFIG_FILE}`;
  const edit = withMapping(file, text, { match, context, namespace }, analysis.rules);
  if ('obstacle' in edit) return edit;
  const project = { root, grouping: readConfig(file, edit.text, analysis.rules).grouping };
  if (!files.some((path) => findContextOfFile(project, path) === context))
    return { obstacle: `Other entries decide the context of every file in ${match}.` };
  const replaced = edit.replacedContext === undefined ? [] : [edit.replacedContext];
  const reach = environments.length > 1 ? ` It covers ${listedBriefly(environments)}.` : '';
  return { text: edit.text, summary: describeMapping(match, context, namespace, replaced) + reach };
}

function describeMapping(
  subject: string,
  context: string,
  namespace: string | undefined,
  earlierContexts: readonly string[],
): string {
  const replaced = earlierContexts.filter((earlier) => earlier !== context);
  const replacement = replaced.length > 0 ? `, in place of context ${listed(replaced)}` : '';
  return `Mapped ${subject} to context ${context}${namespace ? ` and namespace ${namespace}` : ''}${replacement}.`;
}

/** Finds the context that a folder inherits from the entry of a parent folder. */
export function findInheritedContext(analysis: Analysis, root: string, folder: string): string | undefined {
  if (folder === root) return undefined;
  const { grouping } = analysis.configOf(`${root}/`);
  return findContextOfFile({ root, grouping }, `${folderOf(folder)}/any.yaml`);
}
