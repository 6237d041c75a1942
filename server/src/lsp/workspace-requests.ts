// Serves the report, the page of changes, the status bar and the commands, which VS Code asks for by custom requests.
import { ErrorCodes, ResponseError } from 'vscode-languageserver';
import type { Location } from '../analysis/results';
import { findCommonFolder, isInsideAny } from '../base/paths';
import { flatMapTask } from '../base/task';
import { buildChangesPage } from '../features/changes/changes';
import { isCommandName, runCommand } from '../features/commands/commands';
import { summarizeNotCounted } from '../features/not-counted';
import { findLinkTarget } from '../features/report/links';
import { buildEditorReport } from '../features/report/report';
import { printSuggestedQuotas } from '../features/report/suggested-quota';
import { buildStatus } from '../features/status';
import { describeBase, listBranches } from '../host/git/merge-base';
import { runInSlices } from '../host/pace';
import { joinWords } from '../kubernetes/formatting';
import type { Background } from './background';
import { isComparable } from './background-baseline';
import { toLspLocation, toWorkspaceEdit } from './convert';

export function serveWorkspaceRequests({ state, index, renderScheduler, publisher, baselines }: Background): void {
  const [, branchPoint] = baselines;
  const { uris } = state;
  /** Returns the progress without waiting, because a page is shown at once and is redrawn as results arrive. */
  const startRenderingAll = async (): Promise<typeof renderScheduler.status> => {
    await index.whenIdle();
    if (state.widenScope('rendered')) renderScheduler.startUpdate();
    if (renderScheduler.status) renderScheduler.notifiesWhenIdle = true;
    return renderScheduler.status;
  };
  const withUris = <T>(answer: T | undefined): T => {
    const replacer = (key: string, value: unknown): unknown =>
      (key === 'location' || key === 'to') && value ? { ...value, file: uris.toUri((value as Location).file) } : value;
    return JSON.parse(JSON.stringify(answer, replacer)) as T;
  };

  state.onRequest('kubeHeadroom/report', async ({ target, namespace, uri }) => {
    const runs = await startRenderingAll();
    const file = uri && uris.toPath(uri);
    return withUris(
      await state.ask((analysis) => buildEditorReport(analysis, { target, namespace, file, renderProgress: runs })),
    );
  });

  state.onRequest('kubeHeadroom/followLink', async (subject) => {
    state.requestedRender = subject.source;
    renderScheduler.startUpdate();
    await renderScheduler.waitBrieflyForRenders();
    const model = await state.ask((analysis) => analysis.getWorkspaceReport());
    const location = model && findLinkTarget(model, subject);
    return { location: location && toLspLocation(state, location) };
  });

  state.onRequest('kubeHeadroom/changes', async ({ base }) => {
    await startRenderingAll();
    branchPoint.compareWith(base);
    const { latest, failure } = branchPoint;
    if (latest && latest.changed !== state.branchChanges) {
      state.branchChanges = latest.changed;
      state.widenScope('traced');
      renderScheduler.startUpdate();
    }
    const runs = await startRenderingAll();
    // Half of a comparison would mislead.
    if (runs || branchPoint.isBusy) return { progress: runs ?? { done: 0, total: 0 } };
    if (!latest) return { obstacle: failure ?? '' };
    const unsaved = [...state.open.keys()].filter(
      (path) => state.engine.isUnsaved(path) && isInsideAny(path, state.roots),
    );
    const options = {
      baseline: latest.analysis,
      name: joinWords(latest.bases.map(describeBase)),
      changed: new Set([...latest.changed, ...unsaved]),
      unreadableSubmodules: latest.unreadable,
      isCompared: (path: string) => isComparable(latest, path) && isInsideAny(path, state.roots),
      top: state.roots.reduce(findCommonFolder),
    };
    return withUris(await state.ask((analysis) => buildChangesPage(analysis, options)));
  });

  state.onRequest('kubeHeadroom/branches', async () => {
    const branches = await Promise.all((state.trusted ? state.listCheckouts() : []).map((root) => listBranches(root)));
    return { branches: [...new Set(branches.flat())] };
  });

  state.onRequest('kubeHeadroom/suggestQuota', async ({ target, namespace }) => {
    await startRenderingAll();
    await renderScheduler.untilAllRendered();
    const needs = await state.ask((analysis) => analysis.computeQuotaNeeds(analysis.paths(), { target, namespace }));
    return { text: printSuggestedQuotas(needs ?? []) };
  });

  state.onRequest('kubeHeadroom/status', async ({ uri, position }, token) => {
    return (await state.ask((analysis) => buildStatus(analysis, uris.toPath(uri), position), token)) ?? null;
  });

  state.onRequest('kubeHeadroom/command', async ({ name, uri, position }) => {
    if (!isCommandName(name)) throw new ResponseError(ErrorCodes.InvalidParams, 'Unknown command.');
    // The answer must be about the text as it is now.
    await index.whenIdle();
    const path = uri === undefined ? '' : uris.toPath(uri);
    if (name === 'rightSizeEnvironment') state.widenScope('traced');
    // A command's edits may reach any environment.
    await renderScheduler.untilAllRendered();
    const analysis = await state.host.analysis();
    const { choices, location, ...outcome } = await runInSlices(runCommand(analysis, name, path, position));
    return {
      ...outcome,
      location: location && toLspLocation(state, location),
      choices: choices.map(({ splices, ...choice }) => ({
        ...choice,
        edit: splices && toWorkspaceEdit(state, analysis, splices),
      })),
    };
  });

  state.onRequest('kubeHeadroom/checkWorkspace', async () => {
    state.widenScope('checked');
    await index.whenIdle();
    await renderScheduler.untilAllRendered(['missing', 'timeout', 'failed']);
    publisher.schedule();
    const analysis = await state.host.analysis();
    const counts = await runInSlices(
      flatMapTask(analysis.paths(), function* (path) {
        yield;
        return [(yield* state.listDiagnostics(analysis, path)).length];
      }),
    );
    const notCounted = summarizeNotCounted(analysis.listNotCounted(analysis.paths()), 'editor');
    return { files: counts.length, findings: counts.reduce((sum, count) => sum + count, 0), notCounted };
  });
}
