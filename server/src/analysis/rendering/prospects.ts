// What a render is likely to produce, from a search of its saved sources. This orders the renders, and never skips one.
import { getOrCreate } from '../../base/collections';
import { mayHoldDeployer } from '../../deploy/declared';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { savedFilesOf, type SavedFiles } from './file-view';
import { inputPathsOf } from './jobs';

export interface Prospects {
  readonly deployers: boolean;
  /** Deployers other than releases, which may deploy whole folders. */
  readonly roots: boolean;
  readonly policy: boolean;
}

const POLICY_KIND = /^[-"' ]*kind["']?:\s*["']?(?:ResourceQuota|LimitRange)\b/m;
/** Of a chart, these are not rendered. */
const BESIDE_TEMPLATES = /\/(?:crds|ci|tests)\/[^/]*$/;

const tables = new WeakMap<SavedFiles, { byPath: Map<string, Prospects>; byRender: WeakMap<Renderable, Prospects> }>();

export function prospectsOf(context: AnalysisContext, renderable: Renderable): Prospects {
  const saved = savedFilesOf(context);
  const { byPath, byRender } = getOrCreate(tables, saved, () => ({
    byPath: new Map<string, Prospects>(),
    byRender: new WeakMap<Renderable, Prospects>(),
  }));
  return getOrCreate(byRender, renderable, () => {
    const all = inputPathsOf(context, renderable)
      .filter((path) => !(renderable.renderer.sourcesAreValues && BESIDE_TEMPLATES.test(path)))
      .map((path) => getOrCreate(byPath, path, () => prospectsIn(saved.view.textOf(path) ?? '')));
    return {
      deployers: all.some(({ deployers }) => deployers),
      roots: all.some(({ roots }) => roots),
      policy: all.some(({ policy }) => policy),
    };
  });
}

function prospectsIn(text: string): Prospects {
  const deployers = mayHoldDeployer(text);
  return {
    deployers,
    roots: deployers && /argoproj\.io\/|kustomize\.toolkit/.test(text),
    policy: POLICY_KIND.test(text),
  };
}
