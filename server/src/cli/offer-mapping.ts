// After an import or a measurement, asks which environment the context belongs to.
import { relativeTo, resolveFrom, toForwardSlashes, toSystemPath } from '../base/paths';
import { CONFIG_FILE } from '../config/schema';
import { filterByFolder, listChoices, listMappedNames, type EnvironmentChoice } from '../features/environment-choice';
import { findInheritedContext, mapContext } from '../features/map-context';
import { updateConfigFile } from '../host/files/config-file';
import { joinBriefly } from '../kubernetes/formatting';
import { toYaml } from '../syntax/plain-data';
import { UsageError } from './arguments';
import { Session } from './session';
import type { ImportOptions } from './subcommands';
import { askUser, confirm, printLine } from './terminal';

const MAX_LISTED = 10;

interface MappingRequest extends Pick<ImportOptions, 'environment' | 'writeConfig' | 'namespace'> {
  readonly timeoutSeconds: number;
  readonly root: string;
  readonly context: string;
}

/** Writes the mapping to the config if the user chooses one, and returns a session that has read the result. */
export async function offerMapping(request: MappingRequest): Promise<Session> {
  const { root, context, namespace, timeoutSeconds } = request;
  const session = await Session.open({ name: 'report', paths: [toSystemPath(root)], render: true, timeoutSeconds });
  const answer =
    request.environment === undefined
      ? await askForEnvironment(session, request)
      : resolveAnswer(session, root, request.environment);
  if (answer === undefined) return session;
  const file = `${root}/${CONFIG_FILE}`;
  const result = await updateConfigFile(file, (text) =>
    mapContext(session.analysis, text, { root, answer, context, namespace }),
  );
  if ('obstacle' in result) throw new UsageError(`${CONFIG_FILE} was not changed: ${result.obstacle}`);
  printLine(`${result.summary} Written to ${relativeTo(session.cwd, file)}.`);
  await session.reload([file]);
  return session;
}

async function askForEnvironment(
  session: Session,
  { root, context, writeConfig }: MappingRequest,
): Promise<string | undefined> {
  const { analysis, cwd } = session;
  const environments = filterByFolder(analysis.listEnvironments(root), root, cwd);
  const mappedNames = listMappedNames(environments, context);
  if (mappedNames.length > 0) {
    printLine(`${CONFIG_FILE} already maps ${joinBriefly(mappedNames)} to this context, so it was not changed.`);
    return undefined;
  }
  const choices = listChoices(environments, context, findInheritedContext(analysis, root, cwd));
  const suggested = choices.find(({ isSuggested }) => isSuggested)?.name;
  if (
    suggested !== undefined &&
    (writeConfig || (await confirm(`Does context ${context} belong to environment ${suggested}? [y/N] `)))
  )
    return suggested;
  const question = `Which environment does context ${context} belong to?`;
  const names = joinBriefly(choices.map(describeChoice), MAX_LISTED);
  const hasOtherChoices = choices.some(({ isSuggested }) => !isSuggested);
  const typedAnswer = hasOtherChoices
    ? await askUser(`${question} Found: ${names}. Enter a name, a file or a folder, or press Enter to skip: `)
    : '';
  if (typedAnswer) return resolveAnswer(session, root, typedAnswer);
  const appliesTo =
    cwd === root
      ? 'The saved data does not apply to any file yet.'
      : 'The saved data does not apply to any file in this folder yet.';
  const entry = toYaml({ environments: [{ name: suggested ?? 'NAME', context }] }).trimEnd();
  printLine(
    choices.length === 0
      ? `${appliesTo} No environment was found here.`
      : `${appliesTo} ${question} Found: ${names}. Run again with --environment NAME, or add this to ${CONFIG_FILE}:\n\n${entry}`,
  );
  return undefined;
}

function describeChoice({ name, contexts }: EnvironmentChoice): string {
  return contexts.length > 0 ? `${name} (currently mapped to context ${contexts.join(', ')})` : name;
}

/** Converts a path from the working directory into a path from the project's root. An environment's name is kept. */
function resolveAnswer({ analysis, cwd }: Session, root: string, answer: string): string {
  const isName = answer !== '.' && analysis.listEnvironments(root).some(({ name }) => name === answer);
  return isName ? answer : relativeTo(root, resolveFrom(cwd, toForwardSlashes(answer)));
}
