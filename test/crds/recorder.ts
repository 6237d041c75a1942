import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { groupBy } from '../../server/src/base/collections';
import { ITEM, parsePath } from '../../server/src/manifest/operators/definition';
import { rowsFor, usesOf } from './uses';

const TEXTS = { type: 'object', additionalProperties: { type: 'string' } };
/** The API server types these itself, whatever a CRD says. */
const COMMON = {
  apiVersion: { type: 'string' },
  metadata: { type: 'object', properties: { labels: TEXTS, annotations: TEXTS } },
};

function typeAt(schema, [key, ...rest]) {
  if (key === undefined) return schema['x-kubernetes-int-or-string'] ? 'int-or-string' : (schema.type ?? 'preserved');
  const isItem = key === ITEM || typeof key === 'number';
  const child = isItem ? schema.items : (schema.properties?.[key] ?? schema.additionalProperties);
  if (typeof child === 'object') return typeAt(child, rest);
  return schema['x-kubernetes-preserve-unknown-fields'] ? 'preserved' : 'absent';
}

function factsOf(folder, { group, kind, repository, commit, path, version, file = `${group}_${kind}.yaml` }) {
  const { spec } =
    parseAllDocuments(readFileSync(join(folder, file), 'utf8'))
      .map((document) => document.toJS({ maxAliasCount: -1 }))
      .find((one) => one?.spec?.group === group && one.spec.names?.kind === kind) ?? {};
  if (!spec) throw new Error(`${file} has no CRD of ${kind} in ${group}.`);
  const stored = spec.versions.find(({ storage }) => storage);
  const apiVersion = `${group}/${stored.name}`;
  const own = stored.schema.openAPIV3Schema;
  const schema = { ...own, properties: { ...own.properties, ...COMMON } };
  const paths = new Set(rowsFor({ apiVersion, kind }).flatMap((row) => usesOf(row).map((use) => use.path)));
  const types = groupBy([...paths].sort(), (one) => typeAt(schema, parsePath(one).alternatives[0]));
  return { apiVersion, kind, repository, commit, path, version, types: Object.fromEntries(types) };
}

export function record(folder) {
  if (!folder)
    throw new Error('Name the folder that holds the CRDs and their index.json. docs/testing.md describes it.');
  const crds = JSON.parse(readFileSync(join(folder, 'index.json'), 'utf8')).map((entry) => factsOf(folder, entry));
  writeFileSync('test/crds/facts.json', `[\n${crds.map((crd) => JSON.stringify(crd)).join(',\n')}\n]\n`);
  console.log(`Recorded ${crds.length} CRDs.`);
}
