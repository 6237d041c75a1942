import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const NODE_GLOBALS = [
  'process',
  'console',
  'Buffer',
  'URL',
  'fetch',
  'performance',
  'setTimeout',
  'clearTimeout',
  'AbortController',
];

const DIRECT_WRITE = {
  selector: 'MemberExpression[object.object.name="process"][property.name="write"]',
  message: 'Write through cli/terminal.ts, which removes credentials.',
};

const TOP_LEVEL = ':matches(Program, Program > ExportNamedDeclaration) > VariableDeclaration';
// An empty Map or Set is allowed as a constant, which has a name in capitals and a declared read-only type.
const EMPTY_CONSTANT =
  '[id.name=/^[A-Z_]+$/][id.typeAnnotation.typeAnnotation.typeName.name!=/^(Map|Set)$/][id.typeAnnotation]';
const MODULE_STATE = [
  `${TOP_LEVEL}[kind!="const"]`,
  `${TOP_LEVEL} > VariableDeclarator > NewExpression[callee.name=/^Weak(Map|Set)$/]`,
  `${TOP_LEVEL} > VariableDeclarator:not(${EMPTY_CONSTANT}) > NewExpression[callee.name=/^(Map|Set|Memo)$/][arguments.length=0]`,
].map((selector) => ({
  selector,
  message: 'Module-level state makes an answer depend on earlier questions. Use the Memo or AnalysisContext.once.',
}));

export default defineConfig(
  { ignores: ['dist', '.cache', '.vscode-test'] },
  js.configs.recommended,
  {
    files: ['**/*.{mjs,cjs}'],
    languageOptions: { globals: Object.fromEntries(NODE_GLOBALS.map((name) => [name, 'readonly'])) },
  },
  { files: ['**/*.test.ts', 'test/**/*.ts'], extends: [typescript.configs.recommended] },
  {
    files: ['{server,client}/src/**/*.ts'],
    ignores: ['**/*.test.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['server/src/**/*.ts'],
    ignores: ['**/*.test.ts', 'server/src/cli/{terminal,supervisor}.ts'],
    rules: {
      'no-console': 'error',
      'no-restricted-syntax': ['error', DIRECT_WRITE],
    },
  },
  {
    files: ['server/src/{analysis,capacity,deploy,features,kubernetes,render,rules,targets}/**/*.ts'],
    ignores: ['**/*.test.ts'],
    rules: { 'no-restricted-syntax': ['error', DIRECT_WRITE, ...MODULE_STATE] },
  },
);
