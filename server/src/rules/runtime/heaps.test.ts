import { expect, test } from 'vitest';
import { check, Fixture, MAIN } from '../../../../test/support/fixture';
import { blockPod, documents, quota, range } from '../../../../test/support/manifests';

const LIMIT = 'resources: { limits: { cpu: 1, memory: 512Mi } }';
const over = (word) => `«warning heap-exceeds-limit|${word}»`;
const near = (word) => `«information heap-exceeds-limit|${word}»`;
const refused = (word) => `«warning invalid-runtime-size|${word}»`;
const env = (variables) => [
  'env:',
  ...Object.entries(variables).flatMap(([name, value]) => [`  - name: ${name}`, `    value: ${value}`]),
];
const started = (variables, ...lines) => blockPod(...env(variables), ...lines, LIMIT);

test.each([
  ['JAVA_TOOL_OPTIONS', `-Xss1m ${over('-Xmx2g')}`, '-Xss1m -Xmx384m'],
  ['JDK_JAVA_OPTIONS', `"-Xms1g ${over('-Xmx1G')} -Dx=y"`, '"-Xms384m -Xmx384m -Dx=y"'],
  ['KAFKA_HEAP_OPTS', `'${over('-Xmx512m')}'`, "'-Xmx384m'"],
  ['JAVA_OPTS', `${over('-Xmx4g')} -Xmn2g`, '-Xmx384m -Xmn192m'],
  ['ES_JAVA_OPTS', near('-Xmx500m'), '-Xmx384m'],
  ['JAVA_OPTS', over('-XX:MaxHeapSize=1g'), '-XX:MaxHeapSize=384m'],
  ['JAVA_OPTS', over('-Xms1g'), '-Xms384m'],
  ['JAVA_OPTS', over('-XX:MaxRAMPercentage=100'), '-XX:MaxRAMPercentage=75.0'],
  ['JAVA_OPTS', near('-XX:MaxRAMPercentage=95.0'), '-XX:MaxRAMPercentage=75.0'],
  ['JAVA_OPTS', over('-XX:MaxRAMFraction=1'), '-XX:MaxRAMFraction=2'],
  ['NODE_OPTIONS', over('--max_old_space_size=4096'), '--max_old_space_size=384'],
  ['GOMEMLIMIT', over('2GiB'), '448MiB'],
  ['GOMEMLIMIT', `"${over('536870912')}"`, '"448MiB"'],
  ['DOTNET_GCHeapHardLimit', over('C8000000'), '"0x18000000"'],
  ['DOTNET_GCHeapHardLimitPercent', `"${over('75')}"`, '"0x4B"'],
  ['REDIS_ARGS', `--maxmemory ${over('1gb')}`, '--maxmemory 384mb'],
])('%s: %s is lowered to %s', (name, value, lowered) => {
  const fixed = check(started({ [name]: value })).apply('Lower the')[MAIN];
  expect(fixed).toBe(started({ [name]: lowered }));
  check(fixed);
});

test.each([
  [{ JAVA_OPTS: '-Xmx400m' }],
  [{ JAVA_OPTS: '-Xmx2g -Xmx300m' }],
  [{ JAVA_OPTS: '-Xmx300m -XX:MaxRAMPercentage=100' }],
  [{ JAVA_TOOL_OPTIONS: '-Xmx2g', JDK_JAVA_OPTIONS: '-Xmx300m' }],
  [{ JAVA_OPTS: '-Xmx2g', CATALINA_OPTS: '-Xmx300m' }],
  [{ JAVA_OPTS: '-Xms300m -Xmx300m', MAVEN_OPTS: '-Xmx64m' }],
  [{ A: 'b' }, 'command: [sh, -c, "java -Xmx64m -jar a.jar && java -Xms300m -jar b.jar"]'],
  [{ A: 'b' }, `command: [sh, -c, 'java -Xmx300"m" -jar a.jar']`],
  [{ NODE_OPTIONS: '--max-old-space-size=4096 --max-old-space-size-percentage=50' }],
  [{ _JAVA_OPTIONS: '-Xmx300m' }, 'command: [java, -Xmx2g, -jar, app.jar]'],
  [{ JAVA_OPTS: '-Xmx2g' }, 'command: [/usr/bin/java, -jar, app.jar]'],
  [{ JAVA_OPTS: '-Xmx2g' }, 'command: [sh, -c, "exec java $JAVA_OPTS -Xmx300m -jar app.jar"]'],
  [{ JAVA_TOOL_OPTIONS: '-Xmx2g' }, 'args: ["-Xmx$(HEAP)"]'],
  [{ JAVA_OPTS: '-Xmx${HEAP}m' }],
  [{ NOTE: 'use -Xmx2g' }],
  [{ A: 'b' }, 'command: [java, -jar, launcher.jar, -Xmx2g]'],
  [{ A: 'b' }, 'args: [--conf, spark.executor.extraJavaOptions=-Xmx2g]'],
  [{ A: 'b' }, 'command: [node, server.js, --max-old-space-size=4096]'],
  [{ NODE_OPTIONS: '--max-old-space-size=4096' }, 'command: [node, --max-old-space-size=256, server.js]'],
  [{ GOMEMLIMIT: '"off"' }],
  [{ GOMEMLIMIT: '480MiB' }],
  [{ DOTNET_GCHeapHardLimit: 'C800000', DOTNET_GCHeapHardLimitPercent: '"75"' }],
  [{ A: 'b' }, 'command: [redis-server, --maxmemory, "0"]'],
  [{ A: 'b' }, 'command: [dragonfly, --maxmemory, 1.5GiB]'],
])('%j %s is quiet', (variables, ...lines) => {
  check(started(variables, ...lines));
});

