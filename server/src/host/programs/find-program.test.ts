import { expect, test } from 'vitest';
import { buildInvocation } from './find-program';

test('a batch file gets each argument in quotes', () => {
  expect(buildInvocation('C:\\My Tools\\helm.CMD', ['template', 'c:/apps (new)', '--set=a=b\\'])).toMatchObject({
    args: ['/d', '/s', '/c', String.raw`""C:\My Tools\helm.CMD" "template" "c:/apps (new)" "--set=a=b\\""`],
  });
});

test.each([...'"%!^&|<>\r\n'])('%j is rejected for a batch file, and passed to an executable', (character) => {
  const args = ['template', `--set=a=b${character}c`];
  expect(buildInvocation('C:\\bin\\helm.bat', args)).toHaveProperty('rejection');
  expect(buildInvocation('C:\\bin\\helm.exe', args)).toEqual({ file: 'C:\\bin\\helm.exe', args });
});
