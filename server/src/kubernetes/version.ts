/** The Kubernetes version that predictions are tested against. Newer versions are treated as this one. */
export const TESTED_VERSION = '1.34.0';

/** Matches a version from a config, `kubectl version` or a managed cluster: 1.33, v1.33.4 or v1.33.4-eks-1a2b. */
export const VERSION_PATTERN = /^v?1\.(\d{1,3})(?:\.(\d{1,3}))?(?:[-+][\w.+-]*)?$/;

/** Returns a version in the form 1.33.4, or undefined if the text is not a version. */
export function parseKubernetesVersion(text: string | undefined): string | undefined {
  const [, minor, patch = '0'] = VERSION_PATTERN.exec(text ?? '') ?? [];
  return minor && `1.${Number(minor)}.${Number(patch)}`;
}

/** Compares only the minor versions, since patch releases add no features. */
export function isBefore(version: string, threshold: string): boolean {
  return Number(version.split('.')[1]) < Number(threshold.split('.')[1]);
}

/** Returns 1.33 for 1.33.4. */
export function toMinorVersion(version: string): string {
  return version.split('.').slice(0, 2).join('.');
}
