// Computes the new text of the config that maps a kubectl context to the environment or files that the user named.
import type { Analysis, Environment } from '../analysis/analysis';
import { getFolder } from '../base/paths';
import { readConfig } from '../config/config';
import { setEnvironmentContext, setPathMapping, type MappingResult } from '../config/mapping';
import { toLiteralPattern } from '../config/patterns';
import { findContextOfFile } from '../config/project-files';
import { CONFIG_FILE } from '../config/schema';
import { joinBriefly, joinWords } from '../kubernetes/formatting';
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
  const resolution = resolveAnswer(analysis.listEnvironments(root), root, answer, context);
  if ('obstacle' in resolution) return resolution;
  const config = { file: `${root}/${CONFIG_FILE}`, text, analysis };
  return 'environment' in resolution
    ? mapEnvironment(config, resolution.environment, request)
    : mapFiles(config, resolution, request);
}

type ConfigText = Readonly<{ file: string; text: string; analysis: Analysis }>;
type MatchedFiles = Extract<ResolvedAnswer, { match: string }>;

function mapEnvironment(config: ConfigText, environment: Environment, request: MappingRequest): MappingResult {
  const [{ file, text, analysis }, { name, kind, contexts, files }, { context }] = [config, environment, request];
  let edit = setEnvironmentContext(file, text, { environment: name, context }, analysis.rules);
  const namespace =
    request.namespace !== undefined && kind !== 'named' && analysis.lacksNamespace(files)
      ? request.namespace
      : undefined;
  if (namespace !== undefined && 'text' in edit)
    edit = setPathMapping(file, edit.text, { match: toLiteralPattern(name), namespace }, analysis.rules);
  if ('obstacle' in edit) return edit;
  const isPlain = kind === 'plain' || kind === 'group';
  // Nested folders may have their own entries, so the contexts of plain files are read back from the edited config.
  const newContexts = isPlain ? listContexts({ ...config, text: edit.text }, request.root, files) : [context];
  if (!newContexts.includes(context))
    return { obstacle: `Every folder in ${name} has its own entry under environments. Specify one of those folders.` };
  const replacedContexts = contexts.filter((earlier) => !newContexts.includes(earlier));
  const subject = name === '.' ? 'the root folder' : `environment ${name}`;
  return { text: edit.text, summary: describeMapping(subject, { ...request, namespace }, replacedContexts) };
}

function mapFiles(config: ConfigText, matched: MatchedFiles, request: MappingRequest): MappingResult {
  const [{ match, files, environments }, { root, context, namespace }] = [matched, request];
  const edit = setPathMapping(config.file, config.text, { match, context, namespace }, config.analysis.rules);
  if ('obstacle' in edit) return edit;
  if (!listContexts({ ...config, text: edit.text }, root, files).includes(context))
    return { obstacle: `Other entries already set the context of every file in ${match}.` };
  const replacedContexts =
    edit.replacedContext === undefined || edit.replacedContext === context ? [] : [edit.replacedContext];
  const reach = environments.length > 1 ? ` The mapping covers ${joinBriefly(environments)}.` : '';
  return { text: edit.text, summary: describeMapping(match, request, replacedContexts) + reach };
}

function listContexts({ file, text, analysis }: ConfigText, root: string, files: readonly string[]): string[] {
  const project = { root, grouping: readConfig(file, text, analysis.rules).grouping };
  return files.flatMap((path) => findContextOfFile(project, path) ?? []);
}

function describeMapping(subject: string, { context, namespace }: MappingRequest, replacedContexts: string[]): string {
  const replacement = replacedContexts.length > 0 ? `, replacing context ${joinWords(replacedContexts)}` : '';
  return `Mapped ${subject} to context ${context}${namespace ? ` and namespace ${namespace}` : ''}${replacement}.`;
}

/** Finds the context that a folder inherits from the entry of a parent folder. */
export function findInheritedContext(analysis: Analysis, root: string, folder: string): string | undefined {
  if (folder === root) return undefined;
  const { grouping } = analysis.getConfig(`${root}/`);
  return findContextOfFile({ root, grouping }, `${getFolder(folder)}/any.yaml`);
}
