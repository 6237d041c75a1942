import assert from 'node:assert/strict';
import { join } from 'node:path';
import { ENVIRONMENTS, releaseFiles, tooManyReplicas, values, valuesPath } from '../inputs/releases.mjs';
import { checkReleases } from '../measure/checking-releases.mjs';
import { editValues, rendersOnOpening } from '../measure/editing-values.mjs';
import { reviewReleases } from '../measure/reviewing.mjs';
import { options } from '../options.mjs';
import { writeFolder } from '../scratch.mjs';
import { atMost, count, ms, row } from '../table.mjs';

const LONGEST_WAIT_MS = 400;

const { charts } = options;
const RELEASES = `${count(charts * ENVIRONMENTS.length)} Helm releases`;

const writeReleases = () => writeFolder('releases', releaseFiles(charts));

export const releases = {
  async 'check-releases'() {
    const { first, second, helmAlone } = await checkReleases(writeReleases(), charts);
    atMost(`\`check\` on ${RELEASES}, against its helm commands two at a time`, first, helmAlone, 1.3);
    atMost('A second `check` with nothing changed, against the first', second, first, 0.25);
  },

  async 'diff-releases'() {
    const root = writeFolder('reviewed', releaseFiles(charts));
    const { check, diff, checkAgain, diffAgain } = await reviewReleases(root, charts);
    atMost(`\`diff\` with one values file changed among ${RELEASES}, against a cached \`check\``, diff, check, 1.5);
    atMost('A second `diff` with nothing changed, against a second `check`', diffAgain, checkAgain, 1.5);
  },

  async 'edit-values'() {
    const root = writeReleases();
    const [chart, environment] = [charts >> 1, 'prod'];
    const path = join(root, valuesPath(chart, environment));

    const renders = await rendersOnOpening(root, path);
    const render = renders.find((args) => args.includes(`--values=${path}`));
    assert(render, 'the open file was not rendered');
    const position = renders.indexOf(render) + 1;
    row({
      measure: `Renders on opening one values file among ${RELEASES}, up to its own`,
      ours: count(position),
      limit: '1: the release that reads it comes before all others',
      isMet: position === 1,
    });

    const { answer, helmAlone } = await editValues(root, path, {
      textWith: (replicas) => values(chart, environment, replicas),
      leastReplicas: tooManyReplicas(charts),
      render,
    });
    row({
      measure: 'An unsaved edit of it to its new diagnostic, against that render alone',
      ours: ms(answer),
      other: ms(helmAlone),
      ratio: `${ms(answer - helmAlone)} more`,
      limit: `at most ${ms(LONGEST_WAIT_MS)} more`,
      isMet: answer - helmAlone <= LONGEST_WAIT_MS,
    });
  },
};
