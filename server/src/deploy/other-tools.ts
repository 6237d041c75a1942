// Recognises files that deploy something by a tool that is not followed.
import { isTemplateOrCode } from '../manifest/sizes/formats';
import { mayHoldDeployer } from './declared';

const HELMFILE = /\/helmfile(?:[.-][^/]*|\.d\/[^/]+)$/;

/** A Helmfile, or a template from which another program makes Argo CD or Flux objects. */
export function deploysByOtherTool(path: string, text: string): boolean {
  return HELMFILE.test(path) || (isTemplateOrCode(path) && mayHoldDeployer(text));
}
