const VARIABLE = /\$\{(\w+)(?::?[=-]([^{}]*)|[^{}]*)\}/g;

/**
 * Helm rejects a release name that still has a variable in it, although the name rarely affects sizes.
 * Such a variable is replaced with its default, or else with its own name.
 */
export function replaceUnknownVariables(name: string): string {
  const replaced = name.replace(VARIABLE, (_, variable: string, fallback = '') =>
    fallback === ''
      ? variable
          .toLowerCase()
          .replaceAll('_', '-')
          .replace(/^-+|-+$/g, '')
      : (fallback as string),
  );
  // A default may be a variable in turn.
  return replaced === name ? name : replaceUnknownVariables(replaced);
}
