import type { Analysis } from '../../analysis/analysis';
import type { Task } from '../../base/task';
import type { ResourceQuota } from '../../kubernetes/objects/objects';
import { chargeKey } from '../../kubernetes/quota/keys';
import type { Manifest } from '../../manifest/manifest';
import { nodeAt } from '../../syntax/tree';
import { describeQuotaUse, formatPercent } from '../figures';
import { rankLineUses } from '../hover/policy';
import { describeEnvironments } from '../outcomes';
import type { FieldHint } from './field-hint';

/** Shows the use of each quota line, in the environment where it is fullest. */
export function* hintQuota(analysis: Analysis, manifest: Manifest, quota: ResourceQuota): Task<FieldHint[]> {
  const uses = yield* analysis.usesOf(quota);
  return [...quota.hard].flatMap(([key, { origin }]) => {
    const [fullest] = rankLineUses(analysis, uses, key);
    if (!fullest || !chargeKey(key) || !nodeAt(manifest.root, origin.path)) return [];
    const { use, hard, percent, isComplete } = fullest;
    const used = use.totals.total(key);
    const full = describeQuotaUse(key, used, hard, isComplete);
    const bound = isComplete && used.exact ? '' : 'at least ';
    const short = Number.isFinite(percent) ? `${bound}${formatPercent(percent)} used` : 'over';
    const texts = [full, full.replace(/,.*/, ''), short];
    return [
      { after: origin.path, wordings: [...texts.map((text) => text + describeEnvironments([use.target])), ...texts] },
    ];
  });
}
