import {
  isSameUse,
  type ChangeModel,
  type Growth,
  type NamespaceChange,
  type QuotaLineUse,
  type Size,
} from '../../analysis/change-model';
import type { Diagnostic, Location } from '../../analysis/results';
import type { Prices } from '../../config/prices';
import { resourceOfKey } from '../../kubernetes/quota/keys';
import { spell } from '../../kubernetes/units';
import { costJson, costOf } from '../cost';
import { notCountedJson } from '../not-counted';
import { quantities, spelt, sumJson } from '../report/to-json';
import { allNotCompared, headlineOf } from './headline';

export interface JsonNames {
  readonly nameOfFile: (path: string) => string;
  /** As `check` prints it, with its place in the baseline if it is cured. */
  readonly describe: (diagnostic: Diagnostic, isCured: boolean) => object;
}

/** Prints the public JSON of `diff`. null stands for what is new, gone or unknown. */
export function toJson(model: ChangeModel, { nameOfFile, describe }: JsonNames): object {
  const namespaces = model.environments.flatMap((one) => one.namespaces);
  const placeOf = (change: NamespaceChange | undefined): object => ({
    environment: change?.target.label ?? null,
    namespace: change?.namespace ?? null,
  });
  const lineOf = (location: Location | undefined): object => ({
    file: location ? nameOfFile(location.file) : null,
    line: location ? location.range.start.line + 1 : null,
  });
  const findingsWhere = (isCured: boolean): object[] =>
    [...namespaces, undefined].flatMap((change) =>
      (change ?? model).findings
        .filter(({ status }) => (status === 'cured') === isCured)
        .map(({ status, diagnostic }) => ({ ...describe(diagnostic, isCured), status, ...placeOf(change) })),
    );
  return {
    summary: headlineOf(model).text,
    workloads: namespaces.flatMap((change) =>
      change.workloads.map(({ kind, name, podSet, location, setAt, before, after, growth }) => ({
        ...placeOf(change),
        kind,
        name: name ?? null,
        ...(podSet && { podSet }),
        ...lineOf(location),
        setAt: setAt ? lineOf(setAt) : null,
        before: sizeJson(before, change.target.prices),
        after: sizeJson(after, change.target.prices),
        change: growthJson(growth, change.target.prices),
      })),
    ),
    namespaces: namespaces.map((change) => {
      const { target, growth, isComplete } = change;
      const sideOf = (side: 'before' | 'after'): object | null =>
        change.existed[side] ? sumJson({ ...change[side], target, isComplete }) : null;
      return {
        ...placeOf(change),
        before: sideOf('before'),
        after: sideOf('after'),
        change: growthJson(growth, target.prices),
      };
    }),
    quotas: namespaces.flatMap((change) =>
      change.quotaLines
        .filter((one) => !isSameUse(one))
        .map(({ quota, key, location, before, after }) => ({
          ...placeOf(change),
          name: quota ?? null,
          key,
          ...lineOf(location),
          before: useJson(key, before),
          after: useJson(key, after),
        })),
    ),
    diagnostics: findingsWhere(false),
    cured: findingsWhere(true),
    notCounted: allNotCompared(model).map((gap) => ({
      ...notCountedJson([gap], nameOfFile)[0],
      side: gap.side,
      blocking: gap.isBlocking,
      sizes: gap.sizes.map(({ location, key, before = null, after = null }) => ({
        ...lineOf(location),
        key,
        before,
        after,
      })),
    })),
    notCountedUnchanged: notCountedJson(model.notCounted, nameOfFile),
  };
}

function sizeJson(size: Size | undefined, prices: Prices): object | null {
  if (!size) return null;
  const { isClaim, replicas, autoscaled, qosClass, pod, storage, sum, isEstimate } = size;
  return {
    replicas: isClaim ? null : (replicas ?? null),
    autoscaled: autoscaled ? { min: autoscaled.least, max: autoscaled.most } : null,
    qosClass: qosClass ?? null,
    pod: pod ? { requests: quantities(pod.requests), limits: quantities(pod.limits) } : null,
    storage: spelt('storage', storage),
    estimated: isEstimate,
    cost: costJson(costOf(sum.billed, prices), prices),
  };
}

function growthJson({ pods, requests, onEachNode, billed, unknown }: Growth, prices: Prices): object {
  const spelled = (differences: ReadonlyMap<string, bigint>): object =>
    Object.fromEntries([...differences].map(([resource, nanos]) => [resource, spell(resource, nanos)]));
  const isComplete = unknown === 0 && onEachNode.size === 0;
  return {
    pods,
    requests: spelled(requests),
    requestsOnEachNode: spelled(onEachNode),
    cost: costJson(costOf(billed, prices, isComplete), prices),
  };
}

function useJson(key: string, use: QuotaLineUse | undefined): object | null {
  if (!use) return null;
  const resource = resourceOfKey(key);
  return {
    hard: use.allowed === undefined ? null : spell(resource, use.allowed),
    used: spelt(resource, use.used),
    complete: use.isComplete,
  };
}
