import path from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    // The tests run real compilers, and the emulator takes every core.
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    reporters: ['verbose'],
    env: { GLIDER_CACHE_DIR: path.resolve(import.meta.dirname, '.cache/test-builds') },
  },
});
