// What runs inside a container, for the hovers of its memory limit, its runtime's flags and its volumes.
import type { Analysis } from '../../analysis/analysis';
import type { Subject } from '../../capacity/predictions';
import { heapsOf, memoryLimitOf, percentOfLimit } from '../../kubernetes/heaps/heap';
import { labelOf, sizeOf, type RuntimeSetting } from '../../kubernetes/heaps/settings';
import { reachOf } from '../../kubernetes/memory-volumes';
import { containersOf } from '../../kubernetes/objects/objects';
import type { MemoryVolume } from '../../kubernetes/objects/pod';
import { display } from '../../kubernetes/units';
import { locate } from '../../manifest/locate';
import { contains, type Span } from '../../syntax/tree';
import { objectUnder, viewsUnder, type Cursor } from '../cursor';
import { code, line, strong, toPlainText, type Line } from '../markup';
import { containerOf, labellerOf, type Outcome } from '../outcomes';
import type { Described } from './described';

const MOST_SHARES = 2;

/** "The heap of -Xmx1g takes 50% of the memory limit", for each outcome where that differs. */
export function describeHeapShares(outcomes: readonly Outcome[]): Line[] {
  const nameOf = labellerOf(outcomes);
  const shares = outcomes.flatMap((outcome) => heapSharesOf(outcome).map((text) => ({ outcome, text })));
  const distinct = [...new Map(shares.map((share) => [toPlainText([share.text]), share])).values()];
  const isShared = shares.length === distinct.length * outcomes.length;
  return distinct
    .slice(0, MOST_SHARES)
    .map(({ outcome, text }) => (isShared ? text : line`${nameOf(outcome)}: ${text}`));
}

function heapSharesOf(outcome: Outcome): Line[] {
  const [container, pod] = [containerOf(outcome), outcome.subject.prediction.admission?.pod];
  const limit = container && pod && memoryLimitOf(pod, container)?.nanos;
  if (!limit || limit < 0n) return [];
  return heapsOf(container, limit).map((heap) => {
    const share = strong(`${percentOfLimit(heap, limit)}%`);
    const size = display('memory', heap.nanos, limit);
    return line`${code(labelOf(heap.setting))} is a ${heap.setting.runtime.noun} of ${size}, ${share} of the memory limit.`;
  });
}

/** On a flag or a variable that sizes a heap. */
export function describeSettingUnder(analysis: Analysis, cursor: Cursor): (Described & { span: Span }) | undefined {
  const object = objectUnder(cursor);
  if (!object) return undefined;
  for (const container of containersOf(object)) {
    for (const setting of container.settings) {
      if (['other', 'young'].includes(setting.option.sets) || !sizeOf(setting)) continue;
      const span = locate(cursor.manifest, setting.word.field.origin.path, { word: setting.word.text });
      if (!contains(span, cursor.offset)) continue;
      const outcomes = viewsUnder(analysis, cursor, object).map((subject) => ({ subject, container: container.name }));
      const shares = describeHeapShares(outcomes);
      return { span, blocks: shares.length > 0 ? shares : describeWithoutLimit(setting) };
    }
  }
  return undefined;
}

function describeWithoutLimit(setting: RuntimeSetting): Line[] {
  if (setting.option.sets === 'percentage') return [];
  return [line`${code(labelOf(setting))} is ${display('memory', sizeOf(setting) ?? 0n)}.`];
}

/** Undefined where the volume can be filled, as far as is known. */
export function describeUnreachable(subjects: readonly Subject[], { name, sizeLimit }: MemoryVolume): Line | undefined {
  const reaches = subjects.flatMap(({ prediction: { admission } }) => {
    const volume = admission?.pod.memoryVolumes.find((one) => one.name === name);
    return (admission && volume && reachOf(admission.pod, volume)) ?? [];
  });
  const reach = reaches.find((one) => one <= (sizeLimit.quantity?.nanos ?? 0n));
  if (reach === undefined) return undefined;
  return line`It ${strong('cannot get this large')}: its files count as memory, and what writes them is killed at ${display('memory', reach)}.`;
}
