// Describes sidecar injectors, and lists the built-in ones with the settings of a default installation.
// In a condition, `a|b` matches either text, `!a|b` anything else or nothing, and `!*` only an absent key.
// A container may be listed twice, as a native sidecar and as a regular one. The first that meets its conditions wins.
import { SIDES, type Side } from '../objects/amount';
import type { Container } from '../objects/pod';
import type { BySideAndResource } from './defaults';
import { FALSE_PATTERN, TRUE_PATTERN, type Pattern } from './patterns';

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
          podAnnotations: { [`${prefix}.linkerd.io/proxy-enable-native-sidecar`]: FALSE_PATTERN },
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
    when: [{ podAnnotations: { [`${VAULT}-inject`]: TRUE_PATTERN } }],
    unless: [{ podAnnotations: { [`${VAULT}-inject-status`]: 'injected' } }],
    containers: [
      {
        name: 'vault-agent-init',
        role: 'init',
        startsLast: true,
        unless: [{ podAnnotations: { [`${VAULT}-pre-populate`]: FALSE_PATTERN } }],
      },
      { name: 'vault-agent', unless: [{ podAnnotations: { [`${VAULT}-pre-populate-only`]: TRUE_PATTERN } }] },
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
        when: [{ podAnnotations: { 'dapr.io/enable-native-sidecar': `${TRUE_PATTERN}|y|yes|on` } }],
      },
      { name: 'daprd' },
    ],
    annotations: buildAnnotationKeys('dapr.io/sidecar-', ['cpu', 'memory']),
  },
];

export const INJECTOR_KEYS = collectInjectorKeys(INJECTORS);

type PatternsByKey = Readonly<Record<string, Pattern>>;

/** A pod meets the condition if it matches every field that is set. */
export interface PodCondition {
  readonly podLabels?: PatternsByKey;
  readonly podAnnotations?: PatternsByKey;
  readonly namespaceLabels?: PatternsByKey;
  readonly namespaceAnnotations?: PatternsByKey;
  readonly namespace?: Pattern;
  /** The API group of the workload. */
  readonly group?: Pattern;
  /** The name of any of the pod's containers. */
  readonly container?: Pattern;
  readonly hostNetwork?: boolean;
  readonly sinceKubernetes?: string;
}

export interface Conditional {
  /** The pod must meet one of the `when` conditions, if there are any, and none of the `unless` conditions. */
  readonly when?: readonly PodCondition[];
  readonly unless?: readonly PodCondition[];
}

interface InjectedContainer extends Conditional {
  readonly name: string;
  readonly role?: Container['role'];
  /** The container starts after the pod's own init containers, not before them. */
  readonly startsLast?: boolean;
}

/** A mutating webhook that adds containers to pods, in the form that the config's `injectors` key takes. */
export interface Injector extends Conditional {
  readonly name: string;
  /** The release of the injector that this definition describes. */
  readonly version?: string | undefined;
  /** If several containers have one name, the first whose conditions are met is used. */
  readonly containers: readonly InjectedContainer[];
  /** The default requests and limits of each injected container. */
  readonly resources?: BySideAndResource;
  /** The pod annotations that override those defaults. An empty annotation removes its value. */
  readonly annotations?: BySideAndResource;
  /** Setting any one of the annotations drops all the defaults. */
  readonly annotationsDropDefaults?: boolean;
  /** The namespace's annotations apply where the pod has none. */
  readonly inheritsAnnotations?: boolean;
}

/** The request or limit that an annotation sets. */
export interface SizeAnnotation {
  readonly injector: Injector;
  readonly side: Side;
  readonly resource: string;
}

/** The label and annotation keys that a list of injectors reads. `sizes` has those that set a request or a limit. */
interface InjectorKeys {
  readonly all: ReadonlySet<string>;
  readonly sizes: ReadonlyMap<string, SizeAnnotation>;
}

export function collectInjectorKeys(injectors: readonly Injector[]): InjectorKeys {
  const sizes = new Map(injectors.flatMap(listSizeAnnotations));
  const testedKeys = injectors
    .flatMap((injector) => [injector, ...injector.containers])
    .flatMap(({ when = [], unless = [] }) => [...when, ...unless])
    .flatMap((test) => [test.podLabels, test.podAnnotations, test.namespaceLabels, test.namespaceAnnotations])
    .flatMap((patterns) => Object.keys(patterns ?? {}));
  return { all: new Set([...testedKeys, ...sizes.keys()]), sizes };
}

export function listSizeAnnotations(injector: Injector): [key: string, SizeAnnotation][] {
  return SIDES.flatMap((side) =>
    Object.entries(injector.annotations?.[side] ?? {}).map(([resource, key]): [string, SizeAnnotation] => [
      key,
      { injector, side, resource },
    ]),
  );
}

/** Returns the name of the injector's main container, which is listed last. */
export function getSidecarName({ containers }: Injector): string {
  return containers.at(-1)?.name ?? '';
}
