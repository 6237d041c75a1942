// A value that cannot be known without running a command or reading a secret is replaced by a placeholder. Only the
// releases that a placeholder reaches are affected.
import { hashString } from '../../base/persistent-map';
import { mayHoldCredential } from '../../render/confidential-text';
import { isCollection } from '../../render/data';
import { unsupportedGap, type Gap } from '../../render/gap';

export interface Unknown {
  /** Completes "it needs". */
  readonly need: string;
  /** A secret or an unset variable hides a release only where it may supply a size. Any other unknown always does. */
  readonly kind?: 'secret' | 'variable' | undefined;
  /** It is a file outside the repository. */
  readonly isOutside?: boolean;
}

/** An unknown value in a map of values. `isWhole` means that it stands for any number of keys. */
export interface UnknownValue {
  readonly unknown: Unknown;
  readonly keys: readonly string[];
  readonly isWhole: boolean;
}

const PLACEHOLDER = /unknown-value-\d+x/;
/** Helmfile replaces a reference such as `ref+vault://path` with what the vals library looks up. */
export const SECRET_REFERENCE = /\b(?:secret)?ref\+(\w+):\/\//;
export const SIZE_KEY = /resources|replica|\b(?:requests|limits|cpu|memory)\b/i;

export class Unknowns {
  private readonly byPlaceholder = new Map<string, Unknown>();

  /** The placeholder depends only on `unknown`, so that it stays the same in cached output. */
  toPlaceholder(unknown: Unknown): string {
    const placeholder = `unknown-value-${hashString(JSON.stringify([unknown.need, unknown.kind]))}x`;
    this.byPlaceholder.set(placeholder, unknown);
    return placeholder;
  }

  findPlaceholder(text: unknown): string | undefined {
    return typeof text === 'string' ? PLACEHOLDER.exec(text)?.[0] : undefined;
  }

  /** Returns what the first placeholder in a text stands for. */
  find(text: unknown): Unknown | undefined {
    const placeholder = this.findPlaceholder(text);
    if (placeholder === undefined) return undefined;
    // Output from before an edit may have a placeholder that is no longer in use.
    return this.byPlaceholder.get(placeholder) ?? { need: 'an unknown value' };
  }

  /** Also finds references to secrets, which Helmfile resolves only in the values of a release. */
  findInValue(text: unknown): Unknown | undefined {
    const store = typeof text === 'string' ? SECRET_REFERENCE.exec(text)?.[1] : undefined;
    return (
      this.find(text) ?? (store === undefined ? undefined : { need: `a secret from ref+${store}`, kind: 'secret' })
    );
  }

  *listInValues(value: unknown, keys: readonly string[] = []): Generator<UnknownValue> {
    const unknown = this.findInValue(value);
    if (unknown) yield { unknown, keys, isWhole: keys.length === 0 };
    for (const [key, member] of isCollection(value) ? Object.entries(value) : []) {
      const unknownKey = this.find(key);
      if (unknownKey) yield { unknown: unknownKey, keys, isWhole: true };
      else yield* this.listInValues(member, [...keys, key]);
    }
  }
}

/** Returns the unknown that is the most likely to hide a release. */
export function selectGravest(unknowns: readonly (Unknown | undefined)[]): Unknown | undefined {
  return [undefined, 'variable', 'secret']
    .map((kind) => unknowns.find((unknown) => unknown && unknown.kind === kind))
    .find(Boolean);
}

export function toAssumption({ need }: Unknown): string {
  return `Assumes that requests, limits and replica counts do not depend on ${need}.`;
}

export function toGap({ need }: Unknown): Gap {
  return unsupportedGap(`it needs ${need}`);
}

export function isUnknown(value: object): value is Unknown {
  return 'need' in value;
}

export function hidePlaceholders(text: string): string {
  return text.replace(new RegExp(PLACEHOLDER, 'g'), '?');
}

/** Whether the name or the value of an environment variable suggests a credential. */
export function mayBeCredential(name: string, value = ''): boolean {
  return (
    mayHoldCredential(`${name}=x`) ||
    /(?:^|_)(?:KEY|SECRETS?|TOKEN|PASS\w*|AUTH|PAT)(?:_|$)/i.test(name) ||
    mayHoldCredential(value)
  );
}
