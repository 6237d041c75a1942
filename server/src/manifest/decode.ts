import { collectInjectorKeys, INJECTORS } from '../kubernetes/estimates/injectors';
import { getOperator, type KubernetesObject } from '../kubernetes/objects/objects';
import type { SourceDocument } from '../kubernetes/objects/origin';
import { isEmptyBlock } from '../kubernetes/objects/pod';
import { parseParameterFile } from '../syntax/parameter-file';
import { findCommentsStartingWith } from '../syntax/parse/comments';
import { parse, type ParsedDocument } from '../syntax/parse/parse';
import { detach } from '../syntax/scan/split';
import { prune, type Entry } from '../syntax/tree';
import { classify, embedsYaml, isCrd, isObject } from './classify';
import { DecodeNotes, Field } from './field';
import { findWorkloadKind } from './kinds';
import { inferItemType, isList } from './lists';
import {
  expectsObjects,
  IGNORE_COMMENT,
  type Certainty,
  type DecodeOptions,
  type Manifest,
  type ResourcesBlock,
} from './manifest';
import { isOpenShiftTemplate } from './openshift';
import { isBelow } from './operators/definition';
import { findDefinition, listDefinedPaths } from './operators/read';
import { hasDeployerHeader, isWorthParsing, looksLikeObject } from './prefilter';
import { readFragments } from './readers/fragments';
import { correctMisspeltType, isModelled, readObject, readObjectType, type ObjectType } from './readers/object';
import { isTemplateOrCode, POLICY_ENGINE_VERSION } from './sizes/formats';

/**
 * Parses one YAML document and decodes it into a manifest. Returns undefined if the document is irrelevant. With
 * `list`, the text is one item of a List of that type. `inspect` receives the whole tree and the entries that were
 * read, before the other entries are pruned.
 */
export function decode(
  { file, render }: SourceDocument,
  chunk: string,
  options: DecodeOptions,
  list?: ObjectType,
  inspect?: (parsed: ParsedDocument, read: ReadonlySet<Entry>) => void,
): Manifest | undefined {
  const { role, injectors = INJECTORS } = options;
  const isParameterFile = role === 'parameters';
  if (!list && !isParameterFile && !isWorthParsing(chunk, role)) return undefined;
  const text = detach(chunk);
  const { parsed, opensEmbedded } = parseForRole(text, options);
  const identity = { file, render };
  const notes = new DecodeNotes(identity);
  const topField = new Field(notes, parsed.root);
  // An item of a block list keeps its dash, so it is parsed as a list of one item.
  const root = list && parsed.root?.kind === 'list' ? topField.get(0) : topField;
  const type = readObjectType(root) ?? (list && inferItemType(list));
  const isKubernetes = list !== undefined || (parsed.syntaxError ? looksLikeObject(text) : isObject(root, type));
  if (isCrd(type?.kind) || (expectsObjects(role) && !isKubernetes)) return undefined;

  const documentClass = classify(text, parsed, root, type, role);
  const isValues = documentClass === 'values' || isParameterFile;
  const certainty = documentClass === 'object' && !isValues && !parsed.syntaxError ? 'whole' : 'loose';
  notes.wordsAreUnknown = role === 'base';
  if (injectors !== INJECTORS) notes.injectorKeys = collectInjectorKeys(injectors);
  const { objects, parts } = readObjects(root, isValues ? undefined : type, certainty, options);
  inspect?.(parsed, notes.read);
  // Fragments and Templates keep their whole tree, since a rendered value may be traced to any of their fields.
  if (parsed.root && certainty === 'whole' && !opensEmbedded && !objects.some(isOpenShiftTemplate))
    prune(parsed.root, notes.read);

  const { values, blocks, fieldErrors, overridden, ignoreAnnotations } = notes;
  const { root: tree, directives, syntaxError } = parsed;
  // A syntax error is reported only in an object without template directives. An exceeded limit is always reported.
  const isTemplate = directives.length > 0 || (render === undefined && isTemplateOrCode(file) && text.includes('{{'));
  const isReported = syntaxError?.limit || (isKubernetes && !isValues && !isTemplate);
  return Object.assign<SourceDocument, Manifest>(identity, {
    file,
    text,
    list,
    root: tree,
    opensEmbedded,
    isParameterFile,
    directives,
    syntaxError: isReported ? syntaxError : undefined,
    valuesSyntaxError: isReported || isTemplate ? undefined : syntaxError,
    objects,
    parts,
    values,
    blocks,
    fieldErrors,
    overridden,
    ignoreComments: findCommentsStartingWith(IGNORE_COMMENT, text, parsed.comments),
    ignoreAnnotations,
  });
}

