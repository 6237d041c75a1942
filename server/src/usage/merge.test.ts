import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { usageFile } from '../../../test/support/usage';
import { finish } from '../base/task';
import { MEBI } from '../kubernetes/quantity';
import { HOUR_MS } from './measurement';
import { mergeMeasurements } from './merge';
import { formatUsageFile, readUsageFile } from './usage-file';

const SAVED_AT = Date.parse('2026-12-28T09:00:00Z');
const WEEK = `hours: 168, pods: 2,
  cpu: { typical: 100m, p95: 400m, peak: 900m, throttled: 30, limit: 900m, days: 100m 400m 100m 100m 100m 100m 100m },
  memory: { typical: 200Mi, peak: 500Mi, kills: 1, limit: 512Mi, days: 200Mi 500Mi 200Mi 200Mi 200Mi 200Mi 200Mi }`;
const repeat = (figure, count) => Array(count).fill(figure).join(' ');
const quiet = (hours, days = Math.ceil(hours / 24)) => `hours: ${hours}, pods: 1,
  cpu: { typical: 40m, p95: 50m, peak: 60m, throttled: 0, days: ${repeat('50m', days)} },
  memory: { typical: 90Mi, peak: 100Mi, kills: 0, days: ${repeat('100Mi', days)} }`;

const read = (text) => finish(readUsageFile(text));
const write = (measurements) => formatUsageFile({ context: 'prod', measurements, unknownKeys: {} });

/** A reading that ends `hoursLater` after the first one, and has no gaps. */
function reading(figures, hoursLater = 0, { source = 'prometheus', key = 'Deployment/web/app', ...more } = {}) {
  const [one] = read(usageFile({ [key]: figures.replaceAll('\n', ' ') }, { source })).measurements;
  const date = new Date(SAVED_AT + hoursLater * HOUR_MS).toISOString();
  return { ...one, date, coverage: { hours: source === 'prometheus' ? one.hours : 0 }, ...more };
}

/** The saved entry after each reading has been merged into the file, and the file has been read again. */
function saveInTurn(...readings) {
  const text = readings.reduce(
    (saved, next) => write(mergeMeasurements(read(saved).measurements, [next]).all),
    write([]),
  );
  const { source, containers } = parseAllDocuments(text)[1].toJS();
  return { source, ...Object.values(containers)[0] };
}

test('a short reading adds its days to the saved week, whose peaks, throttling and kill stay', () => {
  expect(saveInTurn(reading(WEEK), reading(quiet(26), 24))).toMatchObject({
    hours: 192,
    pods: 2,
    cpu: { typical: '100m', p95: '400m', peak: '900m', throttled: 30, limit: '900m' },
    memory: { peak: '500Mi', kills: 1, limit: '512Mi', days: '200Mi 500Mi 200Mi 200Mi 200Mi 200Mi 200Mi 100Mi' },
  });
});

test('the entries of a version 1 file merge in the same way', () => {
  const saved = read(readFileSync('test/support/usage-version-1.txt', 'utf8')).measurements;
  const { all, kept } = mergeMeasurements(saved, [reading(quiet(26), 48)]);
  expect(kept).toEqual(saved.toSpliced(1, 1));
  expect(all[1].memory).toMatchObject({ peak: 300n * MEBI, kills: 1, limit: 512n * MEBI });
  expect(write(all)).toContain('days: 300Mi 210Mi 210Mi 100Mi 100Mi');
});

test('a saved entry without days keeps its figures through several short readings', () => {
  const saved = reading('hours: 168, cpu: { p95: 400m }, memory: { peak: 500Mi, kills: 0 }');
  expect(saveInTurn(saved, reading(quiet(26), 1), reading(quiet(26), 2), reading(quiet(50), 3))).toMatchObject({
    cpu: { p95: '400m' },
    memory: { peak: '500Mi' },
  });
});