test('a variable from elsewhere may replace what is written', () => {
  const from = ['  - name: JAVA_OPTS', '    valueFrom: { configMapKeyRef: { name: a, key: b } }'];
  check(blockPod(...env({ JAVA_TOOL_OPTIONS: '-Xmx2g' }), ...from, LIMIT));
  check(blockPod(...env({ _JAVA_OPTIONS: over('-Xmx2g') }), ...from, LIMIT));
});

test('of variables that may each be for a process of its own, the largest heap counts', () => {
  const secret = ['  - name: EXTRA_JAVA_OPTS', '    valueFrom: { secretKeyRef: { name: a, key: b } }'];
  check(blockPod(...env({ ES_JAVA_OPTS: over('-Xmx2g'), CLI_JAVA_OPTS: '-Xmx64m' }), ...secret, LIMIT));
});

test('a flag may take its size from a variable', () => {
  const fixture = check(started({ HEAP: '"2048"' }, `args: ["${over('-Xmx$(HEAP)m')}"]`));
  expect(fixture.message('heap-exceeds-limit')).toContain('-Xmx2048m sets a heap of 2Gi');
  expect(fixture.fixTitles()).toEqual([expect.stringContaining('Raise')]);
});

test("a shell's variables do not hide the flags beside them, and stay", () => {
  const line = (flag) => ['command:', '  - sh', '  - -c', '  - |', `    exec java \${EXTRA} ${flag} -jar $(APP)`];
  const fixture = check(blockPod(...line(over('-Xmx2g')), LIMIT));
  expect(fixture.apply('Lower')[MAIN]).toBe(blockPod(...line('-Xmx384m'), LIMIT));
  check(blockPod('args: ["{{ if .big }} -Xmx2g {{ end }}"]', LIMIT));
});

test('a variable counts where the command names it', () => {
  check(started({ HEAP: over('-Xmx2g') }, 'command: [java, -Xmx300m, $(HEAP), -jar, app.jar]'));
});

test('in a script, the word alone is marked and changed', () => {
  const script = (flag) =>
    blockPod(
      'command:',
      '  - sh',
      '  - -c',
      '  - | # start',
      '    # was -Xmx4g',
      `    exec java ${flag} \\`,
      '      -jar app.jar',
      LIMIT,
    ).replaceAll('\n', '\r\n');
  expect(check(script(over('-Xmx2g'))).apply('Lower')[MAIN]).toBe(script('-Xmx384m'));
});

test('the JVM ignores a percentage of a small limit', () => {
  check(started({ JAVA_OPTS: '-XX:MaxRAMPercentage=100' }).replace('512Mi', '200Mi'));
});

