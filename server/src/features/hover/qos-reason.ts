import type { Admission } from '../../kubernetes/admission/admit';
import type { QosGap } from '../../kubernetes/admission/qos';
import { nounOf } from '../../kubernetes/units';
import { code, joinLines, line, type Line } from '../markup';

const MAX_NAMED = 2;

/** Returns the simplest reason why a pod has its QoS class, as a clause that follows a colon. */
export function explainQosClass({ qos, pod }: Admission): Line {
  const level = pod.resources ? 'pod-level ' : '';
  if (!qos.class) return ['it depends on a value that is not known here.'];
  if (qos.class === 'Guaranteed') return [`${level}requests equal limits.`];
  if (qos.class === 'BestEffort') return [`it has no ${level}CPU or memory request or limit.`];
  const gaps = pickSimplestGaps(qos.gaps);
  const names = gaps.map(({ container }) => (container ? code(container.name) : 'the pod-level block'));
  const containers = names.length > MAX_NAMED ? [`${names.length} containers`] : joinLines(names, ' and ');
  return line`${containers} ${describeQosGaps(gaps)}.`;
}

/** Returns the QoS gaps of the simplest kind, for one resource. A missing limit is simpler than an unequal one. */
export function pickSimplestGaps(gaps: readonly QosGap[]): QosGap[] {
  const first = gaps.find(({ reason }) => reason === 'no-limit') ?? gaps[0];
  return gaps.filter(({ reason, resource }) => reason === first?.reason && resource === first.resource);
}

/** Describes QoS gaps of one kind, such as "has no CPU limit". */
export function describeQosGaps(gaps: readonly QosGap[]): string {
  const [first] = gaps;
  const [noun, isOne] = [nounOf(first?.resource ?? ''), gaps.length === 1];
  if (first?.reason === 'no-limit') return `${isOne ? 'has' : 'have'} no ${noun} limit`;
  const isAbove = (first?.request?.quantity?.nanos ?? 0n) > (first?.limit?.quantity?.nanos ?? 0n);
  return `${isOne ? 'requests' : 'request'} ${isAbove ? 'more' : 'less'} ${noun} than ${isOne ? 'its limit' : 'their limits'}`;
}
