// Patterns for the paths that a deployer names, for a deployer that could not be followed. They err towards matching.
import { resolveFrom } from '../base/paths';

export interface PathPattern {
  /** An absolute path, in which `*` matches any text, including slashes. */
  readonly text: string;
  /** A `tree` is a folder together with its subfolders. */
  readonly kind: 'file' | 'folder' | 'tree';
  /** The path contains a parameter that differs between clusters, so each cluster may have a path of its own. */
  readonly isPerCluster: boolean;
}

/** Returns the local folder of the repository at a URL, if there is one. No URL means the deployer's own repository. */
export type RepositoryLookup = (url: string | undefined) => string | undefined;

/** Matches a template action, a variable such as `${name}` or `$APP_NAME`, or a wildcard. */
export const PLACEHOLDER = /\{\{[^{}]*\}\}|\$\{\w+[^{}]*\}|\$[A-Z]+_\w+|\*\*\/(?!\.$)|\*+|\?|\[[^[\]]*\]/g;

export function matchesPattern({ text }: PathPattern, path: string): boolean {
  const [first = '', ...literals] = text.split('*');
  const last = literals.pop();
  if (last === undefined) return path === first;
  let position = path.startsWith(first) ? first.length : -1;
  for (const literal of literals) {
    const index = position < 0 ? -1 : path.indexOf(literal, position);
    position = index < 0 ? -1 : index + literal.length;
  }
  return position >= 0 && path.slice(position).endsWith(last);
}

/** Returns the pattern for a path in the repository at `root`, or no pattern if either is not known. */
export function createPattern(
  kind: PathPattern['kind'],
  root: string | undefined,
  path: string | undefined,
  isPerCluster = false,
): PathPattern[] {
  if (root === undefined || path === undefined) return [];
  // A placeholder may expand to any number of folders, so it is not known where a `..` after it leads.
  const relative = path.replace(PLACEHOLDER, '*').replace(/^.*\*.*\/\.\.\//, '*');
  return [{ kind, text: resolveFrom(root, `./${relative}`), isPerCluster }];
}

/** Searches a template or a broken document for each `path`, and for YAML and JSON file names in any folder. */
export function listPathsInText(text: string, root: string | undefined): PathPattern[] {
  const plain = text.replace(/\{\{[^{}]*\}\}/g, '*').replace(/(?:^|\s)#.*/g, '');
  const folders = [...plain.matchAll(/\bpath["']?:\s*["']?([^\s"',}]+)/g)].map(([, folder]) => folder);
  const files = listFileNames(plain);
  // A `valueFiles` whose first entry is a template action may name any file.
  const hasUnknownFiles = /\bvalues?Files["']?:[\s"'[-]*\*(?:[\s"'\]]|$)/.test(plain);
  return [
    ...folders.flatMap((folder) => createPattern('tree', root, folder)),
    ...files.flatMap((file) => createPattern('file', root, `*${file.replace(/^(?:(?:\$\w+|\.\.?)?\/)+/, '')}`)),
    ...(hasUnknownFiles ? createPattern('file', root, '*') : []),
  ];
}

export function listFileNames(text: string): string[] {
  return text.split(/[\s"',;=[\]{}]+/).filter((word) => /\.(?:ya?ml|json)$/.test(word));
}
