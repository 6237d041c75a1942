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
  summary: 'A heap or memory setting has a format that prevents the program from starting.',
  reason:
    'No runtime accepts Kubernetes units. The same size is 512m for the JVM, 512 for Node.js, 512MiB for Go, 0x20000000 for .NET and 512mb for Redis. The JVM also fails if -Xms is above -Xmx. Kubernetes accepts the pod, which then goes into CrashLoopBackOff.',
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
  const stops = `${runtime.name} will fail to start with ${getSettingLabel(setting)}`;
  if (word.isJoined)
    return {
      ...start,
      message: `${stops}, because the flags after it are in the same argument. No shell splits the argument, so put each flag in its own list item.`,
    };
  const meant = guessIntendedSize(setting);
  const advice = meant === undefined ? '' : ` Did you mean ${formatSetting(setting, meant)}?`;
  const cause =
    /^\d+$/.test(setting.value ?? '') && meant
      ? 'a number without a unit means bytes'
      : `the setting needs ${option.notation.takes}`;
  return {
    ...start,
    message: `${stops}, because ${cause}.${advice}`,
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
    message: `${initial.runtime.name} will fail to start, because ${getSettingLabel(initial)} is above ${getSettingLabel(maximum)}.`,
    related: [{ ...getSettingPlace(maximum), message: 'The maximum is set here.' }],
    fixes: () => [unsafeFix(`Change to ${formatSetting(initial, maxSize)}`, ...rewriteSizes([[initial, maxSize]]))],
  };
}
