import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** @param {string[]} patterns @param {string} message */
function forbidImports(patterns, message) {
  return { 'no-restricted-imports': ['error', { patterns: [{ group: patterns, message }] }] };
}

export default defineConfig(
  { ignores: ['dist', '.cache', 'test-results'] },
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  typescript.configs.stylisticTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: { allowDefaultProject: ['*.config.*'] } } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': 'error',
    },
  },
  { files: ['**/*.mjs'], languageOptions: { globals: globals.node } },
  {
    files: ['extension/**', 'webview/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['extension/core/**'],
    rules: forbidImports(
      ['vscode', '**/editor/*', '**/cli/*', '../**/runner/*'],
      'Core serves the editor and the command line alike.',
    ),
  },
  {
    files: ['extension/runner/**', 'extension/cli/**', 'webview/**'],
    rules: forbidImports(['vscode', '**/editor/*'], 'This runs outside the extension host.'),
  },
  {
    files: ['tests/**'],
    // A test that finds nothing where it expects something should fail there and then.
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
);
