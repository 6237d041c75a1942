// Says where the values of a release are written, so that findings and fixes can go there.
import { uniqueBy } from '../../base/collections';
import { areSameInputs } from '../../base/memo';
import type { Address } from '../../render/address';
import type { InlineValues, Parameter } from '../../render/release-values';
import type { Place } from './documents';
import type { Release } from './releases';
import { FieldFinder } from './tracing/evaluated-fields';
import { listPlaces, mapValues, type MappedValues } from './tracing/source-maps';

export function findReleaseAddress(release: Release): Address {
  const { document, path } = release.place;
  const { address } = locateIfChanged(release.place, release, () => ({
    address: getFinder(release).findField({ document, path }).written?.address,
  }));
  return address ?? { file: document.file, index: document.index, path: [] };
}

/** `place` is a map in a Helmfile, or the root of a values file that is a template. */
export function toInlineValues(text: string, place: Place, release: Release): InlineValues {
  return { text, ...locateValues(place, release) };
}

export function toParameter(parameter: Omit<Parameter, 'address'>, place: Place, release: Release): Parameter {
  return { ...parameter, ...locateValues(place, release) };
}

/** Returns the places, other than plain values files, from which a release takes values. */
export function listOrigins(sources: readonly MappedValues[]): Address[] {
  const addresses = sources.flatMap((source) => {
    // A template may go on in a later document of its file.
    const moved = source.sourceMap?.moved.flatMap(({ address }) => address ?? []) ?? [];
    return [...listPlaces(source), ...moved.filter(({ index }) => index !== source.address?.index)];
  });
  return uniqueBy(addresses, (address) => JSON.stringify(address));
}

function locateValues(place: Place, release: Release): MappedValues {
  if (release.evaluator.isProvisional) return { address: undefined };
  return locateIfChanged(place, release, () => mapValues(getFinder(release), place, release.data.Name));
}

/**
 * Reuses the places from the last plan if the template and its state values are unchanged. The output of a template that
 * has been edited since also keeps its last places, until the template is evaluated again.
 */
function locateIfChanged(place: Place, release: Release, locate: () => MappedValues): MappedValues {
  const { document, path } = place;
  const key = [release.evaluator.name, release.key, document.file, ...path].join(' ');
  const last = release.evaluator.remember(key, createHolder, {});
  const inputs = { versions: [place, ...document.layers].flatMap(describeVersion) };
  if (last.located && (document.isStale || areSameInputs(last.located.inputs, inputs))) return last.located.values;
  last.located = { values: locate(), inputs };
  return last.located.values;
}

function describeVersion({ document: { file, data, source, start, index, isStale }, path }: Place): unknown[] {
  return [file, data, source, start, index, isStale, path.join()];
}

function createHolder(): { located?: { values: MappedValues; inputs: { versions: unknown[] } } } {
  return {};
}

function getFinder({ evaluator, state }: Release): FieldFinder {
  const { memo } = evaluator.deployer.sources.workspace;
  return memo.get(evaluator, createFinder, { evaluator, environment: state.values.environment });
}

function createFinder({ evaluator, environment }: Pick<Release, 'evaluator'> & { environment: string }): FieldFinder {
  return new FieldFinder(evaluator, environment);
}
