import { MAX_QUANTITY_DIGITS } from '../../kubernetes/quantity';
import type { Rule } from '../rule';

export const analysisLimit: Rule = {
  id: 'analysis-limit',
  severity: 'warning',
  summary: 'A file, document or value was not checked.',
  reason:
    'It is beyond one of the limits, is saved as UTF-16, or could not be read. The message names the cause. Other files are still checked, and the command exits with 2 so that nothing passes unseen.',
  *checkDocument(manifest) {
    const { syntaxError } = manifest;
    if (!syntaxError?.limit) return;
    const message = `This document ${syntaxError.message}, which is the limit, so it was not checked.`;
    yield { origin: { document: manifest, path: [] }, span: syntaxError.span, message };
  },
  checkValue({ state, key, amount: { origin } }) {
    if (state !== 'too-large') return undefined;
    const digits = MAX_QUANTITY_DIGITS.toLocaleString('en-US');
    const message = `This ${key} value has more than ${digits} digits, which is the limit, so it was not checked.`;
    return { origin, message };
  },
};
