import {
  isSameUse,
  type ChangeModel,
  type Growth,
  type NamespaceChange,
  type QuotaLineUse,
  type WorkloadSize,
} from '../../analysis/change-model';
import type { Diagnostic, Location } from '../../analysis/results';
import type { Prices } from '../../config/prices';
import { toQuantityText } from '../../kubernetes/formatting';
import { getQuotaKeyResource } from '../../kubernetes/quota/keys';
import { costToJson } from '../cost';
import { locationToJson, notCountedToJson } from '../not-counted';
import { pinsToJson } from '../pins';
import { requirementsToJson, spellIfExact, spellIfKnown, totalsToJson } from '../report/to-json';
import { buildHeadline, listAllNotCompared } from './headline';

export interface JsonPrinters {
  readonly nameOfFile: (path: string) => string;
  /** Converts a diagnostic as `check` does. A resolved finding has its location in the baseline. */
  readonly describe: (diagnostic: Diagnostic, isCured: boolean) => object;
}

/** Builds the public JSON output of `diff`, in which null means absent on that side, or unknown. */
export function changesToJson(model: ChangeModel, { nameOfFile, describe }: JsonPrinters): object {
  const namespaces = model.environments.flatMap((environment) => environment.namespaces);
  const identify = (change: NamespaceChange | undefined): object => ({
    environment: change?.target.label ?? null,
    namespace: change?.namespace ?? null,
    ...(change && { deployed: !change.target.notDeployed }),
  });
  const locate = (location: Location | undefined): object => locationToJson(location, nameOfFile);
  const listFindings = (isCured: boolean): object[] =>
    [...namespaces, undefined].flatMap((change) =>
      (change ?? model).findings
        .filter(({ status }) => (status === 'cured') === isCured)
        .map(({ status, diagnostic }) => ({ ...describe(diagnostic, isCured), status, ...identify(change) })),
    );
  return {
    summary: buildHeadline(model).text,
    workloads: namespaces.flatMap((change) =>
      change.workloads.map(({ kind, name, podSet, location, setAt, before, after, growth }) => ({
        ...identify(change),
        kind,
        name: name ?? null,
        ...(podSet && { podSet }),
        ...locate(location),
        setAt: setAt ? locate(setAt) : null,
        before: sizeToJson(before, change.target.prices),
        after: sizeToJson(after, change.target.prices),
        change: growthToJson(growth, change.target.prices),
      })),
    ),
    namespaces: namespaces.map((change) => {
      const { target, growth, isComplete } = change;
      const sideToJson = (side: 'before' | 'after'): object | null =>
        change.existed[side] ? totalsToJson({ ...change[side], target, isComplete }) : null;
      return {
        ...identify(change),
        before: sideToJson('before'),
        after: sideToJson('after'),
        change: growthToJson(growth, target.prices),
      };
    }),
    quotas: namespaces.flatMap((change) =>
      change.quotaLines
        .filter((quotaLine) => !isSameUse(quotaLine))
        .map(({ quota, key, location, before, after }) => ({
          ...identify(change),
          name: quota ?? null,
          key,
          ...locate(location),
          before: quotaUseToJson(key, before),
          after: quotaUseToJson(key, after),
        })),
    ),
    diagnostics: listFindings(false),
    cured: listFindings(true),
    notCounted: listAllNotCompared(model).map((gap) => ({
      ...notCountedToJson([gap], nameOfFile)[0],
      side: gap.side,
      blocking: gap.isBlocking,
      sizes: gap.sizes.map(({ location, key, before = null, after = null }) => ({
        ...locate(location),
        key,
        before,
        after,
      })),
    })),
    notCountedUnchanged: notCountedToJson(model.notCounted, nameOfFile),
    movedPins: model.movedPins.map(({ environment, before, after }) => ({
      environment,
      before: pinsToJson(before),
      after: pinsToJson(after),
    })),
    heldByPins: model.heldByPins.map(({ environment, pins, files }) => ({
      environment,
      revisions: pinsToJson(pins),
      files: files.map(nameOfFile),
    })),
  };
}

function sizeToJson(size: WorkloadSize | undefined, prices: Prices): object | null {
  if (!size) return null;
  const { isClaim, replicas, autoscaled, qosClass, pod, storage, sum, isEstimate } = size;
  return {
    replicas: isClaim ? null : (replicas ?? null),
    autoscaled: autoscaled ? { min: autoscaled.least, max: autoscaled.most } : null,
    qosClass: qosClass ?? null,
    pod: pod ? requirementsToJson(pod) : null,
    storage: spellIfExact('storage', storage),
    estimated: isEstimate,
    cost: costToJson(sum.billed, prices),
  };
}

function growthToJson({ pods, requests, onEachNode, billed, unknownWorkloadCount }: Growth, prices: Prices): object {
  const spellAll = (differences: ReadonlyMap<string, bigint>): object =>
    Object.fromEntries([...differences].map(([resource, nanos]) => [resource, toQuantityText(resource, nanos)]));
  const isComplete = unknownWorkloadCount === 0 && onEachNode.size === 0;
  return {
    pods,
    requests: spellAll(requests),
    requestsOnEachNode: spellAll(onEachNode),
    cost: costToJson(billed, prices, isComplete),
  };
}

function quotaUseToJson(key: string, use: QuotaLineUse | undefined): object | null {
  if (!use) return null;
  const resource = getQuotaKeyResource(key);
  return {
    hard: spellIfKnown(resource, use.allowed),
    used: spellIfExact(resource, use.used),
    complete: use.isComplete,
  };
}
