// For cases about how YAML is read, where kubectl's own conversion to JSON is part of the answer.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { podFields } from './pod-fields';

/** The manifest is one Pod, with no namespace. */
export async function tryWithKubectl(api, kubectl, { namespace, yaml }) {
  const cache = join(dirname(api.kubeconfig), 'kubectl-cache');
  const connection = [`--kubeconfig=${api.kubeconfig}`, `--cache-dir=${cache}`, `--namespace=${namespace}`];
  const child = spawn(kubectl, ['create', '--filename=-', '--validate=strict', '--output=json', ...connection], {
    // The user's preferences could change the flags.
    env: { KUBERC: 'off' },
  });
  child.stdin.end(yaml);
  const [output, errors, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  if (signal) throw new Error(`kubectl was ended by ${signal}.`);
  const message = errors.trim();
  if (code !== 0) return { accepted: false, refusal: message };
  return { accepted: true, ...podFields(JSON.parse(output)), ...(message && { warning: message }) };
}
