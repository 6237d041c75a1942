// Guesses what a render will produce from the text of its saved sources, for as long as there is no output to look at.
import { getOrCreate } from '../../base/collections';
import { mayHoldDeployer } from '../../deploy/declared';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { savedFilesOf, type SavedFiles } from './file-view';
import { inputPathsOf } from './jobs';

/** Whether a render may produce deployers, and whether it may produce policy: LimitRanges or ResourceQuotas. */
type ExpectedKinds = Readonly<Record<'deployers' | 'policy', boolean>>;

const POLICY_KIND = /^[-"' ]*kind["']?:\s*["']?(?:ResourceQuota|LimitRange)\b/m;
/** A chart does not render the files in these folders. */
const UNRENDERED_FOLDER = /\/(?:crds|ci|tests)\/[^/]*$/;

export function prospectsOf(context: AnalysisContext, renderable: Renderable): ExpectedKinds {
  const { memo } = context.services;
  const search = memo.once(createSearch, savedFilesOf(context));
  return memo.get(renderable, guessKinds, { renderable, search, paths: inputPathsOf(context, renderable) });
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
  return { deployers: found.some(({ deployers }) => deployers), policy: found.some(({ policy }) => policy) };
}

/** Returns a function that searches each file only once, because many releases share a chart. */
function createSearch({ view }: SavedFiles): SearchInputs['search'] {
  const byPath = new Map<string, ExpectedKinds>();
  return (path) =>
    getOrCreate(byPath, path, () => {
      const text = view.textOf(path) ?? '';
      return { deployers: mayHoldDeployer(text), policy: POLICY_KIND.test(text) };
    });
}
