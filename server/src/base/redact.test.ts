import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toMarkdown, words } from '../features/markup';
import { listSecretsInHeader, listSecretsInUrl, redact, redactSecrets, redactTokens, removeLogin } from './redact';

const LEAKS = [
  ['https://SECRET@example.com/a.git', 'https://…@example.com/a.git'],
  ['oci://ci:SECRET@example.com:5000/a', 'oci://…@example.com:5000/a'],
  ['ssh://git:SECRET@example.com/a', 'ssh://…@example.com/a'],
  ['https://ci:a@b_SECRET@example.com', 'https://…@example.com'],
  ['https://ci:a/b+SECRET=@example.com/a', 'https://…@example.com/a'],
  ['https://ci:[SECRET]*@example.com/a', 'https://…@example.com/a'],
  ['(https://example.com/a?private_token=SECRET).', '(https://example.com/a?private_token=…).'],
  ['https://example.com/a?ref=v1&k=SECRET&sig=SECRET, and', 'https://example.com/a?ref=v1&k=…&sig=…, and'],
  ['https://example.com/a?SECRET', 'https://example.com/a?…'],
  ['https://example.com/a#access_token=SECRET', 'https://example.com/a#access_token=…'],
  ['Get "http://example.com/a?t=SECRET": EOF', 'Get "http://example.com/a?t=…": EOF'],
  ['[https://example.com/a,https://SECRET@example.com/b]', '[https://example.com/a,https://…@example.com/b]'],
  ['repoURL: ci:SECRET@registry.example.com/charts', 'repoURL: …@registry.example.com/charts'],
  ['got Authorization: Bearer SECRET', 'got Authorization: Bearer …'],
  ['Bearer SECRET-123 has expired', 'Bearer … has expired'],
  ['token "SECRET-0123456789" is unknown', 'token "…" is unknown'],
  ['bad token SECRET1.', 'bad token ….'],
  ['bad eyJhbGciOiJub25l.eyJSECRETabc.c2ln', 'bad …'],
  ['https://example.com/ghp_SECRET0123456789abc/a', 'https://example.com/…/a'],
];

test.each(LEAKS)('redacts %s as text, JSON and Markdown', (text, expected) => {
  expect(redact(text)).toBe(expected);
  expect(redact(expected)).toBe(expected);
  expect(JSON.parse(redact(JSON.stringify({ text })))).toEqual({ text: expected });
  expect(redact(toMarkdown([words(text)]))).not.toContain('SECRET');
});

test.each([
  'ssh://git@example.com:2222/a.git',
  'git@example.com:shop/a.git',
  'oci://example.com:5000/charts/web@sha256:0123456789abcdef',
  'example.com/web:1.2@sha256:0123456789abcdef',
  'https://example.com/a.git//base?ref=v1.2&timeout=90s',
  'file:///home/a@b/c.yaml#L3',
  'Did you mean https://example.com/a?',
  'User "oidc:someone@example.com" cannot list pods',
  'It takes a bearer token, or Basic authentication.',
  'Deployment token-service-2 requests 1 CPU',
  'Deployment auth-token 1024Mi, Deployment bearer 1500m.',
  'Container token: requests.memory 1.25Gi, and in namespace token: 1024Mi',
  'Deployment flag-bearer prod-1',
  'charts/ghs_exporter_for_production/values.yaml',
])('leaves %s unchanged', (text) => {
  expect(redact(text)).toBe(text);
});

test('redacted JSON is valid JSON with the same structure', () => {
  const parts = [
    ...'"\\\n\t@/?&=:#_[$ a\u0001',
    '://',
    'https://',
    'Bearer ',
    'token ',
    'Authorization: ',
    'abcdef123456',
  ];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 14 }).map((list) => list.join(''));
  fc.assert(
    fc.property(fc.array(text, { maxLength: 3 }), (texts) => {
      expect(JSON.parse(redact(JSON.stringify(texts)))).toHaveLength(texts.length);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test('a login prompt keeps its URL', () => {
  const prompt = 'Open https://login.example.com/device?user_code=ABCD-1234';
  expect(redactTokens(prompt)).toBe(prompt);
});

test.each([
  ['as it is', 'Bearer open/sesame+now', 'no open/sesame+now here'],
  ['in part', 'Bearer open/sesame+now', 'no open/sesam here'],
  ['percent-encoded', 'Bearer a/b+c', 'no a%2Fb%2Bc here'],
  ['in Base64', 'Bearer open-sesame', `no ${btoa('open-sesame')} here`],
  ['that is short', 'Bearer her', 'no her here'],
  ['decoded from a Basic login', `Basic ${btoa('ci:hunter2')}`, 'no hunter2 here'],
])('masks an echoed secret %s', (_, header, echo) => {
  expect(redactSecrets(echo, listSecretsInHeader(header))).toBe('no … here');
});

test('finds and removes the secrets of a URL', () => {
  const url = 'https://ci:p%40ss@example.com/a?ref=main&key=k3y';
  expect(redactSecrets('ci used p@ss and k3y on main', listSecretsInUrl(url))).toBe('ci used … and … on main');
  expect(removeLogin(url)).toBe('https://example.com/a?ref=main&key=k3y');
  expect(removeLogin('ssh://git@example.com/a')).toBe('ssh://git@example.com/a');
});
