// Works out the objects that a ResourceSet of the Flux Operator makes from its templates and its inputs.
import { childAddress } from '../../render/address';
import { Data, isMap, mergeData } from '../../render/data';
import { failedGap, type Gap } from '../../render/gap';
import type { GeneratedObject } from '../../render/generated/generation';
import { createGeneration } from '../../render/generated/renderer';
import type { TemplateDialect } from '../../render/templates/dialect';
import { parsePlainData, toGoYaml, toYaml } from '../../syntax/plain-data';
import { splitDocuments } from '../../syntax/scan/split';
import { planWithTemplates } from '../templates';
import type { DeployerObject, DeploySpec } from '../tool';
import { listInputSets, OPERATOR_GROUP, type InputSet } from './input-sets';

const DIALECT: TemplateDialect = {
  delimiters: ['<<', '>>'],
  aliases: { inputs: '$', mustToYaml: 'toYaml' },
  functions: { slugify: '{{ include "slug" (list (first .) 63 true) }}' },
  missingKey: 'error',
};
const NO_INPUTS: InputSet = { values: {}, sources: [] };

/** Each input set becomes a render of its own, so that a fix for one set does not change the others. */
export function planResourceSet(object: DeployerObject): DeploySpec[] {
  const { by, data, home, namespace } = object;
  const spec = data.get('spec');
  const templates = listTemplates(data);
  const { sets, gap } = listInputSets(object);
  const inputSets = sets.length > 0 || spec.items('inputsFrom').length > 0 ? sets : [NO_INPUTS];
  const toGapSpec = (reason: Gap): DeploySpec => ({ by, namespace: undefined, source: { gap: reason } });
  const texts = planWithTemplates(object, DIALECT, (evaluate) =>
    templates.map(({ text }) => inputSets.map(({ values }) => evaluate(text, values))),
  );
  const objectsBySet = collectObjects(object, templates, texts);
  if (!Array.isArray(objectsBySet)) return [toGapSpec(objectsBySet)];
  const specs = inputSets.flatMap(({ sources: inputs }, index): DeploySpec[] => {
    const objects = objectsBySet[index];
    if (!objects) return [];
    const takesFrom = inputs.map(({ address }) => address);
    return [{ by, namespace, takesFrom, source: { renderable: createGeneration(home, { objects, inputs }) } }];
  });
  if (!gap) return specs;
  const partial = { by, namespace: undefined, source: { files: [], partialGap: gap } };
  return [...specs, specs.length > 0 ? partial : toGapSpec(gap)];
}

/** The operator prints an item of `resources` as YAML before it evaluates it, which decides what `nindent` must be. */
function listTemplates(resourceSet: Data): { text: string; field: Data }[] {
  return [resourceSet.get('spec'), ...resourceSet.items('spec', 'steps')].flatMap((holder) => {
    const field = holder.get('resourcesTemplate');
    const text = field.string();
    return [
      ...holder.items('resources').map((item) => ({ text: toGoYaml(item.value), field: item })),
      ...(text === undefined ? [] : [{ text, field }]),
    ];
  });
}

/** Returns all templates as one text, with a wildcard in place of each action. */
export function joinTemplates(resourceSet: Data): string {
  const texts = listTemplates(resourceSet).map(({ text }) => text);
  return texts.join('\n').replace(/<<.*?>>/g, '*');
}

/** Parses the text of each template and input set. If several make an object of the same name, the first counts. */
function collectObjects(
  { by, data }: DeployerObject,
  templates: readonly { field: Data }[],
  texts: readonly (readonly (string | Gap)[])[],
): (GeneratedObject[] | undefined)[] | Gap {
  const metadata = data.get('spec', 'commonMetadata').value;
  const objectsBySet: (GeneratedObject[] | undefined)[] = [];
  const names = new Set<string>();
  for (const [position, { field }] of templates.entries()) {
    const address = childAddress(by.address, field.path);
    for (const [index, text] of (texts[position] ?? []).entries()) {
      if (typeof text !== 'string') return text;
      for (const { start, end } of splitDocuments(text)) {
        const value = parsePlainData(text.slice(start, end));
        if (value === undefined)
          return failedGap(`its template in ${field.path.join('.')} does not produce valid YAML`);
        const name = identify(new Data(value));
        if (name === undefined || names.has(name)) continue;
        names.add(name);
        (objectsBySet[index] ??= []).push({
          text: toYaml(mergeData(value, isMap(metadata) ? { metadata } : {})),
          address,
        });
      }
    }
  }
  return objectsBySet;
}

/** Returns an object's group, kind, namespace and name, or undefined if the operator does not apply it. */
function identify(object: Data): string | undefined {
  const [apiVersion, kind] = object.stringsAt('apiVersion', 'kind');
  const metadata = object.get('metadata');
  if (!apiVersion || !kind || metadata.string('annotations', `${OPERATOR_GROUP}/reconcile`) === 'disabled')
    return undefined;
  return [apiVersion.replace(/[^/]*$/, ''), kind, ...metadata.stringsAt('namespace', 'name')].join('\0');
}
