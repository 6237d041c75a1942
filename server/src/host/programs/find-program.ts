// Programs run in the user's folders, and must never be taken from there: a repository may hold a helm.exe.
import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { REAL_DISK } from '../files/disk';
import { ifPossible } from '../files/if-possible';

/** Windows needs a shell for any other ending. */
const ENDINGS = process.platform === 'win32' ? ['.com', '.exe'] : [''];

/** The full path. Given only a name, Windows would look in the working directory first. */
export function findProgram(name: string): string | undefined {
  return foldersOnPath()
    .flatMap((folder) => ENDINGS.map((ending) => join(folder, name + ending)))
    .find(isExecutable);
}

/** The environment that holds a program to the same rule when it starts another, as a wrapper script does. */
export function safeSearchVariables(): NodeJS.ProcessEnv {
  return { PATH: foldersOnPath().join(delimiter), NoDefaultCurrentDirectoryInExePath: '1' };
}

/** An empty or relative entry would lead into the working directory. */
function foldersOnPath(): string[] {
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
  return REAL_DISK.stat(path)?.isFile() === true && ifPossible(mayRun) === true;
}
