import type { Report, TargetView } from '../../../server/src/lsp/protocol';
import { nodesSection, quotaSection } from './bars';
import { element, host, sourceLink, table } from './dom';
import { workloadsSection } from './workloads';

const NO_NODES =
  'No nodes are known. Add node pools to .kube-headroom.yaml, or run "Kube Headroom: Import from Cluster".';
const PHASES = 'Rollout: every workload surges at once. Autoscaled: every autoscaler is at its maximum.';

let shown = '';

window.addEventListener('message', ({ data }: MessageEvent<Report>) => {
  const text = JSON.stringify(data);
  if (text !== shown) draw(data);
  shown = text;
});
host.postMessage({ type: 'ready' });

function draw(report: Report): void {
  const focusable = (): Element[] => [...document.querySelectorAll('button, select')];
  const focused = document.hasFocus() && document.activeElement ? focusable().indexOf(document.activeElement) : -1;
  const redraw = (): void => {
    draw(report);
  };
  const content = report.view
    ? [chooser(report), ...sectionsOf(report.view, redraw)]
    : [element('p', '', 'This workspace has no workloads or quotas.')];
  document
    .querySelector('main')
    ?.replaceChildren(
      element('h1', '', 'Capacity report'),
      ...(report.notCounted ? [element('p', 'note', report.notCounted)] : []),
      ...content,
    );
  (focusable()[focused] as HTMLElement | undefined)?.focus();
}

function chooser({ targets, selected }: Report): HTMLElement {
  const select = element('select', '');
  for (const { id, label } of targets) select.add(new Option(label, id, false, id === selected));
  select.addEventListener('change', () => {
    host.postMessage({ type: 'select', target: select.value });
  });
  return element('label', '', 'Target ', select);
}

function sectionsOf({ workloads, quotas, nodes, notCounted }: TargetView, redraw: () => void): HTMLElement[] {
  const byNamespace = [...new Set(quotas.map(({ namespace }) => namespace))].map((namespace) =>
    element(
      'section',
      '',
      element('h2', '', namespace ? `Namespace ${namespace}` : 'Quotas'),
      element('p', 'note', PHASES),
      ...quotas.filter((quota) => quota.namespace === namespace).map(quotaSection),
    ),
  );
  return [
    ...byNamespace,
    ...(workloads.length > 0 ? [workloadsSection(workloads, redraw)] : []),
    ...(notCounted.length > 0 ? [notCountedSection(notCounted)] : []),
    ...(nodes.length > 0 ? nodes.map(nodesSection) : [element('p', 'note', NO_NODES)]),
  ];
}

function notCountedSection(entries: TargetView['notCounted']): HTMLElement {
  const head = ['Name', 'Namespace', 'Why'].map((title) => element('th', '', title));
  const rows = entries.map(({ name, location, namespace, reason }) => [sourceLink(name, location), namespace, reason]);
  return element('section', '', element('h2', '', 'Not counted'), table(head, rows));
}
