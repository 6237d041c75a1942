import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fixture } from '../support/fixture';
import { requireProgram } from '../support/programs.mjs';
import { expectLowered, expectMended, expectSameHeap, expectSameVerdict } from './agreement';
import { bytesOf, manifestOf, script, useImage } from './container';

// Without this it needs ICU.
const INVARIANT = 'DOTNET_SYSTEM_GLOBALIZATION_INVARIANT';

const dotnet = useImage({
  name: 'app',
  entrypoint: ['dotnet', 'sizes.dll'],
  build(compile) {
    const program = requireProgram('dotnet', "conda-forge's dotnet-sdk");
    const newest = (flag, name = '') =>
      [...compile(program, [flag]).matchAll(new RegExp(`^${name}(\\S+) \\[(.*)\\]`, 'gm'))].at(-1).slice(1);
    const [sdk, sdks] = newest('--list-sdks');
    const [version, runtimes] = newest('--list-runtimes', 'Microsoft.NETCore.App ');
    // The compiler alone, since `dotnet build` would go to the network.
    const references = ['Private.CoreLib', 'Runtime', 'Console'].map(
      (name) => `-r:${join(runtimes, version, `System.${name}.dll`)}`,
    );
    compile(program, [join(sdks, sdk, 'Roslyn/bincore/csc.dll'), 'sizes.cs', '-out:sizes.dll', ...references], {
      [INVARIANT]: '1',
    });
    return {
      'sizes.runtimeconfig.json': JSON.stringify({
        runtimeOptions: { framework: { name: 'Microsoft.NETCore.App', version } },
      }),
      dotnet: script(
        `export ${INVARIANT}=1 DOTNET_GCTotalPhysicalMemory=$(printf %x $LIMIT)`,
        `exec '${program}' "$@"`,
      ),
    };
  },
});

const size = (DOTNET_GCHeapHardLimit, rest = {}) => ({ env: { DOTNET_GCHeapHardLimit, ...rest } });
const share = (DOTNET_GCHeapHardLimitPercent) => ({ env: { DOTNET_GCHeapHardLimitPercent } });

test.each([
  ...['0x10000000', '10000000', 'C800000', '0', '256Mi', '256MB', '1G', '256', '0x200000', '0x1000000'].map((one) =>
    size(one),
  ),
  ...['0x4B', '75', '50%'].map(share),
])('%j is reported exactly if .NET stops', (launch) => expectSameVerdict(dotnet, launch));

test.each(['256Mi', '256MB', '256'])('%s is mended to 256Mi', (one) => expectMended(dotnet, size(one), '256Mi'));

test.each([size('C8000000'), share('60')])('%j is lowered to 384Mi', (launch) =>
  expectLowered(dotnet, launch, '384Mi'),
);

test.each([
  ...['0x10000000', '10000000', 'c800000', '268435456', '0'].map((one) => size(one)),
  ...['0x32', '50', '63', '0'].map(share),
  { env: { COMPlus_GCHeapHardLimit: 'C800000' } },
  size('10000000', { COMPlus_GCHeapHardLimit: 'C800000' }),
  size('C800000', { DOTNET_GCHeapHardLimitPercent: '50' }),
  size('0', { DOTNET_GCHeapHardLimitPercent: '50' }),
])('%j gives the heap that is predicted', (launch) => expectSameHeap(dotnet, launch));

test.each(['64', '75', '100'])('the percentage 0x%s is ignored, as the finding says', async (percentage) => {
  const manifest = manifestOf(dotnet, share(percentage));
  expect(new Fixture(manifest).message('heap-exceeds-limit')).toContain('ignores this setting and uses 75%');
  expect((await dotnet.run(manifest)).sizes).toEqual({ heap: bytesOf('384Mi') });
});
