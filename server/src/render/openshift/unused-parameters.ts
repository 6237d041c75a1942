import { childOrigin, type Origin } from '../../kubernetes/objects/origin';
import { findClosestSpelling } from '../../manifest/spelling';
import { getNode, getScalarText, type TreeNode } from '../../syntax/tree';
import type { Renderable, RunView } from '../renderer';
import type { UnusedValue, ValueReferences } from '../unused-value';
import {
  listDeclaredParameters,
  listEntries,
  listParameterDocuments,
  listReferences,
  listTemplates,
  type Processing,
} from './template';

const SIZE_NAME = /(?:^|_)(?:cpu|mem(?:ory)?|replicas?)(?:_|$)/i;
const NUMBER = /^\d[\d.]*[a-zA-Z]{0,2}$/;
const BYTES = /^\d[\d.]*[KMGT]i$/;

/** Finds the sizes in the parameter files and among the defaults that no object of the Template refers to. */
export function findUnusedParameters({ file, settings }: Renderable<Processing>, run: RunView): ValueReferences {
  const templates = run.output ? listTemplates(run.getFile(file)) : [];
  const referenced = new Set(templates.flatMap(({ node }) => [...findReferences(getNode(node, ['objects']))]));
  const defaults = templates.flatMap((template) =>
    listDeclaredParameters(template).map(({ name, value, at }) => ({
      name,
      value,
      origin: childOrigin(template, 'parameters', at),
    })),
  );
  const given = (run.output ? listParameterDocuments(settings, run.getFile) : []).flatMap((document) =>
    listEntries(document.root).map(({ key, value }) => ({
      name: String(key),
      value: getScalarText(value),
      origin: { document, path: [key] },
    })),
  );
  const declared = new Set(defaults.map(({ name }) => name));
  const used = new Set([...declared].filter((name) => referenced.has(name)));
  const [unused, inUse]: [UnusedValue[], Origin[]] = [[], []];
  for (const { name, value = '', origin } of [...given, ...defaults]) {
    if (used.has(name)) inUse.push(origin);
    if (used.has(name) || !NUMBER.test(value)) continue;
    const meant = declared.has(name) ? undefined : findClosestSpelling(name, [...used]);
    if (BYTES.test(value) || SIZE_NAME.test(meant ?? name))
      unused.push({ kind: 'unread', origin, written: [name], meant: meant ? [meant] : undefined, reader: 'Template' });
  }
  return { unused, inUse, needsMarkers: false };
}

function* findReferences(node: TreeNode | undefined): Generator<string> {
  if (node?.kind === 'scalar') yield* listReferences(node.text);
  for (const { key, value, alias, merged } of listEntries(node)) {
    yield* listReferences(String(key));
    // An anchored value is visited where it is written.
    if (value.kind === 'scalar' || (!alias && !merged)) yield* findReferences(value);
  }
}
