import { describe, expect, test } from 'vitest';
import { check, Fixture } from '../../../test/support/fixture';
import { indented, withBomAndCrlf } from '../../../test/support/gitops';
import { QUOTA_TEMPLATE, template } from '../../../test/support/openshift';

const WEB = { 'openshift/web.yaml': template() };
const render = (files) => new Fixture(files).render();

/** Returns "environment name replicas" for each workload that is deployed. */
const listDeployed = (files) =>
  render(files)
    .report()
    .workloads.filter(({ deployed }) => deployed !== false)
    .map(({ environment, name, replicas }) => `${environment} ${name} ${replicas}`)
    .sort();

describe('parameter files', () => {
  test.each([
    'openshift/web.prod.param',
    'openshift/web-prod.params',
    'openshift/prod.web.env',
    'openshift/prod.env',
    'openshift/.env.prod',
    'openshift/params-prod.txt',
    'openshift/params/prod',
    'openshift/params/prod.properties',
    'openshift/params/prod.yaml',
    'openshift/envs/prod/web.env',
    'openshift/prod/frontend.env',
    'params/frontend-prod.env',
    'web.prod.param',
  ])('%s gives the environment prod', (name) => {
    const text = name.endsWith('.yaml') ? 'COUNT: "5"\n' : 'COUNT=5\n';
    expect(listDeployed({ ...WEB, [name]: text })).toEqual(['prod web 5']);
  });

  test.each([
    ['openshift/web.prod.env', 'COUNT=5\nPORT=80\nDEBUG=1\nTHEME=dark\n'],
    ['openshift/prod.env.example', 'COUNT=5\n'],
    ['openshift/web.local.param', 'COUNT=5\n'],
    ['.env', 'COUNT=5\nPORT=80\n'],
    ['src/main/resources/prod.properties', 'COUNT=5\n'],
    ['jenkins/web/pipeline.param', 'BRANCH=main\n'],
  ])('%s is for something else, so the defaults are deployed', (name, text) => {
    expect(listDeployed({ ...WEB, [name]: text })).toEqual(['openshift web 2']);
  });

  test("a file that sets a size is for the Template, although most of its keys are the application's", () => {
    const template = WEB['openshift/web.yaml'].replaceAll('COUNT', 'REPLICAS');
    const files = { 'openshift/web.yaml': template, 'openshift/prod.env': 'REPLICAS=5\nPORT=80\nDEBUG=1\n' };
    expect(listDeployed(files)).toEqual(['prod web 5']);
  });

  test("a shared file lies under each environment's own, even if that has only comments", () => {
    const files = {
      'openshift/common.env': 'COUNT=3\nNAME=shop\n',
      'openshift/web.param': 'COUNT=4\n',
      'openshift/web.dev.param': '# COUNT=9\n',
      'openshift/web.prod.param': 'COUNT=6\nCOUNT=7\n',
    };
    expect(listDeployed({ ...WEB, ...files })).toEqual(['dev shop 4', 'prod shop 7']);
  });

  test('Templates share an environment, and a file that is named after one is not given to another', () => {
    const files = {
      'openshift/web-worker.dc.yaml': template('worker'),
      'openshift/web.prod.param': 'COUNT=5\n',
      'openshift/web-worker.prod.param': 'COUNT=6\n',
      'openshift/backup.prod.param': 'COUNT=8\n',
      'openshift/dev.env': 'COUNT=1\n',
    };
    expect(listDeployed({ ...WEB, ...files })).toEqual(['dev web 1', 'dev worker 1', 'prod web 5', 'prod worker 6']);
  });

  test('two files of one environment are two instances if their objects have other names, and else alternatives', () => {
    const instances = {
      'openshift/web.blue.param': 'NAME=blue\n',
      'openshift/web.blue.prod.param': 'COUNT=3\n',
      'openshift/web.green.prod.param': 'NAME=green\n',
    };
    expect(listDeployed({ ...WEB, ...instances })).toEqual(['prod blue 3', 'prod green 2']);
    const regions = { 'openshift/eu-prod.env': 'COUNT=3\n', 'openshift/us-prod.env': 'COUNT=4\n' };
    expect(listDeployed({ ...WEB, ...regions })).toEqual(['eu-prod web 3', 'us-prod web 4']);
  });

  test('the files with one name go to one Template', () => {
    const files = {
      'app.dc.yaml': template('web', { PORT: '80' }),
      'app.job.yaml': template('job'),
      'app.dev.param': 'COUNT=1\n',
      'app.prod.param': 'COUNT=5\nPORT=81\n',
    };
    expect(listDeployed(files)).toEqual(['dev web 1', 'prod web 5', 'repo job 2']);
  });

  test('a Template in a List is processed too', () => {
    const list = `apiVersion: v1\nkind: List\nitems:\n-\n${indented(template('a'))}-\n${indented(template('b'))}`;
    const files = { 'all.yaml': list, 'prod.env': 'COUNT=5\nMEMORY_REQUEST=4Gi\n' };
    expect(listDeployed(files)).toEqual(['prod a 5', 'prod b 5']);
    expect(render(files).findings()).toEqual(['prod.env:2 warning request-exceeds-limit 4Gi']);
  });

  test('a byte order mark, CRLF, quotes, export and comments change nothing', () => {
    const text = withBomAndCrlf('export COUNT = "5" # five\n\n#NAME=old\n  NAME=\'shop\'\n');
    expect(listDeployed({ 'web.yaml': withBomAndCrlf(template()), 'prod.env': text })).toEqual(['prod shop 5']);
  });

  test('a new or deleted file changes the environments', () => {
    const fixture = render(WEB);
    const listEnvironments = () =>
      fixture
        .render()
        .report()
        .workloads.filter(({ deployed }) => deployed !== false);
    fixture.save('openshift/prod.env', 'COUNT=5\n');
    expect(listEnvironments()).toMatchObject([{ environment: 'prod' }]);
    fixture.save('openshift/prod.env', undefined);
    expect(listEnvironments()).toMatchObject([{ environment: 'openshift' }]);
  });
});

