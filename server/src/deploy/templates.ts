// Lets a deployment tool plan with the results of Go templates, which helm evaluates.
import { getOrCreate } from '../base/collections';
import { mayHoldCredential } from '../render/confidential-text';
import { isCollection } from '../render/data';
import { failedGap, NOT_RENDERED, type Gap } from '../render/gap';
import { fillPlainFields, type TemplateDialect } from '../render/templates/dialect';
import { createEvaluation, extractTemplateError, readResults, type TemplateCall } from '../render/templates/renderer';
import type { DeployerObject } from './tool';

/** Returns the output of a template with `data` as its dot, or the reason why that output is not known. */
export type Evaluate = (template: string, data: unknown) => string | Gap;

/**
 * Calls `plan` until it asks for no new template. All the templates that one call asks for are evaluated by one helm
 * process, so `plan` should go on after a gap, and ask for whatever does not depend on the missing result.
 */
export function planWithTemplates<T>(
  deployer: DeployerObject,
  dialect: TemplateDialect,
  plan: (evaluate: Evaluate) => T,
): T {
  const results = new Map<string, string | Gap>();
  const serialized = new WeakMap<object, string>();
  const serialize = (data: unknown): string =>
    isCollection(data) ? getOrCreate(serialized, data, () => JSON.stringify(data)) : JSON.stringify(data ?? null);
  for (;;) {
    const calls = new Map<string, TemplateCall>();
    const planned = plan((template, data) => {
      const filled = fillPlainFields(template, data, dialect);
      if (filled !== undefined) return filled;
      const call = { template, data: serialize(data) };
      const key = `${template}\0${call.data}`;
      if (!results.has(key)) calls.set(key, call);
      return results.get(key) ?? NOT_RENDERED;
    });
    if (calls.size === 0) return planned;
    const texts = runCalls(deployer, dialect, [...calls.values()]);
    if (texts === NOT_RENDERED) return planned;
    for (const [index, key] of [...calls.keys()].entries())
      results.set(key, Array.isArray(texts) ? (texts[index] ?? '') : texts);
  }
}

function runCalls(deployer: DeployerObject, dialect: TemplateDialect, calls: TemplateCall[]): string[] | Gap {
  const evaluation = createEvaluation(deployer.home, dialect, calls);
  const takesSecrets = mayHoldCredential(JSON.stringify(deployer.data.value));
  const output = deployer.readRender({ ...evaluation, settings: { ...evaluation.settings, takesSecrets } });
  if (typeof output === 'string') {
    const texts = readResults(output);
    // The last output stays in use while the user types, unless it plainly belongs to other calls.
    return texts.length === calls.length ? texts : NOT_RENDERED;
  }
  if (output.cause === 'failed')
    return failedGap(`its template failed to render: ${extractTemplateError(output.reason)}`);
  return output.cause === 'missing'
    ? { ...output, reason: `its Go templates require helm, but ${output.reason}` }
    : output;
}
