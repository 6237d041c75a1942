import type { Injector, SizeAnnotation } from '../kubernetes/estimates/injector';
import type { Amount } from '../kubernetes/objects/amount';
import type { Bound, KubernetesObject, VerticalBound } from '../kubernetes/objects/objects';
import type { Origin, SourceDocument, Text } from '../kubernetes/objects/origin';
import type { Requirements } from '../kubernetes/objects/pod';
import type { Quantity } from '../kubernetes/quantity';
import type { Comment } from '../syntax/parse/comments';
import type { Span, SyntaxFault, TreeNode } from '../syntax/tree';
import type { WorkloadKind } from './kinds';

/**
 * How to read a file, which its place in the workspace decides:
 * - `manifest`: whole objects, if it holds Kubernetes objects at all;
 * - `base`: the same, but an overlay may replace any value;
 * - `unlisted`: near a kustomization that does not list it, so perhaps a patch that is switched off;
 * - `values`: Helm values, unless it turns out to be a whole object;
 * - `fragment`: a patch, template or values file, which is only part of the story.
 */
export type FileRole = 'manifest' | 'base' | 'unlisted' | 'values' | 'fragment';

export function isPlain(role: FileRole): boolean {
  return role === 'manifest' || role === 'unlisted';
}

/** In such a file, a document that is no Kubernetes object means nothing. */
export function expectsObjects(role: FileRole): boolean {
  return role !== 'values' && role !== 'fragment';
}

export interface DecodeOptions {
  readonly role: FileRole;
  readonly customKinds: readonly WorkloadKind[];
  /** Where they are not the usual ones. */
  readonly injectors?: readonly Injector[];
  /** This is a constant of the program. It is passed in because deployment tools are in a higher layer. */
  readonly deployers?: DeployerTypes;
}

/** What the decoder must know about the objects of deployment tools. */
export interface DeployerTypes {
  /** The deployers, which hold values and patches as text, and which a patch may name in turn. */
  readonly types: readonly Pick<KubernetesObject, 'group' | 'kind'>[];
  /** Each matches the `group/kind` of objects whose `resources` blocks are values or patches rather than pods. */
  readonly valueHolders: readonly RegExp[];
}

export function isSameOptions(left: DecodeOptions, right: DecodeOptions): boolean {
  return left.role === right.role && left.customKinds === right.customKinds && left.injectors === right.injectors;
}

/**
 * How much a value proves: `whole` is in a complete object, `literal` will reach Kubernetes as written
 * inside something incomplete, and `loose` may be replaced or mean something else.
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
  /** The resource that gives it a unit: `memory` for the key `limits.memory`. */
  readonly resource: string;
  readonly role: ValueRole;
  readonly certainty: Certainty;
  readonly state: 'known' | 'invalid' | 'too-large' | 'placeholder';
  readonly form: 'null' | 'number' | 'string' | 'block' | 'collection' | 'other';
  /** Before the API server rounds it to thousandths. */
  readonly unrounded: Quantity | undefined;
  /** Where not every number is taken: in an annotation, and in a custom resource. */
  readonly takes?: 'text' | 'text-or-integer' | undefined;
  /** Where it sizes an injected container. */
  readonly annotation?: SizeAnnotation | undefined;
}

export interface ResourcesBlock {
  readonly requirements: Requirements;
  readonly certainty: Certainty;
}

/** A key or a value for which the API server refuses the whole object. */
export type FieldError = { readonly origin: Origin; readonly certainty: Certainty } & FieldErrorDetail;

export type FieldErrorDetail =
  | { readonly kind: 'misspelt'; readonly meant: string }
  | { readonly kind: 'misplaced'; readonly belongs: string; readonly destinations: readonly Origin[] }
  | { readonly kind: 'unknown'; readonly allowed: readonly string[] }
  | { readonly kind: 'not-a-map'; readonly text: string | undefined }
  | { readonly kind: 'count'; readonly complaint: string; readonly meant?: number | undefined }
  | { readonly kind: 'type'; readonly written: string; readonly meant: string };

export interface Overridden {
  /** The entry in force. */
  readonly origin: Origin;
  readonly key: Span;
  readonly byMerge: boolean;
}

/** How a comment that asks us for silence starts. */
export const IGNORE_COMMENT = 'kube-headroom-ignore';

/** An annotation that asks a linter for silence. */
export interface IgnoreAnnotation {
  readonly object: Origin;
  readonly key: string;
  readonly value: Text;
}

/** One YAML document, or one item of a large List, decoded. */
export interface Manifest extends SourceDocument {
  readonly text: string;
  /** The type of the List that this is an item of. */
  readonly list: Pick<KubernetesObject, 'group' | 'kind'> | undefined;
  /** The source map: for a whole object, only the fields that were read. */
  readonly root: TreeNode | undefined;
  readonly opensEmbedded: boolean;
  readonly directives: readonly Span[];
  readonly fault: SyntaxFault | undefined;
  /** A fault that counts only if the document turns out to be a release's values. */
  readonly faultAsValues: SyntaxFault | undefined;
  /** The objects that would be applied. */
  readonly objects: readonly KubernetesObject[];
  /** Objects that are incomplete: patches, templates, and those in a document with a fault. */
  readonly parts: readonly KubernetesObject[];
  readonly values: readonly Value[];
  readonly blocks: readonly ResourcesBlock[];
  readonly fieldErrors: readonly FieldError[];
  readonly overridden: readonly Overridden[];
  /** The comments that start with `IGNORE_COMMENT`. */
  readonly ignoreComments: readonly Comment[];
  readonly ignoreAnnotations: readonly IgnoreAnnotation[];
}

/** It does not parse, as a manifest or as values. */
export function isHalfTyped({ fault, faultAsValues }: Manifest): boolean {
  return (fault ?? faultAsValues) !== undefined;
}
