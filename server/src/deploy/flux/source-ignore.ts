// Decides which files Flux leaves out of an artifact. Unlike in git, a negation also works inside an ignored folder.
import { getOrCreate } from '../../base/collections';
import { getFolder, isInside, isInsideAny, listAncestors, relativeTo, resolveFrom } from '../../base/paths';
import type { Data } from '../../render/data';
import { failedGap, type Gap } from '../../render/gap';
import type { Checkout } from '../checkout';
import { compileGoPathPattern, type GlobMatcher } from '../globs';
import type { SourceResolver } from '../sources';

/** Flux applies these rules only to a source that has no rules of its own. */
const DEFAULT_RULES = [
  '*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip',
  '.github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml',
  'cloudbuild.yaml codeship-services.yml codeship-steps.yml',
  '.goreleaser.yml .sops.yaml .flux.yaml',
].flatMap((line) => line.split(' '));

/** The files of a source, as Flux packages them. */
export interface Artifact extends Checkout {
  readonly isExcluded?: GlobMatcher;
  /** The folders that Flux fills from other repositories. */
  readonly includedFolders?: readonly string[];
  /** The files that an ArtifactGenerator merges into the values.yaml of the chart. */
  readonly mergedValues?: readonly string[];
}

interface IgnoreRule {
  readonly isNegated: boolean;
  /** Tests the absolute path of a file. */
  readonly matches: GlobMatcher;
}

/** Returns a test for whether a file is missing from the artifact. `spec` is that of the source, if it is known. */
export function createArtifactFilter(
  root: string,
  kind: string,
  spec: Data | undefined,
  sources: SourceResolver,
): GlobMatcher {
  const sourceRules = parseRules(spec?.string('ignore') ?? '', root);
  const sparseFolders = (spec?.strings('sparseCheckout') ?? []).map((path) => resolveFrom(root, `./${path}`));
  // A bucket has no default rules, and only the .sourceignore at its root is read.
  const isBucket = kind === 'Bucket';
  const defaults = isBucket ? [] : parseRules(DEFAULT_RULES.join('\n'), root);
  const rulesByFolder = new Map<string, IgnoreRule[]>();
  const readRules = (folder: string): IgnoreRule[] =>
    getOrCreate(rulesByFolder, folder, () => parseRules(sources.readFile(`${folder}/.sourceignore`) ?? '', folder));
  return (file) => {
    if (!isInside(file, root)) return false;
    if (sparseFolders.length > 0 && !isInsideAny(file, sparseFolders)) return true;
    const folders = [...listAncestors(getFolder(file))].filter((folder) => isInside(folder, root)).reverse();
    const rules = [...(isBucket ? [root] : folders).flatMap(readRules), ...sourceRules];
    // The last rule that matches decides, and excludes the file unless it is negated.
    return (rules.length > 0 ? rules : defaults).findLast(({ matches }) => matches(file))?.isNegated === false;
  };
}

/** Flux cannot build or package anything that needs a file which is not in the artifact. */
export function findExcludedInput({ root, isExcluded }: Artifact, files: readonly string[]): Gap | undefined {
  const file = isExcluded && files.find(isExcluded);
  return file
    ? failedGap(`it needs ${relativeTo(root, file)}, which its source excludes from the artifact`)
    : undefined;
}

function parseRules(text: string, folder: string): IgnoreRule[] {
  return text
    .replace(/^\uFEFF/, '')
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '' && !line.startsWith('#'))
    .map((line) => {
      const pattern = line.replace(/^!/, '').replace(/(?<![\\ ]) +$/, '');
      const matches = compileRule(pattern);
      return { isNegated: line.startsWith('!'), matches: (file) => matches(relativeTo(folder, file).split('/')) };
    });
}

/** A pattern matches a file if it matches the file or any folder above it. */
function compileRule(pattern: string): (names: readonly string[]) => boolean {
  const isForFolders = pattern.endsWith('/');
  const written = pattern.replace(/\/$/, '').split('/');
  const segments = (written.length > 1 ? written : ['**', ...written])
    .filter((text) => text !== '')
    .map((text, index) => ({
      isAnyDepth: text === '**' && (written.length > 1 || index === 0),
      // In a pattern with a slash, Flux matches nothing if `**` is only a part of a segment.
      matches: written.length > 1 && text.includes('**') ? () => false : compileGoPathPattern(text),
    }));
  return (names) => {
    let matchedCount = 0;
    for (const [index, { isAnyDepth, matches }] of segments.entries()) {
      if (isAnyDepth) continue;
      // After `**`, Flux takes the first name that matches, and does not try a later one.
      const candidates = names.slice(matchedCount, segments[index - 1]?.isAnyDepth ? undefined : matchedCount + 1);
      const position = candidates.findIndex(matches);
      if (position < 0) return false;
      matchedCount += position + 1;
    }
    return matchedCount > 0 && !(isForFolders && matchedCount === names.length);
  };
}