test('a reading replaces the days that it covers completely, and a kill stays', () => {
  const { cpu, memory } = saveInTurn(reading(WEEK), reading(quiet(192), 1));
  expect(cpu).toEqual({ typical: '40m', p95: '50m', peak: '60m', throttled: 0, days: repeat('50m', 8) });
  expect(memory).toMatchObject({ peak: '100Mi', kills: 1, limit: '512Mi', days: repeat('100Mi', 8) });
});

test('repeating a reading changes nothing, and the order of two readings loses nothing', () => {
  const [week, day] = [reading(WEEK), reading(quiet(26), 24)];
  expect(saveInTurn(week, day, day, day)).toEqual(saveInTurn(week, day));
  expect(saveInTurn(day, week).memory).toMatchObject({ peak: '500Mi', kills: 1, limit: '512Mi' });
});

test('figures expire after 90 days, but only once a newer week has been measured', () => {
  const weekly = Array.from({ length: 13 }, (_, index) => reading(quiet(192), (index + 1) * 168));
  expect(saveInTurn(reading(WEEK), ...weekly.slice(0, 11)).memory).toMatchObject({ peak: '500Mi', kills: 1 });
  const { hours, cpu, memory } = saveInTurn(reading(WEEK), ...weekly);
  expect(cpu).toMatchObject({ p95: '50m', peak: '60m', throttled: 0 });
  expect(memory).toEqual({ typical: '90Mi', peak: '100Mi', kills: 0, days: repeat('100Mi', 90) });
  expect(hours).toBe(90 * 24);
  const late = [reading(quiet(26), 200 * 24), reading(quiet(26), 201 * 24)];
  expect(saveInTurn(reading(WEEK), ...late).memory).toMatchObject({ peak: '500Mi', kills: 1 });
});

test('short readings add up to a day, and the same runs of a CronJob are not counted twice', () => {
  expect(saveInTurn(reading(quiet(12)), reading(quiet(12), 6)).hours).toBe(18);
  expect(saveInTurn(reading(quiet(12)), reading(quiet(12), 12)).hours).toBe(24);
  const runs = (days, hoursLater) =>
    reading(`hours: 1, runs: 2, memory: { peak: 1Gi, days: ${days} }`, hoursLater, {
      key: 'CronJob/report/app',
      coverage: {},
    });
  expect(saveInTurn(runs('1Gi 1Gi', 0), runs('1Gi 1Gi', 3)).runs).toBe(2);
  expect(saveInTurn(runs('1Gi 1Gi', 0), runs('1Gi 1Gi', 24)).runs).toBe(3);
});

test('what a new reading lacks is kept, and marked so that no limit is lowered', () => {
  expect(saveInTurn(reading(WEEK), reading('hours: 24, cpu: { p95: 1, days: "1" }', 24))).toMatchObject({
    cpu: { p95: '1' },
    memory: { peak: '500Mi', kills: 1, lacks: 'latest-hour' },
  });
  const blind = reading(quiet(26).replace('kills: 0,', ''), 24);
  expect(saveInTurn(reading(WEEK), blind).memory).toMatchObject({ kills: 1, limit: '512Mi', lacks: 'latest-kills' });
  expect(saveInTurn(reading(quiet(168)), blind).memory.kills).toBeUndefined();
  expect(saveInTurn(reading(WEEK), blind, reading(quiet(26), 25)).memory.lacks).toBeUndefined();
});

test('a few hours of one resource do not borrow the week of the other', () => {
  const { cpu, memory } = saveInTurn(reading('hours: 168, cpu: { p95: 400m }'), reading(quiet(3), 3));
  expect([cpu.p95, memory]).toEqual(['400m', undefined]);
});

