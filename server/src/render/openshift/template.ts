// Reads the Templates in a file, and works out where each parameter gets its value.
import { childOrigin, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { isOpenShiftTemplate } from '../../manifest/openshift';
import type { SourceFile } from '../../manifest/source-file';
import { isNull } from '../../syntax/parse/scalars';
import { getNode, getScalarText, type Entry, type TreeNode } from '../../syntax/tree';
import { mayHoldCredential } from '../confidential-text';
import type { FileLookup } from '../trace';

/** Matches `${NAME}`, which is replaced inside any string. */
export const TEXT_REFERENCE = /\$\{(\w+)\}/g;
/** Matches `${{NAME}}`, which must be the whole string, and whose value is read as JSON. */
export const JSON_REFERENCE = /^\$\{\{(\w+)\}\}$/;

/** The settings of a render: one run of `oc process` on a file. */
export interface Processing {
  /** A later file overrides an earlier one. */
  readonly parameterFiles: readonly string[];
  /** Added to the unknown parameters in objects' names, if another render of the environment has the same names. */
  readonly qualifier?: string | undefined;
}

export interface Template extends Origin {
  readonly document: Manifest;
  readonly node: TreeNode | undefined;
}

export interface Parameter {
  /** Undefined if the value is generated, is given on the command line, or is withheld as a credential. */
  readonly value: string | undefined;
  /** The item of the Template's `parameters`. */
  readonly declaration: Origin;
  /** The place in each parameter file and then the default, highest precedence first, whether or not it is set there. */
  readonly places: readonly Origin[];
  /** The position among `places` of the one that takes effect. */
  readonly layer: number;
}

export function listTemplates(source: SourceFile | undefined): Template[] {
  return (source?.manifests ?? []).flatMap(({ manifest }) =>
    [...manifest.objects, ...manifest.parts]
      .filter(isOpenShiftTemplate)
      .map(({ origin: { path } }) => ({ document: manifest, path, node: getNode(manifest.root, path) })),
  );
}

export function listEntries(node: TreeNode | undefined): Entry[] {
  return !node || node.kind === 'scalar' ? [] : [...node.entries.values()];
}

/** Lists the names of the parameters that a string refers to. */
export function listReferences(text: string): string[] {
  const whole = JSON_REFERENCE.exec(text)?.[1];
  return whole === undefined ? [...text.matchAll(TEXT_REFERENCE)].map(([, name = '']) => name) : [whole];
}

/** Returns the name, the default and the position of each parameter that a Template declares. */
export function listDeclaredParameters({ node }: Template): { name: string; value: string | undefined; at: number }[] {
  return listEntries(getNode(node, ['parameters'])).flatMap(({ value: item }, at) => {
    const [name, written] = [getScalarText(item, ['name']), getNode(item, ['value'])];
    // A parameter without a default is usually given on the command line, so it is unknown and not empty.
    const value = written?.kind === 'scalar' && !isNull(written) && written.text !== '' ? written.text : undefined;
    return name === undefined ? [] : { name, value: withholdCredential(name, value), at };
  });
}

/** Returns the documents of a render's parameter files, highest precedence first. */
export function listParameterDocuments({ parameterFiles }: Processing, getFile: FileLookup): Manifest[] {
  return parameterFiles.flatMap((path) => getFile(path)?.manifests[0]?.manifest ?? []).reverse();
}

export function resolveParameters(template: Template, documents: readonly Manifest[]): Map<string, Parameter> {
  return new Map(
    listDeclaredParameters(template).map(({ name, value: defaultValue, at }) => {
      const declaration = childOrigin(template, 'parameters', at);
      const places = [...documents.map((document) => ({ document, path: [name] })), childOrigin(declaration, 'value')];
      const texts = documents.map(({ root }) => getScalarText(root, [name]));
      const layer = texts.findIndex((text) => text !== undefined);
      if (layer < 0) return [name, { value: defaultValue, declaration, places, layer: documents.length }];
      // oc rejects an empty value for a required parameter, so the real one must come from the command line.
      const isLeftBlank =
        texts[layer] === '' && getScalarText(template.node, ['parameters', at, 'required']) === 'true';
      const value = isLeftBlank ? undefined : withholdCredential(name, texts[layer]);
      return [name, { value, declaration, places, layer }];
    }),
  );
}

/** No size depends on a credential, so it stays unknown and can reach no output. */
export function withholdCredential(name: string, value: string | undefined): string | undefined {
  return value && mayHoldCredential(`${name}=${value}`) ? undefined : value;
}
