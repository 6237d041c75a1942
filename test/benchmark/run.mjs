// Prints the table in docs/performance.md, and exits with 1 if a limit is missed.
//
//   npm run bench -- [SECTION | MEASURE]... [OPTION]...
//
//   --list       Print the names of the sections and their measures.
//   --times N    How much larger the second input of each growth shape is. The default is 10.
//   --charts N   How many charts `releases` deploys to each of its 10 environments. The default is 50.
//   --runs N     How many runs give the median of a command or a growth shape. The default is 3.
//   --timeout N  The seconds after which a command, or a wait for the server, fails. The default is 120.
//   --keep       Keep the generated inputs, and print where.
//   --profile    As --keep, with a CPU profile of each measured process in the folder `profiles`.
import { cpus } from 'node:os';
import { options } from './options.mjs';
import { busy } from './sections/busy.mjs';
import { check } from './sections/check.mjs';
import { editor } from './sections/editor.mjs';
import { growth } from './sections/growth.mjs';
import { largeFiles } from './sections/large-files.mjs';
import { lightbulb } from './sections/lightbulb.mjs';
import { memory } from './sections/memory.mjs';
import { releases } from './sections/releases.mjs';
import { usage } from './sections/usage.mjs';
import { attempt, missedLimits, printHead } from './table.mjs';

const SECTIONS = { editor, check, releases, usage, busy, lightbulb, memory, growth, 'large-files': largeFiles };
const MEASURES = Object.assign({}, ...Object.values(SECTIONS));

function printNames() {
  for (const [name, section] of Object.entries(SECTIONS)) console.log(`${name}: ${Object.keys(section).join(', ')}`);
}

async function printTable(names) {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}\n`);
  printHead();
  for (const name of names) await attempt(name, MEASURES[name]);
  if (missedLimits.length === 0) return;
  console.log(`\nMissed:\n${missedLimits.map((missed) => `- ${missed}`).join('\n')}`);
  process.exitCode = 1;
}

const chosen = options.names.flatMap((name) => (name in SECTIONS ? Object.keys(SECTIONS[name]) : name));
const unknown = chosen.find((name) => !(name in MEASURES));
if (unknown) {
  console.error(`There is no section or measure ${unknown}. --list prints the names.`);
  process.exitCode = 2;
} else if (options.listsNames) printNames();
else await printTable(chosen.length > 0 ? chosen : Object.keys(MEASURES));
