import { uniqueBy } from '../../base/collections';
import { findEffectiveSetting } from '../../kubernetes/heaps/heap';
import { getSettingLabel, getSettingSize, type RuntimeSetting } from '../../kubernetes/heaps/settings';
import { getContainers } from '../../kubernetes/objects/objects';
import { MEBI, roundUp, tryParseQuantity } from '../../kubernetes/quantity';
import { pod, resources, toExample } from '../examples';
import { correctionFix, unsafeFix } from '../fix';
import type { Finding, Rule } from '../rule';
import { formatSetting, getSettingPlace, rewriteSizes } from './rewrite';

export const invalidRuntimeSize: Rule = {
  id: 'invalid-runtime-size',
  severity: 'warning',
  summary: 'A size is written in a way that stops the program at start.',
  reason:
    "Each runtime has units of its own, and none takes Kubernetes': the JVM wants 512m, Node 512, Go 512MiB, .NET 0x20000000 and Redis 512mb. Nor does the JVM start with -Xms above -Xmx. Kubernetes accepts the pod, which then crashes again and again.",
  example: toExample(
    pod(['env: [{ name: GOMEMLIMIT, value: «400Mi→400MiB» }]', ...resources('limits: { cpu: 1, memory: 512Mi }')]),
  ),
  *checkDocument({ objects, parts }) {
    for (const { settings } of [...objects, ...parts].flatMap(getContainers)) {
      if (settings.length === 0) continue;
      const rejected = settings.filter(
        (flag) => flag.value !== undefined && getSettingSize(flag) === undefined && !isHarmless(flag, settings),
      );
      // A variable's flags appear again wherever the variable is referred to, so each is reported once.
      yield* uniqueBy(rejected, ({ word }) => `${word.field.origin.path.join()} ${word.start}`).map(describeRejected);
      yield* checkInitialSize(settings);
    }
  },
};

/** A size that is merely too small does no harm if another flag overrides it. */
function isHarmless(setting: RuntimeSetting, settings: readonly RuntimeSetting[]): boolean {
  const { option, prefix, value = '' } = setting;
  const sameOption = settings.filter(
    (flag) => flag.option === option && (option.sets !== 'other' || flag.prefix === prefix),
  );
  return option.notation.isTooSmall?.(value) === true && findEffectiveSetting(sameOption, option.sets) !== setting;
}

function describeRejected(setting: RuntimeSetting): Finding {
  const { runtime, option, word } = setting;
  const start = { ...getSettingPlace(setting), key: setting.prefix };
  const stops = `${runtime.name} does not start with ${getSettingLabel(setting)}`;
  if (word.isJoined)
    return {
      ...start,
      message: `${stops} and the words after it in one argument. No shell splits them: give each flag an item of its own.`,
    };
  const meant = guessIntendedSize(setting);
  const advice = meant === undefined ? '' : ` Did you mean ${formatSetting(setting, meant)}?`;
  const cause =
    /^\d+$/.test(setting.value ?? '') && meant ? 'that is a number of bytes' : `it takes ${option.notation.takes}`;
  return {
    ...start,
    message: `${stops}: ${cause}.${advice}`,
    fixes: () =>
      meant === undefined
        ? []
        : [correctionFix(`Change to ${formatSetting(setting, meant)}`, false, ...rewriteSizes([[setting, meant]]))],
  };
}

/** Guesses the size that was meant. People who size a heap mean powers of two, and mostly MiB if they give no unit. */
function guessIntendedSize({ value = '', option: { notation } }: RuntimeSetting): bigint | undefined {
  const [, number = '', letter] = /^=?([\d.]+)(?:([kmgt])i?b?|%)?$/i.exec(value) ?? [];
  const isShare = notation.isShare === true;
  const quantity = tryParseQuantity(
    isShare ? number : `${number}${letter?.toUpperCase() ?? notation.usualUnit ?? 'M'}i`,
  );
  if (!number || !quantity?.nanos || (!letter && !isShare && /[.%]/.test(value))) return undefined;
  const { nanos } = isShare || quantity.nanos < MEBI ? quantity : roundUp(quantity, MEBI);
  // The guess is offered only if the runtime's notation can express it exactly.
  return notation.parse(notation.spell(nanos)) === nanos ? nanos : undefined;
}

function* checkInitialSize(settings: readonly RuntimeSetting[]): Generator<Finding> {
  const initial = findEffectiveSetting(settings, 'initial');
  // Another source with the same precedence may be meant for another process.
  const maximum = findEffectiveSetting(
    settings.filter(
      ({ runtime, rank, source }) =>
        runtime === initial?.runtime && (rank !== initial.rank || source === initial.source),
    ),
    'maximum',
  );
  const maxSize = maximum && getSettingSize(maximum);
  if (!initial || !maxSize || (getSettingSize(initial) ?? 0n) <= maxSize) return;
  yield {
    ...getSettingPlace(initial),
    message: `${initial.runtime.name} does not start with ${getSettingLabel(initial)}, which is above ${getSettingLabel(maximum)}.`,
    related: [{ ...getSettingPlace(maximum), message: 'The maximum is set here.' }],
    fixes: () => [unsafeFix(`Change to ${formatSetting(initial, maxSize)}`, ...rewriteSizes([[initial, maxSize]]))],
  };
}
