// Guesses what a render will produce from the text of its saved sources, for as long as there is no output to look at.
import { getOrCreate } from '../../base/collections';
import { mayHoldDeployer } from '../../deploy/declared';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { savedFilesOf, type SavedFiles } from './file-view';
import { inputPathsOf } from './jobs';

export interface ExpectedKinds {
  readonly deployers: boolean;
  /** LimitRanges or ResourceQuotas. */
  readonly policy: boolean;
  /** ConfigMaps or Secrets, from which a deployer may take values. */
  readonly values: boolean;
}

const POLICY_KIND = /^[-"' ]*kind["']?:\s*["']?(?:ResourceQuota|LimitRange)\b/m;
const VALUES_KIND = /^[-"' ]*kind["']?:\s*["']?(?:ConfigMap|Secret)\b|^(?:configMap|secret)Generator:/m;
/** A chart does not render the files in these folders. */
const UNRENDERED_FOLDER = /\/(?:crds|ci|tests)\/[^/]*$/;

export function prospectsOf(context: AnalysisContext, renderable: Renderable): ExpectedKinds {
  const { memo } = context.services;
  const paths = inputPathsOf(context, renderable);
  return memo.get(renderable, guessKinds, {
    renderable,
    paths,
    search: memo.once(createSearch, savedFilesOf(context)),
  });
}

interface SearchInputs {
  readonly renderable: Renderable;
  readonly paths: readonly string[];
  readonly search: (path: string) => ExpectedKinds;
}

function guessKinds({ renderable, paths, search }: SearchInputs): ExpectedKinds {
  const found = paths
    .filter((path) => !UNRENDERED_FOLDER.test(path) || renderable.sources.files.includes(path))
    .map(search);
  const hasAny = (kind: keyof ExpectedKinds): boolean => found.some((kinds) => kinds[kind]);
  return { deployers: hasAny('deployers'), policy: hasAny('policy'), values: hasAny('values') };
}

/** Returns a function that searches each file only once, because many releases share a chart. */
function createSearch({ view }: SavedFiles): SearchInputs['search'] {
  const byPath = new Map<string, ExpectedKinds>();
  return (path) =>
    getOrCreate(byPath, path, () => {
      const text = view.textOf(path) ?? '';
      return { deployers: mayHoldDeployer(text), policy: POLICY_KIND.test(text), values: VALUES_KIND.test(text) };
    });
}
