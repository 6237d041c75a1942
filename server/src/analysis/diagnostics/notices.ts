import { isConfigFile } from '../../config/config';
import { analysisLimit } from '../../rules/document/analysis-limit';
import { notRendered, type Notice } from '../../rules/engine-rules';
import { lineEnd } from '../../syntax/lines';
import { isSnapshotFile } from '../../targets/snapshot';
import type { AnalysisContext } from '../context';
import { renderNotices } from '../rendering/failures';
import type { WorkspaceFile } from '../workspace/workspace';
import { noticesInConfig, noticesInSnapshot } from './config-notices';

export function noticesIn(context: AnalysisContext, { source: { path, text }, refusal }: WorkspaceFile): Notice[] {
  const { workspace } = context;
  if (refusal)
    return [{ rule: analysisLimit, span: { start: 0, end: 0 }, message: `This file was not checked: it ${refusal}.` }];
  if (isConfigFile(path)) return [...noticesInConfig(context, path)];
  if (isSnapshotFile(path)) return noticesInSnapshot(context, path, text);
  if (!workspace.layout.withSource(path).some(({ file }) => file === path)) return [];
  const start = Math.max(0, text.search(/^\w/m));
  const span = { start, end: lineEnd(text, start) };
  return renderNotices(context).flatMap(({ file, message }) =>
    file === path ? [{ rule: notRendered, span, message }] : [],
  );
}
