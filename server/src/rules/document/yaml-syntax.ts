import { mended, podWith } from '../examples';
import type { Rule } from '../rule';

export const yamlSyntax: Rule = {
  id: 'yaml-syntax',
  severity: 'error',
  summary: "A Kubernetes document, or a chart's values file, is not valid YAML.",
  reason:
    'kubectl or helm refuses the file. Only the first fault of a document is reported, and only where the document has an apiVersion and a kind, or is the values of a release. The other documents of the file are still checked.',
  example: mended(podWith('requests:', '  cpu: 100m', '    memory: 128Mi'), '  memory', 'memory'),
  *document(manifest) {
    const { fault } = manifest;
    if (fault && !fault.limit)
      yield { origin: { document: manifest, path: [] }, span: fault.span, message: fault.message };
  },
};
