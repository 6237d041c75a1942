// Prints the figures in docs/performance.md, and exits with 1 if a bound is missed.
//
//   npm run bench -- [SECTION | MEASURE]... [OPTION]...
//
//   --list       Print the names of the sections and their measures.
//   --runs N     How many runs give the median of a command or a growth shape. The default is 3.
//   --timeout N  The seconds after which a command, or a wait for the server, fails. The default is 120.
//   --keep       Keep the generated inputs, and print where.
//   --profile    As --keep, with a CPU profile of each measured process in the folder `profiles`.
import { cpus } from 'node:os';
import { BOUNDS } from './bounds.mjs';
import { GROWTH } from './growth.mjs';
import { options } from './options.mjs';
import { attempt, missedBounds, printHead } from './table.mjs';

const SECTIONS = { bounds: BOUNDS, growth: GROWTH };
const MEASURES = Object.assign({}, ...Object.values(SECTIONS));

function printNames() {
  for (const [name, section] of Object.entries(SECTIONS)) console.log(`${name}: ${Object.keys(section).join(', ')}`);
}

async function printTable(names) {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}\n`);
  printHead();
  for (const name of names) await attempt(name, MEASURES[name]);
  if (missedBounds.length === 0) return;
  console.log(`\nMissed:\n${missedBounds.map((missed) => `- ${missed}`).join('\n')}`);
  process.exitCode = 1;
}

const chosen = options.names.flatMap((name) => (name in SECTIONS ? Object.keys(SECTIONS[name]) : name));
const unknown = chosen.find((name) => !(name in MEASURES));
if (unknown) {
  console.error(`There is no section or measure ${unknown}. --list prints the names.`);
  process.exitCode = 2;
} else if (options.listsNames) printNames();
else await printTable(chosen.length > 0 ? chosen : Object.keys(MEASURES));