function parseForRole(text: string, options: DecodeOptions): { parsed: ParsedDocument; opensEmbedded: boolean } {
  if (options.role === 'parameters') return { parsed: parseParameterFile(text), opensEmbedded: false };
  if (!expectsObjects(options.role) || hasDeployerHeader(text, options.deployers))
    return { parsed: parse(text, true), opensEmbedded: true };
  const parsed = parse(text);
  const opensEmbedded = embedsYaml(text, parsed, options);
  // Embedded YAML is read only from literal block scalars, so text without a `|` need not be parsed again.
  return { parsed: opensEmbedded && text.includes('|') ? parse(text, true) : parsed, opensEmbedded };
}

/** Reads the document's object, or the items of its List, and sorts them into complete objects and incomplete parts. */
function readObjects(
  root: Field,
  type: ObjectType | undefined,
  certainty: Certainty,
  options: DecodeOptions,
): Pick<Manifest, 'objects' | 'parts'> {
  const objects: KubernetesObject[] = [];
  const incompleteObjects: KubernetesObject[] = [];
  for (const [field, itemType] of flattenLists(root, type)) {
    const { object, nested } = readWithFragments(field, itemType, certainty, options);
    if (object) (certainty === 'whole' ? objects : incompleteObjects).push(object);
    for (const part of nested) incompleteObjects.push(part);
  }
  return { objects, parts: incompleteObjects };
}

function* flattenLists(field: Field, type: ObjectType | undefined): Generator<[Field, ObjectType | undefined]> {
  const items = field.get('items');
  if (!isList(type) || items.node?.kind !== 'list') {
    yield [field, type];
    return;
  }
  for (const item of items.items()) yield* flattenLists(item, readObjectType(item) ?? inferItemType(type));
}

/** Reads one object. Unless its schema is fixed, it is also searched for nested blocks and objects. */
function readWithFragments(
  field: Field,
  writtenType: ObjectType | undefined,
  certainty: Certainty,
  options: DecodeOptions,
): { object: KubernetesObject | undefined; nested: KubernetesObject[] } {
  const { notes } = field;
  notes.certainty = certainty;
  const { customKinds } = options;
  const mayBeMisspelt = writtenType && certainty === 'whole' && !isModelled(writtenType, customKinds);
  const type = mayBeMisspelt ? correctMisspeltType(field, writtenType) : writtenType;
  const object = type && readObject(field, type, customKinds, type !== writtenType);
  const hasFixedSchema =
    certainty === 'whole' &&
    type &&
    ['', 'apps', 'batch'].includes(type.group) &&
    type.kind !== 'DeploymentConfig' &&
    isModelled(type, []);
  if (hasFixedSchema || POLICY_ENGINE_VERSION.test(`${type?.group ?? ''}/`)) return { object, nested: [] };
  // The objects in an OpenShift Template reach Kubernetes as they are written.
  notes.certainty = certainty === 'whole' && isOpenShiftTemplate(type) ? 'literal' : 'loose';
  const blocksBefore = notes.blocks.length;
  const nested = readFragments(field, options);
  return { object: object && withUncountedBlock(object, field, notes.blocks.slice(blocksBefore), options), nested };
}

/**
 * Matches built-in kinds (no dot in the group), and kinds whose blocks are counted in the objects that they produce.
 */
const NEVER_UNCOUNTED = /^[^.]*\/|^kustomize\.config\.k8s\.io\/|\.openshift\.io\/Template$/;

/** Marks a custom resource that has a `resources` block outside its known pods. Its reader skipped `blocks`. */
function withUncountedBlock(
  object: KubernetesObject,
  field: Field,
  blocks: readonly ResourcesBlock[],
  { customKinds, deployers }: DecodeOptions,
): KubernetesObject {
  const { group, kind, type } = object;
  const isCustomResource = type === 'other' || getOperator(object);
  if (blocks.length === 0 || !isCustomResource) return object;
  if ([NEVER_UNCOUNTED, ...(deployers?.valueHolders ?? [])].some((pattern) => pattern.test(`${group}/${kind}`)))
    return object;
  const definition = findDefinition(field, findWorkloadKind(group, kind, customKinds)?.definitions ?? []);
  const definedPaths = definition ? listDefinedPaths(field, definition) : [];
  const isUncounted = ({ requirements: block }: ResourcesBlock): boolean =>
    !isEmptyBlock(block) && !definedPaths.some((path) => isBelow(block.origin.path, path));
  const uncountedBlock = blocks.find(isUncounted)?.requirements.origin;
  return uncountedBlock ? { ...object, uncountedBlock } : object;
}
