#!/usr/bin/env node
// Stands in for kubectl where a test needs its failures on demand. FAKE_KUBECTL chooses one.
const args = process.argv.slice(2);
const mode = process.env.FAKE_KUBECTL;
const noise = { uid: 'u-1', resourceVersion: '7', annotations: { secret: 'do not keep' } };
const running = (cpu) => ({
  metadata: { name: 'tenant-pod' },
  spec: { nodeName: 'worker', containers: [{ name: 'app', resources: { requests: { cpu } } }] },
});
const ITEMS = {
  resourcequotas: [
    {
      metadata: { name: 'imported', namespace: 'shop', ...noise },
      spec: { hard: { 'limits.cpu': '10' } },
      status: { hard: { 'limits.cpu': '10' }, used: { 'limits.cpu': '9' } },
    },
  ],
  nodes: [
    {
      metadata: { name: 'worker', labels: { spot: 'yes' }, ...noise },
      status: { allocatable: { cpu: '4', memory: '8Gi' }, images: [] },
    },
  ],
  pods: [running('1'), running('2500m')],
};

function isAskedFor({ metadata }) {
  return args.every((arg) => !arg.startsWith('--namespace=') || arg === `--namespace=${metadata.namespace}`);
}

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

if (args[0] === 'config') console.log(args[1] === 'view' ? 'shop' : 'staging');
else if (args[0] !== 'get') fail(`error: ${args[0]} is not read-only`);
else if (mode === 'hangs') setTimeout(() => undefined, 600_000);
else if (mode === 'unreachable' && args[1] === 'nodes')
  fail('E0101 10:00:00.000000 7 memcache.go:265] retrying\nUnable to connect to the server: no route to host');
else if (mode === 'garbled') console.log('<html>');
else if (mode === 'tenant' && (!args.includes('--namespace=shop') || args[1] === 'limitranges'))
  fail('Error from server (Forbidden): no');
else console.log(JSON.stringify({ items: (ITEMS[args[1]] ?? []).filter(isAskedFor) }));
