# These figures are made up. kube-headroom measure writes a file like this from a real cluster.
kube-headroom-usage: 1
context: example
---
namespace: catalog
source: made-up
date: "2026-12-28T09:00:00Z"
containers:
  Deployment/search/indexer:
    hours: 168
    pods: 6
    cpu: { typical: 140m, p95: 248m, peak: 250m, throttled: 38, limit: 250m, days: 231m 246m 250m 249m 244m 180m 165m }
    memory: { typical: 330Mi, peak: 471Mi, kills: 2, limit: 512Mi, days: 340Mi 388Mi 471Mi 362Mi 455Mi 301Mi 296Mi }
  Deployment/search/search:
    hours: 168
    pods: 6
    cpu: { typical: 85m, p95: 200m, peak: 340m, days: 190m 205m 226m 214m 198m 120m 104m }
    memory: { typical: 510Mi, peak: 640Mi, kills: 0, days: 560Mi 590Mi 640Mi 612Mi 598Mi 505Mi 488Mi }
