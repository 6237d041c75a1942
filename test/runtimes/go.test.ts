import { test } from 'vitest';
import { requireProgram } from '../support/programs.mjs';
import { expectLowered, expectMended, expectSameHeap, expectSameVerdict } from './agreement';
import { useImage } from './container';

const go = useImage({
  name: 'app',
  entrypoint: ['sizes'],
  build(compile) {
    const offline = { CGO_ENABLED: '0', GOTOOLCHAIN: 'local', GOPROXY: 'off' };
    compile(requireProgram('go', "conda-forge's go-nocgo"), ['build', 'sizes.go'], offline);
    return {};
  },
});

const limited = (GOMEMLIMIT) => ({ env: { GOMEMLIMIT } });
const TAKEN = ['400MiB', '1GiB', '409600KiB', '1TiB', '419430400', '419430400B', 'off', ''];
const REFUSED = ['400Mi', '400M', '400MB', '400mib', '0.5GiB', '90%', 'OFF', '4e8'];

test.each([...TAKEN, '0', ...REFUSED])('GOMEMLIMIT=%s is reported exactly if Go stops', (size) =>
  expectSameVerdict(go, limited(size)),
);

test.each([
  ['400Mi', '400Mi'],
  ['400MB', '400Mi'],
  ['0.25GiB', '256Mi'],
])('%s is mended to %s', (size, meant) => expectMended(go, limited(size), meant));

test('a soft limit above the limit is lowered', () => expectLowered(go, limited('2GiB'), '448Mi'));

test.each(TAKEN)('GOMEMLIMIT=%s is the soft limit that is predicted', (size) => expectSameHeap(go, limited(size)));
