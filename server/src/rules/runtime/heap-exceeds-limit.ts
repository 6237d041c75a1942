import type { Subject } from '../../capacity/predictions';
import { display, joinWords } from '../../kubernetes/formatting';
import {
  computeHeaps,
  findMemoryLimit,
  isHeapTooLarge,
  percentOfLimit,
  suggestHeapForLimit,
  suggestLimitForHeap,
  type Heap,
  type MemoryLimit,
} from '../../kubernetes/heaps/heap';
import { getSettingLabel, getSettingSize } from '../../kubernetes/heaps/settings';
import { childOrigin } from '../../kubernetes/objects/origin';
import type { Container } from '../../kubernetes/objects/pod';
import { MEBI, UNIT } from '../../kubernetes/quantity';
import { toFixText } from '../../kubernetes/round-values';
import { pod, resources, toExample } from '../examples';
import { set, unsafeFix, type Fix } from '../fix';
import { OBJECT_TRAITS, type Finding, type Rule } from '../rule';
import { qualifyDefaults, withAssumption } from '../uncertainty';
import { formatSetting, getSettingPlace, rewriteSizes } from './rewrite';

export const heapExceedsLimit: Rule = {
  id: 'heap-exceeds-limit',
  severity: 'warning',
  ...OBJECT_TRAITS,
  summary: "A runtime's heap does not fit the container's memory limit.",
  reason:
    'A runtime lets its heap grow to the configured size, and also needs memory outside the heap, so the container is OOMKilled before the heap is full. The rule reads the settings of the JVM, Node.js, Go, .NET and Redis from env, command and args. A heap that is below the limit but above 90% of it (95% for Go) is reported as an informational finding.',
  example: toExample(
    pod([
      'env: [{ name: JAVA_TOOL_OPTIONS, value: «-Xmx2g→-Xmx768m» }]',
      ...resources('limits: { cpu: 1, memory: 1Gi }'),
    ]),
  ),
  *checkWorkload(subject) {
    const { podSet, admission } = subject.prediction;
    for (const container of (podSet?.spec && admission?.pod.containers) ?? []) {
      const limit = admission && container.settings.length > 0 ? findMemoryLimit(admission.pod, container) : undefined;
      // A limit of a few bytes has a typo in its unit, which suspicious-unit reports.
      if (!limit || limit.nanos < MEBI) continue;
      for (const heap of computeHeaps(container, limit.nanos))
        if (isHeapTooLarge(heap, limit.nanos)) yield describeHeap(subject, container, heap, limit);
    }
  },
};

function describeHeap(subject: Subject, container: Container, heap: Heap, limit: MemoryLimit): Finding {
  const isAdvice = heap.nanos < limit.nanos;
  const isFixed = heap.setting.option.sets !== 'percentage';
  const finding: Finding = {
    ...getSettingPlace(heap.setting),
    key: heap.setting.runtime.name,
    message: formatMessage(heap, limit),
    isAdvice,
    excess: { percent: Number((100n * heap.nanos) / limit.nanos) },
    guardedField: isFixed && !isAdvice ? limit.amount.origin : undefined,
    related: [{ origin: limit.amount.origin, message: 'The memory limit is set here.' }],
    causes: isFixed && !limit.amount.via ? [limit.amount] : [],
    fixes: () => [lowerHeap(container, heap, limit), ...(isFixed ? [raiseLimit(heap, limit)] : [])],
  };
  return withAssumption(finding, limit.amount.via === 'limit-range' ? qualifyDefaults(subject) : undefined);
}

function formatMessage(heap: Heap, limit: MemoryLimit): string {
  const { setting, nanos } = heap;
  const { name, noun, whenOverLimit } = setting.runtime;
  const isShare = setting.option.sets === 'percentage';
  const theLimit = `the ${limit.amount.via ? 'default ' : ''}memory limit of ${limit.amount.text}`;
  const share = `${percentOfLimit(heap, limit.nanos)}% of ${theLimit}`;
  const relation = nanos === limit.nanos ? `equal to ${theLimit}` : nanos > limit.nanos ? `above ${theLimit}` : share;
  const size = isShare ? share : `${display('memory', nanos, limit.nanos)}, which is ${relation}`;
  const start = `${getSettingLabel(setting)}${setting.option.notation.isHexadecimal ? ', in hexadecimal,' : ''} sets a ${noun} of ${size}.`;
  if (nanos < limit.nanos)
    return `${start} Only ${display('memory', limit.nanos - nanos)} is left for the rest of the process.`;
  return isShare && whenOverLimit
    ? `${start} ${name} ${whenOverLimit}.`
    : `${start} The container will be OOMKilled before the ${noun} reaches that size.`;
}

/** Lowers the heap, and also an initial size or a young generation that would no longer fit in it. */
function lowerHeap({ settings }: Container, { setting }: Heap, limit: MemoryLimit): Fix {
  const size = suggestHeapForLimit(setting, limit.nanos);
  const initialFlags = settings.filter(
    (flag) => flag !== setting && flag.option.sets === 'initial' && (getSettingSize(flag) ?? 0n) > size,
  );
  const youngFlags = settings.filter(
    (flag) => flag.option.sets === 'young' && (getSettingSize(flag) ?? 0n) > size / 2n,
  );
  const sizes = [
    [setting, setting.option.sets === 'percentage' ? setting.runtime.usualShare * UNIT : size] as const,
    ...initialFlags.map((flag) => [flag, size] as const),
    ...youngFlags.map((flag) => [flag, size / 2n] as const),
  ];
  const labels = [...new Set(sizes.map(([flag, nanos]) => formatSetting(flag, nanos)))];
  return unsafeFix(`Lower the ${setting.runtime.noun} to ${joinWords(labels)}`, ...rewriteSizes(sizes));
}

/** Raises the limit, and with it a request that equals the limit, so that the pod keeps its QoS class. */
function raiseLimit(heap: Heap, { block, nanos }: MemoryLimit): Fix {
  const text = toFixText('memory', suggestLimitForHeap(heap));
  const request = block.requests.get('memory');
  const sides = request?.quantity?.nanos === nanos && request.via !== 'limit' ? ['requests', 'limits'] : ['limits'];
  const title = `Raise the memory ${joinWords(sides.map((side) => side.slice(0, -1)))} to ${text}`;
  return unsafeFix(title, ...sides.map((side) => set(childOrigin(block.origin, side, 'memory'), text)));
}
