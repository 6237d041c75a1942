import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/** Returns the SHA-256 of a text in hexadecimal. The engine does not import Node's own modules. */
export function hashText(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text)));
}
