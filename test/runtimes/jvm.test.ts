import { test } from 'vitest';
import { requireProgram } from '../support/programs.mjs';
import { expectLowered, expectMended, expectSameHeap, expectSameVerdict } from './agreement';
import { script, useImage } from './container';

const jvm = useImage({
  name: 'app',
  entrypoint: ['java'],
  defaultArgs: ['-jar', 'app.jar'],
  alignment: 2 * 2 ** 20,
  build(compile) {
    const [java, javac, jar] = ['java', 'javac', 'jar'].map((name) => requireProgram(name, "conda-forge's openjdk"));
    compile(javac, ['-d', '.', 'Sizes.java']);
    compile(jar, ['--create', '--file=app.jar', '--main-class=demo.Sizes', 'demo']);
    return { java: script(`exec '${java}' -XX:MaxRAM=$LIMIT -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "$@"`) };
  },
});

const options = (JAVA_TOOL_OPTIONS, rest = {}) => ({ env: { JAVA_TOOL_OPTIONS }, ...rest });
const java = (flags, env = {}) => ({ env, command: `java ${flags} -jar app.jar` });
const shell = (line, env = {}) => ({ env, command: ['sh', '-c', line] });

test.each([
  ...['256m', '256M', '262144k', '268435456', '1G', '0x10000000'].map((size) => options(`-Xmx${size}`)),
  ...['256Mi', '256mb', '0.25g', '256', '1m', '16m', '0', '=256m', '75%'].map((size) => options(`-Xmx${size}`)),
  ...['75', '75.0', '100', '0', '.5', '101', '75%'].map((share) => options(`-XX:MaxRAMPercentage=${share}`)),
  ...['2', '0', '1.5'].map((part) => options(`-XX:MaxRAMFraction=${part}`)),
  ...['-Xms64m', '-Xms0', '-Xms64Mi', '-Xms64', '-Xss512k', '-Xss512Ki', '-Xss512', '-Xmn32m', '-Xmn32Mi'].map((flag) =>
    options(flag),
  ),
  ...['MaxHeapSize=256Mi', 'MaxMetaspaceSize=128m', 'MaxMetaspaceSize=128', 'InitialRAMPercentage=50%'].map((flag) =>
    options(`-XX:${flag}`),
  ),
  ...['Metaspace', 'MaxDirectMemory', 'ReservedCodeCache'].map((area) => options(`-XX:${area}Size=128`)),
  options('-Xms256m -Xmx256m'),
  options('-Xms300m -Xmx256m'),
  options('-Xms300m -Xmx256m -Xmx400m'),
  options('-Xms300m -XX:MaxRAMPercentage=25'),
  options('-Xmx256Mi -Xmx256m'),
  options('-Xmx256 -Xmx256m'),
  java('-Xmx256m', { JAVA_TOOL_OPTIONS: '-Xms300m' }),
  java('-Xmx256m', { JAVA_TOOL_OPTIONS: '-Xmx256Mi' }),
  java('-Xmx256m', { JDK_JAVA_OPTIONS: '-Xmx256Mi' }),
  java('-Xmx256m', { _JAVA_OPTIONS: '-Xmx256Mi' }),
  java('-Xmx256m', { JAVA_OPTS: '-Xmx256Mi' }),
  java('$(JAVA_OPTS)', { JAVA_OPTS: '-Xmx256Mi' }),
  java('$(JAVA_OPTS)', { JAVA_OPTS: '-Xms64m -Xmx256m' }),
  shell('exec java $JAVA_OPTS -jar app.jar', { JAVA_OPTS: '-Xmx256Mi' }),
  { command: 'java -jar app.jar -Xmx256Mi' },
  { command: 'java -cp app.jar -Xmx256Mi demo.Sizes' },
  { args: '-Xmx256Mi -jar app.jar' },
])('%j is reported exactly if the JVM stops', (launch) => expectSameVerdict(jvm, launch));

