import { isConfigFile } from '../../config/config';
import { CHART_FILE } from '../../render/helm/renderer';
import { analysisLimit } from '../../rules/document/analysis-limit';
import { invalidConfig, missingSnapshot, notRendered, type Notice } from '../../rules/engine-rules';
import { suspiciousUnit } from '../../rules/quantity/suspicious-unit';
import { lineEnd } from '../../syntax/lines';
import type { AnalysisContext } from '../context';
import { renderNotices } from '../rendering/failures';
import type { Workspace, WorkspaceFile } from '../workspace/workspace';

export function noticesIn(context: AnalysisContext, { source: { path, text }, refusal }: WorkspaceFile): Notice[] {
  const { workspace } = context;
  if (refusal)
    return [{ rule: analysisLimit, span: { start: 0, end: 0 }, message: `This file was not checked: it ${refusal}.` }];
  if (isConfigFile(path)) return [...noticesInConfig(workspace, path)];
  if (!workspace.layout.withSource(path).some(({ file }) => file === path)) return [];
  const start = Math.max(0, text.search(/^\w/m));
  const span = { start, end: lineEnd(text, start) };
  return renderNotices(context).flatMap(({ file, message }) =>
    file === path ? [{ rule: notRendered, span, message }] : [],
  );
}

function* noticesInConfig({ projects, objects, inputs }: Workspace, path: string): Generator<Notice> {
  const { mistakes, unitSlips, references, grouping } = projects.configOf(path);
  const snapshots = objects.snapshots.get(projects.projectOf(path).root) ?? [];
  for (const mistake of mistakes) yield { rule: invalidConfig, ...mistake };
  for (const slip of unitSlips) yield { rule: suspiciousUnit, ...slip };
  const contexts = [...snapshots.map(({ snapshot }) => snapshot), ...grouping.nodePools].map((one) => one?.context);
  for (const { kind, value, span } of references) {
    if (kind === 'chart' && inputs.disk.get(`${value}/${CHART_FILE}`) === undefined) {
      yield { rule: notRendered, span, message: `This folder has no ${CHART_FILE}, so the target is not rendered.` };
    } else if (kind === 'context' && !contexts.includes(value)) {
      yield {
        rule: missingSnapshot,
        span,
        message: `Context ${value} has no snapshot, so nothing of that cluster is checked. Run kube-headroom import.`,
      };
    }
  }
}
