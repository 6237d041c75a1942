import { autoscalerConflict } from './autoscaling/autoscaler-conflict';
import { vpaBounds } from './autoscaling/vpa-bounds';
import { patchMisses } from './deployment/patch-misses';
import { unusedValues } from './deployment/unused-values';
import { analysisLimit } from './document/analysis-limit';
import { invalidCount } from './document/invalid-count';
import { misplacedKey } from './document/misplaced-key';
import { misspeltKey } from './document/misspelt-key';
import { misspeltKind } from './document/misspelt-kind';
import { overriddenKey } from './document/overridden-key';
import { yamlSyntax } from './document/yaml-syntax';
import {
  invalidConfig,
  missingSnapshot,
  notRendered,
  renderFailed,
  shadowedPath,
  unmatchedPath,
  unreadableMeasurement,
  unusedIgnore,
  unusedMeasurement,
  unusedSnapshot,
  unusedSuppression,
} from './engine-rules';
import { conflictingDefaults } from './limit-range/conflicting-defaults';
import { invalidLimitRange } from './limit-range/invalid-limit-range';
import { limitRange } from './limit-range/limit-range';
import { emptyPodResources } from './pod/empty-pod-resources';
import { extendedResource } from './pod/extended-resource';
import { hpaMissingRequest } from './pod/hpa-missing-request';
import { hugepages } from './pod/hugepages';
import { invalidResourceName } from './pod/invalid-resource-name';
import { missingCpuLimit } from './pod/missing-cpu-limit';
import { missingMemoryLimit } from './pod/missing-memory-limit';
import { missingRequest } from './pod/missing-request';
import { podLevelResources } from './pod/pod-level-resources';
import { podOverhead } from './pod/pod-overhead';
import { requestExceedsLimit } from './pod/request-exceeds-limit';
import { resizePolicy } from './pod/resize-policy';
import { resourceClaim } from './pod/resource-claim';
import { storageRequest } from './pod/storage-request';
import { unsupportedField } from './pod/unsupported-field';
import { cpuPrecision } from './quantity/cpu-precision';
import { decimalMemoryUnit } from './quantity/decimal-memory-unit';
import { emptyQuantity } from './quantity/empty-quantity';
import { fractionalBytes } from './quantity/fractional-bytes';
import { invalidQuantity } from './quantity/invalid-quantity';
import { negativeQuantity } from './quantity/negative-quantity';
import { octalNumber } from './quantity/octal-number';
import { suspiciousUnit } from './quantity/suspicious-unit';
import { unquotedNumber } from './quantity/unquoted-number';
import { hpaExceedsQuota } from './quota/hpa-exceeds-quota';
import { invalidQuota } from './quota/invalid-quota';
import { quotaExceeded } from './quota/quota-exceeded';
import { quotaRequires } from './quota/quota-requires';
import { rolloutBlocked } from './quota/rollout-blocked';
import { unchargedQuotaKey } from './quota/uncharged-quota-key';
import type { Rule } from './rule';
import { heapExceedsLimit } from './runtime/heap-exceeds-limit';
import { invalidRuntimeSize } from './runtime/invalid-runtime-size';
import { memoryVolumeExceedsLimit } from './runtime/memory-volume-exceeds-limit';
import { resourceFieldRef } from './runtime/resource-field-ref';
import { tinyMemoryLimit } from './runtime/tiny-memory-limit';
import { clusterCapacity } from './scheduling/cluster-capacity';
import { clusterHeadroom } from './scheduling/cluster-headroom';
import { unschedulable } from './scheduling/unschedulable';
import { cpuThrottled } from './usage/cpu-throttled';
import { limitNearUse } from './usage/limit-near-use';
import { requestAboveUse } from './usage/request-above-use';
import { requestBelowUse } from './usage/request-below-use';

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
  resourceFieldRef,
  podOverhead,
  storageRequest,
  misspeltKey,
  misplacedKey,
  misspeltKind,
  invalidCount,
  suspiciousUnit,
  fractionalBytes,
  cpuPrecision,
  octalNumber,
  unquotedNumber,
  emptyQuantity,
  overriddenKey,
  emptyPodResources,
  unsupportedField,
  heapExceedsLimit,
  invalidRuntimeSize,
  memoryVolumeExceedsLimit,
  tinyMemoryLimit,
  unusedValues,
  patchMisses,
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
  vpaBounds,
  autoscalerConflict,
  unschedulable,
  clusterCapacity,
  clusterHeadroom,
  limitNearUse,
  cpuThrottled,
  requestBelowUse,
  requestAboveUse,
  analysisLimit,
  notRendered,
  renderFailed,
  missingSnapshot,
  unusedSnapshot,
  unusedMeasurement,
  unreadableMeasurement,
  unmatchedPath,
  shadowedPath,
  unusedIgnore,
  unusedSuppression,
  invalidConfig,
];
