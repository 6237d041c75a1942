// Works out what one release of a Helmfile deploys.
import { getFolder } from '../../base/paths';
import { Data } from '../../render/data';
import { failedGap, isGap, unsupportedGap, type Gap } from '../../render/gap';
import { helm } from '../../render/helm/renderer';
import type { PatchOptions } from '../../render/kustomize/build';
import { kustomize } from '../../render/kustomize/renderer';
import { toReleaseSource } from '../releases';
import type { DeploySource, DeploySpec } from '../tool';
import { findChart } from './charts';
import { isTrue, type Fields } from './documents';
import { findGap } from './evaluator';
import { findReleaseAddress, listOrigins } from './origins';
import { ReleaseValues } from './release-values';
import type { Release } from './releases';
import { summarizeRelease } from './summaries';
import { hidePlaceholders } from './unknowns';

const RELEASE_KIND = 'Release';

/** `cluster` names the release's environment. */
export function planRelease(
  release: Release,
  cluster: string | undefined,
  repositories: ReadonlyMap<string, Fields>,
): DeploySpec[] {
  const { evaluator, state, fields, data, status } = release;
  const { sources } = evaluator.deployer;
  const values = new ReleaseValues(release);
  const patches = status === false ? undefined : readPatches(release, values.addAll());
  const switchedOffFiles = status === false ? values.listFiles() : [];
  // By now the release has asked for all its templates.
  if (evaluator.isProvisional) return [];
  const by = {
    kind: RELEASE_KIND,
    name: hidePlaceholders(data.Name) || '(unnamed)',
    address: findReleaseAddress(release),
  };
  const written = fields.text('forceNamespace') ?? data.Namespace;
  const namespace = written === '' || written.includes('{{') || evaluator.unknowns.find(written) ? undefined : written;
  const destination = { by, cluster, namespace, forcesNamespace: fields.text('forceNamespace') !== undefined };
  const local = evaluator.files.resolve(getFolder(state.file), data.Chart);
  const localChart = typeof local === 'string' && data.Chart !== '' ? [local] : [];
  if (status === false) return [{ ...destination, source: { claimedPaths: [...localChart, ...switchedOffFiles] } }];

  const chart = status === true ? findChart(release, repositories) : status;
  const takesFrom = listOrigins([...values.values.filter((source) => 'text' in source), ...values.parameters]);
  const source = isGap(chart)
    ? { gap: chart }
    : toSource(release, chart.folder, values, patches, findGap(values.gaps) ?? findUnsupported(release));
  const assumption = (isGap(chart) ? undefined : chart.assumption) ?? values.assumption;
  if ('gap' in source) {
    for (const file of values.files) if (!file.includes('*')) sources.readValuesFile(file);
    const layers = values.places.flatMap(({ document }) => (document.segments.length > 0 ? document.layers : []));
    const namedPaths = [...new Set([...values.files, ...localChart, ...layers.map(({ document }) => document.file)])];
    const summary = summarizeRelease(release, values);
    const unfetchedValues =
      source.gap.cause === 'unfetched' && values.gaps.length === 0
        ? { values: values.values, parameters: values.parameters }
        : undefined;
    return [
      { ...destination, takesFrom, assumption, namedPaths, summary, unfetchedValues, source },
      { ...destination, source: { claimedPaths: [...localChart, ...values.files] } },
    ];
  }
  const added =
    fields.items('dependencies').length > 0
      ? [unsupportedGap('the charts in its dependencies field are not rendered')]
      : [];
  return [
    { ...destination, takesFrom, assumption, source },
    ...added.map((gap) => ({
      ...destination,
      by: { ...by, name: `${by.name} (dependencies)` },
      namedPaths: values.files,
      source: { gap },
    })),
  ];
}

function toSource(
  release: Release,
  folder: string,
  { values, parameters }: ReleaseValues,
  patches: PatchOptions | undefined,
  gap: Gap | undefined,
): DeploySource {
  if (gap) return { gap, claimedFolder: folder };
  const { evaluator, state, fields, data } = release;
  const { workspace } = evaluator.deployer.sources;
  if (workspace.catalog.get(helm).has(folder)) {
    const apiVersions = (fields.items('apiVersions').length > 0 ? fields : state.fields).texts('apiVersions');
    const texts = [
      ...values.map((source) => ('text' in source ? source.text : '')),
      ...parameters.map(({ value }) => value),
    ];
    const options = {
      name: data.Name,
      values,
      parameters,
      apiVersions,
      kubeVersion: fields.text('kubeVersion') ?? state.fields.text('kubeVersion'),
      skipsSchema: isTrue(
        fields.text('skipSchemaValidation') ?? state.fields.get('helmDefaults').text('skipSchemaValidation'),
      ),
      postRenderers: patches ? [patches] : [],
      takesSecrets: [...evaluator.privateValues].some((value) => texts.some((text) => text.includes(value))),
    };
    return toReleaseSource(folder, options, workspace);
  }
  const builds = workspace.catalog.get(kustomize);
  if (builds.has(folder)) return { renderable: builds.build(folder, { added: patches, allowsOutsideFiles: true }) };
  // Helmfile turns a folder of manifests into a chart.
  const files = workspace.listManifestFiles(folder).filter((path) => /\.ya?ml$/.test(path));
  if (workspace.listOtherFiles(folder).some((path) => path.endsWith('.gotmpl')))
    return { gap: unsupportedGap(`its folder ${data.Chart} contains templated manifests, which are not supported`) };
  if (files.length === 0) return { gap: failedGap(`its folder ${data.Chart} contains no chart`) };
  return patches ? { renderable: builds.build(folder, { added: patches, generated: files }) } : { files };
}

function findUnsupported({ fields, state }: Release): Gap | undefined {
  if (fields.text('postRenderer') ?? state.fields.get('helmDefaults').text('postRenderer'))
    return unsupportedGap('its postRenderer is an external program, which Kube Headroom never runs');
  return fields.items('transformers').length > 0 ? unsupportedGap('its transformers are not supported') : undefined;
}

/** Helmfile applies the patches of a release with Kustomize. */
function readPatches(release: Release, values: ReleaseValues): PatchOptions | undefined {
  const readAll = (key: string): string[] =>
    release.fields.items(key).flatMap((entry, index) => values.readPatch(entry, `${key} ${index}`) ?? []);
  const patches = [
    ...readAll('strategicMergePatches').map((patch) => ({ patch })),
    ...readAll('jsonPatches').map((text) => {
      const entry = Data.parse(text);
      return { target: entry.get('target').value, patch: JSON.stringify(entry.get('patch').value ?? null) };
    }),
  ];
  return patches.length > 0 ? { fields: { patches }, address: findReleaseAddress(release) } : undefined;
}
