import type { Mappable } from '../analysis/results';
import { nameOf, relativeTo } from '../base/paths';
import { patternFor } from '../config/patterns';
import { CONFIG_FILE } from '../config/schema';
import { mapToContext } from '../host/context-mapping';
import { listedBriefly } from '../kubernetes/units';
import { onlyOne } from '../render/trace';
import { toYaml } from '../syntax/edit/emit';
import { agrees, complain, say } from './terminal';

interface Offer {
  readonly root: string;
  readonly cwd: string;
  readonly context: string;
  readonly namespace: string | undefined;
  readonly isMapped: boolean;
  readonly writeConfig: boolean;
}

/**
 * A snapshot or a usage file applies only to what the config maps to its context. That is the working directory or,
 * of several `choices`, the one that is named as the context is.
 */
export async function offerMapping(offer: Offer, choices: readonly Mappable[] = []): Promise<void> {
  const { root, cwd, context, namespace, isMapped, writeConfig } = offer;
  if (isMapped) {
    if (writeConfig) say(`${CONFIG_FILE} already maps files here to this context, and was left as it is.`);
    return;
  }
  const namesake = onlyOne(choices.filter((one) => nameOf(labelOf(one)) === context));
  const [first, second] = choices;
  const chosen = first && second ? (namesake ?? first) : { match: patternFor(relativeTo(root, cwd)) };
  const mapping = 'match' in chosen ? { ...chosen, context, namespace } : { ...chosen, context };
  const entry = toYaml(
    'match' in mapping ? { paths: [mapping] } : { targets: [{ name: labelOf(chosen), context }] },
  ).trimEnd();
  const question = `Check ${second ? labelOf(chosen) : 'the files in this folder'} against it, by an entry in ${CONFIG_FILE}? [y/N] `;
  if (second && !namesake) {
    say(
      `It applies to no file yet. Which of ${listedBriefly(choices.map(labelOf))} is it for? Say so in ${CONFIG_FILE}, as in:\n\n${entry}`,
    );
  } else if (writeConfig || (await agrees(question))) {
    const { file, summary, warning } = await mapToContext(root, mapping);
    say(`${summary} Written to ${relativeTo(cwd, file)}.`);
    if (warning) complain(warning);
  } else {
    const state = cwd === root ? 'It applies to no file yet' : 'This folder is not mapped to it yet';
    say(`${state}. Run again with --write-config, or put this in ${CONFIG_FILE}, above any wider entry:\n\n${entry}`);
  }
}

function labelOf(one: Mappable): string {
  return 'match' in one ? one.match : one.environment;
}