test.each([
  ['-Xmx300Mi', '300Mi', 'heap'],
  ['-Xmx300MB', '300Mi', 'heap'],
  ['-Xmx0.25g', '256Mi', 'heap'],
  ['-Xmx300', '300Mi', 'heap'],
  ['-XX:MaxRAMPercentage=75%', '384Mi', 'heap'],
  ['-Xms300m -Xmx256m', '256Mi', 'InitialHeapSize'],
  // The JVM counts a stack in KiB.
  ['-Xss512Ki', '512', 'ThreadStackSize'],
  ['-Xss512', '512', 'ThreadStackSize'],
  ['-XX:MaxMetaspaceSize=1Gi', '1Gi', 'MaxMetaspaceSize'],
  ['-XX:MaxDirectMemorySize=64Mi', '64Mi', 'MaxDirectMemorySize'],
])('%s is mended to %s', (flags, meant, key) => expectMended(jvm, options(flags), meant, key));

test.each(['-Xms1g -Xmx2g', '-XX:MaxRAMPercentage=100'])('%s is lowered to 384Mi', (flags) =>
  expectLowered(jvm, options(flags), '384Mi'),
);

const [TOOL, JDK, LAST] = [
  { JAVA_TOOL_OPTIONS: '-Xmx200m' },
  { JDK_JAVA_OPTIONS: '-Xmx300m' },
  { _JAVA_OPTIONS: '-Xmx350m' },
];

test.each([
  { env: TOOL },
  { env: { ...JDK, ...TOOL } },
  java('-Xmx400m', { ...TOOL, ...JDK }),
  java('-Xmx400m', { ...LAST, ...TOOL, ...JDK }),
  java('-Xmx400m -XX:MaxHeapSize=300m'),
  java('-Dx=y', { JAVA_OPTS: '-Xmx400m' }),
  java('-Dx=y', { JAVA_OPTS: '-Xmx400m', ...TOOL }),
  java('-Xmx$(HEAP)m', { HEAP: '400' }),
  { command: ['java', '-Dx=y -Xmx400m', '-jar', 'app.jar'] },
  shell('exec java ${EXTRA} -Xmx300m -jar app.jar'),
  java('-Xmx300m $(HEAP)', { HEAP: '-Xmx400m' }),
  shell('exec java $JAVA_OPTS -jar app.jar', { JAVA_OPTS: '-Xms64m -Xmx400m', ...JDK }),
  shell('exec java $JAVA_OPTS -Xmx300m -jar app.jar', { JAVA_OPTS: '-Xmx400m' }),
  shell('exec java -jar app.jar', { JAVA_OPTS: '-Xmx400m' }),
  java('-XX:MaxRAMPercentage=90', TOOL),
  java('-Xmx300m -XX:MaxRAMPercentage=90'),
  java('-XX:MaxRAMPercentage=62.5', { JAVA_TOOL_OPTIONS: '-XX:MaxRAMPercentage=90' }),
  options('-XX:MaxRAMFraction=2'),
  options('-XX:MaxRAMPercentage=75 -XX:MaxRAMFraction=2'),
  ...['128Mi', '240Mi', '249Mi', '250Mi', '256Mi', '2Gi'].map((limit) => options('-XX:MaxRAMPercentage=80', { limit })),
  options('-XX:MaxRAMPercentage=10'),
  options('-XX:MaxRAMPercentage=25', { limit: '256Mi' }),
  options('-Xms400m'),
  options('-Xms400m -XX:MaxRAMPercentage=50'),
  options('-Xms64m -XX:MaxRAMPercentage=50'),
  { command: 'java -jar app.jar -Xmx400m' },
  { command: 'java -jar -Xmx400m app.jar' },
  { command: 'java -Xmx300m', args: '-jar app.jar -Xmx400m' },
  { command: 'java -cp app.jar -Xmx300m demo.Sizes -Xmx400m' },
])('%j gives the heap that is predicted', (launch) => expectSameHeap(jvm, launch));
