import { test } from 'vitest';
import { requireProgram } from '../support/programs.mjs';
import { expectLowered, expectMended, expectSameHeap, expectSameVerdict } from './agreement';
import { script, useImage } from './container';

const redis = useImage({
  name: 'redis',
  entrypoint: ['redis-server'],
  build() {
    const [server, client] = ['redis-server', 'redis-cli'].map((name) =>
      requireProgram(name, "conda-forge's redis-server"),
    );
    // It listens only on a socket in its folder, and is stopped once it has answered.
    return {
      'redis-server': script(
        `'${server}' --port 0 --unixsocket $$.sock --save '' "$@" >&2 &`,
        `until size=$('${client}' -s $$.sock config get maxmemory 2>/dev/null); do`,
        '  kill -0 $! || exit 1',
        '  sleep 0.02',
        'done',
        'kill -9 $!',
        'echo heap ${size#maxmemory}',
      ),
    };
  },
});

const capped = (size) => ({ args: `--maxmemory ${size}` });
const TAKEN = ['256mb', '256MB', '256m', '1gb', '1g', '262144kb', '300000k', '268435456', '268435456b', '0'];

test.each([
  ...[...TAKEN, '256Mi', '256MiB', '0.25gb', '1tb', '75%'].map(capped),
  { command: 'redis-server --maxmemory=256mb' },
  { command: ['redis-server', '--maxmemory 256mb'] },
  { command: 'redis-server --maxmemory 256Mi --maxmemory 256mb' },
])('%j is reported exactly if Redis stops', (launch) => expectSameVerdict(redis, launch));

test.each(['256Mi', '256MiB', '0.25gb'])('%s is mended to 256Mi', (size) => expectMended(redis, capped(size), '256Mi'));

test('a data set above the limit is lowered', () => expectLowered(redis, capped('1gb'), '384Mi'));

test.each([
  ...TAKEN.map(capped),
  capped('1gb --maxmemory 256mb'),
  { args: '--maxmemory-policy allkeys-lru --MAXMEMORY 256mb' },
  { command: ['sh', '-c', 'redis-server --maxmemory 256mb'] },
  { env: { REDIS_ARGS: '--maxmemory 256mb' }, command: 'redis-server' },
])('%j gives the size that is predicted', (launch) => expectSameHeap(redis, launch));
