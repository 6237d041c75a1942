import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findProgram(name) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** A suite whose program is missing fails; it never skips. */
export function requireProgram(name, source) {
  const path = findProgram(name);
  if (!path) throw new Error(`This suite needs ${name} on PATH. Install ${source}; .ci/run shows how.`);
  return path;
}
