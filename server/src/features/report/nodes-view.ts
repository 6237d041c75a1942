import type { EvictionCandidate, NodesEntry } from '../../analysis/report-model';
import { PODS } from '../../kubernetes/scheduling/node-set';
import { display, listed, plural } from '../../kubernetes/units';
import { citeSnapshot } from '../../rules/citations';
import { appendNoun } from '../figures';
import { NOT_MODELLED } from '../hover/details';
import { buildBar } from './bars';
import type { Bar, NodesView } from './view';

const MAX_EVICTIONS = 20;
const EVICTION_ASSUMPTION =
  'This assumes memory pressure, with every pod using as much memory as its limit allows. The kubelet ranks by use above the request, then by priority; it does not read the QoS class.';
const NO_LIMIT: Bar = { figure: 'none', percent: 0, over: false, segments: [] };

export function buildNodesView({ count, imported, isComplete, lines, evictionOrder }: NodesEntry): NodesView {
  const amountsElsewhere = lines
    .filter(({ resource, elsewhere }) => resource !== PODS && elsewhere > 0n)
    .map(({ resource, elsewhere }) => appendNoun(resource, display(resource, elsewhere)));
  const sharingNote =
    amountsElsewhere.length > 0 ? ` Other folders request a further ${listed(amountsElsewhere)} of these nodes.` : '';
  return {
    title: plural(count, 'node') + citeSnapshot(imported),
    lines: lines.map(({ resource, allocatable, requests, limits }) => ({
      resource,
      allocatable: allocatable === undefined ? 'unknown' : display(resource, allocatable),
      requests: buildBar(resource, requests, allocatable, isComplete),
      limits:
        limits === 'none' ? NO_LIMIT : limits && buildBar(resource, limits, allocatable, isComplete, 'overcommitted'),
    })),
    note: `The admitted pods of the long-running workloads above.${sharingNote} ${NOT_MODELLED}`,
    evictionAssumption: EVICTION_ASSUMPTION,
    evictionOrder: evictionOrder
      .slice(0, MAX_EVICTIONS)
      .map((candidate) => ({
        name: candidate.name,
        reason: describeEvictionFactors(candidate),
        location: candidate.location,
      })),
  };
}

function describeEvictionFactors({ qosClass, memoryRequest, memoryLimit, priority }: EvictionCandidate): string {
  const use =
    memoryLimit === undefined
      ? `no memory ${memoryRequest > 0n ? 'limit' : 'request or limit'}`
      : memoryLimit <= memoryRequest
        ? 'cannot pass its request'
        : `up to ${display('memory', memoryLimit - memoryRequest)} above its request`;
  return `${qosClass ?? 'QoS unknown'}, ${use}, priority ${priority ?? 'unknown'}`;
}
