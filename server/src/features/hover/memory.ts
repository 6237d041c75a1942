// Hover texts on memory use inside a container: the heap sizes of runtimes, and volumes that are backed by memory.
import type { Analysis } from '../../analysis/analysis';
import type { Subject } from '../../capacity/predictions';
import { display } from '../../kubernetes/formatting';
import { computeHeaps, findMemoryLimit, percentOfLimit } from '../../kubernetes/heaps/heap';
import { getSettingLabel, getSettingSize, type RuntimeSetting } from '../../kubernetes/heaps/settings';
import { getContainers } from '../../kubernetes/objects/objects';
import type { MemoryVolume } from '../../kubernetes/objects/pod';
import { computeVolumeCeiling } from '../../kubernetes/runtime';
import { locate } from '../../manifest/locate';
import { contains } from '../../syntax/tree';
import { findObjectAtCursor, listSubjectsAtCursor, type Cursor } from '../cursor';
import { code, line, strong, toPlainText, type Line } from '../markup';
import { createLabeller, findContainer, type Outcome } from '../outcomes';
import type { HoverAtSpan } from './layout';

const MAX_SHARES = 2;

/** Says what share of the memory limit each heap takes, and names the environment or workload if they differ. */
export function describeHeapShares(outcomes: readonly Outcome[]): Line[] {
  const getLabel = createLabeller(outcomes);
  const shares = outcomes.flatMap((outcome) => listHeapShares(outcome).map((text) => ({ outcome, text })));
  const distinctShares = [...new Map(shares.map((share) => [toPlainText([share.text]), share])).values()];
  const isSameEverywhere = shares.length === distinctShares.length * outcomes.length;
  return distinctShares
    .slice(0, MAX_SHARES)
    .map(({ outcome, text }) => (isSameEverywhere ? text : line`${getLabel(outcome)}: ${text}`));
}

function listHeapShares(outcome: Outcome): Line[] {
  const [container, pod] = [findContainer(outcome), outcome.subject.prediction.admission?.pod];
  const limit = container && pod && findMemoryLimit(pod, container)?.nanos;
  if (!limit || limit < 0n) return [];
  return computeHeaps(container, limit).map((heap) => {
    const share = strong(`${percentOfLimit(heap, limit)}%`);
    const size = display('memory', heap.nanos, limit);
    return line`${code(getSettingLabel(heap.setting))} sets a ${heap.setting.runtime.noun} of ${size}, which is ${share} of the memory limit.`;
  });
}

/** Builds the hover on a flag or an environment variable that sizes a heap. */
export function hoverHeapSetting(analysis: Analysis, cursor: Cursor): HoverAtSpan {
  const object = findObjectAtCursor(cursor);
  if (!object) return undefined;
  for (const container of getContainers(object)) {
    for (const setting of container.settings) {
      // Only an option with a known size for the whole heap gets a hover.
      if (['other', 'young'].includes(setting.option.sets) || !getSettingSize(setting)) continue;
      const span = locate(cursor.manifest, setting.word.field.origin.path, { word: setting.word.text });
      if (!contains(span, cursor.offset)) continue;
      const subjects = listSubjectsAtCursor(analysis, cursor, object);
      const shares = describeHeapShares(subjects.map((subject) => ({ subject, container: container.name })));
      return { span, blocks: shares.length > 0 ? shares : describeWithoutLimit(setting) };
    }
  }
  return undefined;
}

function describeWithoutLimit(setting: RuntimeSetting): Line[] {
  if (setting.option.sets === 'percentage') return [];
  return [line`${code(getSettingLabel(setting))} is ${display('memory', getSettingSize(setting) ?? 0n)}.`];
}

/** Warns that a memory volume cannot reach its `sizeLimit`, because its writers would be OOMKilled first. */
export function describeUnreachableSizeLimit(subjects: readonly Subject[], { name, sizeLimit }: MemoryVolume): Line[] {
  const maximums = subjects.flatMap(({ prediction: { admission } }) => {
    const volume = admission?.pod.memoryVolumes.find((candidate) => candidate.name === name);
    return (admission && volume && computeVolumeCeiling(admission.pod, volume)) ?? [];
  });
  const maximum = maximums.find((nanos) => nanos <= (sizeLimit.quantity?.nanos ?? 0n));
  if (maximum === undefined) return [];
  const reason = `its files count against the memory limit, so the container that writes them is OOMKilled at ${display('memory', maximum)}`;
  return [line`The volume ${strong('cannot reach this size')}: ${reason}.`];
}
