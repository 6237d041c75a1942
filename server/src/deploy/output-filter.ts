// Reduces a render's output to what the analysis reads. Fresh output is reduced too, so caching changes no result.
import type { Task } from '../base/task';
import type { FieldPath } from '../kubernetes/objects/origin';
import { decode } from '../manifest/decode';
import { IGNORE_COMMENT, type Manifest } from '../manifest/manifest';
import { hasDeployerHeader } from '../manifest/prefilter';
import { SourceFile } from '../manifest/source-file';
import { mayHoldCredential, mayHoldCredentialArgument } from '../render/confidential-text';
import type { RenderJob } from '../render/job';
import { listUsedMarkers } from '../render/markers';
import {
  describeUnreadHeapSetting,
  describeUnreadSizes,
  removeUnreadFields,
  type AllowList,
  type ReducedDocument,
} from '../render/unread-fields';
import { splitDocuments } from '../syntax/scan/split';
import { DEPLOYER_TYPES, listDeclarations, mayHoldDeployer } from './declarations';
import { DEPLOYMENT_TOOLS } from './tools';

export interface FilteredOutput {
  readonly text: string;
  /** False if the text had to keep something that may be confidential, and so must not be written to disk. */
  readonly isCacheable: boolean;
}

interface OutputFilter extends Pick<AllowList, 'keepsField'> {
  readonly job: RenderJob;
  /** A deployment tool may take values, instructions or variables from the output. */
  readonly isReadByTool: boolean;
}

/** Part of the cache key. Raise it whenever the filter starts to keep something that it used to remove. */
export const FILTER_VERSION = 3;

const NAME = { file: '' };
const HELM_ANNOTATION = /^helm\.sh\//;
/** Helm starts each document with this comment, which names its template. */
const TEMPLATE_COMMENT = '# Source: ';

export function* filterOutput(output: string, job: RenderJob): Task<FilteredOutput> {
  if (job.isRawOutput) return { text: output, isCacheable: !mayHoldCredential(output) };
  const isReadByTool =
    job.secrets === 'needed' ||
    (DEPLOYMENT_TOOLS.some((tool) => tool.mayReadOutput?.(output)) && mayHoldDeployer(output));
  const filter = { job, isReadByTool, keepsField: createFieldFilter(job, isReadByTool) };
  const documents: FilteredOutput[] = [];
  for (const { start, end } of splitDocuments(output)) {
    documents.push(filterDocument(output.slice(start, end), filter));
    yield;
  }
  const text = documents.map((document) => document.text).join('') + listReachedMarkers(output, job);
  return { text, isCacheable: documents.every(({ isCacheable }) => isCacheable) };
}

function filterDocument(text: string, { job, isReadByTool, keepsField }: OutputFilter): FilteredOutput {
  // An app of apps outputs many deployers, and each is kept whole, so parsing them here would only delay its children.
  if (hasDeployerHeader(text, DEPLOYER_TYPES)) return { text, isCacheable: !mayHoldCredential(text) };
  let reduced = undefined as ReducedDocument | undefined;
  const manifest = decode(NAME, text, job.decoding, undefined, (parsed, read) => {
    reduced = removeUnreadFields(text, parsed, { read, keepsField, keepsComment });
  });
  if (!manifest) return { text: '', isCacheable: true };
  const declarations = listDeclarations(new SourceFile(NAME, text, job.decoding, [{ manifest, offset: 0 }]));
  // Any deployer of the tool may take values from a ConfigMap or a Secret in this output. A setting may be a Secret too.
  if (declarations.some(({ role }) => role === 'setting' || (isReadByTool && role === 'store')))
    return { text, isCacheable: false };
  // Any other document with a deployer or a source is kept whole too. A List may hold confidential objects beside it.
  if (declarations.some(({ role }) => role !== 'store'))
    return { text, isCacheable: manifest.objects.length === 1 && !mayHoldCredential(text) };
  if (!reduced || needsWholeText(manifest, reduced, isReadByTool)) return { text, isCacheable: false };
  const isCacheable = !mayHoldCredential(reduced.text) && !mayHoldCredentialArgument(manifest.root);
  const comments = job.markers ? '' : describeUnreadSizes(manifest) + describeUnreadHeapSetting(manifest);
  return { text: reduced.text + comments, isCacheable };
}

function needsWholeText(manifest: Manifest, { removed }: ReducedDocument, isReadByTool: boolean): boolean {
  const { objects, fieldErrors } = manifest;
  return (
    // Any field of an incomplete object may be traced.
    objects.length === 0 ||
    // The fix for a misspelt key makes the decoder read what is under it.
    fieldErrors.some(({ kind }) => kind !== 'count') ||
    // The diff command compares the text of a custom resource that is not counted.
    objects.some(({ uncountedBlock }) => uncountedBlock) ||
    // A variable that the tool substitutes may turn into a runtime's flag.
    (isReadByTool && objects.some(({ type }) => type === 'workload') && removed.some((text) => text.includes('${')))
  );
}

/** A patch may select an object by its labels or annotations, and a deployment tool may read either. */
function createFieldFilter({ settings, inputs }: RenderJob, isReadByTool: boolean): AllowList['keepsField'] {
  const texts = [settings, ...[...inputs.values()].map(({ text = '' }) => text)];
  const selectors = texts.filter((text) => /annotationSelector/i.test(text));
  const keepsLabels = isReadByTool || texts.some((text) => /labelSelector/i.test(text));
  return (path: FieldPath): boolean => {
    const [parent, map, key] = path[0] === 'items' ? path.slice(2) : path;
    if (parent !== 'metadata') return false;
    if (map !== 'annotations' || typeof key !== 'string') return map === 'labels' && keepsLabels;
    const isInstruction =
      HELM_ANNOTATION.test(key) || DEPLOYMENT_TOOLS.some(({ annotations }) => annotations?.test(key));
    return isInstruction || selectors.some((text) => text.includes(key));
  };
}

function keepsComment(comment: string): boolean {
  return comment.startsWith(TEMPLATE_COMMENT) || comment.includes(IGNORE_COMMENT);
}

/** Returns a comment with the output's markers (numbers that stand in for sizes), even those in removed fields. */
function listReachedMarkers(output: string, { markers, decoding }: RenderJob): string {
  if (!markers) return '';
  const reached = new Set(listUsedMarkers({ markers, output: new SourceFile(NAME, output, decoding, []) }));
  const numbers = [...markers].filter(([, place]) => reached.has(place)).map(([number]) => number);
  return `\n---\n# ${numbers.join(' ')}\n`;
}
