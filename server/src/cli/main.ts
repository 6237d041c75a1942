import { version } from '../../../package.json';
import { parseCommand, USAGE, type Command } from './arguments';
import { runAsProcess } from './process';
import { writeOutput } from './terminal';

// Each command loads only what it needs, so that the language server starts quickly.
async function run(command: Command): Promise<number> {
  switch (command.name) {
    case 'help':
      writeOutput(USAGE);
      return 0;
    case 'version':
      writeOutput(`${version}\n`);
      return 0;
    case 'lsp':
      (await import('../lsp/server')).serve(process.stdin, process.stdout, version);
      return 0;
    case 'check':
      return (await import('./check')).check(command, version);
    case 'diff':
      return (await import('./diff')).diff(command);
    case 'report':
      return (await import('./report')).report(command);
    case 'fetch':
      return (await import('./fetch')).fetchCommand(command);
    case 'explain':
      return (await import('./explain')).explain(command);
    case 'import':
      return (await import('./import')).importCommand(command);
    case 'measure':
      return (await import('./measure')).measureCommand(command);
  }
}

void runAsProcess(() => run(parseCommand(process.argv.slice(2))));
