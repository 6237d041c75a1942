// The report's pages and its action. Each is about the whole workspace, and so has all of it rendered.
import type { Location } from '../analysis/results';
import { isInside, sharedFolder } from '../base/paths';
import { changesOn } from '../features/changes/changes';
import { reportOn } from '../features/report/report';
import { suggestedQuotas } from '../features/report/suggested-quota';
import { describeBase, listBranches } from '../host/git/merge-base';
import { checkoutAround } from '../host/git/repositories';
import { listed } from '../kubernetes/units';
import { hasPast, type BackgroundBaseline } from './background-baseline';
import type { BackgroundIndex } from './background-index';
import type { BackgroundRender } from './background-render';
import { requestServerOf } from './request-server';
import type { State } from './state';

export function serveReport(
  state: State,
  index: BackgroundIndex,
  renderer: BackgroundRender,
  branchPoint: BackgroundBaseline,
): void {
  const { uris } = state;
  const on = requestServerOf(state.connection);
  /** A page is shown at once, and is drawn again as the rest comes in. */
  const renderAll = async (): Promise<BackgroundRender['status']> => {
    await index.whenIdle();
    if (state.widenScope('rendered')) state.inBackground('Rendering', renderer.update());
    // The last run may end with no result that would call for another notification.
    if (renderer.status)
      renderer.onceIdle = () => {
        state.notifyChanged();
      };
    return renderer.status;
  };
  const withUris = <T>(answer: T | undefined): T => {
    const replacer = (key: string, value: unknown): unknown =>
      (key === 'location' || key === 'to') && value ? { ...value, file: uris.uriOf((value as Location).file) } : value;
    return JSON.parse(JSON.stringify(answer, replacer)) as T;
  };

  on('kubeHeadroom/report', async ({ target, namespace, uri }) => {
    const runs = await renderAll();
    const file = uri && uris.pathOf(uri);
    return withUris(await state.ask((analysis) => reportOn(analysis, { target, namespace, file, runs })));
  });

  on('kubeHeadroom/changes', async ({ base }) => {
    await renderAll();
    branchPoint.compareWith(base);
    branchPoint.want();
    const { past, obstacle } = branchPoint;
    if (past && past.changed !== state.reviewed) {
      state.reviewed = past.changed;
      state.widenScope('traced');
      state.inBackground('Rendering', renderer.update());
    }
    const runs = await renderAll();
    // Half of a comparison would mislead.
    if (runs || branchPoint.isBusy) return { progress: runs ?? { done: 0, total: 0 } };
    if (!past) return { obstacle: obstacle ?? '' };
    const unsaved = [...state.open.keys()].filter((path) => state.engine.isUnsaved(path));
    const options = {
      baseline: past.analysis,
      name: listed(past.bases.map(describeBase)),
      changed: new Set([...past.changed, ...unsaved]),
      unreadable: past.unreadable,
      isCompared: (path: string) => hasPast(past, path) && state.roots.some((root) => isInside(path, root)),
      top: state.roots.reduce(sharedFolder),
    };
    return withUris(await state.ask((analysis) => changesOn(analysis, options)));
  });

  on('kubeHeadroom/branches', async () => {
    const checkouts = state.trusted ? new Set(state.roots.flatMap((root) => checkoutAround(root) ?? [])) : [];
    const branches = await Promise.all([...checkouts].map((root) => listBranches(root)));
    return { branches: [...new Set(branches.flat())] };
  });

  on('kubeHeadroom/suggestQuota', async ({ target, namespace }) => {
    await renderAll();
    await renderer.untilAllRendered();
    const needs = await state.ask((analysis) => analysis.quotaNeeds(analysis.paths(), { target, namespace }));
    return { text: suggestedQuotas(needs ?? []) };
  });
}
