import type { ObjectHeader } from '../../kubernetes/objects/objects';
import type { Field } from '../field';

const ARGO_PHASE = /^(?:PreSync|Sync|PostSync|SyncFail|PreDelete|PostDelete)$/;
/** Argo CD has no equivalent of Helm's other hooks, such as `test` and `pre-rollback`. */
const HELM_PHASE_IN_ARGO = /^(?:(?:pre|post)-(?:install|upgrade|delete)|crd-install)$/;

export function readHooks(annotations: Field): Pick<ObjectHeader, 'hook' | 'isNonSyncHook'> {
  const [helm, argo] = [annotations.get('helm.sh/hook'), annotations.get('argocd.argoproj.io/hook')];
  if (!helm.present && !argo.present) return { hook: false, isNonSyncHook: false };
  const [helmTypes, argoTypes] = [listHookTypes(helm), listHookTypes(argo)];
  const isRun =
    argoTypes.some((type) => ARGO_PHASE.test(type)) ||
    (!argoTypes.includes('Skip') && helmTypes.some((type) => HELM_PHASE_IN_ARGO.test(type)));
  return { hook: true, isNonSyncHook: !isRun && !helm.unknown && !argo.unknown };
}

function listHookTypes(annotation: Field): string[] {
  return (annotation.string() ?? '').split(',').map((type) => type.trim());
}
