import { expect, test } from 'vitest';
import { documents, pod } from '../../../test/support/manifests';
import { endsLookLikeManifest, hasDeployerHeader, isBulkData } from './prefilter';

const DATA = `test:\n  apiVersion: v1\n  kind: Pod\n  points:\n${'    - 123456789\n'.repeat(20_000)}`;

test('a large file is bulk data unless something in it can matter', () => {
  const values = `${DATA}resources: { limits: { cpu: 1 } }\n`;
  expect(isBulkData(DATA, 'values')).toBe(true);
  expect(isBulkData(values, 'manifest')).toBe(true);
  expect(isBulkData(values, 'values')).toBe(false);
  expect(isBulkData(`${DATA}web:\n  resources: {}\n`, 'values')).toBe(false);
  expect(isBulkData(documents(DATA, pod('')), 'manifest')).toBe(false);
});

test.each([
  [true, 'apiVersion: v1\nkind: ConfigMap\ndata:\n  a: xx', 'xx\n'],
  [true, 'apiVersion: v1\nitems:\n- kind: Pod\n  me', 'me: a\n  spec: {}\nkind: List\n'],
  [true, 'a: 1\nb: xx', 'xx\n---\napiVersion: v1\nkind: Pod\n'],
  [true, '\uFEFF{"apiVersion":"v1","items":[{"ki', '},{"kind":"Pod"}],"kind":"List","metadata":{}}\n'],
  [true, '{"items":[{"ki', '}],"kind":"List","apiVersion":"v1"}'],
  [false, '{"apiVersion":"v1","data":{"kind":"x","points":[1,', '1],"kind":"x"}}'],
  [false, 'apiVersion: v1\ndata:\n  kind: x\n  a: xx', 'kind: x\n  b: 1\n'],
  [false, 'apiVersion: 1.0\nkind: Board\npoints: [1,', '1]\n'],
])('it is %s that a file from %j to %j is a manifest', (expected, head, tail) => {
  expect(endsLookLikeManifest(head, tail)).toBe(expected);
});

const ARGO = 'apiVersion: argoproj.io/v1alpha1';

test.each([
  [true, `---\n# Source: apps/templates/web.yaml\n${ARGO}\nkind: Application\n`],
  [true, `kind: "Application"\r\n${ARGO}\r\n`],
  [true, '{ "apiVersion": "argoproj.io/v1alpha1", "kind": "Application" }'],
  [false, `${ARGO}\nkind: Rollout\n`],
  [false, `${ARGO}\nkind: Application Secret\n`],
  [false, `${ARGO}\nkind: Application\nspec: {}\r---\rapiVersion: v1\rkind: Secret\r`],
  [false, 'apiVersion: app.k8s.io/v1beta1\nkind: Application\n# argoproj.io\n'],
  [false, `apiVersion: v1\nkind: List\nitems:\n- ${ARGO}\n  kind: Application\n`],
  [false, `apiVersion: v1\nkind: Secret\nstringData:\n  app: |\n    ${ARGO}\n    kind: Application\n`],
  [false, `apiVersion: v1\nkind: Secret\nstringData: { app: "\n${ARGO}\nkind: Application\n" }\n`],
  [false, `${ARGO}\nkind: Application\n<<: { apiVersion: v1, kind: Secret }\n`],
])('hasDeployerHeader is %s for %j', (expected, document) => {
  const deployers = { types: [{ group: 'argoproj.io', kind: 'Application' }], valueHolders: [] };
  expect(hasDeployerHeader(document, deployers)).toBe(expected);
});
