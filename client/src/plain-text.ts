// VS Code interprets markup in some plain strings, so names from the user's files must be escaped there.

/** Notifications turn `[text](target)` into a link. */
export function escapeLinks(message: string): string {
  return message.replaceAll('](', '] (');
}

/** The status bar and pick lists turn `$(name)` into an icon. */
export function escapeIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