test("the cluster's VPA stays known until a reading has listed the VPAs", () => {
  const saved = reading(quiet(168).replace('p95', 'setBy: VerticalPodAutoscaler web, p95'));
  expect(saveInTurn(saved, reading(quiet(168), 1)).cpu.setBy).toBe('VerticalPodAutoscaler web');
  const listed = reading(quiet(168), 1, { coverage: { hasVerticalAutoscalers: true } });
  expect(saveInTurn(saved, listed).cpu.setBy).toBeUndefined();
});

test.each([
  ['vpa', 29, 'prometheus'],
  ['vpa', 30, 'vpa'],
  ['krr', 0, 'krr'],
  ['krr', -1, 'prometheus'],
])(
  'a recommendation from %s, %d days later, gives the source %s and erases no peak or kill',
  (source, days, expected) => {
    const advice = reading('cpu: { recommended: 50m }, memory: { recommended: 128Mi }', days * 24, { source });
    expect(saveInTurn(reading(WEEK), advice)).toMatchObject({
      source: expected,
      cpu: { p95: '400m', throttled: 30 },
      memory: { peak: '500Mi', kills: 1, limit: '512Mi' },
    });
  },
);

test('a recommendation stays until Prometheus has a week, and a brief reading still proves a kill or a peak', () => {
  const advice = reading('cpu: { recommended: 300m }, memory: { recommended: 400Mi }', 0, { source: 'krr' });
  expect(saveInTurn(advice, reading(quiet(26), 1)).memory.recommended).toBe('400Mi');
  expect(saveInTurn(advice, reading(quiet(168), 1)).memory.recommended).toBeUndefined();
  expect(saveInTurn(advice, reading('hours: 2, memory: { peak: 300Mi, kills: 1, limit: 512Mi }', 1))).toMatchObject({
    source: 'krr',
    memory: { recommended: '400Mi', kills: 1, limit: '512Mi' },
  });
  const sample = (memory) => reading(`memory: { sample: ${memory} }`, 1, { source: 'metrics-api' });
  expect(saveInTurn(reading(WEEK), sample('300Mi'))).toEqual(saveInTurn(reading(WEEK)));
  expect(saveInTurn(reading(WEEK), sample('700Mi')).memory.peak).toBe('700Mi');
});

test('the figures of another cluster of a shared store are replaced, not merged', () => {
  const [east, west] = ['east', 'west'].map((site) => ({ labels: { site } }));
  expect(saveInTurn(reading(WEEK, 0, east), reading(quiet(26), 1, west)).memory).toMatchObject({
    peak: '100Mi',
    kills: 0,
  });
  expect(saveInTurn(reading(WEEK, 0, east), reading(quiet(26), 1, east)).memory.kills).toBe(1);
});

test('whenever one history is measured, and through whatever window, the highest peak that was seen stays', () => {
  const hourlyPeaks = fc.array(fc.integer({ min: 1, max: 9999 }), { minLength: 700, maxLength: 700 });
  const windows = fc.array(fc.tuple(fc.integer({ min: 0, max: 100 }), fc.integer({ min: 1, max: 192 })), {
    minLength: 2,
    maxLength: 5,
  });
  const keepsPeak = (peaks, all) => {
    let [end, highest] = [192, 0];
    const readings = all.map(([wait, hours]) => {
      end += wait;
      const seen = peaks.slice(end - hours, end).reverse();
      const days = Array.from({ length: Math.ceil(hours / 24) }, (_, age) =>
        Math.max(...seen.slice(age * 24, age * 24 + 24)),
      );
      highest = Math.max(highest, ...days);
      return reading(
        `hours: ${hours}, memory: { peak: ${Math.max(...days)}Mi, days: ${days.reverse().join('Mi ')}Mi }`,
        end,
      );
    });
    return (
      readings.reduce((saved, next) => mergeMeasurements(saved, [next]).all, [])[0].memory.peak ===
      BigInt(highest) * MEBI
    );
  };
  fc.assert(fc.property(hourlyPeaks, windows, keepsPeak), { seed: 1, numRuns: 300, endOnFailure: true });
});
