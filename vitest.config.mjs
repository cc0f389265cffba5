import { rmSync } from 'node:fs';
import path from 'node:path';
import { defineConfig } from 'vitest/config';

// Each run starts with no history, and leaves the user's alone.
const dataFolder = path.resolve(import.meta.dirname, '.cache/test-data');
rmSync(dataFolder, { recursive: true, force: true });

// The emulator's tests run a second time with Clang and libc++, if scripts/test.mjs found them.
const clang = process.env.GLIDER_TEST_CLANG;
const emulatorTests = ['tests/device/device.test.ts', 'tests/runner/{emulator,check}.test.ts'];
const collection = process.env.GLIDER_TEST_PATTERNS ? ['tests/collection/*.check.ts'] : [];

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'default', include: ['tests/**/*.test.ts', ...collection] } },
      ...(clang
        ? [
            {
              extends: true,
              test: { name: 'clang', include: emulatorTests, env: { CXX: clang, GLIDER_TEST_IS_SECOND_COMPILER: '1' } },
            },
          ]
        : []),
    ],
    // The tests run real compilers, and the emulator takes every core.
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    reporters: ['verbose'],
    env: {
      GLIDER_CACHE_DIR: path.resolve(import.meta.dirname, '.cache/test-builds'),
      GLIDER_DATA_DIR: dataFolder,
    },
  },
});
