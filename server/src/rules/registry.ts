import { analysisLimit } from './analysis-limit';
import { clusterCapacity } from './cluster-capacity';
import { clusterHeadroom } from './cluster-headroom';
import { conflictingDefaults } from './conflicting-defaults';
import { cpuPrecision } from './cpu-precision';
import { decimalMemoryUnit } from './decimal-memory-unit';
import { emptyPodResources } from './empty-pod-resources';
import { emptyQuantity } from './empty-quantity';
import { invalidConfig, missingSnapshot, notRendered, unusedSuppression } from './engine-rules';
import { extendedResource } from './extended-resource';
import { fractionalBytes } from './fractional-bytes';
import { hpaExceedsQuota } from './hpa-exceeds-quota';
import { hpaMissingRequest } from './hpa-missing-request';
import { hugepages } from './hugepages';
import { invalidLimitRange } from './invalid-limit-range';
import { invalidQuantity } from './invalid-quantity';
import { invalidQuota } from './invalid-quota';
import { invalidResourceName } from './invalid-resource-name';
import { limitRange } from './limit-range';
import { misplacedKey } from './misplaced-key';
import { missingCpuLimit } from './missing-cpu-limit';
import { missingMemoryLimit } from './missing-memory-limit';
import { missingRequest } from './missing-request';
import { misspeltKey } from './misspelt-key';
import { negativeQuantity } from './negative-quantity';
import { octalNumber } from './octal-number';
import { overriddenKey } from './overridden-key';
import { podLevelResources } from './pod-level-resources';
import { podOverhead } from './pod-overhead';
import { quotaExceeded } from './quota-exceeded';
import { quotaRequires } from './quota-requires';
import { requestExceedsLimit } from './request-exceeds-limit';
import { resizePolicy } from './resize-policy';
import { resourceClaim } from './resource-claim';
import { rolloutBlocked } from './rollout-blocked';
import { storageRequest } from './storage-request';
import type { Rule } from './support/rule';
import { suspiciousUnit } from './suspicious-unit';
import { unchargedQuotaKey } from './uncharged-quota-key';
import { unschedulable } from './unschedulable';
import { yamlSyntax } from './yaml-syntax';

/** In the order of the reference. */
export const RULES: readonly Rule[] = [
  yamlSyntax,
  invalidQuantity,
  negativeQuantity,
  requestExceedsLimit,
  invalidResourceName,
  extendedResource,
  hugepages,
  podLevelResources,
  resourceClaim,
  resizePolicy,
  podOverhead,
  storageRequest,
  misspeltKey,
  misplacedKey,
  suspiciousUnit,
  fractionalBytes,
  cpuPrecision,
  octalNumber,
  emptyQuantity,
  overriddenKey,
  emptyPodResources,
  missingRequest,
  missingMemoryLimit,
  missingCpuLimit,
  decimalMemoryUnit,
  invalidLimitRange,
  conflictingDefaults,
  limitRange,
  invalidQuota,
  unchargedQuotaKey,
  quotaRequires,
  quotaExceeded,
  rolloutBlocked,
  hpaExceedsQuota,
  hpaMissingRequest,
  unschedulable,
  clusterCapacity,
  clusterHeadroom,
  analysisLimit,
  notRendered,
  missingSnapshot,
  unusedSuppression,
  invalidConfig,
];

export const RULE_IDS: readonly string[] = RULES.map(({ id }) => id);
