import { groupBy } from '../../base/collections';
import { isConfigFile } from '../../config/config';
import { analysisLimit } from '../../rules/document/analysis-limit';
import { notRendered, type Notice } from '../../rules/engine-rules';
import { isSnapshotFile } from '../../targets/snapshot';
import { isUsageFile } from '../../usage/usage-file';
import type { AnalysisContext } from '../context';
import { renderNotices } from '../rendering/gap-notices';
import type { RenderNotice } from '../results';
import type { WorkspaceFile } from '../workspace/workspace';
import { noticesInConfig, noticesInSnapshot, noticesInUsageFile } from './config-notices';

export function noticesIn(context: AnalysisContext, { source: { path, text }, refusal }: WorkspaceFile): Notice[] {
  const { workspace } = context;
  if (refusal)
    return [{ rule: analysisLimit, span: { start: 0, end: 0 }, message: `This file was not checked: it ${refusal}.` }];
  if (isConfigFile(path)) return [...noticesInConfig(context, path)];
  if (isSnapshotFile(path)) return noticesInSnapshot(context, path, text);
  if (isUsageFile(path)) return noticesInUsageFile(context, path, text);
  if (workspace.layout.plan.omissions.length + workspace.layout.renderables.size === 0) return [];
  return (context.once(noticesByFile, undefined).get(path) ?? []).map(({ span, message, remotes }) => ({
    rule: notRendered,
    span,
    message,
    remotes,
  }));
}

function noticesByFile(context: AnalysisContext): Map<string, RenderNotice[]> {
  return groupBy(renderNotices(context), ({ file }) => file);
}
