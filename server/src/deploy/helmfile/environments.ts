// Decides in which environments a Helmfile is deployed.
import { getFolder } from '../../base/paths';
import type { DeployerObject } from '../tool';
import { Fields, getData } from './documents';
import { Evaluator } from './evaluator';
import { extractBlocks } from './recognition';
import { DEFAULT_ENVIRONMENT, loadStates } from './state';

export interface Environments {
  /** The environments other than `default`. */
  readonly named: readonly string[];
  /** `default` has values or a context of its own, so it is more than what the other environments start from. */
  readonly usesDefault: boolean;
}

const ENVIRONMENT_NAME = /\{\{-?\s*\.Environment\.Name\s*(?:\|\s*quote\s*)?-?\}\}/g;
const NOT_AN_ENVIRONMENT = /^(?:_.*|all|base|common|shared|global|defaults?|secrets?|values|.*\..*)$/;

export function findEnvironments(deployer: DeployerObject, roots: readonly string[]): Environments {
  const evaluator = new Evaluator(deployer, 'environments');
  const { environments: places } = evaluator.complete(() => loadStates(evaluator, roots, DEFAULT_ENVIRONMENT, true));
  // An environment with nothing under its name is still defined.
  const declared = places.flatMap((place) =>
    getData(place)
      .entries()
      .map(([name]) => name),
  );
  const sources = new Set(places.map(({ document }) => document.source));
  const guessed = [...sources].flatMap((source) => listNamesOfFiles(source, getFolder(roots[0] ?? ''), evaluator));
  const named = [...new Set([...declared, ...guessed])].filter(
    (name) => name !== DEFAULT_ENVIRONMENT && !evaluator.unknowns.find(name),
  );
  const listSettings = (name: string): string[] => {
    const fields = Fields.of(...places).get(name);
    const settings = [...fields.items('values'), ...fields.items('secrets'), ...fields.places('kubeContext')];
    return settings.map((place) => JSON.stringify(getData(place).value));
  };
  const ofOthers = new Set(named.flatMap(listSettings));
  const isOwn = (setting: string): boolean => !ofOthers.has(setting);
  return {
    named,
    usesDefault: named.length === 0 || (guessed.length === 0 && listSettings(DEFAULT_ENVIRONMENT).some(isOwn)),
  };
}

/** An environment whose key is `{{ .Environment.Name }}` has any name, so the names are taken from its values files. */
function listNamesOfFiles(source: string, folder: string, { files }: Evaluator): string[] {
  const block = extractBlocks(source, ['environments']).replace(ENVIRONMENT_NAME, '*');
  if (!/^\s+["']?\*["']?:/m.test(block)) return [];
  return (block.match(/[^\s"',[]*\*[^\s"',\]*]*\.(?:ya?ml|gotmpl)\b/g) ?? []).flatMap((written) => {
    const pattern = files.resolve(folder, written);
    if (typeof pattern !== 'string') return [];
    const [before = '', after = ''] = pattern.split('*');
    const names = files.expand(pattern).map((path) => path.slice(before.length, -after.length));
    return names.filter((name) => !NOT_AN_ENVIRONMENT.test(name));
  });
}
