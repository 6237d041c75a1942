// Decides which environment a context belongs to, and what the config must say about it.
import type { Environment } from '../analysis/analysis';
import { nameOf, relativeTo, isInside } from '../base/paths';
import { matcherOf, normalizeEnvironmentName } from '../config/patterns';
import { listedBriefly } from '../kubernetes/units';
import { onlyOne } from '../render/trace';

export interface EnvironmentChoice {
  readonly name: string;
  /** The contexts that it has now. */
  readonly contexts: readonly string[];
  /** It is safe to take this choice without further thought. At most one choice is suggested. */
  readonly isSuggested: boolean;
}

/** What a name, a file, a folder or a glob stands for. `match` is for files that are not exactly one environment. */
export type Resolution =
  | { readonly environment: Environment }
  | { readonly match: string; readonly files: readonly string[]; readonly environments: readonly string[] }
  | { readonly obstacle: string };

/** Words for the stages of a release. Two names with different stages are not the same cluster. */
const STAGES = [
  /^(?:prod|production|prd|live)$/,
  /^(?:staging|stage|stg|preprod|nonprod)$/,
  /^(?:dev|development)$/,
  /^(?:test|qa|uat)$/,
];

/** The environments that have files in a folder. The folders above it are left out. */
export function filterByFolder(all: readonly Environment[], root: string, folder: string): Environment[] {
  return all.filter(({ name, kind, files }) =>
    kind === 'plain' || kind === 'group'
      ? folder === root || isInside(name, relativeTo(root, folder))
      : folder === root || files.some((file) => isInside(file, folder)),
  );
}

/** The names of the environments that a context applies to. */
export function listMappedNames(all: readonly Environment[], context: string): string[] {
  const mapped = all.filter(({ kind, contexts }) => kind !== 'group' && contexts.includes(context));
  const offered = mapped.filter(({ isOffered }) => isOffered);
  return (offered.length > 0 ? offered : mapped).map(({ name }) => name);
}

/**
 * The environment with the context's name is suggested, or else the only environment. A context that an environment
 * already has is never replaced on a guess, unless it is `inheritedContext`, which a wider entry gives.
 */
export function listChoices(
  all: readonly Environment[],
  context: string,
  inheritedContext?: string,
): EnvironmentChoice[] {
  const offered = all.filter(({ isOffered }) => isOffered);
  const namesake =
    offered.find(({ name }) => name === context) ?? onlyOne(offered.filter(({ name }) => nameOf(name) === context));
  const only = onlyOne(offered);
  const isFree = only?.contexts.every((one) => one === inheritedContext) && !haveDifferentStages(only.name, context);
  const suggested = namesake ?? (isFree ? only : undefined);
  return offered
    .filter((one) => !isMappedTo(one, context))
    .map((one) => ({ name: one.name, contexts: one.contexts, isSuggested: one === suggested }));
}

function isMappedTo({ contexts, isFullyMapped }: Environment, context: string): boolean {
  return isFullyMapped && onlyOne(contexts) === context;
}

/** Whether both names have a stage, and they have none in common. */
function haveDifferentStages(left: string, right: string): boolean {
  const [ofLeft, ofRight] = [listStages(left), listStages(right)];
  return ofLeft.length > 0 && ofRight.length > 0 && !ofLeft.some((stage) => ofRight.includes(stage));
}

function listStages(name: string): RegExp[] {
  const words = name
    .toLowerCase()
    .replace(/\b(pre|non)-/g, '$1')
    .split(/[^a-z]+/);
  return STAGES.filter((stage) => words.some((word) => stage.test(word)));
}

/** `answer` is the name of an environment, or a file, a folder or a glob that is relative to `root`. */
export function resolveAnswer(all: readonly Environment[], root: string, answer: string, context: string): Resolution {
  const named = all.find(({ name }) => name === normalizeEnvironmentName(answer));
  if (named && (named.isOffered || named.kind === 'group')) return { environment: named };
  const matches = matcherOf(root, [answer]);
  const candidates = all.filter(({ isOffered, kind }) => isOffered && kind !== 'group');
  const touched = candidates.filter(({ files }) => files.some(matches));
  const only = onlyOne(touched);
  // A chart whose only other values are for dev may go to production with its defaults.
  if (named && only && haveDifferentStages(only.name, context)) return { environment: named };
  if (only && haveDifferentStages(only.name, answer))
    return {
      obstacle: `${answer} is known only as a part of environment ${only.name}. If it is also deployed by itself, list it under targets.`,
    };
  if (only && (only.kind !== 'plain' || only.files.every(matches))) return { environment: only };
  // The folder of a chart stands for its defaults only if it holds no other environments.
  if (named && (named.kind === 'plain' || touched.length < 2)) return { environment: named };
  const namesake = onlyOne(candidates.filter(({ name }) => nameOf(name) === answer));
  if (namesake && touched.length === 0) return { environment: namesake };
  if (touched.length === 0) {
    const names = all.filter(({ isOffered }) => isOffered).map(({ name }) => name);
    const known = names.length > 0 ? `The environments are ${listedBriefly(names, 10)}.` : 'The project has none.';
    return { obstacle: `${answer} names no environment and matches no file of one. ${known}` };
  }
  // Several overlays or folders may share a cluster, but environments that have names never do.
  const isIncluded = ({ kind, name, contexts }: Environment): boolean =>
    (kind === 'plain' || (kind === 'rendered' && matches(`${root}/${name}/kustomization.yaml`))) &&
    contexts.every((one) => one === context);
  if (!only && !touched.every(isIncluded)) {
    const names = listedBriefly(touched.map(({ name }) => name));
    return { obstacle: `${answer} belongs to several environments: ${names}. Name one of them.` };
  }
  const files = touched.flatMap((one) => one.files.filter(matches));
  return { match: answer, files, environments: touched.map(({ name }) => name) };
}
