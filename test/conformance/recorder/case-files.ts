import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = 'test/conformance';

const pathsIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(folder, name));

const casesOf = (path) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => {
      const { id, family, yaml, version, ...answer } = JSON.parse(line);
      return { id, family, yaml, version, answer };
    });

export const readCases = (folder = FOLDER) => pathsIn(folder).flatMap(casesOf);

/** Replaces the answers of the ids in the map, and leaves every other line as it is. */
export function writeAnswers(answers, folder = FOLDER) {
  for (const path of pathsIn(folder)) {
    const lines = casesOf(path).map(({ answer, version, ...question }) =>
      JSON.stringify({ ...question, ...(answers.get(question.id) ?? answer), version }),
    );
    writeFileSync(path, `${lines.join('\n')}\n`);
  }
}
