// Evaluates the template of a Helmfile or a values file, and parses the output.
import { Data } from '../../render/data';
import { failedGap, isGap, type Gap } from '../../render/gap';
import { parseDocuments, type ParsedDocument, type Place } from './documents';
import type { Evaluator, TemplateRequest } from './evaluator';
import { toGap } from './unknowns';

export interface DocumentRequest extends TemplateRequest {
  readonly isTemplate: boolean;
  /** Helm is given the text, and decides whether it is valid. */
  readonly isForHelm?: boolean;
  readonly start?: number;
  readonly firstIndex?: number;
}

const UNPARSED: ParsedDocument = { offset: 0, data: new Data(undefined), texts: new Data(undefined) };

/** Returns the root of each document that a text evaluates to. */
export function readDocuments(evaluator: Evaluator, request: DocumentRequest): Place[] | Gap {
  const { key, file, source, state, isTemplate, start = 0, firstIndex = 0 } = request;
  const evaluated = isTemplate ? evaluator.evaluate(request) : { text: source, segments: [], isStale: false };
  if (isGap(evaluated)) return evaluated;
  const slot = evaluated.text === source ? `${file} ${firstIndex}` : `${evaluator.name} ${key}`;
  const mayBeInvalid = request.isForHelm === true && !evaluator.unknowns.find(evaluated.text);
  const parsed = evaluator.remember(slot, parseDocuments, { text: evaluated.text }) ?? (mayBeInvalid && [UNPARSED]);
  if (!parsed) {
    const unknown = evaluator.unknowns.find(evaluated.text);
    if (unknown) return toGap(unknown);
    const name = evaluator.files.describe(file);
    return evaluated.text === source
      ? { cause: 'syntax', reason: `${name} is not valid YAML` }
      : failedGap(`the output of the template ${name} is not valid YAML`);
  }
  const common = { ...evaluated, file, source, start, layers: [...state.defaultLayers, ...state.layers] };
  return parsed.map((document, index) => ({
    document: { ...common, ...document, index: firstIndex + index },
    path: [],
  }));
}
