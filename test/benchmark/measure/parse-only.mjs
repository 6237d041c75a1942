// The yardstick for `check`: read every YAML file below a folder and parse it, and nothing else.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';

const [folder] = process.argv.slice(2);
for (const name of readdirSync(folder, { recursive: true })) {
  if (name.endsWith('.yaml')) parseAllDocuments(readFileSync(join(folder, name), 'utf8'));
}
