import type { KubernetesObject } from '../kubernetes/objects/objects';
import type { SourceDocument } from '../kubernetes/objects/origin';
import { commentsStartingWith } from '../syntax/parse/comments';
import { parse, type ParsedDocument } from '../syntax/parse/parse';
import { detach } from '../syntax/scan/split';
import { prune } from '../syntax/tree';
import { Field, Notes } from './field';
import { IGNORE_COMMENT, type Manifest, type DecodeOptions, type Certainty } from './manifest';
import { readFragments } from './readers/fragments';
import { isModelled, readObject, typeOf, type ObjectType } from './readers/object';

const IS_CRD =
  /^kind: ["']?CustomResourceDefinition\b|^\{\s*(?:"apiVersion": ?"[^"]*",\s*)?"kind": ?"CustomResourceDefinition"/m;
const HOLDS_EMBEDDED_YAML = /^[ \t-]*kind: ["']?(?:Kustomization|HelmRelease|Application|ApplicationSet)\b/m;
const IS_PATCH_OR_YTT = /^[ \t-]*\$patch:|: #@ |^[ \t]*#@ ?(?:load|overlay|if|for|def)\b/m;
/** Other programs have an `apiVersion` and a `kind` too. */
const FOREIGN_VERSION = /^ ?apiVersion: *["']?(?:\d|backstage\.io)/m;
/** Their `resources` hold patterns to match, such as `1Gi-2Gi`. */
const PATTERN_GROUPS = /(?:^|\.)kyverno\.io$|\.gatekeeper\.sh$/;

/** Undefined for a document that cannot matter, which is not even parsed. */
export function decode({ file, render }: SourceDocument, chunk: string, options: DecodeOptions): Manifest | undefined {
  const expectsObjects = options.role !== 'values' && options.role !== 'fragment';
  if (expectsObjects && !(chunk.includes('apiVersion') && chunk.includes('kind'))) return undefined;
  if (IS_CRD.test(chunk)) return undefined;

  const text = detach(chunk);
  const opensEmbedded = !expectsObjects || HOLDS_EMBEDDED_YAML.test(text);
  const parsed = parse(text, opensEmbedded);
  const objects: KubernetesObject[] = [];
  const parts: KubernetesObject[] = [];
  const identity = { file, render };
  const notes = new Notes(identity);
  const root = new Field(notes, parsed.root);
  const type = typeOf(root);
  const isKubernetes = parsed.fault ? hasObjectHeader(text) && !FOREIGN_VERSION.test(text) : type !== undefined;
  if (expectsObjects && !isKubernetes) return undefined;

  const isValues =
    options.role === 'values'
      ? !(type && root.at(['metadata', 'name']).present)
      : !parsed.fault && looksLikeValues(root);
  const isIdlePatch =
    options.role === 'unlisted' && text.includes('containers') && !/\b(?:image|selector)\b/.test(text);
  const isFragment =
    options.role === 'fragment' ||
    isIdlePatch ||
    isValues ||
    parsed.directives.length > 0 ||
    IS_PATCH_OR_YTT.test(text);
  notes.wordsAreUnknown = options.role === 'base';
  const certainty = isFragment || parsed.fault ? 'loose' : 'whole';
  for (const [field, itsType] of objectsIn(root, isValues ? undefined : type)) {
    const { object, nested } = readWithFragments(field, itsType, certainty, options);
    if (object) (certainty === 'whole' ? objects : parts).push(object);
    for (const part of nested) parts.push(part);
  }
  // Fragments keep their whole tree, since any field of theirs may be what a rendered value came from.
  if (parsed.root && certainty === 'whole' && !opensEmbedded) prune(parsed.root, notes.read);

  const { values, blocks, fieldErrors, overridden, ignoreAnnotations, fluxLinks } = notes;
  const fault = reportedFault(parsed, isKubernetes && !isValues);
  const { root: tree, directives } = parsed;
  return Object.assign(identity, {
    text,
    root: tree,
    opensEmbedded,
    directives,
    fault,
    objects,
    parts,
    values,
    blocks,
    fieldErrors,
    overridden,
    ignoreComments: commentsStartingWith(IGNORE_COMMENT, text, parsed.comments),
    ignoreAnnotations,
    fluxLinks,
  });
}

function reportedFault({ fault, directives }: ParsedDocument, isKubernetes: boolean): ParsedDocument['fault'] {
  return fault?.limit || (isKubernetes && directives.length === 0) ? fault : undefined;
}

/** Some charts let their values choose the `kind`. */
function looksLikeValues(root: Field): boolean {
  const keys = root.keys();
  return keys.includes('resources') && !['metadata', 'spec', 'template'].some((key) => keys.includes(key));
}

/** For text that does not parse: `apiVersion` and `kind` at the top level. */
function hasObjectHeader(text: string): boolean {
  const [, indent = '', first] = /^( *)([^\s#-])/m.exec(text) ?? [];
  if (first === '{')
    return /^\s*\{[^[{]*?apiVersion"?\s*:\s*"?(?:[\w.-]+\/)?v\d/.test(text.slice(text.indexOf('{'), 2000));
  const isAtTop = (key: string): boolean => new RegExp(`^ {0,${indent.length + 1}}["']?${key}["']?:`, 'm').test(text);
  return isAtTop('apiVersion') && isAtTop('kind');
}

function* objectsIn(field: Field, type: ObjectType | undefined): Generator<[Field, ObjectType | undefined]> {
  const items = field.get('items');
  if (!type?.kind.endsWith('List') || items.node?.kind !== 'list') {
    yield [field, type];
    return;
  }
  // The API server leaves out the kind of the items in a PodList.
  const implied = type.kind === 'List' ? undefined : { ...type, kind: type.kind.slice(0, -'List'.length) };
  for (const item of items.items()) yield* objectsIn(item, typeOf(item) ?? implied);
}

function readWithFragments(
  field: Field,
  type: ObjectType | undefined,
  certainty: Certainty,
  { customKinds }: DecodeOptions,
): { object: KubernetesObject | undefined; nested: KubernetesObject[] } {
  const { notes } = field;
  notes.certainty = certainty;
  const object = type && readObject(field, type, customKinds);
  const isClosed =
    certainty === 'whole' &&
    type &&
    ['', 'apps', 'batch'].includes(type.group) &&
    type.kind !== 'DeploymentConfig' &&
    isModelled(type, []);
  if (isClosed || PATTERN_GROUPS.test(type?.group ?? '')) return { object, nested: [] };
  const isTemplate =
    certainty === 'whole' && type?.kind === 'Template' && ['template.openshift.io', ''].includes(type.group);
  notes.certainty = isTemplate ? 'literal' : 'loose';
  return { object, nested: readFragments(field, customKinds) };
}
