// However the question is asked, the answer is the same. The repositories are generated, and the programs are the real ones.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  ENVIRONMENTS,
  EXAMPLES,
  generateRepository,
  repositoryChoices,
  TOOL_NAMES,
} from '../support/generated-repositories';
import { cli, folderWith, startLanguageServer, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';
import { sample } from './sample';

const SEVERITIES = ['error', 'warning', 'information', 'hint'];
/** Right-sizing, and then the fixes that are made only on request. */
const FIX_FLAGS = [[], ['--rule=quota-exceeded']].map((flags) => ['--fix', '--unsafe', ...flags]);

for (const program of ['helm', 'kustomize']) requireProgram(program, `conda-forge's ${program}`);

function openRepository(files) {
  const [root, cache] = [folderWith(files), folderWith()];
  const run = (args, ownCache = cache) => {
    const { stdout, stderr } = cli(root, [...args, '--format=json'], { env: { KUBE_HEADROOM_CACHE: ownCache } });
    expect(stdout, stderr).not.toBe('');
    return JSON.parse(stdout);
  };
  const read = () =>
    Object.fromEntries(Object.keys(files).map((name) => [name, readFileSync(join(root, name), 'utf8')]));
  /** The workloads and the quota of each environment, as the programs render them. */
  const renderEnvironments = () => {
    const { workloads, notCounted } = run(['report']);
    expect(notCounted).toEqual([]);
    return ENVIRONMENTS.map((name) => ({
      name,
      workloads: workloads
        .filter(({ environment }) => environment === name)
        .map(({ replicas, pod }) => [replicas, pod]),
      quota: readFileSync(join(root, `policy/${name}/quota.yaml`), 'utf8'),
    }));
  };
  return { root, cache, run, read, renderEnvironments };
}

const findingsIn = ({ diagnostics }, file) => diagnostics.filter((one) => one.file === file);
const summarise = (line, severity, rule, message) => `${line} ${severity} ${rule}: ${message}`;

async function startEditor({ root, cache }, file, text) {
  const editor = await startLanguageServer(root, { env: { KUBE_HEADROOM_CACHE: cache } });
  await editor.open(editor.uri(file), text);
  return editor;
}

/** The texts after each quick fix that the lightbulb offers for a diagnostic, other than a suppression. */
async function listQuickFixes(editor, root, file, files) {
  const uri = editor.uri(file);
  const answers = await Promise.all(
    editor.diagnostics.get(uri).map((diagnostic) =>
      editor.request('textDocument/codeAction', {
        textDocument: { uri },
        range: diagnostic.range,
        context: { diagnostics: [diagnostic], only: ['quickfix'] },
      }),
    ),
  );
  const applyEdits = ([target, edits]) => {
    const name = relative(root, fileURLToPath(target));
    return [name, TextDocument.applyEdits(TextDocument.create(target, 'yaml', 1, files[name]), edits)];
  };
  const results = answers
    .flat()
    .flatMap(({ edit }) => (edit ? JSON.stringify(Object.entries(edit.changes).map(applyEdits)) : []));
  return [...new Set(results)]
    .filter((result) => !result.includes('kube-headroom-ignore'))
    .map((result) => Object.fromEntries(JSON.parse(result)));
}

test.each(TOOL_NAMES)(
  '%s: named equals whole, cached equals cold, editor equals command, and fixes spare others',
  async (tool) => {
    const seen = { overruns: 0, commandFixes: 0, editorFixes: 0, sparedEnvironments: 0 };
    const samples = [...EXAMPLES, ...fc.sample(repositoryChoices, sample(7 + TOOL_NAMES.indexOf(tool), 2))];
    for (const choices of samples) {
      const label = JSON.stringify(choices);
      const { files, sizedFiles, foldersToFix, edit } = generateRepository(tool, choices);
      const repository = openRepository(files);
      const { root, run, read, renderEnvironments } = repository;
      const whole = run(['check']);
      const before = renderEnvironments();
      expect(
        before.map(({ workloads }) => workloads.length),
        label,
      ).toEqual([1, 1]);

      // Only dev is measured, so any other environment has a reason to change only if it exceeds its quota.
      const exceedsQuota = (name) => findingsIn(whole, `policy/${name}/quota.yaml`).length > 0;
      const isBystander = ({ name }) => name !== 'dev' && !exceedsQuota(name);
      const expectOthersUnchanged = () => {
        const bystanders = before.filter(isBystander);
        if (bystanders.length > 0) expect(renderEnvironments().filter(isBystander), label).toEqual(bystanders);
        seen.sparedEnvironments += bystanders.length;
        writeFiles(root, files);
      };
      seen.overruns += ENVIRONMENTS.filter(exceedsQuota).length;

      for (const file of sizedFiles)
        expect(findingsIn(run(['check', file]), file), label).toEqual(findingsIn(whole, file));

      const [file] = sizedFiles;
      const editor = await startEditor(repository, file, files[file]);
      const shown = () =>
        editor.diagnostics
          .get(editor.uri(file))
          ?.map(({ range, severity, code, message }) =>
            summarise(range.start.line + 1, SEVERITIES[severity - 1], code, message),
          );
      const expected = findingsIn(whole, file).map(({ line, severity, rule, message }) =>
        summarise(line, severity, rule, message),
      );
      await expect.poll(shown, { message: label }).toEqual(expected);
      const quickFixes = await listQuickFixes(editor, root, file, files);
      expect(shown(), label).toEqual(expected);
      await editor.stop();
      for (const texts of quickFixes) {
        writeFiles(root, texts);
        seen.editorFixes++;
        expectOthersUnchanged();
      }

      for (const flags of FIX_FLAGS) {
        run(['check', ...foldersToFix, ...flags]);
        if (JSON.stringify(read()) === JSON.stringify(files)) continue;
        seen.commandFixes++;
        expectOthersUnchanged();
      }

      expect(run(['check']), label).toEqual(whole);
      writeFiles(root, edit);
      const cached = run(['check']);
      expect(cached, label).toEqual(run(['check'], folderWith()));
    }
    // The samples must give each comparison something to compare.
    expect(Object.entries(seen).filter(([, count]) => count === 0)).toEqual([]);
  },
);
