// Decides which file to start for a program, and how. Programs run in the user's folders, but must never be taken from
// there, because a repository may contain a helm.exe.
import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { REAL_DISK, resolveSystemPath, tryOrUndefined } from '../files/disk';

export const IS_WINDOWS = process.platform === 'win32';

/** On Windows, an executable anywhere on PATH is preferred to a batch file, which cannot be given every argument. */
const EXTENSION_GROUPS = IS_WINDOWS ? ['.com .exe', '.bat .cmd'].map((group) => group.split(' ')) : [['']];

/** Quoting does not hide these from cmd.exe, or not once a batch file has removed the quotes. */
const UNSAFE_IN_BATCH = /["%!^&|<>\p{Cc}]/u;

export interface Invocation {
  readonly file: string;
  readonly args: readonly string[];
  readonly windowsVerbatimArguments?: boolean;
}

/** Returns the program's full path. Given only a name, Windows would look in the working directory first. */
export function findProgram(name: string): string | undefined {
  const folders = listSearchFolders();
  return EXTENSION_GROUPS.flatMap((extensions) =>
    folders.flatMap((folder) => extensions.map((extension) => join(folder, name + extension))),
  ).find(isExecutable);
}

/** Returns the full path of one of Windows' own programs. */
export function getSystemProgram(name: string): string {
  return join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

/** Returns what to pass to `spawn`. Arguments come from the repository, so a batch file gets none that cmd.exe might interpret. */
export function buildInvocation(file: string, args: readonly string[]): Invocation | { readonly rejection: string } {
  if (!/\.(?:bat|cmd)$/i.test(file)) return { file, args };
  const unsafe = UNSAFE_IN_BATCH.exec(args.join(''))?.[0];
  if (unsafe !== undefined) {
    const character = /\p{Cc}/u.test(unsafe) ? 'a line break or another control character' : unsafe;
    const problem = `${file} is a batch file, which cannot safely be given an argument that contains ${character}`;
    return { rejection: `${problem}. Put the program's .exe on PATH` };
  }
  // A backslash before the closing quote would escape that quote for the program that the batch file starts.
  const line = [file, ...args].map((arg) => `"${arg.replace(/\\+$/, '$&$&')}"`).join(' ');
  return { file: getSystemProgram('cmd.exe'), args: ['/d', '/s', '/c', `"${line}"`], windowsVerbatimArguments: true };
}

/** Returns the variables that keep a wrapper script, too, from taking a program from the working directory. */
export function getPathEnvironment(): NodeJS.ProcessEnv {
  return { PATH: listSearchFolders().join(delimiter), NoDefaultCurrentDirectoryInExePath: '1' };
}

/** Returns KUBECONFIG with absolute paths, for a program that runs in another folder than the user's. */
export function resolveKubeconfig(userFolder: string): string | undefined {
  return process.env.KUBECONFIG?.split(delimiter)
    .map((path) => path && resolveSystemPath(path, userFolder))
    .join(delimiter);
}

/** Returns the absolute entries of PATH. An empty or relative entry would lead into the working directory. */
function listSearchFolders(): string[] {
  return (process.env.PATH ?? '/usr/bin:/bin')
    .split(delimiter)
    .map((entry) => entry.replace(/^"(.*)"$/, '$1'))
    .filter((entry) => isAbsolute(entry));
}

function isExecutable(path: string): boolean {
  const mayRun = (): boolean => {
    accessSync(path, constants.X_OK);
    return true;
  };
  return REAL_DISK.stat(path)?.isFile() === true && tryOrUndefined(mayRun) === true;
}
