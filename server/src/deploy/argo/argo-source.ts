// The settings of one source of an Application, which files in the source's own folder may override.
import { below, type Address } from '../../render/address';
import { Data, mergedData } from '../../render/data';
import type { Deployer } from '../../render/deployment';
import { plainDataIn } from '../../syntax/parse/plain-values';
import type { Sources } from '../sources';

export interface SourceSettings {
  readonly data: Data;
  /** The files that override some of them. */
  readonly takesFrom: readonly Address[];
  /** Where a part of `data` is written, or would be. */
  addressOf(part: Data): Address;
}

export function settingsOf(by: Deployer, written: Data, folder: string, sources: Sources): SourceSettings {
  const overrides = ['', `-${by.name}`].flatMap((suffix) => {
    const file = `${folder}/.argocd-source${suffix}.yaml`;
    const data = new Data(plainDataIn(sources.read(file) ?? ''));
    return data.entries().length > 0 ? [{ data, address: { file, index: 0, path: [] } }] : [];
  });
  return {
    data: new Data(overrides.reduce((merged, { data }) => mergedData(merged, data.value), written.value)),
    takesFrom: overrides.map(({ address }) => address),
    addressOf({ path }) {
      const override = overrides.findLast(({ data }) => data.get(...path).present);
      return below(override?.address ?? below(by.address, written.path), path);
    },
  };
}

/** Argo CD drops a tool's options when all of them are empty, and then they do not choose the tool. */
export function hasOptions(options: Data): boolean {
  return options
    .leaves()
    .some(([, option]) => option.value !== false && (option.string() !== undefined || option.items().length > 0));
}

/** Argo CD leaves a file out of a directory source if this text is anywhere in it. */
export function hasSkipMarker(content: unknown): boolean {
  return typeof content === 'string' && content.includes('+argocd:skip-file-rendering');
}
