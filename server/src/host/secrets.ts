import { Data } from '../render/data';
import { toYaml } from '../syntax/edit/emit';
import { plainDataIn } from '../syntax/parse/plain-values';
import { documentsIn } from '../syntax/scan/split';

const SECRET_KIND = /\bkind\\?["']?:\s*\\?["']?Secret(?:List)?\b/;
const SECRET_DATA = /\b(?:data|stringData)\\?["']?:/;

/** Whether a text has a Secret's contents anywhere, also inside a List or another object's values. */
export function holdsSecrets(output: string): boolean {
  return (
    SECRET_KIND.test(output) && [...documentsIn(output)].some(({ start, end }) => isSecretive(output.slice(start, end)))
  );
}

/** A quota counts Secrets, so each keeps its name, and nothing else. */
export function withEmptySecrets(output: string): string {
  if (!SECRET_KIND.test(output)) return output;
  let [result, copied] = ['', 0];
  for (const { start, end } of documentsIn(output)) {
    const document = output.slice(start, end);
    const secret = new Data(SECRET_KIND.test(document) ? plainDataIn(document) : undefined);
    if (secret.get('kind').value !== 'Secret') continue;
    const [name, namespace] = ['name', 'namespace'].map((key) => secret.get('metadata', key).string());
    const annotations = secret
      .get('metadata', 'annotations')
      .entries()
      .filter(([key]) => /\/hook$|^kube-headroom\//.test(key));
    const metadata = {
      name,
      namespace,
      annotations: Object.fromEntries(annotations.map(([key, { value }]) => [key, value])),
    };
    const header = /^(?:---.*\n)?(?:# Source: .*\n)?/.exec(document)?.[0] ?? '';
    result += output.slice(copied, start) + header + toYaml({ apiVersion: 'v1', kind: 'Secret', metadata });
    copied = end;
  }
  return result + output.slice(copied);
}

function isSecretive(document: string): boolean {
  return SECRET_KIND.test(document) && SECRET_DATA.test(document);
}
