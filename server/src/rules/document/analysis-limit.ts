import { MAX_QUANTITY_DIGITS } from '../../kubernetes/quantity';
import type { Rule } from '../rule';

export const analysisLimit: Rule = {
  id: 'analysis-limit',
  severity: 'warning',
  summary: 'A file, document or value was not checked.',
  reason:
    'The input exceeds a size limit, is saved as UTF-16, or could not be read. The message names the cause. Other files are still checked, and the command exits with 2 so that an unchecked file cannot pass.',
  *checkDocument(manifest) {
    const { syntaxError } = manifest;
    if (!syntaxError?.limit) return;
    const message = `This document was not checked, because it ${syntaxError.message}.`;
    yield { origin: { document: manifest, path: [] }, span: syntaxError.span, message };
  },
  checkValue({ state, key, amount: { origin } }) {
    if (state !== 'too-large') return undefined;
    const digits = MAX_QUANTITY_DIGITS.toLocaleString('en-US');
    const message = `This ${key} value was not checked, because it has more than ${digits} digits.`;
    return { origin, message };
  },
};
