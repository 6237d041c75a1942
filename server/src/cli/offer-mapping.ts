import { relativeTo } from '../base/paths';
import type { Mapping } from '../config/mapping';
import { patternFor } from '../config/patterns';
import { CONFIG_FILE } from '../config/schema';
import { mapToContext } from '../host/context-mapping';
import { toYaml } from '../syntax/edit/emit';
import { agrees, complain, say } from './terminal';

interface Offer extends Omit<Mapping, 'match'> {
  readonly root: string;
  readonly cwd: string;
  readonly isMapped: boolean;
  readonly writeConfig: boolean;
}

/** A snapshot or a usage file applies only to the files that the config maps to its context. */
export async function offerMapping({ root, cwd, context, namespace, isMapped, writeConfig }: Offer): Promise<void> {
  if (isMapped) {
    if (writeConfig) say(`${CONFIG_FILE} already maps files here to this context, and was left as it is.`);
    return;
  }
  const mapping = { match: patternFor(relativeTo(root, cwd)), context, namespace };
  if (
    writeConfig ||
    (await agrees(`Check the files in this folder against it, by an entry in ${CONFIG_FILE}? [y/N] `))
  ) {
    const { file, summary, warning } = await mapToContext(root, mapping);
    say(`${summary} Written to ${relativeTo(cwd, file)}.`);
    if (warning) complain(warning);
    return;
  }
  const state = cwd === root ? 'It applies to no file yet' : 'This folder is not mapped to it yet';
  say(`${state}. Run again with --write-config, or put this in ${CONFIG_FILE}, above any wider entry:\n`);
  say(toYaml({ paths: [mapping] }).trimEnd());
}