test('the limit is raised with an equal request, and where a default or the pod sets it', () => {
  const heap = env({ JAVA_OPTS: over('-Xmx1g') });
  const equal = check(blockPod(...heap, 'resources: { requests: { memory: 1Gi }, limits: { memory: 1Gi } }'));
  expect(equal.message('heap-exceeds-limit')).toBe(
    '-Xmx1g sets a heap of 1Gi, which is equal to the memory limit of 1Gi. The container will be OOMKilled before the heap reaches that size.',
  );
  expect(equal.apply('Raise the memory request and limit to 1.5Gi')[MAIN].match(/1\.5Gi/g)).toHaveLength(2);
  const defaulted = check(documents(range('default: { memory: 256Mi }'), blockPod(...heap)));
  expect(defaulted.apply('Raise')[MAIN]).toContain('default: { memory: 256Mi }');
  check(`${blockPod(...heap)}  resources: { limits: { memory: 1Gi } }\n`);
});

test('no fix sets a limit below a heap', () => {
  const withHeap = (resources, ...policy) =>
    new Fixture(documents(...policy, blockPod(...env({ JAVA_OPTS: '-Xmx1g' }), `resources: { ${resources} }`)), {
      'heap-exceeds-limit': 'off',
    });
  expect(withHeap('requests: { cpu: 1, memory: 128Mi }').fixTitles()).toEqual([
    'Add a memory limit to app: memory 1.5Gi',
  ]);
  expect(withHeap('requests: { cpu: 1, memory: 128Mi }', quota('limits.memory: 1Gi')).fixTitles()).not.toContainEqual(
    expect.stringMatching(/: memory (?:256Mi|1Gi)/),
  );
  expect(withHeap('limits: { cpu: 1, memory: 2Gi }', range('max: { memory: 512Mi }')).fixTitles()).toEqual([]);
  expect(withHeap('limits: { cpu: 1, memory: 4Gi }', range('max: { memory: 2Gi }')).fixTitles()).toHaveLength(1);
  const burstable = withHeap('requests: { cpu: 1, memory: 128Mi }, limits: { cpu: 1, memory: 4Gi }');
  const at = burstable.positionOf('resources');
  expect(burstable.actions(MAIN, { start: at, end: at }).map(({ title }) => title)).toContain(
    'Make this pod Guaranteed by lowering its limits to 1 CPU and 1.5Gi',
  );
});

test.each([
  ['JAVA_OPTS', '-Xmx300Mi', '-Xmx300m'],
  ['JAVA_OPTS', '-Xmx300MB', '-Xmx300m'],
  ['JAVA_OPTS', '-Xmx0.25g', '-Xmx256m'],
  ['JAVA_OPTS', '-Xmx300', '-Xmx300m'],
  ['JAVA_OPTS', '-Xss512Ki', '-Xss512k'],
  ['JAVA_OPTS', '-XX:MaxMetaspaceSize=1Gi', '-XX:MaxMetaspaceSize=1g'],
  ['JAVA_OPTS', '-XX:MaxRAMPercentage=75%', '-XX:MaxRAMPercentage=75.0'],
  ['NODE_OPTIONS', '--max-old-space-size=256Mi', '--max-old-space-size=256'],
  ['GOMEMLIMIT', '400Mi', '400MiB'],
  ['GOMEMLIMIT', '0.25GiB', '256MiB'],
  ['DOTNET_GCHeapHardLimit', '256Mi', '"0x10000000"'],
])('%s: %s becomes %s', (name, value, meant) => {
  expect(check(started({ [name]: refused(value) })).apply('Change to')[MAIN]).toBe(started({ [name]: meant }));
});

test('what stops a program is marked where no size can be guessed, and where it is overridden', () => {
  expect(check(started({ JAVA_OPTS: refused('-XX:MaxRAMPercentage=150') })).fixTitles()).toEqual([]);
  check(started({ JAVA_OPTS: `${refused('-Xmx1Gi')} -Xmx300m` }));
  check(started({ JAVA_OPTS: `${refused('-Xms400m')} -Xmx300m` }));
  check(started({ JAVA_OPTS: refused('-Xms512') }));
  check(started({ JAVA_OPTS: '-Xmx256 -Xmx256m' }));
  check(started({ FLAGS: `${refused('-Xms64m')} -Xmx256m` }, 'command: [java, $(FLAGS), -jar, app.jar]'));
  expect(check(started({ JAVA_OPTS: refused('-Xss512') })).fixTitles()).toEqual(['Change to -Xss512k']);
  check(blockPod(`command: [node, --max-old-space-size, "${refused(256)}"]`, LIMIT));
  check(blockPod(`command: [redis-server, ${refused('--maxmemory=2gb')}]`, LIMIT));
  check(blockPod('image: redis:8', `args: [--maxmemory, ${refused('256Mi')}]`, LIMIT));
});
