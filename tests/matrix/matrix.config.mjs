import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

export default defineConfig({
  test: {
    ...usual.test,
    projects: undefined,
    include: ['tests/matrix/*.matrix.ts'],
    maxWorkers: 2,
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
