// Decides in which environments a Helmfile is deployed.
import { getFolder } from '../../base/paths';
import type { DeployerObject } from '../tool';
import { Fields, getData, getText, type Place } from './documents';
import { Evaluator } from './evaluator';
import { extractBlocks } from './recognition';
import { DEFAULT_ENVIRONMENT, loadStates, type StateGap } from './state';

export interface Environments {
  /** The environments other than `default`. */
  readonly named: readonly string[];
  /** `default` has values or a context of its own, so it is more than what the other environments start from. */
  readonly usesDefault: boolean;
  /** Set while a template that may define environments has not been evaluated. */
  readonly pending: StateGap[];
}

const ENVIRONMENT_NAME = /\{\{-?\s*\.Environment\.Name\s*(?:\|\s*quote\s*)?-?\}\}/g;
const CONDITION_ON_NAME = /\{\{-?\s*(?:else )?if\b[^}]*\.Environment\.Name/;
const NOT_AN_ENVIRONMENT = /^(?:_.*|all|base|common|shared|global|defaults?|secrets?|values|.*\..*)$/;

export function findEnvironments(deployer: DeployerObject, roots: readonly string[]): Environments {
  const evaluator = new Evaluator(deployer, 'environments');
  const { environments: places, gaps } = evaluator.complete(() =>
    loadStates(evaluator, roots, DEFAULT_ENVIRONMENT, true),
  );
  // An environment with nothing under its name is still defined.
  const declared = places.flatMap((place) =>
    getData(place)
      .entries()
      .map(([name]) => name),
  );
  const sources = new Set(places.map(({ document }) => document.source));
  const guessed = [...sources].flatMap((source) => listNamesOfFiles(source, getFolder(roots[0] ?? ''), evaluator));
  const conditional = [...sources].flatMap(listConditionalNames);
  const named = [...new Set([...declared, ...conditional, ...guessed])].filter(
    (name) => name !== DEFAULT_ENVIRONMENT && !evaluator.unknowns.find(name),
  );
  const definitions = Fields.of(...places);
  // A context that is all that `default` has, while the others have values, only guards against forgetting the name.
  const contextMatters = named.every((name) => definitions.get(name).items('values').length === 0);
  const listSettings = (name: string): string[] => {
    const fields = definitions.get(name);
    const contexts = contextMatters ? fields.places('kubeContext').filter(isRealContext) : [];
    const settings = [...fields.items('values'), ...fields.items('secrets'), ...contexts];
    return settings.map((place) => JSON.stringify(getData(place).value));
  };
  const ofOthers = new Set(named.flatMap(listSettings));
  const isOwn = (setting: string): boolean => !ofOthers.has(setting);
  return {
    named,
    pending: gaps.filter(({ gap }) => gap.cause === 'pending'),
    usesDefault: named.length === 0 || (guessed.length === 0 && listSettings(DEFAULT_ENVIRONMENT).some(isOwn)),
  };
}

function isRealContext(place: Place): boolean {
  return !/invalid|dummy|placeholder/i.test(getText(place) ?? '');
}

/** Evaluating `default` does not show the environments that are defined only while another one is selected. */
function listConditionalNames(source: string): string[] {
  const block = extractBlocks(source, ['environments']);
  if (!CONDITION_ON_NAME.test(block)) return [];
  const keys = [...block.matchAll(/^( +)["']?([\w.-]+)["']?:/gm)];
  const indent = /^ +(?=[\w"']|\{\{.*\}\}["']?:)/m.exec(block)?.[0];
  return keys.flatMap(([, spaces, name = '']) => (spaces === indent ? name : []));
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
