import type { SourceFile } from '../../manifest/source-file';
import { CHART_FILE } from '../../render/layout';
import { analysisLimit } from '../../rules/document/analysis-limit';
import { invalidConfig, missingSnapshot, notRendered } from '../../rules/engine-rules';
import { suspiciousUnit } from '../../rules/quantity/suspicious-unit';
import type { Rule } from '../../rules/rule';
import { lineEnd } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import { isConfigFile } from '../workspace/project-index';
import type { Workspace } from '../workspace/workspace';

/** A finding about a file or a target, rather than an object. */
export interface Notice {
  readonly rule: Rule;
  readonly span: Span;
  readonly message: string;
  readonly removal?: Span | undefined;
}

export function noticesIn(workspace: Workspace, { path, text }: SourceFile): Notice[] {
  const refusal = workspace.refusalOf(path);
  if (refusal)
    return [{ rule: analysisLimit, span: { start: 0, end: 0 }, message: `This file was not checked: it ${refusal}.` }];
  if (isConfigFile(path)) return [...noticesInConfig(workspace, path)];
  if (!workspace.renders.holding(path).some(({ file }) => file === path)) return [];
  const start = Math.max(0, text.search(/^\w/m));
  const span = { start, end: lineEnd(text, start) };
  return workspace.renders
    .notices()
    .flatMap(({ file, message }) => (file === path ? [{ rule: notRendered, span, message }] : []));
}

function* noticesInConfig({ structure, catalog, disk }: Workspace, path: string): Generator<Notice> {
  const project = structure.projectOf(path);
  const { mistakes, unitSlips, references, grouping } = project.config;
  for (const mistake of mistakes) yield { rule: invalidConfig, ...mistake };
  for (const slip of unitSlips) yield { rule: suspiciousUnit, ...slip };
  const contexts = [...catalog.snapshots.get(project).map(({ snapshot }) => snapshot), ...grouping.nodePools].map(
    (one) => one?.context,
  );
  for (const { kind, value, span } of references) {
    if (kind === 'chart' && !disk.has(`${value}/${CHART_FILE}`)) {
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
