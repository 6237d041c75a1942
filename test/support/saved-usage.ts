import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';

/** A usage file's entries, by NAMESPACE/KIND/NAME/CONTAINER, each with its source. */
export function readSavedUsage(root, context = 'prod') {
  const [, ...readings] = parseAllDocuments(
    readFileSync(join(root, `.kube-headroom/usage/${context}.yaml`), 'utf8'),
  ).map((document) => document.toJS());
  return Object.fromEntries(
    readings.flatMap(({ namespace, source, containers }) =>
      Object.entries(containers).map(([key, entry]) => [`${namespace}/${key}`, { source, ...entry }]),
    ),
  );
}
