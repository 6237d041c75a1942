// Small functions that move an offset through text, shared by the scanners.

/** Returns the end of a sticky or global pattern's match from `at`, or `at` itself if there is no match. */
export function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Returns the offset after the closing quote, or after the opening quote if the string is never closed. */
export function findQuotedEnd(text: string, start: number): number {
  const quote = text[start];
  for (let at = start + 1; at < text.length; at++) {
    const escapes = quote === '"' ? text[at] === '\\' : text[at] === "'" && text[at + 1] === "'";
    if (escapes) at++;
    else if (text[at] === quote) return at + 1;
  }
  return start + 1;
}

export function nextLine(text: string, at: number): number {
  return text.indexOf('\n', at) + 1 || text.length;
}
