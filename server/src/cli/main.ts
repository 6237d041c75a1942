import { setFlagsFromString } from 'node:v8';
import { runCommandLine } from './command-line';
import { runAsProcess } from './process';
import { runInterruptibly } from './supervisor';

function main(): void {
  // V8 would guess that the parser's short-lived objects last as long as ours, which costs a third of a large run.
  setFlagsFromString('--no-allocation-site-pretenuring');
  void runAsProcess(() => runCommandLine(process.argv.slice(2)));
}

// The language server yields often and the other three finish at once, so Ctrl+C reaches them without a worker thread.
if (['lsp', 'explain', '--help', '--version'].includes(process.argv[2] ?? '')) main();
else {
  // A command ends before inlining pays for its compilation, which competes with helm for the processor.
  setFlagsFromString('--no-turbo-inlining');
  runInterruptibly(__filename, main);
}
