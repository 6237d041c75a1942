import type { Injector, SizeAnnotation } from '../kubernetes/estimates/injectors';
import type { Amount } from '../kubernetes/objects/amount';
import type { Bound, KubernetesObject, VerticalBound } from '../kubernetes/objects/objects';
import type { Origin, SourceDocument, Text } from '../kubernetes/objects/origin';
import type { Requirements } from '../kubernetes/objects/pod';
import type { Quantity } from '../kubernetes/quantity';
import type { Comment } from '../syntax/parse/comments';
import type { Span, TreeNode, YamlError } from '../syntax/tree';
import type { WorkloadKind } from './kinds';

/**
 * How a file is read, which depends on its place in the workspace:
 * - `manifest`: as complete objects, if it has Kubernetes objects at all;
 * - `base`: likewise, but a Kustomize overlay may replace any value;
 * - `unlisted`: it is near a kustomization that does not list it, so it may be a disabled patch;
 * - `values`: as Helm values, unless it turns out to be a complete object;
 * - `fragment`: as a patch, template or values file, which is incomplete;
 * - `parameters`: as the KEY=value lines of an OpenShift Template's parameter file.
 */
export type FileRole = 'manifest' | 'base' | 'unlisted' | 'values' | 'fragment' | 'parameters';

export function isPlainRole(role: FileRole): boolean {
  return role === 'manifest' || role === 'unlisted';
}

/** Whether documents that are not Kubernetes objects are ignored in a file with this role. */
export function expectsObjects(role: FileRole): boolean {
  return role !== 'values' && role !== 'fragment' && role !== 'parameters';
}

export interface DecodeOptions {
  readonly role: FileRole;
  readonly customKinds: readonly WorkloadKind[];
  /** The injectors to read annotations for. The default is the built-in list. */
  readonly injectors?: readonly Injector[];
  /** This is a constant of the program. It is passed in because deployment tools are in a higher layer. */
  readonly deployers?: DeployerTypes;
}

/** What the decoder must know about the objects of deployment tools. */
export interface DeployerTypes {
  /** The deployers, such as Argo CD Applications. They hold values and patches as text, and may be patched too. */
  readonly types: readonly Pick<KubernetesObject, 'group' | 'kind'>[];
  /** Each matches the `group/kind` of objects whose `resources` blocks are values or patches rather than pods. */
  readonly valueHolders: readonly RegExp[];
}

export function isSameOptions(left: DecodeOptions, right: DecodeOptions): boolean {
  return left.role === right.role && left.customKinds === right.customKinds && left.injectors === right.injectors;
}

/**
 * How certain it is that a value reaches Kubernetes. A `whole` value is in a complete object. A `literal` one is in
 * something incomplete, but is used as written. A `loose` one may be replaced, or may mean something else.
 */
export type Certainty = 'whole' | 'literal' | 'loose';

export type ValueRole =
  | 'requests'
  | 'limits'
  | 'claim'
  | 'claim-limit'
  | 'overhead'
  | 'size-limit'
  | 'memory-volume'
  | 'divisor'
  | 'hard'
  | 'node'
  | 'target'
  | Bound
  | VerticalBound;

/** A quantity as it is written. */
export interface Value {
  readonly amount: Amount;
  readonly key: string;
  /** The resource that determines the unit: `memory` for the key `limits.memory`. */
  readonly resource: string;
  readonly role: ValueRole;
  readonly certainty: Certainty;
  readonly state: 'known' | 'invalid' | 'too-large' | 'placeholder';
  readonly form: 'null' | 'number' | 'string' | 'block' | 'collection' | 'other';
  /** The quantity before the API server rounds it to thousandths. */
  readonly unrounded: Quantity | undefined;
  /** Set if the field restricts its type: an annotation takes only a string, and a CRD may reject decimals. */
  readonly takes?: 'text' | 'text-or-integer' | undefined;
  /** Set if the value is an annotation that sizes an injected container. */
  readonly annotation?: SizeAnnotation | undefined;
}

export interface ResourcesBlock {
  readonly requirements: Requirements;
  readonly certainty: Certainty;
}

/** A key or a value for which the API server rejects the whole object. */
export type FieldError = { readonly origin: Origin; readonly certainty: Certainty } & FieldErrorDetail;

export type FieldErrorDetail =
  | { readonly kind: 'misspelt'; readonly meant: string }
  | { readonly kind: 'misplaced'; readonly belongs: string; readonly destinations: readonly Origin[] }
  | { readonly kind: 'unknown'; readonly allowed: readonly string[] }
  | { readonly kind: 'not-a-map'; readonly text: string | undefined }
  | { readonly kind: 'count'; readonly complaint: string; readonly meant?: number | undefined }
  | { readonly kind: 'type'; readonly written: string; readonly meant: string };

/** An entry that has no effect, because a duplicate key or a merge key overrides it. `key` is its span. */
export interface Overridden {
  /** The origin of the entry that takes effect. */
  readonly origin: Origin;
  readonly key: Span;
  readonly byMerge: boolean;
}

/** The start of a suppression comment. */
export const IGNORE_COMMENT = 'kube-headroom-ignore';

/** An annotation that suppresses the findings of this or another linter. */
export interface IgnoreAnnotation {
  readonly object: Origin;
  readonly key: string;
  readonly value: Text;
}

/** One YAML document, or one item of a large List, decoded. */
export interface Manifest extends SourceDocument {
  readonly text: string;
  /** The type of the List that the manifest is an item of, if any. */
  readonly list: Pick<KubernetesObject, 'group' | 'kind'> | undefined;
  /** The syntax tree. For a complete object, it is pruned to the fields that were read. */
  readonly root: TreeNode | undefined;
  /** Inline patches and values were parsed as part of the tree. */
  readonly opensEmbedded: boolean;
  /** The text is KEY=value lines and not YAML. */
  readonly isParameterFile: boolean;
  /** The lines that hold only template actions, such as `{{- if }}`, which may add or remove whole fields. */
  readonly directives: readonly Span[];
  readonly syntaxError: YamlError | undefined;
  /** A syntax error that is reported only if the document turns out to be a release's values. */
  readonly valuesSyntaxError: YamlError | undefined;
  /** The objects that would be applied. */
  readonly objects: readonly KubernetesObject[];
  /** The incomplete objects: patches, templates, and the objects in a document with a syntax error. */
  readonly parts: readonly KubernetesObject[];
  readonly values: readonly Value[];
  readonly blocks: readonly ResourcesBlock[];
  readonly fieldErrors: readonly FieldError[];
  readonly overridden: readonly Overridden[];
  /** The comments that start with `IGNORE_COMMENT`. */
  readonly ignoreComments: readonly Comment[];
  readonly ignoreAnnotations: readonly IgnoreAnnotation[];
}

/** Whether the document fails to parse, either as a manifest or as values. */
export function hasSyntaxError({ syntaxError, valuesSyntaxError }: Manifest): boolean {
  return (syntaxError ?? valuesSyntaxError) !== undefined;
}
