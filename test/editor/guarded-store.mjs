// A real Prometheus that has measured the examples' checkout, behind a proxy that wants a token.
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { DAY, fillStore, podSeries, startStore } from '../support/series.mjs';

export const TOKEN = 'open-sesame';

/** Gives the proxy's URL. Both end with this process. */
export async function startGuardedStore(folder) {
  mkdirSync(folder);
  const owners = ['ReplicaSet/checkout-5d8f7', 'Deployment/checkout'];
  const containers = { checkout: { cores: 0.06, mebibytes: 100 } };
  fillStore(
    folder,
    podSeries({
      pod: 'checkout-5d8f7-x7k2p',
      owners,
      life: [7 * DAY, 0],
      containers,
      labels: { namespace: 'payments' },
    }),
  );
  const { port } = await startStore(folder);

  const proxy = createServer((request, response) => {
    const { url: path, method, headers } = request;
    if (headers.authorization !== `Bearer ${TOKEN}`) response.writeHead(401).end();
    else
      request.pipe(
        forward({ host: '127.0.0.1', port, path, method, headers }, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        ),
      );
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${proxy.address().port}`;
}
