import { expect, test } from 'vitest';
import { summarizeErrorText } from './kubectl';

const RETRY = 'E0101 10:00:00.109027   17298 memcache.go:265] "Unhandled Error" err=';
const NOT_INSTALLED = `getting credentials: exec: executable sso not found

Install sso first.

To learn more about this feature, consult the documentation available at:
      https://example.com/plugins`;

test.each([
  [
    'a missing plugin',
    `${`${RETRY}<\n${NOT_INSTALLED.replace(/^/gm, '\t')}\n >\n`.repeat(5)}Unable to connect: ${NOT_INSTALLED}\n`,
    'Unable to connect: getting credentials: exec: executable sso not found | Install sso first.',
  ],
  [
    'an expired login',
    `${`\r\nToken has expired\r\n${RETRY}"no list"\r\n`.repeat(5)}error: sso failed with exit code 255\r\n`,
    'Token has expired | sso failed with exit code 255',
  ],
  ['a plugin that logs its cause', 'F0101 10:00:00.000001   12 cred.go:145] log in again\n', 'log in again'],
  [
    'a coloured prompt',
    'Open:\n\n  \u001b[1mhttps://example.com/a\u001b[0m\nCode: AB-12',
    'Open: https://example.com/a | Code: AB-12',
  ],
  ['mere progress', 'I0101 10:00:00.000001   12 request.go:700] Waited for 1s\n...', ''],
])('the gist of %s', (_, errorText, gist) => {
  expect(summarizeErrorText(errorText)).toBe(gist);
});
