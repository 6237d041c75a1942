import { findDroppedFields } from '../../kubernetes/admission/feature-gates';
import { isBefore, toMinorVersion } from '../../kubernetes/version';
import { POLICY_TRAITS, type Rule } from '../rule';

export const unsupportedField: Rule = {
  id: 'unsupported-field',
  severity: 'warning',
  ...POLICY_TRAITS,
  summary: "The cluster's Kubernetes version does not support a field.",
  reason:
    'With default feature gates, the API server drops pod-level resources and resource claims before 1.34, resize policies before 1.33, and native sidecars before 1.29. The API server gives no warning. The other rules check the pod without the dropped field. The version comes from kubernetesVersion in the config, or from the snapshot.',
  awaitsIndex: true,
  *checkWorkload({ prediction: { podSet, policy } }) {
    for (const { feature, origin } of podSet?.spec ? findDroppedFields(podSet.spec, policy.version) : []) {
      const { name, knownSince, since, loss } = feature;
      const fate = isBefore(policy.version, knownSince)
        ? `does not support ${name}. kubectl rejects the object, and a client without validation drops the field`
        : `silently drops ${name}`;
      yield {
        key: name,
        origin,
        onKey: true,
        message: `Kubernetes ${toMinorVersion(policy.version)} ${fate}, so ${loss}. This field needs Kubernetes ${since} or later.`,
      };
    }
  },
};
