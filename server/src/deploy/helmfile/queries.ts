// Answers the template functions that read files and environment variables, which the sandbox does not let helmfile run.
import { getBaseName, resolveFrom } from '../../base/paths';
import type { Query } from '../../render/helmfile/sandbox';
import type { HelmfileFiles } from './files';
import { isUnknown, mayBeCredential, type Unknown } from './unknowns';

export type Answer = { readonly value: unknown } | Unknown;

const FILE_FUNCTIONS = ['readFile', 'readDir', 'readDirEntries', 'isFile', 'isDir'];
export const VARIABLE_FUNCTIONS = ['env', 'requiredEnv', 'expandenv'];
export const QUERY_FUNCTIONS = [...FILE_FUNCTIONS, ...VARIABLE_FUNCTIONS];

type Variables = Readonly<Record<string, string | undefined>>;

/** The folder of a query is relative to the repository. */
export function answerQuery([name, folder, argument]: Query, files: HelmfileFiles, variables: Variables): Answer {
  if (name === 'expandenv') return expandVariables(argument, variables);
  if (VARIABLE_FUNCTIONS.includes(name)) return readVariable(argument, variables, name === 'requiredEnv');
  const path = files.resolve(resolveFrom(files.root, folder), argument);
  if (typeof path !== 'string') return path;
  if (name === 'isFile') return { value: files.isFile(path) };
  if (name === 'isDir') return { value: files.isFolder(path) };
  if (name === 'readFile') {
    const value = files.readText(path);
    return value === undefined ? files.describeMissing(path) : { value };
  }
  if (name === 'readDir')
    return {
      value: files
        .listFiles(path)
        .map((file) => `${argument}/${getBaseName(file)}`.replace(/(?<=^|\/)\.?\/(?=.)/g, '')),
    };
  return { value: [...files.listEntries(path)].map(([Name, IsDir]) => ({ Name, IsDir })) };
}

/** A variable that may hold a credential is never given to a template. */
function readVariable(name: string, variables: Variables, isRequired: boolean): Answer {
  const value = typeof variables[name] === 'string' ? variables[name] : '';
  const kind = mayBeCredential(name, value) ? 'secret' : 'variable';
  if (value === '')
    return isRequired ? { need: `the environment variable ${name}, which is not set`, kind } : { value };
  return kind === 'secret'
    ? { need: `the environment variable ${name}, which may be a credential and is not read`, kind }
    : { value };
}

function expandVariables(text: string, variables: Variables): Answer {
  let unknown: Unknown | undefined;
  const value = text.replace(/\$(?:\{([^}]*)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
    const answer = readVariable(braced ?? bare ?? '', variables, false);
    if (!isUnknown(answer)) return String(answer.value);
    unknown ??= answer;
    return '';
  });
  return unknown ?? { value };
}
