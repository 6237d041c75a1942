// The steps that the scanners take through text.

/** Where a sticky or global pattern's match from an offset ends; that offset if there is none. */
export function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** After the closing quote. A quote that is never closed is only itself. */
export function quotedEnd(text: string, start: number): number {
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
