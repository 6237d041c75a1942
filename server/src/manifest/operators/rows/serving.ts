import type { ContainerDefinition, KindDefinition, PodSetDefinition } from '../definition';
import type { Path } from '../paths';
import { sized } from './parts';

/** KServe's older names for a `model`. */
const FRAMEWORKS = 'model sklearn xgboost tensorflow pytorch triton onnx huggingface pmml lightgbm paddle'.split(' ');
const MODEL_SERVER = { name: 'kserve-container', defaults: sized('1', '2Gi') };
const MODEL = { ...MODEL_SERVER, resources: inModel('resources') };
const RUNTIME = 'spec.predictor.model.runtime';
const MODEL_HELPER = sized('100m', '100Mi', ['1', '1Gi']);

function knativeScale(bound: string): Path {
  const annotation = (name: string): Path => `spec.template.metadata.annotations[autoscaling.knative.dev/${name}]`;
  return `${annotation(`${bound}-scale`)}|${annotation(`${bound}Scale`)}`;
}

function inModel(key?: string): Path {
  return FRAMEWORKS.map((framework) => ['spec.predictor', framework, key].filter(Boolean).join('.')).join('|');
}

function kservePart(name: string, containers: readonly ContainerDefinition[]): PodSetDefinition {
  const part = `spec.${name}`;
  return {
    name,
    when: { [part]: '*' },
    stoppedWhen: [{ 'metadata.annotations[serving.kserve.io/stop]': 'true' }],
    replicas: `${part}.minReplicas`,
    // One that may scale to zero still starts with a pod.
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
    replicas: knativeScale('initial'),
    minReplicas: knativeScale('min'),
    maxReplicas: knativeScale('max'),
  },
  {
    kind: 'InferenceService',
    group: 'serving.kserve.io',
    operator: 'KServe',
    version: '0.20',
    refusesDecimals: ['spec'],
    when: { 'metadata.annotations[serving.kserve.io/deploymentMode]': '!ModelMesh' },
    podSets: [
      kservePart('predictor', [
        {
          name: 'storage-initializer',
          role: 'init',
          when: {
            [`${inModel('storageUri')}|${inModel('storage')}`]: '*',
            [inModel('storageUri')]: '!pvc://*|oci://*',
          },
          defaults: MODEL_HELPER,
        },
        // A model's defaults are its runtime's, which are known for those that KServe ships.
        { ...MODEL, when: { [RUNTIME]: '*' }, unknownWhen: { [RUNTIME]: '!kserve-*' } },
        { ...MODEL, when: { [inModel()]: '*' } },
      ]),
      kservePart('transformer', []),
      kservePart('explainer', [
        { ...MODEL_SERVER, when: { 'spec.explainer.art': '*' }, resources: 'spec.explainer.art.resources' },
      ]),
    ],
  },
];
