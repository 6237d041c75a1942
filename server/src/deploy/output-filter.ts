// Reduces a program's output to what the analysis reads. Fresh output is reduced too, so the cache cannot change a result.
import type { Task } from '../base/task';
import type { FieldPath } from '../kubernetes/objects/origin';
import { decode } from '../manifest/decode';
import { IGNORE_COMMENT, type Manifest } from '../manifest/manifest';
import { SourceFile } from '../manifest/source-file';
import { hasFreeArguments, mayHoldCredential } from '../render/confidential-text';
import type { RenderJob } from '../render/job';
import { placesReached } from '../render/markers';
import { removeUnreadFields, type AllowList, type ReducedDocument } from '../render/unread-fields';
import { describeUnreadSizes } from '../render/unread-sizes';
import { documentsIn } from '../syntax/scan/split';
import { declaredIn, mayHoldDeployer } from './declared';

export interface FilteredOutput {
  readonly text: string;
  /** False if the analysis needs something in it that may be confidential, and that must stay in memory. */
  readonly isCacheable: boolean;
}

const NAME = { file: '' };
/** Argo CD, Flux and Helm take instructions from these annotations. */
const INSTRUCTION = /^(?:[\w.-]*(?:argoproj|fluxcd)\.io|helm\.sh)\//;
/** Helm names the template of each document. */
const TEMPLATE_COMMENT = '# Source: ';

export function* filterOutput(output: string, job: RenderJob): Task<FilteredOutput> {
  const isReadByFlux = job.secrets === 'needed' || (output.includes('toolkit.fluxcd.io/') && mayHoldDeployer(output));
  const keepsField = createFieldFilter(job, isReadByFlux);
  const documents: FilteredOutput[] = [];
  for (const { start, end } of documentsIn(output)) {
    documents.push(filterDocument(output.slice(start, end), job, isReadByFlux, keepsField));
    yield;
  }
  const text = documents.map((one) => one.text).join('') + listReachedMarkers(output, job);
  return { text, isCacheable: documents.every(({ isCacheable }) => isCacheable) };
}

function filterDocument(
  text: string,
  job: RenderJob,
  isReadByFlux: boolean,
  keepsField: AllowList['keepsField'],
): FilteredOutput {
  let reduced = undefined as ReducedDocument | undefined;
  const manifest = decode(NAME, text, job.decoding, undefined, (parsed, read) => {
    reduced = removeUnreadFields(text, parsed, { read, keepsField, keepsComment });
  });
  if (!manifest) return { text: '', isCacheable: true };
  const roles = declaredIn(new SourceFile(NAME, text, job.decoding, [{ manifest, offset: 0 }])).map(({ role }) => role);
  const isDeclaration = roles.some((role) => role !== 'store');
  // Any HelmRelease or Kustomization may take values from a ConfigMap or a Secret that Flux applies.
  const isValuesStore = isReadByFlux && roles.includes('store');
  if (isValuesStore) return { text, isCacheable: false };
  // A List may hold other objects beside a deployer.
  if (isDeclaration) return { text, isCacheable: manifest.objects.length === 1 && !mayHoldCredential(text) };
  if (!reduced || needsWholeText(manifest, reduced, isReadByFlux)) return { text, isCacheable: false };
  const sizes = job.markers ? '' : describeUnreadSizes(manifest);
  return {
    text: reduced.text + sizes,
    isCacheable: !mayHoldCredential(reduced.text) && !hasFreeArguments(manifest.root),
  };
}

function needsWholeText(manifest: Manifest, { removed }: ReducedDocument, isReadByFlux: boolean): boolean {
  const { objects, fieldErrors } = manifest;
  return (
    // Any field of an incomplete object may be traced.
    objects.length === 0 ||
    // The fix for a misspelt key makes the decoder read what is under it.
    fieldErrors.some(({ kind }) => kind !== 'count') ||
    // diff compares the text of a custom resource that is not counted.
    objects.some(({ uncountedBlock }) => uncountedBlock) ||
    // A variable that Flux substitutes may turn into a runtime's flag.
    (isReadByFlux && objects.some(({ type }) => type === 'workload') && removed.some((text) => text.includes('${')))
  );
}

/** A patch may select an object by its labels or annotations, and Flux takes instructions from labels too. */
function createFieldFilter({ settings, inputs }: RenderJob, isReadByFlux: boolean): AllowList['keepsField'] {
  const texts = [settings, ...[...inputs.values()].map(({ text = '' }) => text)];
  const selectors = texts.filter((text) => /annotationSelector/i.test(text));
  const keepsLabels = isReadByFlux || texts.some((text) => /labelSelector/i.test(text));
  return (path: FieldPath): boolean => {
    const [parent, map, key] = path[0] === 'items' ? path.slice(2) : path;
    if (parent !== 'metadata') return false;
    if (map !== 'annotations' || typeof key !== 'string') return map === 'labels' && keepsLabels;
    return INSTRUCTION.test(key) || selectors.some((text) => text.includes(key));
  };
}

function keepsComment(comment: string): boolean {
  return comment.startsWith(TEMPLATE_COMMENT) || comment.includes(IGNORE_COMMENT);
}

/** A marker that comes out anywhere, even in a removed field, shows that its value is in use. */
function listReachedMarkers(output: string, { markers, decoding }: RenderJob): string {
  if (!markers) return '';
  const reached = new Set(placesReached({ markers, output: new SourceFile(NAME, output, decoding, []) }));
  const numbers = [...markers].filter(([, place]) => reached.has(place)).map(([number]) => number);
  return `\n---\n# ${numbers.join(' ')}\n`;
}
