import type { Admission } from '../../kubernetes/admission/admit';
import type { QosGap } from '../../kubernetes/admission/qos';
import { nounOf } from '../../kubernetes/units';
import { code, joinLines, line, type Line } from '../markup';

const MOST_NAMED = 2;

/** Why a pod has its class, to follow a colon. Of several reasons, the plainest. */
export function reasonForClass({ qos, pod }: Admission): Line {
  const level = pod.resources ? 'pod-level ' : '';
  if (!qos.class) return ['it depends on a value that is not known here.'];
  if (qos.class === 'Guaranteed') return [`${level}requests equal limits.`];
  if (qos.class === 'BestEffort') return [`it has no ${level}CPU or memory request or limit.`];
  const alike = plainestOf(qos.gaps);
  const names = alike.map(({ container }) => (container ? code(container.name) : 'the pod-level block'));
  const who = names.length > MOST_NAMED ? [`${names.length} containers`] : joinLines(names, ' and ');
  return line`${who} ${describeGaps(alike)}.`;
}

/** The gaps that are like the first of the plainest kind: a missing limit is plainer than an unequal one. */
export function plainestOf(gaps: readonly QosGap[]): QosGap[] {
  const first = gaps.find(({ reason }) => reason === 'no-limit') ?? gaps[0];
  return gaps.filter(({ reason, resource }) => reason === first?.reason && resource === first.resource);
}

/** "has no CPU limit", for gaps that are alike. */
export function describeGaps(alike: readonly QosGap[]): string {
  const [first] = alike;
  const [noun, isOne] = [nounOf(first?.resource ?? ''), alike.length === 1];
  if (first?.reason === 'no-limit') return `${isOne ? 'has' : 'have'} no ${noun} limit`;
  const isAbove = (first?.request?.quantity?.nanos ?? 0n) > (first?.limit?.quantity?.nanos ?? 0n);
  return `${isOne ? 'requests' : 'request'} ${isAbove ? 'more' : 'less'} ${noun} than ${isOne ? 'its limit' : 'their limits'}`;
}
