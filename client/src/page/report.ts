// Asks for what the user has chosen, and draws the answers.
import type { Report, Scope } from '../../../server/src/lsp/protocol';
import { button, element, scopeLink, type Child } from './dom';
import type { HostMessage } from './messages';
import { overviewPage } from './overview';
import { scopePage } from './scope';
import { choose, host, remember, state } from './state';
import { progressLine } from './words';

let shown: HostMessage | undefined;

const isChosen = (scope: Scope | undefined): boolean =>
  scope?.target === state.place?.scope.target && scope?.namespace === state.place?.scope.namespace;

window.addEventListener('message', ({ data }: MessageEvent<HostMessage>) => {
  if (!isChosen(data.scope) || JSON.stringify(data) === JSON.stringify(shown)) return;
  const isNewPage = !shown || !isChosen(shown.scope);
  shown = data;
  if ('report' in data && followRenamed(data.report)) return;
  draw(data, isNewPage);
});
window.addEventListener('choice', () => {
  if (shown && isChosen(shown.scope)) draw(shown, false);
  else ask();
});
window.addEventListener('scrollend', () => {
  if (shown && isChosen(shown.scope)) remember({ [state.place ? 'placeScroll' : 'overviewScroll']: window.scrollY });
});
ask();

function ask(): void {
  host.postMessage({ type: 'show', scope: state.place?.scope });
}

/** An environment gets another id when it is first rendered, and keeps its title. */
function followRenamed({ targets }: Report): boolean {
  const { place } = state;
  if (!place || targets.some(({ id }) => id === place.scope.target)) return false;
  const heir = targets.find(({ label }) => label === place.title);
  if (heir) choose({ place: { ...place, scope: { ...place.scope, target: heir.id } } });
  return heir !== undefined;
}

function draw(message: HostMessage, isNewPage: boolean): void {
  const nameOf = (node: Element | null): string | null | undefined => node?.ariaLabel ?? node?.textContent;
  const namesakes = (name: unknown): HTMLElement[] =>
    [...document.querySelectorAll('button')].filter((node) => nameOf(node) === name);
  const focused = document.hasFocus() ? document.activeElement : null;
  const [name, position] = [nameOf(focused), namesakes(nameOf(focused)).indexOf(focused as HTMLElement)];
  const content = 'report' in message ? contentOf(message.report) : [element('p', 'over', message.failure)];
  document.querySelector('main')?.replaceChildren(heading(), ...content);
  if (isNewPage) window.scrollTo(0, state.place ? state.placeScroll : state.overviewScroll);
  else namesakes(name)[position]?.focus({ preventScroll: true });
}

function heading(): HTMLElement {
  const { place } = state;
  if (!place) return element('h1', '', 'Capacity report');
  const { title, scope } = place;
  const toOverview = button(
    'link',
    () => {
      choose({ place: undefined });
    },
    'Overview',
  );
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
