// Decides which environment a kubectl context belongs to, and what the config must say about it.
import type { Environment } from '../analysis/analysis';
import { getBaseName, isInside, relativeTo } from '../base/paths';
import { compileMatcher, normalizeEnvironmentName } from '../config/patterns';
import { listStages } from '../deploy/folder-words';
import { joinBriefly } from '../kubernetes/formatting';
import { RENDERERS } from '../render/renderers';
import { getSoleItem } from '../render/trace';

export interface EnvironmentChoice {
  readonly name: string;
  /** The contexts that the environment is mapped to now. */
  readonly contexts: readonly string[];
  /** True if this choice is safe to accept as a default. At most one choice is suggested. */
  readonly isSuggested: boolean;
}

/** What the user's answer refers to. The `match` form is for a set of files that is not exactly one environment. */
export type ResolvedAnswer =
  | { readonly environment: Environment }
  | { readonly match: string; readonly files: readonly string[]; readonly environments: readonly string[] }
  | { readonly obstacle: string };

/** Keeps the environments that have files in a folder, and drops the plain folders above it. */
export function filterByFolder(environments: readonly Environment[], root: string, folder: string): Environment[] {
  if (folder === root) return [...environments];
  return environments.filter(({ name, kind, files }) =>
    kind === 'plain' || kind === 'group'
      ? isInside(name, relativeTo(root, folder))
      : files.some((file) => isInside(file, folder)),
  );
}

export function listMappedNames(environments: readonly Environment[], context: string): string[] {
  const mappedEnvironments = environments.filter(
    ({ kind, contexts }) => kind !== 'group' && contexts.includes(context),
  );
  const offered = mappedEnvironments.filter(({ isOffered }) => isOffered);
  return (offered.length > 0 ? offered : mappedEnvironments).map(({ name }) => name);
}

/**
 * Lists the environments that a context could be mapped to. The one with the context's name is suggested, or else the
 * only one. Replacing another context is not suggested, unless that is `inheritedContext`, which comes from a parent
 * folder.
 */
export function listChoices(
  environments: readonly Environment[],
  context: string,
  inheritedContext?: string,
): EnvironmentChoice[] {
  const offered = environments.filter(({ isOffered }) => isOffered);
  const sameName =
    offered.find(({ name }) => name === context) ??
    getSoleItem(offered.filter(({ name }) => getBaseName(name) === context));
  const soleOffered = getSoleItem(offered);
  const isSoleOfferedFree =
    soleOffered?.contexts.every((existing) => existing === inheritedContext) &&
    !haveDifferentStages(soleOffered.name, context);
  const suggested = sameName ?? (isSoleOfferedFree ? soleOffered : undefined);
  return offered
    .filter(({ contexts, isFullyMapped }) => !isFullyMapped || getSoleItem(contexts) !== context)
    .map((choice) => ({ name: choice.name, contexts: choice.contexts, isSuggested: choice === suggested }));
}

/** Whether both names have a stage, and they have none in common. */
function haveDifferentStages(left: string, right: string): boolean {
  const [leftStages, rightStages] = [listStages(left), listStages(right)];
  return leftStages.length > 0 && rightStages.length > 0 && !leftStages.some((stage) => rightStages.includes(stage));
}

/** `answer` is the name of an environment, or a file, a folder or a glob that is relative to `root`. */
export function resolveAnswer(
  environments: readonly Environment[],
  root: string,
  answer: string,
  context: string,
): ResolvedAnswer {
  const namedEnvironment = environments.find(({ name }) => name === normalizeEnvironmentName(answer));
  if (namedEnvironment && (namedEnvironment.isOffered || namedEnvironment.kind === 'group'))
    return { environment: namedEnvironment };
  const matches = compileMatcher(root, [answer]);
  const candidates = environments.filter(({ isOffered, kind }) => isOffered && kind !== 'group');
  const matchingEnvironments = candidates.filter(({ files }) => files.some(matches));
  const soleMatch = getSoleItem(matchingEnvironments);
  // A chart whose only other values are for dev may go to production with its defaults.
  if (namedEnvironment && soleMatch && haveDifferentStages(soleMatch.name, context))
    return { environment: namedEnvironment };
  if (soleMatch && haveDifferentStages(soleMatch.name, answer))
    return {
      obstacle: `${answer} was found only as part of environment ${soleMatch.name}. If it is also deployed separately, list it under targets.`,
    };
  // Matching any file selects the whole environment, except for a plain folder, whose files must all match.
  if (soleMatch && (soleMatch.kind !== 'plain' || soleMatch.files.every(matches))) return { environment: soleMatch };
  // A chart's folder means its default values only if the folder contains no other environments.
  if (namedEnvironment && (namedEnvironment.kind === 'plain' || matchingEnvironments.length < 2))
    return { environment: namedEnvironment };
  const sameName = getSoleItem(candidates.filter(({ name }) => getBaseName(name) === answer));
  if (sameName && matchingEnvironments.length === 0) return { environment: sameName };
  if (matchingEnvironments.length === 0) {
    const names = environments.filter(({ isOffered }) => isOffered).map(({ name }) => name);
    const choices =
      names.length > 0 ? `The environments are ${joinBriefly(names, 10)}.` : 'The project has no environments.';
    return { obstacle: `${answer} is not the name of an environment or one of its files. ${choices}` };
  }
  const matchesEntryFile = (folder: string): boolean =>
    RENDERERS.some(({ entryFileNames }) => entryFileNames.some((name) => matches(`${root}/${folder}/${name}`)));
  // Several overlays or folders may share a cluster, but named environments never do.
  const canShareContext = ({ kind, name, contexts }: Environment): boolean =>
    (kind === 'plain' || (kind === 'rendered' && matchesEntryFile(name))) &&
    contexts.every((existing) => existing === context);
  if (!soleMatch && !matchingEnvironments.every(canShareContext)) {
    const names = joinBriefly(matchingEnvironments.map(({ name }) => name));
    return { obstacle: `${answer} belongs to several environments: ${names}. Specify one of them.` };
  }
  const files = matchingEnvironments.flatMap((environment) => environment.files.filter(matches));
  return { match: answer, files, environments: matchingEnvironments.map(({ name }) => name) };
}
