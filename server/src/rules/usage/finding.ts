// What the rules on measured use have in common.
import type { Side } from '../../kubernetes/objects/amount';
import { USAGE_FOLDER } from '../../usage/usage-file';
import { citeMeasurement } from '../../usage/words';
import { deploymentWith, mended } from '../examples';
import { blockOf } from '../places';
import { needing, type CheckWithFacts, type Finding, type Rule } from '../rule';
import { sizedIn, type Sized } from './misfits';
import { resize } from './resize';
import { rightSizeFix } from './right-size';

export interface Verdict extends Pick<Finding, 'excess'> {
  /** No fix may leave the value this low. */
  readonly isHarmful?: boolean;
  /** To follow the container's name. */
  readonly fact: string;
  /** A sentence. */
  readonly consequence: string;
}

/** Judges each measured resource of each container. The finding is on `side`, which its fix right-sizes. */
export function onMeasured(side: Side, judge: (sized: Sized) => Verdict | undefined): CheckWithFacts {
  return needing(['measured'], (subject, facts) =>
    // The findings of a Rollout with a workloadRef are on the workload that holds its template.
    (subject.prediction.podSet?.spec ? sizedIn(subject, facts.measured) : []).flatMap((sized): Finding[] => {
      const verdict = judge(sized);
      if (!verdict) return [];
      const { container, measured } = sized;
      const { resource } = sized.advice;
      const amount = container.resources[side].get(resource);
      const isWritten = amount && (amount.via === undefined || amount.via === 'limit');
      return [
        {
          ...(isWritten ? { origin: amount.origin } : { origin: container.origin, causes: [blockOf(container)] }),
          key: `${container.name} ${resource}`,
          message: `Container ${container.name} ${verdict.fact} (${citeMeasurement(measured)}). ${verdict.consequence}`,
          excess: verdict.excess,
          guards: verdict.isHarmful ? amount?.origin : undefined,
          fixes: (room) =>
            rightSizeFix(subject, container, resize(subject, container, measured, [{ resource, side }], room)),
        },
      ];
    }),
  );
}

/** `use` is a line of the usage file, and `values` are the container's requests with any limits after them. */
export function measuredExample(use: string, values: readonly string[], from: string, to: string): Rule['example'] {
  const [requests = '', limits] = values;
  const manifest = deploymentWith(2, requests) + (limits ? `            limits: ${limits}\n` : '');
  const reading = `namespace: shop\nsource: made-up\ndate: 2026-12-28\ncontainers:\n  Deployment/web/app:\n    ${use}\n`;
  return {
    ...mended(manifest, from, to),
    beside: {
      '.kube-headroom.yaml': 'paths: [{ match: "**", context: prod }]\n',
      [`${USAGE_FOLDER}/prod.yaml`]: `kube-headroom-usage: 1\ncontext: prod\n---\n${reading}`,
    },
  };
}
