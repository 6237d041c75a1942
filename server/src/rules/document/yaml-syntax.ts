import type { Origin } from '../../kubernetes/objects/origin';
import { lineEnd, Lines } from '../../syntax/lines';
import { getNode, type YamlError } from '../../syntax/tree';
import { podWith, toExample } from '../examples';
import { addSpace } from '../fix';
import type { Finding, Rule } from '../rule';

export const yamlSyntax: Rule = {
  id: 'yaml-syntax',
  severity: 'error',
  summary: "A Kubernetes document, or a chart's values file, is not valid YAML.",
  reason:
    'kubectl or helm rejects the file. The rule reports the first syntax error of each document that has an apiVersion and a kind, or that holds the values of a release. The other documents of the file are still checked.',
  example: toExample(podWith('requests:', '  cpu: 100m', '  «  memory→memory»: 128Mi')),
  checkUnused(unused, { root, text, valuesSyntaxError }) {
    if (unused.kind !== 'unparsed') return undefined;
    const { origin, line, reason } = unused;
    if (valuesSyntaxError && origin.path.length === 0) return describeSyntaxError(origin, valuesSyntaxError);
    const message = `Helm cannot read these values as YAML: ${reason}.`;
    const node = getNode(root, origin.path);
    if (origin.path.length > 0 && (node?.kind !== 'scalar' || node.style !== 'block'))
      return { origin, onKey: true, message };
    // The text of a block scalar starts on the line after its `|`.
    const lines = new Lines(text);
    const firstLine = origin.path.length > 0 ? lines.positionAt(node?.start ?? 0).line + 1 : 0;
    const start = lines.offsetAt({
      line: firstLine + line - 1,
      character: lines.lineText(firstLine + line - 1).search(/\S|$/),
    });
    return { origin, span: { start, end: lineEnd(text, start) }, message };
  },
  *checkDocument(manifest) {
    const { syntaxError } = manifest;
    if (syntaxError && !syntaxError.limit) yield describeSyntaxError({ document: manifest, path: [] }, syntaxError);
  },
};

function describeSyntaxError(origin: Origin, { span, message, missingSpaceAt }: YamlError): Finding {
  return { origin, span, message, fixes: () => (missingSpaceAt ? [addSpace(origin, 'space', true)] : []) };
}
