// Plans for inline files, as plain data with paths from the root. Planning runs no program, so these need no helm.
import { object } from './manifests';
import { Fixture, ROOT } from './fixture';

export const REPOSITORY = 'https://example.com/team/deploy.git';

/** A chart for the stand-in of helm, which expands `{{ .Values.KEY }}`. */
export const chartIn = (folder, template = object('v1', 'Service', 'web')) => ({
  [`${folder}/Chart.yaml`]: 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  [`${folder}/templates/all.yaml`]: template,
});

/** The workspace is a checkout of `REPOSITORY`. */
export function createCheckout(files) {
  const fixture = new Fixture(files);
  fixture.engine.apply({ repositories: [{ root: ROOT, urls: [REPOSITORY] }] });
  return fixture;
}

/** Returns the plan once the stand-ins have made every render that it asks for. */
export const planFiles = (files) => describePlan(createCheckout(files).render());

export function describePlan({ analysis }) {
  const { renderables, placements, gaps } = analysis.workspace.layout.plan;
  const describe = ({ by, environment, namespace }) => ({ by: by && `${by.kind} ${by.name}`, environment, namespace });
  const plan = {
    renders: renderables
      .filter(({ deployment }) => deployment?.by)
      .map(({ renderer, folder, settings, deployment }) => ({
        ...describe(deployment),
        renderer: renderer.name,
        folder,
        values: settings.values?.map(({ file, text }) => file ?? text.trim()),
        parameters: settings.parameters?.map(({ flag, name, value }) => `--${flag} ${name}=${value}`),
        settings: { ...settings, closure: undefined, parts: undefined },
        deployment,
      })),
    standalone: renderables.filter(({ deployment }) => !deployment?.by).map(({ folder }) => folder),
    files: [...placements].flatMap(([file, deployments]) =>
      deployments.map((deployment) => ({ file, ...describe(deployment) })),
    ),
    gaps: gaps.map(({ deployment, gap, isPartial }) => ({ ...describe(deployment), ...gap, isPartial })),
  };
  return JSON.parse(JSON.stringify(plan).replaceAll(`${ROOT}/`, ''));
}
