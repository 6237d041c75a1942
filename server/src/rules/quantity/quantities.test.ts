import { expect, test } from 'vitest';
import { check, Fixture, MAIN } from '../../../../test/support/fixture';
import { blockPod, claim, object, pod, quota, range } from '../../../../test/support/manifests';

const limited = (entry) => blockPod('resources:', '  limits:', `    ${entry}`);

test.each([
  ['memory', '1GB', ['1Gi', '1G']],
  ['memory', '1GiB', ['1Gi']],
  ['memory', '128mi', ['128Mi']],
  ['memory', '1 Gi', ['1Gi']],
  ['memory', '2g', ['2Gi', '2G']],
  ['cpu', '0,5', ['0.5']],
  ['cpu', '2 cores', ['2']],
  ['cpu', '50%', ['500m']],
  ['cpu', 'lots', []],
  ['cpu', 'true', []],
])('%s: %s is invalid, and may mean %j', (key, text, meant) => {
  const fixture = check(limited(`${key}: «error invalid-quantity|${text}»`));
  expect(fixture.fixTitles()).toEqual(meant.map((one) => `Change to ${one}`));
});

test.each([
  ['memory', '512m', 'suspicious-unit', '512Mi'],
  ['memory', '128', 'suspicious-unit', '128Mi'],
  ['memory', '2', 'suspicious-unit', '2Gi'],
  ['cpu', '250M', 'suspicious-unit', '250m'],
  ['cpu', '100Mi', 'suspicious-unit', '100m'],
  ['cpu', '500', 'suspicious-unit', '500m'],
  ['memory', '1.1Gi', 'fractional-bytes', '1127Mi'],
  ['cpu', '0.0005', 'cpu-precision', '1m'],
  ['cpu', '010', 'octal-number', '10'],
  ['memory', 'Mi', 'empty-quantity', '256Mi'],
])('%s: %s gets %s, and is fixed as %s', (key, text, rule, meant) => {
  const fixture = check(limited(`${key}: «warning ${rule}|${text}» # why`));
  expect(fixture.after(fixture.actions()[0])[MAIN]).toBe(limited(`${key}: ${meant} # why`));
});

test('says what the value is, and the way out', () => {
  expect(check(limited('memory: «warning suspicious-unit|512m»')).message('suspicious-unit')).toBe(
    'memory: 512m is 0.512 bytes, because m means thousandths. Did you mean 512Mi?',
  );
});

test.each([
  'cpu: 0.5',
  'cpu: "010"',
  'cpu: 96',
  'cpu: 128000m',
  'cpu: 128000000u',
  'cpu: 128',
  'memory: 134217728',
  'memory: 129e6',
  'memory: 1.5Gi',
  'memory: 0',
  'nvidia.com/gpu: 2',
])('%s is fine', (entry) => {
  check(limited(entry));
});

test.each(['{{ .Values.cpu }}', '"{{ .Values.cpu }}"', '${CPU}', '$(CPU)', '${CPU:-1}m'])(
  '%s is unknown, not an error',
  (text) => {
    check(blockPod('resources:', '  requests:', '    cpu: 2', '  limits:', `    cpu: ${text}`));
  },
);

test('an empty value is marked on its key', () => {
  check(limited('«warning empty-quantity|memory»:'));
});

test('what rests on an empty value is no error, since kubectl apply drops it', () => {
  check(
    blockPod(
      'resources:',
      '  requests: { cpu: «warning request-exceeds-limit|1» }',
      '  limits:',
      '    «warning empty-quantity|cpu»:',
    ),
  );
});

test('a negative value is rejected', () => {
  check(limited('cpu: «error negative-quantity|-1»'));
});

test('M against Mi is a hint, and keeps the quotes when converted', () => {
  expect(check(limited("memory: «hint decimal-memory-unit|'512M'»")).apply('Convert to 512Mi')[MAIN]).toBe(
    limited("memory: '512Mi'"),
  );
});

test('unit typos are caught in policy, classes and claims', () => {
  check(range('default: { memory: «warning suspicious-unit|512m» }'));
  check(quota('requests.memory: «error invalid-quantity|8GB», limits.cpu: 500'));
  check(
    object('node.k8s.io/v1', 'RuntimeClass', 'kata', 'overhead: { podFixed: { cpu: «warning suspicious-unit|250M» } }'),
  );
  check(claim('«warning suspicious-unit|10»'));
});

test('a request above its limit can be fixed from either side', () => {
  const fixture = check(pod('requests: { cpu: «error request-exceeds-limit|2» }, limits: { cpu: 500m }'));
  expect(fixture.fixTitles()).toEqual(['Raise the CPU limit to 2', 'Lower the CPU request to 500m']);
  expect(fixture.diagnostics()[0].related).toHaveLength(1);
});

test('a correction is offered though it reveals an error, after any that does not', () => {
  const titles = (resources) => new Fixture(pod(resources), { 'missing-request': 'off' }).fixTitles();
  expect(titles('requests: { memory: 512m }, limits: { memory: 256Mi }')).toEqual(['Change to 512Mi']);
  expect(titles('requests: { memory: 1Gi }, limits: { memory: 1GB }')).toEqual(['Change to 1Gi', 'Change to 1G']);
  expect(titles('requests: { cpu: "0,5", memory: 1GB }, limits: { cpu: 250m, memory: 512Mi }')).toEqual([
    'Change to 0.5',
    'Change to 1Gi',
    'Change to 1G',
  ]);
});

test('a fix that would cause an error is not offered', () => {
  const fixture = check(pod('requests: { memory: «hint decimal-memory-unit|1G» }, limits: { memory: 1000Mi }'));
  expect(fixture.fixTitles()).toEqual([]);
});

test('a decimal comma in a flow map is one value', () => {
  const fixture = check(pod('requests: { cpu: «error invalid-quantity|0,5», memory: «error invalid-quantity|1,5Gi» }'));
  expect(fixture.fixedAll((_, { safe }) => safe)).toBe(pod('requests: { cpu: 0.5, memory: 1.5Gi }'));
});

test('a typo on both sides is fixed on both', () => {
  const slip = '{ memory: «warning suspicious-unit|512m» }';
  expect(check(pod(`requests: ${slip}, limits: ${slip}`)).apply('Change to 512Mi, and')[MAIN]).toBe(
    pod('requests: { memory: 512Mi }, limits: { memory: 512Mi }'),
  );
});

test('only safe fixes are applied together', () => {
  const fixture = check(
    pod('requests: { cpu: «warning suspicious-unit|500» }, limits: { memory: «error invalid-quantity|1GiB» }'),
  );
  expect(fixture.fixedAll((_, { safe }) => safe)).toBe(pod('requests: { cpu: 500 }, limits: { memory: 1Gi }'));
});
