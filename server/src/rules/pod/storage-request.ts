import { mended, objectWith } from '../examples';
import { problemsOfKind } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

const SPEC = ['spec:', '  accessModes: [ReadWriteOnce]', '  resources:', '    limits: { storage: 1Gi }'];

export const storageRequest: Rule = {
  id: 'storage-request',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A volume claim requests no storage.',
  reason: 'A PersistentVolumeClaim, and a template for one, needs resources.requests.storage above zero.',
  example: mended(objectWith('v1', 'PersistentVolumeClaim', 'data', ...SPEC), 'limits', 'requests'),
  alone: problemsOfKind('storage'),
};
