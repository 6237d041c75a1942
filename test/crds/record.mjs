import { importSource } from '../../scripts/import-source.mjs';

const { record } = await importSource('test/crds/recorder.ts');
try {
  record(process.argv[2]);
} catch ({ message }) {
  console.error(message);
  process.exitCode = 2;
}
