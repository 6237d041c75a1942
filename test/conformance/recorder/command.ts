import { parseArgs } from 'node:util';
import { readCases, writeAnswers } from './case-files';
import { differences } from './differences';
import { record } from './record';

function choose(cases, names) {
  const unknown = names.find((name) => !cases.some(({ id, family }) => name === id || name === family));
  if (unknown) {
    const families = [...new Set(cases.map(({ family }) => family))].join(', ');
    throw new Error(`No family or case is called ${unknown}. The families are ${families}.`);
  }
  return cases.filter(({ id, family }) => names.length === 0 || names.includes(id) || names.includes(family));
}

/** `npm run record -- [--write] [family or id]...`. Returns the exit code. */
export async function run(args) {
  const { values, positionals } = parseArgs({ args, options: { write: { type: 'boolean' } }, allowPositionals: true });
  const cases = choose(readCases(), positionals);
  const answers = await record(cases);

  const changed = new Map();
  for (const { id, answer } of cases) {
    for (const { field, stored, recorded } of differences(answer, answers.get(id))) {
      console.log(`${id} ${field}\n  stored:   ${JSON.stringify(stored)}\n  recorded: ${JSON.stringify(recorded)}`);
      changed.set(id, answers.get(id));
    }
  }
  console.log(`${cases.length - changed.size} of ${cases.length} answers are as stored.`);
  if (changed.size === 0) return 0;
  if (!values.write) return 1;
  writeAnswers(changed);
  console.log(`Rewrote the other ${changed.size}.`);
  return 0;
}
