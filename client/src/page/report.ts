// Asks for what the user has chosen, and draws the answers.
import type { Report } from '../../../server/src/lsp/protocol';
import { changesPage } from './changes';
import { button, element, scopeLink, type Child } from './dom';
import type { Answer, HostMessage, Page } from './messages';
import { overviewPage } from './overview';
import { scopePage } from './scope';
import { choose, host, remember, state } from './state';
import { progressLine } from './words';

let shown: Answer | undefined;

const chosenPage = (): Page => (state.showsChanges ? 'changes' : state.place?.scope);
const keyOf = (page: Page): string => JSON.stringify(typeof page === 'object' ? [page.target, page.namespace] : [page]);
const isChosen = (page: Page): boolean => keyOf(page) === keyOf(chosenPage());

window.addEventListener('message', ({ data }: MessageEvent<HostMessage>) => {
  if ('turnTo' in data) {
    remember({ showsChanges: true, place: undefined });
    ask();
    return;
  }
  if (!isChosen(data.page) || JSON.stringify(data) === JSON.stringify(shown)) return;
  const isNewPage = !shown || !isChosen(shown.page);
  // While an edit is worked in, the last comparison stays.
  if (!isNewPage && isWaiting(data) && shown && !isWaiting(shown)) return;
  shown = data;
  if ('report' in data && followRenamed(data.report)) return;
  draw(data, isNewPage);
});
window.addEventListener('choice', () => {
  if (shown && isChosen(shown.page)) draw(shown, false);
  else ask();
});
window.addEventListener('scrollend', () => {
  if (shown && isChosen(shown.page) && !state.showsChanges)
    remember({ [state.place ? 'placeScroll' : 'overviewScroll']: window.scrollY });
});
ask();

function ask(): void {
  host.postMessage({ type: 'show', page: chosenPage() });
}

function isWaiting(answer: Answer): boolean {
  return 'changes' in answer && 'progress' in answer.changes;
}

/** An environment gets another id when it is first rendered, and keeps its title. */
function followRenamed({ targets }: Report): boolean {
  const { place } = state;
  if (!place || targets.some(({ id }) => id === place.scope.target)) return false;
  const heir = targets.find(({ label }) => label === place.title);
  if (heir) choose({ place: { ...place, scope: { ...place.scope, target: heir.id } } });
  return heir !== undefined;
}

function draw(message: Answer, isNewPage: boolean): void {
  const nameOf = (node: Element | null): string | null | undefined => node?.ariaLabel ?? node?.textContent;
  const namesakes = (name: unknown): HTMLElement[] =>
    [...document.querySelectorAll('button')].filter((node) => nameOf(node) === name);
  const focused = document.hasFocus() ? document.activeElement : null;
  const [name, position] = [nameOf(focused), namesakes(nameOf(focused)).indexOf(focused as HTMLElement)];
  const content =
    'report' in message
      ? contentOf(message.report)
      : 'changes' in message
        ? changesPage(message.changes)
        : [element('p', 'over', message.failure)];
  document.querySelector('main')?.replaceChildren(heading(), ...content);
  if (isNewPage) window.scrollTo(0, state.showsChanges ? 0 : state.place ? state.placeScroll : state.overviewScroll);
  else namesakes(name)[position]?.focus({ preventScroll: true });
}

function heading(): HTMLElement {
  const { place, showsChanges } = state;
  if (!place && !showsChanges) return element('h1', '', 'Capacity report');
  const toOverview = button(
    'link',
    () => {
      choose({ place: undefined, showsChanges: false });
    },
    'Overview',
  );
  if (!place) return element('h1', '', toOverview, ' › Changes on this branch');
  const { title, scope } = place;
  const rest =
    scope.namespace === undefined
      ? [title]
      : [scopeLink(title, { target: scope.target }, title), ' › ', scope.namespace || 'no namespace'];
  return element('h1', '', toOverview, ' › ', ...rest);
}

function contentOf(report: Report): Child[] {
  const { progress, selected, view } = report;
  const scope = state.place?.scope;
  const above = progress ? [progressLine(progress)] : [];
  if (!scope) return [...above, ...overviewPage(report)];
  if (view && selected === scope.target) return [...above, ...scopePage(view, scope)];
  return progress ? above : [element('p', '', 'Nothing is deployed here at the moment. This page follows your edits.')];
}
