// The package has no types of its own.
declare module 'semver/ranges/max-satisfying' {
  export default function maxSatisfying(
    versions: readonly string[],
    range: string,
    options?: { includePrerelease?: boolean },
  ): string | null;
}
