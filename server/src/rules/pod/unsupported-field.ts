import { findDroppedFields } from '../../kubernetes/admission/feature-gates';
import { isBefore, toMinorVersion } from '../../kubernetes/version';
import { POLICY_TRAITS, type Rule } from '../rule';

export const unsupportedField: Rule = {
  id: 'unsupported-field',
  severity: 'warning',
  ...POLICY_TRAITS,
  summary: "The cluster's version of Kubernetes drops a field.",
  reason:
    'With default feature gates, the API server drops pod-level resources and resource claims before 1.34, resize policies before 1.33, and native sidecars before 1.29. It gives no warning, and the pod is judged here as it is stored. The version is kubernetesVersion in the config, or that of the snapshot.',
  awaitsIndex: true,
  *checkWorkload({ prediction: { podSet, policy } }) {
    for (const { feature, origin } of podSet?.spec ? findDroppedFields(podSet.spec, policy.version) : []) {
      const { name, knownSince, since, loss } = feature;
      const fate = isBefore(policy.version, knownSince)
        ? `does not know ${name}. kubectl refuses the object, and a lenient client drops the field`
        : `drops ${name} without a word`;
      yield {
        key: name,
        origin,
        onKey: true,
        message: `Kubernetes ${toMinorVersion(policy.version)} ${fate}, so ${loss}. They need ${since} or later.`,
      };
    }
  },
};
