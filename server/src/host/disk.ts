import { existsSync, statSync, type Stats } from 'node:fs';
import { ancestorsOf } from '../base/paths';
import { CONFIG_FILE } from '../config/schema';
import { isKustomizationFile } from '../render/kustomize/kustomization';
import { toSystemPath } from './paths';

export const SKIPPED_FOLDERS = ['.git', 'node_modules'];

export function isIndexable(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path) || isKustomizationFile(path);
}

/** Undefined for what is gone, or behind a loop of links. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(toSystemPath(path), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The indexable files below a folder. Links to folders are not followed, since they can loop. */
export async function listFiles(folder: string): Promise<string[]> {
  const { globby } = await import('globby');
  const found = await globby(['**/*.{yaml,yml,json}', '**/Kustomization'], {
    caseSensitiveMatch: false,
    cwd: toSystemPath(folder),
    dot: true,
    onlyFiles: false,
    followSymbolicLinks: false,
    expandDirectories: false,
    suppressErrors: true,
    ignore: SKIPPED_FOLDERS.map((name) => `**/${name}/**`),
  });
  return found.map((relative) => `${folder}/${relative}`).filter(isIndexable);
}

export async function gitIgnoredIn(root: string): Promise<(path: string) => boolean> {
  const { isGitIgnored } = await import('globby');
  const isIgnored = await isGitIgnored({ cwd: toSystemPath(root), suppressErrors: true } as { cwd: string });
  return (path) => isIgnored(path.slice(root.length + 1));
}

/** The nearest folder at or above this one that has a config file or is the top of a repository. */
export function projectRootAbove(folder: string): string | undefined {
  return [...ancestorsOf(folder)].find((one) => existsSync(`${one}/${CONFIG_FILE}`) || existsSync(`${one}/.git`));
}
