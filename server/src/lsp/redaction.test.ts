import { expect, test } from 'vitest';
import { serializeRedacted } from './redaction';

const [URL, REDACTED] = ['https://example.com/a?code=open-sesame', 'https://example.com/a?code=…'];
const send = (message) => JSON.parse(serializeRedacted({ jsonrpc: '2.0', ...message }));

test('the log and errors are redacted', () => {
  expect(send({ method: 'window/logMessage', params: { message: URL } }).params.message).toBe(REDACTED);
  expect(send({ id: 1, error: { code: 1, message: URL } }).error.message).toBe(REDACTED);
});

test("an edit keeps the user's text exactly", () => {
  const edit = { changes: { 'file:///a.yaml': [{ newText: `repoURL: ${URL}` }] } };
  expect(send({ id: 1, result: [{ title: URL, edit }] }).result).toEqual([{ title: REDACTED, edit }]);
});

test('a login prompt keeps the URL that the user must open', () => {
  const params = { text: `Open ${URL} with Bearer open-sesame-1` };
  expect(send({ method: 'kubeHeadroom/importPrompt', params }).params.text).toBe(`Open ${URL} with Bearer …`);
});
