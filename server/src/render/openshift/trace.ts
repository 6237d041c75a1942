// A processed object has the same fields as its source in the Template, so tracing needs no marked run.
import { childOrigin, isSameOrigin, type FieldPath } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { getNode, getScalarText, listEntriesOnPath } from '../../syntax/tree';
import type { Renderable, RunView } from '../renderer';
import { exactTrace, findNode, inexactTrace, type Trace, type Tracer } from '../trace';
import { SOURCE_COMMENT } from './process';
import {
  JSON_REFERENCE,
  listParameterDocuments,
  listReferences,
  listTemplates,
  resolveParameters,
  type Parameter,
  type Processing,
} from './template';

/** Traces a field to the parameter file or the default that supplies its value, or else to the Template's object. */
export function createTemplateTracer({ file, settings }: Renderable<Processing>, { getFile }: RunView): Tracer {
  const documents = listParameterDocuments(settings, getFile);
  const templates = listTemplates(getFile(file)).map((template) => ({
    template,
    parameters: resolveParameters(template, documents),
  }));
  return (rendered, path) => {
    const [, position, index] = SOURCE_COMMENT.exec(rendered.text) ?? [];
    const { template, parameters } = templates[Number(position)] ?? {};
    if (!template || !parameters) return undefined;
    const object = childOrigin(template, 'objects', Number(index));
    const inTemplate = exactTrace(childOrigin(object, ...path), documents.length + 1);
    const entries = listEntriesOnPath(findNode(object), path);
    const text = getScalarText(entries.at(-1)?.value) ?? '';
    const names = listReferences(text);
    const used = names.flatMap((name) => parameters.get(name) ?? []).filter(({ value }) => value !== undefined);
    const [mostSpecific] = used.toSorted((left, right) => left.layer - right.layer);
    if (!getNode(rendered.root, path)) return { ...inTemplate, exact: !mostSpecific, suppliers: inTemplate.places };
    // A name stands for its object or container, which the Template defines.
    if (!mostSpecific || path.at(-1) === 'name') return inTemplate;
    if (!JSON_REFERENCE.test(text) && isQuotedCount(rendered, path)) return inexactTrace(inTemplate.origin);
    const trace = traceParameter(mostSpecific, inTemplate);
    // A fix can rewrite the parameter if it is the whole value, or the only variable part of a runtime's flags.
    const isSizeWithUnit = !JSON_REFERENCE.test(text) && /^\$\{\w+\}[a-zA-Z]+$/.test(text);
    const isEditable = names.length === 1 && entries.length === path.length && !isSizeWithUnit;
    return isEditable && getNode(rendered.root, path)?.kind === 'scalar' ? trace : inexactTrace(trace.origin, trace);
  };
}

function traceParameter({ places, layer }: Parameter, keyTrace: Trace): Trace {
  const trace = exactTrace(places[layer] ?? keyTrace.origin, layer);
  return { ...trace, overrides: places.slice(0, layer), places: [...places, keyTrace.origin], keyTrace };
}

/** `${NAME}` gives a string whatever the value is, so the Template must change, to `${{NAME}}`. */
function isQuotedCount(rendered: Manifest, path: FieldPath): boolean {
  return rendered.fieldErrors.some(
    (error) =>
      error.kind === 'count' && error.meant !== undefined && isSameOrigin(error.origin, { document: rendered, path }),
  );
}
