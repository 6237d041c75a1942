import {
  defineResources,
  type ContainerDefinition,
  type KindDefinition,
  type Path,
  type PodSetDefinition,
} from '../definition';

/** KServe's older names for a `model`. */
const FRAMEWORKS = 'model sklearn xgboost tensorflow pytorch triton onnx huggingface pmml lightgbm paddle'.split(' ');
const MODEL_SERVER = { name: 'kserve-container', defaults: defineResources('1', '2Gi') };
const MODEL = { ...MODEL_SERVER, resources: buildModelPath('resources') };
const RUNTIME = 'spec.predictor.model.runtime';
const MODEL_HELPER = defineResources('100m', '100Mi', ['1', '1Gi']);

function buildKnativeScalePath(bound: string): Path {
  const annotation = (name: string): Path => `spec.template.metadata.annotations[autoscaling.knative.dev/${name}]`;
  return `${annotation(`${bound}-scale`)}|${annotation(`${bound}Scale`)}`;
}

function buildModelPath(key?: string): Path {
  return FRAMEWORKS.map((framework) => ['spec.predictor', framework, key].filter(Boolean).join('.')).join('|');
}

function defineKServeComponent(name: string, containers: readonly ContainerDefinition[]): PodSetDefinition {
  const part = `spec.${name}`;
  return {
    name,
    when: { [part]: '*' },
    stoppedWhen: [{ 'metadata.annotations[serving.kserve.io/stop]': 'true' }],
    replicas: `${part}.minReplicas`,
    // A service that may scale to zero still starts with one pod.
    minReplicas: '1',
    maxReplicas: `${part}.maxReplicas`,
    spec: part,
    labels: ['metadata.labels', `${part}.labels`],
    annotations: ['metadata.annotations', `${part}.annotations`],
    containers: [
      ...containers,
      { ...MODEL_SERVER, when: { [`${part}.containers[].name`]: MODEL_SERVER.name } },
      { ...MODEL_SERVER, isFirst: true },
      { name: 'agent', when: { [`${part}.logger|${part}.batcher`]: '*' }, defaults: MODEL_HELPER },
    ],
  };
}

export const SERVING: readonly KindDefinition[] = [
  {
    kind: 'Service',
    group: 'serving.knative.dev',
    operator: 'Knative',
    version: '1.23',
    refusesDecimals: ['spec.template.spec.containers'],
    template: 'spec.template',
    unnamed: 'user-container',
    replicas: buildKnativeScalePath('initial'),
    minReplicas: buildKnativeScalePath('min'),
    maxReplicas: buildKnativeScalePath('max'),
  },
  {
    kind: 'InferenceService',
    group: 'serving.kserve.io',
    operator: 'KServe',
    version: '0.20',
    refusesDecimals: ['spec'],
    when: { 'metadata.annotations[serving.kserve.io/deploymentMode]': '!ModelMesh' },
    podSets: [
      defineKServeComponent('predictor', [
        {
          name: 'storage-initializer',
          role: 'init',
          when: {
            [`${buildModelPath('storageUri')}|${buildModelPath('storage')}`]: '*',
            [buildModelPath('storageUri')]: '!pvc://*|oci://*',
          },
          defaults: MODEL_HELPER,
        },
        // A model's defaults come from its runtime, and are known only for the runtimes that KServe ships.
        { ...MODEL, when: { [RUNTIME]: '*' }, unknownWhen: { [RUNTIME]: '!kserve-*' } },
        { ...MODEL, when: { [buildModelPath()]: '*' } },
      ]),
      defineKServeComponent('transformer', []),
      defineKServeComponent('explainer', [
        { ...MODEL_SERVER, when: { 'spec.explainer.art': '*' }, resources: 'spec.explainer.art.resources' },
      ]),
    ],
  },
];
