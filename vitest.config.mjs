import { rmSync } from 'node:fs';
import path from 'node:path';
import { defineConfig } from 'vitest/config';

// Each run starts with no history, and leaves the user's alone.
const dataFolder = path.resolve(import.meta.dirname, '.cache/test-data');
rmSync(dataFolder, { recursive: true, force: true });

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    // The tests run real compilers, and the emulator takes every core.
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // A browser on a busy machine now and then drops a key or a click. No other failure gets a second try.
    retry: { count: 1, condition: /Timeout \d+ms exceeded/ },
    reporters: ['verbose'],
    env: {
      GLIDER_CACHE_DIR: path.resolve(import.meta.dirname, '.cache/test-builds'),
      GLIDER_DATA_DIR: dataFolder,
    },
  },
});