describe('unknown values', () => {
  test('a parameter without a value gives no finding', () => {
    const unset = template('web', { COUNT: undefined, MEMORY_LIMIT: undefined, MEMORY_REQUEST: '4Gi' });
    expect(check({ 'web.yaml': unset }, { rendered: true }).report().workloads).toMatchObject([{ replicas: null }]);
  });

  test('two Templates whose names are unknown are both counted', () => {
    const files = { 'a.yaml': template('a', { NAME: undefined }), 'b.yaml': template('b', { NAME: undefined }) };
    expect(listDeployed(files)).toEqual(['repo ${NAME@a} 2', 'repo ${NAME@b} 2']);
  });

  test('a credential is not substituted', () => {
    const text = template('web', { DB_PASSWORD: 'hunter2' }).replace('example.com/web:1', '${DB_PASSWORD}');
    const results = new Fixture({ 'web.yaml': text, 'prod.env': 'DB_PASSWORD=hunter3\n' }).dueResults();
    expect(results.map(({ outcome }) => /image: (.*)/.exec(outcome.output)[1])).toEqual([
      '${DB_PASSWORD}',
      '${DB_PASSWORD}',
    ]);
  });
});

describe('findings and fixes', () => {
  const target = (name, ...files) => `  - { name: ${name}, template: web.yaml, parameters: [${files.join(', ')}] }\n`;

  test('a finding is a warning in the parameter file, until the config confirms that file', () => {
    const text = (severity) => `COUNT=5\nMEMORY_REQUEST=«${severity} request-exceeds-limit|4Gi»\n`;
    const files = { 'web.yaml': template(), 'dev.env': text('warning'), 'prod.env': text('warning') };
    check(files, { rendered: true });
    const config = `targets:\n${target('prod', 'prod.env')}`;
    check({ ...files, 'prod.env': text('error'), '.kube-headroom.yaml': config }, { rendered: true });
  });

  test('a finding in a default is on the default, and its fix keeps the default a string', () => {
    const fixture = render({
      'web.yaml': template('web', { COUNT: '8' }),
      'quota.yaml': QUOTA_TEMPLATE.replace('10', '300m'),
    });
    expect(fixture.findings()).toContain('web.yaml:28 error quota-exceeded "8"');
    expect(fixture.apply('Set replicas to 2', 'web.yaml')['web.yaml']).toBe(template('web', { COUNT: '2' }));
  });

  test('a fix for one environment adds a line to its file, and leaves the default', () => {
    const files = {
      'web.yaml': template('web', { COUNT: '8' }),
      'quota.yaml': QUOTA_TEMPLATE,
      'dev.env': 'NAME=web\n',
      'prod.env': '# COUNT=8\r\nNAME=web\r\nQUOTA_CPU=300m\r\n',
    };
    const prod = '# COUNT=8\r\nCOUNT=2\r\nNAME=web\r\nQUOTA_CPU=300m\r\n';
    expect(render(files).apply('Set replicas to 2', 'web.yaml')).toEqual({ ...files, 'prod.env': prod });
  });

  test('a fix keeps the quotes and the comment', () => {
    const files = { 'web.yaml': template(), 'prod.env': "export MEMORY_REQUEST='512m' # small\n" };
    expect(render(files).apply('Change to 512Mi', 'prod.env')['prod.env']).toBe(
      "export MEMORY_REQUEST='512Mi' # small\n",
    );
  });

  test('a misspelt key is renamed in the Template, though a parameter supplies its value', () => {
    const files = {
      'web.yaml': template().replace('memory: ${MEMORY_L', 'memroy: ${MEMORY_L'),
      'prod.env': 'MEMORY_LIMIT=2Gi\n',
    };
    expect(render(files).apply('Rename', 'web.yaml')).toEqual({ ...files, 'web.yaml': template() });
  });

  test('a count that ${NAME} turns into a string is reported in the Template', () => {
    const files = { 'web.yaml': template().replace('${{COUNT}}', '${COUNT}'), 'prod.env': 'COUNT=5\n' };
    expect(
      new Set(
        render(files)
          .findings()
          .map((line) => line.split(' ')[0]),
      ),
    ).toEqual(new Set(['web.yaml:10']));
  });

  test('a size that no object uses is reported, unless another Template uses it', () => {
    const fixture = check(
      {
        'web.yaml': template('web', { CPU_LIMIT: '1' }).replace('CPU_LIMIT', '«warning unused-values|CPU_LIMIT»'),
        'quota.yaml': QUOTA_TEMPLATE,
        'prod.env': 'NAME=web\nQUOTA_CPU=4\n«warning unused-values|MEMORY_REQEST»=1Gi\nPORT=80\n',
      },
      { rendered: true },
    );
    expect(fixture.apply('Rename', 'prod.env')['prod.env']).toContain('\nMEMORY_REQUEST=1Gi\n');
  });

  test('the config names a file that is missing', () => {
    const config = `targets:\n${target('prod', 'gone.env')}  - { name: dev, template: gone.yaml }\n`;
    const findings = render({ 'web.yaml': template(), '.kube-headroom.yaml': config }).findings();
    expect(findings).toEqual([
      '.kube-headroom.yaml:2 warning unmatched-path gone.env',
      '.kube-headroom.yaml:3 warning unmatched-path gone.yaml',
      'web.yaml:1 information not-rendered apiVersion: template.openshift.io/v1',
    ]);
  });
});

test('hints and hovers follow a parameter to its workload', () => {
  const fixture = render({
    'web.yaml': template(),
    'dev.env': 'COUNT=1\n',
    'prod.env': 'NAME=web\nCOUNT=5\nMEMORY_REQUEST=1Gi\n',
  });
  expect(fixture.hints('prod.env')).toEqual([
    '2: prod: 5 pods: 500m CPU, 5Gi',
    '3: prod: Burstable · 5 pods: 500m CPU, 5Gi',
  ]);
  expect(fixture.hover('COUNT', 'prod.env')).toMatch(/Deployment web in prod[^]*5 pods/);
  expect(fixture.hover('1Gi', 'prod.env')).toMatch(/Deployment web in prod[^]*5 pods/);
  expect(fixture.hints('web.yaml')[0]).toMatch(/^6: Burstable · 100m–500m CPU, 256Mi–5Gi/);
});
