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
import { listDeclarations, mayHoldDeployer } from './declared';
import { DEPLOYMENT_TOOLS } from './tools';

export interface FilteredOutput {
  readonly text: string;
  /** False if the analysis needs something in it that may be confidential, and that must stay in memory. */
  readonly isCacheable: boolean;
}

const NAME = { file: '' };
const HELM_ANNOTATION = /^helm\.sh\//;
/** Helm names the template of each document. */
const TEMPLATE_COMMENT = '# Source: ';

export function* filterOutput(output: string, job: RenderJob): Task<FilteredOutput> {
  const isReadByTool =
    job.secrets === 'needed' ||
    (DEPLOYMENT_TOOLS.some((tool) => tool.mayReadOutput?.(output)) && mayHoldDeployer(output));
  const keepsField = createFieldFilter(job, isReadByTool);
  const documents: FilteredOutput[] = [];
  for (const { start, end } of documentsIn(output)) {
    documents.push(filterDocument(output.slice(start, end), job, isReadByTool, keepsField));
    yield;
  }
  const text = documents.map((one) => one.text).join('') + listReachedMarkers(output, job);
  return { text, isCacheable: documents.every(({ isCacheable }) => isCacheable) };
}

function filterDocument(
  text: string,
  job: RenderJob,
  isReadByTool: boolean,
  keepsField: AllowList['keepsField'],
): FilteredOutput {
  let reduced = undefined as ReducedDocument | undefined;
  const manifest = decode(NAME, text, job.decoding, undefined, (parsed, read) => {
    reduced = removeUnreadFields(text, parsed, { read, keepsField, keepsComment });
  });
  if (!manifest) return { text: '', isCacheable: true };
  const roles = listDeclarations(new SourceFile(NAME, text, job.decoding, [{ manifest, offset: 0 }])).map(
    ({ role }) => role,
  );
  const isDeclaration = roles.some((role) => role !== 'store');
  // Any deployer of the tool may take values from a ConfigMap or a Secret in this output.
  const isValuesStore = isReadByTool && roles.includes('store');
  if (isValuesStore) return { text, isCacheable: false };
  // A List may hold other objects beside a deployer.
  if (isDeclaration) return { text, isCacheable: manifest.objects.length === 1 && !mayHoldCredential(text) };
  if (!reduced || needsWholeText(manifest, reduced, isReadByTool)) return { text, isCacheable: false };
  const sizes = job.markers ? '' : describeUnreadSizes(manifest);
  return {
    text: reduced.text + sizes,
    isCacheable: !mayHoldCredential(reduced.text) && !hasFreeArguments(manifest.root),
  };
}

function needsWholeText(manifest: Manifest, { removed }: ReducedDocument, isReadByTool: boolean): boolean {
  const { objects, fieldErrors } = manifest;
  return (
    // Any field of an incomplete object may be traced.
    objects.length === 0 ||
    // The fix for a misspelt key makes the decoder read what is under it.
    fieldErrors.some(({ kind }) => kind !== 'count') ||
    // diff compares the text of a custom resource that is not counted.
    objects.some(({ uncountedBlock }) => uncountedBlock) ||
    // A variable that the tool substitutes may turn into a runtime's flag.
    (isReadByTool && objects.some(({ type }) => type === 'workload') && removed.some((text) => text.includes('${')))
  );
}

/** A patch may select an object by its labels or annotations, and a deployment tool may take instructions from labels too. */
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

/** A marker that comes out anywhere, even in a removed field, shows that its value is in use. */
function listReachedMarkers(output: string, { markers, decoding }: RenderJob): string {
  if (!markers) return '';
  const reached = new Set(placesReached({ markers, output: new SourceFile(NAME, output, decoding, []) }));
  const numbers = [...markers].filter(([, place]) => reached.has(place)).map(([number]) => number);
  return `\n---\n# ${numbers.join(' ')}\n`;
}
