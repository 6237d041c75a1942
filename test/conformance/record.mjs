import { constants } from 'node:os';
import { importSource } from '../../scripts/import-source.mjs';

// An exit stops the servers; death by a signal would leave them running.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.once(signal, () => process.exit(128 + constants.signals[signal]));

const { run } = await importSource('test/conformance/recorder/command.ts');
process.exitCode = await run(process.argv.slice(2)).catch(({ message }) => {
  console.error(message);
  return 2;
});
