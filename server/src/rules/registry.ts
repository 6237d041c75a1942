import { autoscalerConflict } from './autoscaling/autoscaler-conflict';
import { hpaMissingRequest } from './autoscaling/hpa-missing-request';
import { vpaBounds } from './autoscaling/vpa-bounds';
import { patchMisses } from './deployment/patch-misses';
import { schemaViolation } from './deployment/schema-violation';
import { unusedValues } from './deployment/unused-values';
import { analysisLimit } from './document/analysis-limit';
import { invalidCount, misspeltKind } from './document/invalid-fields';
import { misplacedKey } from './document/misplaced-key';
import { misspeltKey } from './document/misspelt-key';
import { overriddenKey } from './document/overridden-key';
import { yamlSyntax } from './document/yaml-syntax';
import * as engine from './engine-rules';
import { limitRange } from './limit-range/limit-range';
import { conflictingDefaults, invalidLimitRange } from './limit-range/range-definitions';
import { emptyPodResources } from './pod/empty-pod-resources';
import { invalidResourceName } from './pod/invalid-resource-name';
import { missingCpuLimit, missingMemoryLimit, missingRequest } from './pod/missing-values';
import { unsupportedField } from './pod/unsupported-field';
import * as validation from './pod/validation';
import { emptyQuantity } from './quantity/empty-quantity';
import { invalidQuantity } from './quantity/invalid-quantity';
import { negativeQuantity } from './quantity/negative-quantity';
import { cpuPrecision, fractionalBytes } from './quantity/precision';
import { decimalMemoryUnit, suspiciousUnit } from './quantity/unit-choice';
import { octalNumber, unquotedNumber } from './quantity/yaml-numbers';
import { hpaExceedsQuota } from './quota/hpa-exceeds-quota';
import { invalidQuota, unchargedQuotaKey } from './quota/quota-definitions';
import { quotaExceeded } from './quota/quota-exceeded';
import { quotaRequires } from './quota/quota-requires';
import { rolloutBlocked } from './quota/rollout-blocked';
import type { Rule } from './rule';
import { heapExceedsLimit } from './runtime/heap-exceeds-limit';
import { invalidRuntimeSize } from './runtime/invalid-runtime-size';
import { memoryVolumeExceedsLimit } from './runtime/memory-volume-exceeds-limit';
import { resourceFieldRef } from './runtime/resource-field-ref';
import { tinyMemoryLimit } from './runtime/tiny-memory-limit';
import { clusterCapacity } from './scheduling/cluster-capacity';
import { clusterHeadroom } from './scheduling/cluster-headroom';
import { unschedulable } from './scheduling/unschedulable';
import { cpuThrottled, limitNearUse, requestAboveUse, requestBelowUse } from './usage/usage-rules';

/** The built-in rules, in the order of the reference. Other code gets its rules from the engine. */
export const RULES: readonly Rule[] = [
  yamlSyntax,
  invalidQuantity,
  negativeQuantity,
  validation.requestExceedsLimit,
  invalidResourceName,
  validation.extendedResource,
  validation.hugepages,
  validation.podLevelResources,
  validation.resourceClaim,
  validation.resizePolicy,
  resourceFieldRef,
  validation.podOverhead,
  validation.storageRequest,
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
  schemaViolation,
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
  engine.notRendered,
  engine.renderFailed,
  engine.assumption,
  engine.missingSnapshot,
  engine.unusedSnapshot,
  engine.unusedMeasurement,
  engine.unreadableMeasurement,
  engine.unmatchedPath,
  engine.shadowedPath,
  engine.unusedIgnore,
  engine.unusedSuppression,
  engine.invalidConfig,
];
