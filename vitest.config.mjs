import { rmSync } from 'node:fs';
import path from 'node:path';
import { defineConfig } from 'vitest/config';

// Each run starts with no history, and leaves the user's alone.
const dataFolder = path.resolve(import.meta.dirname, '.cache/test-data');
rmSync(dataFolder, { recursive: true, force: true });

// The emulator's tests run a second time with Clang and libc++, if scripts/test.mjs found them.
const clang = process.env.GLIDER_TEST_CLANG;
const emulatorTests = ['tests/device/compiler.test.ts', 'tests/runner/{emulator,check}.test.ts'];
const collection = process.env.GLIDER_TEST_PATTERNS ? ['tests/collection/*.check.ts'] : [];
const longTests = ['tests/device/{compiler,reasoning}.test.ts'];
// These watch a clock, or a whole editor.
const solitaryTests = [
  'tests/{abuse,editor,journeys,packages}/*.test.ts',
  'tests/device/{clock,gpu}.test.ts',
  'tests/runner/{live-board,slurm}.test.ts',
];

/** @param {string} name @param {string[]} include @param {import('vitest/node').ProjectConfig} more */
const project = (name, include, more = {}) => ({
  extends: /** @type {const} */ (true),
  test: { name, include, maxWorkers: 2, ...more },
});

export default defineConfig({
  test: {
    // Most of a test is one compiler's run, so two files go at once. Projects start in the order of their names.
    projects: [
      ...(clang ? [project('clang', emulatorTests, { env: { CXX: clang } })] : []),
      project('long', longTests),
      project('short', ['tests/**/*.test.ts', ...collection], { exclude: [...longTests, ...solitaryTests] }),
      project('solitary', solitaryTests, { maxWorkers: 1, sequence: { groupOrder: 1 } }),
    ],
    testTimeout: 300_000,
    hookTimeout: 300_000,
    reporters: ['verbose'],
    env: {
      GLIDER_CACHE_DIR: path.resolve(import.meta.dirname, '.cache/test-builds'),
      GLIDER_DATA_DIR: dataFolder,
    },
  },
});
