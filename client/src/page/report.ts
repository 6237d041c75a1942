// The entry point of the webview. It asks the extension for the page that the user has chosen, and draws the answers.
import type { Report } from '../../../server/src/lsp/protocol';
import { drawChangesPage } from './changes';
import { button, element, scopeLink, type Child } from './dom';
import type { Answer, HostMessage, Page } from './messages';
import { drawOverviewPage } from './overview';
import { drawScopePage } from './scope';
import { drawProgress } from './sections';
import { host, saveState, state, updateState } from './state';

let shownAnswer: Answer | undefined;

const getChosenPage = (): Page => (state.showsChanges ? 'changes' : state.place?.scope);
const toPageKey = (page: Page): string =>
  JSON.stringify(typeof page === 'object' ? [page.target, page.namespace] : [page]);
const isChosen = (page: Page): boolean => toPageKey(page) === toPageKey(getChosenPage());

window.addEventListener('message', ({ data }: MessageEvent<HostMessage>) => {
  if ('turnTo' in data) {
    saveState({ showsChanges: true, place: undefined });
    requestPage();
    return;
  }
  // Ignore a late answer for another page, and an answer that is already shown.
  if (!isChosen(data.page) || JSON.stringify(data) === JSON.stringify(shownAnswer)) return;
  const isNewPage = !shownAnswer || !isChosen(shownAnswer.page);
  // While an edit is being processed, keep the previous comparison on screen instead of a progress bar.
  if (!isNewPage && isWaiting(data) && shownAnswer && !isWaiting(shownAnswer)) return;
  shownAnswer = data;
  if ('report' in data && followChangedId(data.report)) return;
  draw(data, isNewPage);
});
// `updateState` dispatches this event when the user navigates, sorts or expands something.
window.addEventListener('choice', () => {
  if (shownAnswer && isChosen(shownAnswer.page)) draw(shownAnswer, false);
  else requestPage();
});
window.addEventListener('scrollend', () => {
  if (shownAnswer && isChosen(shownAnswer.page) && !state.showsChanges)
    saveState({ [state.place ? 'placeScroll' : 'overviewScroll']: window.scrollY });
});
requestPage();

function requestPage(): void {
  host.postMessage({ type: 'show', page: getChosenPage() });
}

function isWaiting(answer: Answer): boolean {
  return 'changes' in answer && 'progress' in answer.changes;
}

/** An environment's id changes when it is first rendered. Finds the chosen one again by title, and says if it did. */
function followChangedId({ targets }: Report): boolean {
  const { place } = state;
  if (!place || targets.some(({ id }) => id === place.scope.target)) return false;
  const sameTitle = targets.find(({ label }) => label === place.title);
  if (sameTitle) updateState({ place: { ...place, scope: { ...place.scope, target: sameTitle.id } } });
  return sameTitle !== undefined;
}

/** Redraws the page. A new page gets its saved scroll position, and otherwise the focused button keeps the focus. */
function draw(message: Answer, isNewPage: boolean): void {
  const getName = (node: Element | null): string | null | undefined => node?.ariaLabel ?? node?.textContent;
  const findButtons = (name: unknown): HTMLElement[] =>
    [...document.querySelectorAll('button')].filter((node) => getName(node) === name);
  const focused = document.hasFocus() ? document.activeElement : null;
  // Redrawing replaces every button, so remember the focused one by its name and its index among those of that name.
  const [name, position] = [getName(focused), findButtons(getName(focused)).indexOf(focused as HTMLElement)];

  document.querySelector('main')?.replaceChildren(drawHeading(), ...drawAnswer(message));
  if (isNewPage) window.scrollTo(0, state.showsChanges ? 0 : state.place ? state.placeScroll : state.overviewScroll);
  else findButtons(name)[position]?.focus({ preventScroll: true });
}

function drawHeading(): HTMLElement {
  const { place, showsChanges } = state;
  if (!place && !showsChanges) return element('h1', '', 'Capacity report');
  const toOverview = button('link', { place: undefined, showsChanges: false }, 'Overview');
  if (!place) return element('h1', '', toOverview, ' › Changes on this branch');
  const { title, scope } = place;
  if (scope.namespace === undefined) return element('h1', '', toOverview, ' › ', title);
  const toEnvironment = scopeLink(title, { target: scope.target }, title);
  return element('h1', '', toOverview, ' › ', toEnvironment, ' › ', scope.namespace || 'no namespace');
}

function drawAnswer(answer: Answer): Child[] {
  if ('failure' in answer) return [element('p', 'over', answer.failure)];
  if ('changes' in answer) return drawChangesPage(answer.changes);
  const { report } = answer;
  const { progress, selected, view } = report;
  const scope = state.place?.scope;
  const above = progress ? [drawProgress(progress)] : [];
  if (!scope) return [...above, ...drawOverviewPage(report)];
  if (view && selected === scope.target) return [...above, ...drawScopePage(view, scope)];
  return progress ? above : [element('p', '', 'Nothing is deployed here any more. This page updates as you edit.')];
}
