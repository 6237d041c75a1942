// Removes credentials from text. Every output of the CLI, the action and the language server passes through `redact`.

export const MASK = '…';

// No pattern below consumes a double quote or half of an escape sequence, so redacted JSON is still valid JSON.
// The patterns accept the backslashes and zero-width spaces that Markdown and SARIF output insert.
const ESCAPE = String.raw`\\[\\*_[\]<>|~&$]`;
const URL_CHARACTER = String.raw`(?:[^\s"\\]|${ESCAPE})`;
const TOKEN_CHARACTER = String.raw`(?:[\w.~+/=-]|\\[_~])`;
/** Keeps a quantity or a key such as `limits.cpu` unmasked after a workload named `token` or `bearer`. */
const NOT_A_SIZE = String.raw`(?!(?:\d[\d.]*(?:[KMGTPE]i|[mkMG])|(?:requests|limits)\.[a-z-]+)(?![\w+/=-]|\.\w))`;

/** Matches a URL from the colon after its scheme. */
const URL_TAIL = new RegExp(String.raw`:\u200B?//${URL_CHARACTER}+`, 'g');
/** A password may contain `@` and, though that is not valid, `/`. Digits between a colon and a slash are a port. */
const USER_INFO = /^(:\u200B?\/\/)((?:[^/:@]*:(?!\d*(?:\/|$))[^@?]*\/(?=[^/@]*@))?[^/]*)@/;
const QUERY_PARAMETER = /([?&#;])(?:([^?&#;=]*)=)?([^&#]*)/g;
const CLOSING_PUNCTUATION = /[.,:;'`)\]>]$/;
/** Parameters that select what to fetch. Any other parameter may hold a credential, whatever its name. */
const PUBLIC_PARAMETER = /^(?:ref|version|timeout|submodules|depth|path|at|raw|inline|format|api-version)$/;

/** A login in an address without a scheme, as Argo CD names OCI registries. */
const SCHEMELESS_LOGIN = new RegExp(
  String.raw`(?<![^\s'"=(])[\w.-]{1,64}:(?!\u200B?//)[^\s"\\/@]{1,256}(?=@\u200B?[\w-]+(?:\.[\w-]+)+(?::\d+)?/)`,
  'g',
);

/** The first group of each pattern is kept, and the rest of the match is a credential. */
const CREDENTIAL_PATTERNS = [
  // An HTTP header that a server or a program quotes.
  String.raw`(\b[Aa]uthorization['\\"]{0,2}[:=] ?[['\\"]{0,3}(?:Bearer|Basic|[Tt]oken) )${TOKEN_CHARACTER}+`,
  String.raw`((?<![\w-])(?:[Bb]earer|Basic) )${NOT_A_SIZE}(?![A-Z]?[a-z]+\b(?![\w-]|[.+/=]\w))(?:${TOKEN_CHARACTER}){4,}`,
  String.raw`(\b(?:[Tt]oken|[Pp]assword)(?:[:=] ?| )(?:'|\\?")?)${NOT_A_SIZE}(?=[\w.+=-]{0,64}\d)[\w+=-][\w.+=-]{4,}[\w+=-]`,
  // Tokens with a recognizable format: JWT, GitHub, GitLab, EKS, Google and OpenShift.
  String.raw`(?<![\w-])()eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
  String.raw`\b()(?:gh[pousr]_(?=[A-Za-z\d]{15}|\d+_eyJ)|github_pat_|glpat-|gldt-|k8s-aws-v1\.|ya29\.|sha256~)[\w.-]{15,}[\w-]`,
].map((source) => new RegExp(source, 'g'));

/** A run of this many characters of a secret is masked, because servers and programs often quote only a part. */
const FRAGMENT_LENGTH = 8;

/** Masks the logins and query parameters of URLs, and anything that has the form of a token. */
export function redact(text: string): string {
  return redactTokens(text.replace(URL_TAIL, (tail, offset: number) => redactUrl(tail, text, offset)));
}

/** Masks tokens and leaves URLs intact. A login prompt needs that, because the user must open the URL in it. */
export function redactTokens(text: string): string {
  // The search for a login tries every word, which would delay the diagnostics of a large file.
  const withoutLogins = text.includes('@') ? text.replace(SCHEMELESS_LOGIN, MASK) : text;
  return CREDENTIAL_PATTERNS.reduce((result, pattern) => result.replace(pattern, `$1${MASK}`), withoutLogins);
}

/** Like `redact`, and also masks known secrets in the encodings in which a server or a program may echo them. */
export function redactSecrets(text: string, secrets: readonly string[]): string {
  const forms = new Set(secrets.flatMap(listEncodings).filter(Boolean));
  const fragments = new Set<string>();
  const isMasked = new Array<boolean>(text.length).fill(false);
  for (const form of forms) {
    for (let start = 0; start + FRAGMENT_LENGTH <= form.length; start++)
      fragments.add(form.slice(start, start + FRAGMENT_LENGTH));
    if (form.length >= FRAGMENT_LENGTH) continue;
    // A short secret is masked only as a whole word, since it may occur inside other words by chance.
    for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + 1)) {
      const neighbors = text.charAt(start - 1) + text.charAt(start + form.length);
      if (!/[a-z\d]/i.test(neighbors)) isMasked.fill(true, start, start + form.length);
    }
  }
  for (let start = 0; start < text.length; start++)
    if (fragments.has(text.slice(start, start + FRAGMENT_LENGTH))) isMasked.fill(true, start, start + FRAGMENT_LENGTH);
  const characters = isMasked.map((masked, index) => (masked ? (isMasked[index - 1] ? '' : MASK) : text[index]));
  return redact(characters.join(''));
}

/** Returns the secrets in a URL: its login, and the values of its query parameters. */
export function listSecretsInUrl(url: string): string[] {
  const tail = url.slice(Math.max(0, url.indexOf('://')));
  const login = USER_INFO.exec(tail)?.[2] ?? '';
  const values = [...(/\?.*/.exec(tail)?.[0] ?? '').matchAll(QUERY_PARAMETER)].flatMap(([, , name = '', value = '']) =>
    PUBLIC_PARAMETER.test(name) ? [] : value,
  );
  const logins = isSshUser(url.slice(0, url.indexOf('://')), login) ? [] : listSecretsInLogin(login);
  return [...logins, ...values].flatMap((secret) => [secret, decodePercentEscapes(secret)]).filter(Boolean);
}

/** Returns the secrets in the value of an HTTP header, without the name of its authentication scheme. */
export function listSecretsInHeader(value: string): string[] {
  const [, scheme = '', token = value] = /^([A-Za-z-]+) +(.+)$/.exec(value) ?? [];
  const login = /^basic$/i.test(scheme) ? Buffer.from(token, 'base64').toString() : '';
  return [token, ...listSecretsInLogin(login)].filter(Boolean);
}

/** Returns the URL without its login. The user name of an SSH URL is kept, because it is not a secret. */
export function removeLogin(url: string): string {
  const start = url.indexOf('://');
  if (start < 0) return url.replace(/^[^/@:]*:[^/]*@/, '');
  const [scheme, tail] = [url.slice(0, start), url.slice(start)];
  return scheme + tail.replace(USER_INFO, (whole, _, login: string) => (isSshUser(scheme, login) ? whole : '://'));
}

function redactUrl(tail: string, text: string, offset: number): string {
  const scheme = text.slice(Math.max(0, offset - 4), offset);
  if (scheme === 'file') return tail;
  let end = tail.length;
  while (CLOSING_PUNCTUATION.test(tail.charAt(end - 1))) end--;
  const url = tail
    .slice(0, end)
    .replace(USER_INFO, (whole, start: string, login: string) =>
      isSshUser(scheme, login) ? whole : `${start}${MASK}@`,
    )
    // A message may have several URLs with no space between them.
    .replace(/(?<=.:\u200B?\/\/)[^/]*@/g, `${MASK}@`)
    .replace(/\?.*|#[^=#]*=.*/, (query) => query.replace(QUERY_PARAMETER, redactParameter));
  return url + tail.slice(end);
}

function redactParameter(whole: string, separator: string, name: string | undefined, value: string): string {
  if (value === '' || PUBLIC_PARAMETER.test(name ?? value)) return whole;
  // A trailing backslash escapes the next separator in Markdown.
  const escape = value.replaceAll('\\\\', '').endsWith('\\') ? '\\' : '';
  return `${separator}${name === undefined ? '' : `${name}=`}${MASK}${escape}`;
}

function isSshUser(scheme: string, login: string): boolean {
  return scheme.endsWith('ssh') && !login.includes(':');
}

/** A token may take the place of the user name, so a user name that is long or has no password counts as a secret. */
function listSecretsInLogin(login: string): string[] {
  const [user = '', ...rest] = login.split(':');
  const password = rest.join(':');
  return [login, password, password === '' || user.length >= 2 * FRAGMENT_LENGTH ? user : ''];
}

function listEncodings(secret: string): string[] {
  const formEncoded = new URLSearchParams({ '': secret }).toString().slice(1);
  return [
    secret,
    formEncoded,
    formEncoded.replaceAll('+', '%20'),
    JSON.stringify(secret).slice(1, -1),
    Buffer.from(secret).toString('base64'),
  ];
}

function decodePercentEscapes(text: string): string {
  return new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get('') ?? text;
}
