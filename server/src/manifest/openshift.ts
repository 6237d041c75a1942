// What the decoder, the indexer and fixes must know about OpenShift Templates and their parameter files.
import type { FieldChange, Splice } from '../syntax/edit/changes';
import { splice } from '../syntax/edit/splice';
import { spliceParameterFile } from '../syntax/parameter-file';
import type { Manifest } from './manifest';

const OPENSHIFT_PARAMETER_FILE = /\.param(?:eter)?s?$/i;
const VARIABLES_FILE = /\.(?:env|properties)$|\/\.env\.(?!.*\.(?:ya?ml|json)$)[^/]+$/i;
/** Matches a file whose name, or one of whose two nearest folders, says that it holds parameters. */
const NAMED_FOR_PARAMETERS = /[/._-]param(?:eter)?s?(?:[._-][^/]*)?(?:\/[^/]+){0,2}$/i;
const TEXT_FILE = /\/[^/.]+$|\.(?:txt|conf|cfg|ini|vars|ya?ml)$/i;

/** The legacy `apiVersion: v1` has no group. */
export function isOpenShiftTemplate(type: { group: string; kind: string } | undefined): boolean {
  return type?.kind === 'Template' && ['template.openshift.io', ''].includes(type.group);
}

/** Whether a file has an extension, such as `.param`, that says that it holds the parameters of a Template. */
export function hasParameterExtension(path: string): boolean {
  return OPENSHIFT_PARAMETER_FILE.test(path);
}

/** Whether a file's name says that it has KEY=value lines, for whichever program. */
export function isKeyValueFile(path: string): boolean {
  return hasParameterExtension(path) || VARIABLES_FILE.test(path);
}

/** Whether a file near a Template is worth reading, to see if its keys are that Template's parameters. */
export function mayBeParameterFile(path: string): boolean {
  return isKeyValueFile(path) || (TEXT_FILE.test(path) && NAMED_FOR_PARAMETERS.test(path));
}

/** Returns the text edits for changes to a document of any format, or undefined if they cannot be made. */
export function spliceManifest(manifest: Manifest, changes: readonly FieldChange[]): Splice[] | undefined {
  const { text, opensEmbedded, isParameterFile, objects } = manifest;
  if (isParameterFile) return spliceParameterFile(text, changes);
  // oc rejects a Template in which a parameter's default is a number.
  const keepAsText = (change: FieldChange): FieldChange =>
    change.kind === 'set' && change.path.at(-3) === 'parameters' ? { ...change, isText: true } : change;
  return splice(text, objects.some(isOpenShiftTemplate) ? changes.map(keepAsText) : changes, opensEmbedded);
}
