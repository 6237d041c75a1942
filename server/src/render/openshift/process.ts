// Turns a Template into objects as `oc process` does. A parameter that has no known value stays a placeholder.
import type { FieldPath } from '../../kubernetes/objects/origin';
import { resolveScalar } from '../../syntax/parse/scalars';
import { toYaml } from '../../syntax/plain-data';
import { getNode, type ScalarNode, type TreeNode } from '../../syntax/tree';
import { Data, isMap, mergeData } from '../data';
import { failedGap, type Gap } from '../gap';
import type { Recipe } from '../job';
import type { FileView, Renderable } from '../renderer';
import {
  JSON_REFERENCE,
  listEntries,
  listParameterDocuments,
  listTemplates,
  resolveParameters,
  TEXT_REFERENCE,
  type Parameter,
  type Processing,
} from './template';

/** Each object of the output starts with the position of its Template in the file, and its own in the Template. */
export const SOURCE_COMMENT = /^# Source: (\d+)\/(\d+)$/m;

/** Bounds the output, because aliases can make a tree exponentially large. */
const MAX_FIELDS = 500_000;
/** The maps whose `name` identifies an object. */
const NAMING_KEYS: readonly unknown[] = ['metadata', 'scaleTargetRef', 'targetRef'];

export function createTemplateRecipe({ file, settings }: Renderable<Processing>, files: FileView): Recipe {
  const source = files.getFile(file);
  const templates = listTemplates(source);
  const fail = (gap: Gap): Recipe => ({ steps: [], stage: [], gaps: [gap] });
  if (source?.manifests.some(({ manifest }) => manifest.syntaxError ?? manifest.directives[0]))
    return fail({ cause: 'syntax', reason: 'it is not valid YAML' });
  if (templates.length === 0) return fail(failedGap('the file contains no OpenShift Template'));
  if (!settings.parameterFiles.every(files.exists)) return fail(failedGap('one of its parameter files does not exist'));

  const documents = listParameterDocuments(settings, files.getFile);
  const budget = { fields: MAX_FIELDS };
  const objects = templates.flatMap((template, position) => {
    const processor = new Processor(resolveParameters(template, documents), settings.qualifier, budget);
    const labels = processor.convert(getNode(template.node, ['labels']), []);
    return listEntries(getNode(template.node, ['objects'])).map(
      ({ key, value }) => `---\n# Source: ${position}/${key}\n${toYaml(processor.processObject(value, labels))}`,
    );
  });
  if (budget.fields < 0)
    return fail({ cause: 'limit', reason: `its objects exceed the limit of ${MAX_FIELDS} fields` });
  return { steps: [], stage: [], gaps: [], output: objects.join('') };
}

class Processor {
  constructor(
    private readonly parameters: ReadonlyMap<string, Parameter>,
    private readonly qualifier: string | undefined,
    private readonly budget: { fields: number },
  ) {}

  /** Substitutes the parameters, removes a namespace that is not a parameter, and adds the Template's labels. */
  processObject(node: TreeNode, labels: unknown): unknown {
    const object = this.convert(node, []);
    const metadata = new Data(object).get('metadata').value;
    const namespace = getNode(node, ['metadata', 'namespace']);
    if (isMap(metadata) && (namespace?.kind !== 'scalar' || namespace.text.search(TEXT_REFERENCE) < 0))
      delete metadata.namespace;
    return isMap(object) && isMap(labels) ? mergeData(object, { metadata: { labels } }) : object;
  }

  convert(node: TreeNode | undefined, path: FieldPath): unknown {
    if (!node || this.budget.fields-- < 0) return null;
    if (node.kind === 'scalar') return this.convertScalar(node, path);
    const members = listEntries(node).map(
      ({ key, value }) => [this.substitute(String(key)), this.convert(value, [path.at(-1) ?? '', key])] as const,
    );
    return node.kind === 'map' ? Object.fromEntries(members) : members.map(([, member]) => member);
  }

  private convertScalar(node: ScalarNode, [parent, key]: FieldPath): unknown {
    const resolved = resolveScalar(node);
    if (resolved.type === 'boolean') return resolved.value;
    if (resolved.type === 'number') return Number(resolved.text);
    if (resolved.type !== 'string') return null;
    const json = this.parameters.get(JSON_REFERENCE.exec(node.text)?.[1] ?? '')?.value;
    if (json !== undefined) return parseJsonOrKeep(json);
    return this.substitute(node.text, key === 'name' && NAMING_KEYS.includes(parent) ? this.qualifier : undefined);
  }

  private substitute(text: string, qualifier?: string): string {
    return text.replace(
      TEXT_REFERENCE,
      (reference, name: string) =>
        this.parameters.get(name)?.value ?? (qualifier ? `\${${name}@${qualifier}}` : reference),
    );
  }
}

function parseJsonOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
