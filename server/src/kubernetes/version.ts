/** The version that predictions are held against. A newer one is judged as this one. */
export const TESTED_VERSION = '1.34.0';

/** As a config, `kubectl version` or a managed cluster writes it: 1.33, v1.33.4 or v1.33.4-eks-1a2b. */
export const VERSION_PATTERN = /^v?1\.(\d{1,3})(?:\.(\d{1,3}))?(?:[-+][\w.+-]*)?$/;

/** In the form 1.33.4; undefined for text that is no version. */
export function versionOf(text: string | undefined): string | undefined {
  const [, minor, patch = '0'] = VERSION_PATTERN.exec(text ?? '') ?? [];
  return minor && `1.${Number(minor)}.${Number(patch)}`;
}

/** By minor version, which is what features come with. */
export function isBefore(version: string, other: string): boolean {
  return Number(version.split('.')[1]) < Number(other.split('.')[1]);
}

/** 1.33 for 1.33.4. */
export function minorOf(version: string): string {
  return version.split('.').slice(0, 2).join('.');
}
