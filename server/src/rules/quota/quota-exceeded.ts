import { deploymentWith, mended, quotaWith } from '../examples';
import { CAPACITY_TRAITS, needing, type Rule } from '../rule';
import { historyOverrun } from './kept-history';
import { overrunOnObject } from './overrun-on-object';
import { overrunsOnQuota } from './overrun-on-quota';

export const quotaExceeded: Rule = {
  id: 'quota-exceeded',
  severity: 'error',
  ...CAPACITY_TRAITS,
  summary: 'A quota has no room for an object, or for some of its pods.',
  reason:
    'Kubernetes creates pods until a key runs out and refuses the rest. Where only the sum of several objects is too much, this is an error if they are long-running and share a file or a rendered or configured target, and otherwise a warning. It is also a warning where the finished Jobs that CronJobs keep will fill count/jobs.batch or count/pods.',
  example: mended(
    [quotaWith('{ requests.cpu: 2 }'), deploymentWith(8, '{ cpu: 1, memory: 1Gi }')],
    'requests.cpu: 2',
    'requests.cpu: 10',
  ),
  awaitsIndex: true,
  together: needing(['quotaTotals', 'quotaUses'], function* (subject, { quotaTotals, quotaUses }, memo) {
    yield* overrunsOnQuota(quotaUses);
    const finding = overrunOnObject(subject, quotaTotals)?.finding ?? historyOverrun(subject, quotaTotals, memo);
    if (finding) yield finding;
  }),
};
