// VS Code finds markup in some plain strings, which may hold names that users wrote.

/** Notifications turn `[text](target)` into a link. */
export function asText(message: string): string {
  return message.replaceAll('](', '] (');
}

/** The status bar and pick lists turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
