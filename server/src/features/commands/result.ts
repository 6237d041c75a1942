// The result of an editor command, and the obstacles that keep a command from changing a file or a workload.
import type { Analysis } from '../../analysis/analysis';
import type { Location, Obstacle, Splices } from '../../analysis/results';
import { uniqueBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { plural } from '../../kubernetes/formatting';
import { formatTitle, getNameOrigin } from '../../kubernetes/objects/objects';
import { toPrintable } from '../markup';
import { formatNotCountedTitle } from '../not-counted';
import { listDistinctSubjects } from '../outcomes';

export interface CommandChoice {
  readonly title: string;
  /** The effect of the choice or, if it has no splices, the reason why it cannot be applied. */
  readonly detail: string;
  readonly splices: Splices | undefined;
}

/** The edits that a command offers, or the reason why it offers none. */
export interface CommandResult {
  /** A single choice is applied without asking the user. */
  readonly choices: readonly CommandChoice[];
  readonly message: string;
  /** True if something could not be changed. `location` then points at the first such thing. */
  readonly isBlocked: boolean;
  readonly location?: Location | undefined;
}

const MAX_NAMED = 2;
/** A chart's default values may reach every environment, and each choice takes time to validate. */
export const MAX_CHOICES = 8;

export const NOT_IN_WORKLOAD = 'Place the cursor in a workload, or in the values that set its resources.';

/** `done` is a sentence that says what the splices do. */
export function buildCommandResult(splices: Splices, done: string, allObstacles: readonly Obstacle[]): CommandResult {
  const obstacles = uniqueBy(allObstacles, ({ about, reason }) => `${about}\0${reason}`);
  const sentences = [
    ...(splices.size > 0 ? [done] : []),
    ...obstacles.slice(0, MAX_NAMED).map(({ about, reason }) => `Could not change ${about}: ${reason}.`),
    ...(obstacles.length > MAX_NAMED
      ? [`${plural(obstacles.length - MAX_NAMED, 'more change')} could not be made.`]
      : []),
  ];
  return {
    choices: splices.size > 0 ? [{ title: done, detail: '', splices }] : [],
    message: toPrintable(sentences.join(' ')),
    isBlocked: obstacles.length > 0,
    location: obstacles[0]?.location,
  };
}

/** Builds the result of a command that changes nothing. It names the obstacles or, if there are none, shows `message`. */
export function reportUnchanged(obstacles: readonly Obstacle[], message = ''): CommandResult {
  if (obstacles.length > 0) return buildCommandResult(new Map(), '', obstacles);
  return { choices: [], message: toPrintable(message), isBlocked: false };
}

export function toChoice(
  title: string,
  result: { obstacle: string } | { splices: Splices },
  detail = '',
): CommandChoice {
  const [text, splices] = 'obstacle' in result ? [result.obstacle, undefined] : [detail, result.splices];
  return { title: toPrintable(title), detail: toPrintable(text), splices };
}

/** Returns the reason why nothing in a file can be changed, if there is one. */
export function findReasonToSkipFile(analysis: Analysis, path: string): Obstacle | undefined {
  const unreadableReason = analysis.describeUnreadable(path);
  const reason = analysis.isIgnored(path)
    ? 'it is listed under ignore in .kube-headroom.yaml'
    : unreadableReason && `it ${unreadableReason}`;
  return reason ? { location: undefined, about: 'this file', reason } : undefined;
}

export function listSyntaxObstacles(analysis: Analysis, path: string): Obstacle[] {
  const source = analysis.fileAt(path);
  return (source?.manifests ?? []).flatMap(({ manifest, offset }) => {
    const {
      parts,
      valuesSyntaxError,
      syntaxError = analysis.listAffectedRenders(path).length > 0 ? valuesSyntaxError : undefined,
    } = manifest;
    if (!syntaxError || !source) return [];
    const range = source.lines.toRange({ start: offset + syntaxError.span.start, end: offset + syntaxError.span.end });
    const reason = syntaxError.limit ? `it ${syntaxError.message}` : `line ${range.start.line + 1} is not valid YAML`;
    return { location: { file: path, range }, about: parts[0] ? formatTitle(parts[0]) : 'a document', reason };
  });
}

/** Lists the file's syntax errors or, if it has none, the targets that are not rendered from its current text. */
export function listFileObstacles(analysis: Analysis, path: string): Obstacle[] {
  const syntaxErrors = listSyntaxObstacles(analysis, path);
  if (syntaxErrors.length > 0) return syntaxErrors;
  if (analysis.isOutdated(path))
    return [{ location: undefined, about: 'this file', reason: 'its latest changes have not been rendered yet' }];
  return analysis
    .listNotCounted([path])
    .filter(({ cause }) => cause !== 'syntax' && cause !== 'unclaimed')
    .map((gap) => ({ location: gap.location, about: formatNotCountedTitle(gap), reason: gap.reason }));
}

/** Lists the workloads that a file defines or sets values for. */
export function* listSubjectsOfFile(analysis: Analysis, path: string): Task<Subject[]> {
  return yield* flatMapTask(analysis.fileAt(path)?.manifests ?? [], function* ({ manifest }) {
    const defined = [...manifest.objects, ...manifest.parts].flatMap((object) =>
      object.type === 'workload' ? object.podSets.flatMap((podSet) => analysis.listSubjects(object, podSet)) : [],
    );
    return [...defined, ...listDistinctSubjects(yield* analysis.listValueFlows(manifest))];
  });
}

/** Returns the reason why the missing values of a workload's containers cannot be determined, if there is one. */
export function findWorkloadObstacle(analysis: Analysis, { prediction }: Subject): Obstacle | undefined {
  const { object, admission, policy } = prediction;
  const toObstacle = (reason: string, origin = getNameOrigin(object)): Obstacle => ({
    location: analysis.locate({ origin }),
    about: formatTitle(object),
    reason,
  });
  const { name, resources } = admission?.pod.containers.find((container) => container.resources.partlyUnknown) ?? {};
  if (resources)
    return toObstacle(`the resources of ${name ?? ''} contain a mistake or a placeholder`, resources.origin);
  if (!admission || admission.pod.partlyUnknown) return toObstacle('some of its containers cannot be read');
  return policy.limitRangesUnknown ? toObstacle('a LimitRange that may set its defaults cannot be read') : undefined;
}
