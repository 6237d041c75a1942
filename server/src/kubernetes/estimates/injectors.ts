// Describes sidecar injectors, and lists the built-in ones with the settings of a default installation.
import type { BySideAndResource } from './defaults';
import { collectInjectorKeys, type Injector } from './injector';
import { FALSE, TRUE } from './patterns';

const ISTIO_INJECT = 'sidecar.istio.io/inject';
const ISTIO_NATIVE = 'sidecar.istio.io/nativeSidecar';
const UNLABELLED_FOR_ISTIO = { 'istio-injection': '!*' };
const LINKERD_INJECT = 'linkerd.io/inject';
const VAULT = 'vault.hashicorp.com/agent';

/** Builds annotation keys that consist of `prefix`, the resource, `suffix`, and `-request` or `-limit`. */
function buildAnnotationKeys(prefix: string, resources: readonly string[], suffix = ''): BySideAndResource {
  const buildKeys = (side: string): Record<string, string> =>
    Object.fromEntries(resources.map((resource) => [resource, `${prefix}${resource}${suffix}-${side}`]));
  return { requests: buildKeys('request'), limits: buildKeys('limit') };
}

export const INJECTORS: readonly Injector[] = [
  {
    name: 'Knative',
    version: '1.23',
    when: [
      { group: 'serving.knative.dev' },
      { group: 'serving.kserve.io', podAnnotations: { 'serving.kserve.io/deploymentMode': '!Standard|RawDeployment' } },
    ],
    containers: [{ name: 'queue-proxy' }],
    resources: { requests: { cpu: '25m' } },
    annotations: buildAnnotationKeys(
      'queue.sidecar.serving.knative.dev/',
      ['cpu', 'memory', 'ephemeral-storage'],
      '-resource',
    ),
  },
  {
    name: 'Istio',
    version: '1.30',
    when: [
      { namespaceLabels: { 'istio-injection': 'enabled' } },
      { namespaceLabels: { ...UNLABELLED_FOR_ISTIO, 'istio.io/rev': '*' } },
      { namespaceLabels: UNLABELLED_FOR_ISTIO, podLabels: { 'istio.io/rev': '*' } },
      { namespaceLabels: UNLABELLED_FOR_ISTIO, podLabels: { [ISTIO_INJECT]: 'true' } },
    ],
    unless: [
      { podLabels: { [ISTIO_INJECT]: 'false' } },
      { podLabels: { [ISTIO_INJECT]: '!*' }, podAnnotations: { [ISTIO_INJECT]: 'false' } },
      { hostNetwork: true },
      { namespace: 'kube-system|kube-public|kube-node-lease|local-path-storage' },
      // A gateway's own container is the proxy, and gets no defaults.
      { podAnnotations: { 'inject.istio.io/templates': 'gateway' } },
    ],
    containers: [
      {
        name: 'istio-init',
        role: 'init',
        unless: [{ podAnnotations: { 'sidecar.istio.io/interceptionMode': 'NONE' } }],
      },
      {
        name: 'istio-proxy',
        role: 'sidecar',
        when: [{ sinceKubernetes: '1.33' }, { podAnnotations: { [ISTIO_NATIVE]: '*' } }],
        unless: [{ podAnnotations: { [ISTIO_NATIVE]: 'false' } }],
      },
      { name: 'istio-proxy' },
    ],
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { cpu: '2', memory: '1Gi' } },
    annotations: {
      requests: { cpu: 'sidecar.istio.io/proxyCPU', memory: 'sidecar.istio.io/proxyMemory' },
      limits: { cpu: 'sidecar.istio.io/proxyCPULimit', memory: 'sidecar.istio.io/proxyMemoryLimit' },
    },
    annotationsDropDefaults: true,
  },
  {
    name: 'Linkerd',
    version: '2.20',
    when: [
      { podAnnotations: { [LINKERD_INJECT]: 'enabled|ingress' } },
      { podAnnotations: { [LINKERD_INJECT]: '!*' }, namespaceAnnotations: { [LINKERD_INJECT]: 'enabled|ingress' } },
    ],
    unless: [
      { hostNetwork: true },
      { container: 'linkerd-proxy|linkerd-init|istio-proxy|istio-init' },
      { namespace: 'kube-system|cert-manager' },
      { namespaceLabels: { 'config.linkerd.io/admission-webhooks': 'disabled' } },
      { podLabels: { 'linkerd.io/control-plane-component': '*' } },
    ],
    containers: [
      { name: 'linkerd-init', role: 'init' },
      {
        name: 'linkerd-proxy',
        role: 'sidecar',
        when: [{ sinceKubernetes: '1.29' }],
        unless: ['config', 'config.beta', 'config.alpha'].map((prefix) => ({
          podAnnotations: { [`${prefix}.linkerd.io/proxy-enable-native-sidecar`]: FALSE },
        })),
      },
      { name: 'linkerd-proxy' },
    ],
    annotations: buildAnnotationKeys('config.linkerd.io/proxy-', ['cpu', 'memory', 'ephemeral-storage']),
    inheritsAnnotations: true,
  },
  {
    name: 'Vault',
    version: '1.7',
    when: [{ podAnnotations: { [`${VAULT}-inject`]: TRUE } }],
    unless: [{ podAnnotations: { [`${VAULT}-inject-status`]: 'injected' } }],
    containers: [
      {
        name: 'vault-agent-init',
        role: 'init',
        startsLast: true,
        unless: [{ podAnnotations: { [`${VAULT}-pre-populate`]: FALSE } }],
      },
      { name: 'vault-agent', unless: [{ podAnnotations: { [`${VAULT}-pre-populate-only`]: TRUE } }] },
    ],
    resources: { requests: { cpu: '250m', memory: '64Mi' }, limits: { cpu: '500m', memory: '128Mi' } },
    annotations: {
      requests: {
        cpu: `${VAULT}-requests-cpu`,
        memory: `${VAULT}-requests-mem`,
        'ephemeral-storage': `${VAULT}-requests-ephemeral`,
      },
      limits: {
        cpu: `${VAULT}-limits-cpu`,
        memory: `${VAULT}-limits-mem`,
        'ephemeral-storage': `${VAULT}-limits-ephemeral`,
      },
    },
  },
  {
    name: 'Dapr',
    version: '1.18',
    when: [{ podAnnotations: { 'dapr.io/enabled': 'true|True|TRUE' } }],
    unless: [{ container: 'daprd' }],
    containers: [
      {
        name: 'daprd',
        role: 'sidecar',
        startsLast: true,
        when: [{ podAnnotations: { 'dapr.io/enable-native-sidecar': `${TRUE}|y|yes|on` } }],
      },
      { name: 'daprd' },
    ],
    annotations: buildAnnotationKeys('dapr.io/sidecar-', ['cpu', 'memory']),
  },
];

export const INJECTOR_KEYS = collectInjectorKeys(INJECTORS);
