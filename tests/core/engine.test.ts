import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { schedulesFor } from '../../extension/core/life/engine/schedule';
import { largestFitting } from '../../extension/core/life/model/largest-board';
import { hasNvcc, root, useLab } from '../support/project';

const lab = useLab();
const side = fc.oneof(fc.integer({ min: 1, max: 5000 }), fc.integer({ min: 1, max: 2 ** 20 }));

test('on any GPU, every launch covers the board, and the strides end with one generation', () => {
  const property = fc.property(side, side, fc.integer({ min: 1, max: 200 }), (width, height, processors) => {
    const schedules = schedulesFor({ width, height }, { processors, cacheBytes: processors * 3e5 });
    expect(schedules.at(-1)!.generations).toBe(1);
    for (const { kernel, generations, bandRows, blocks, warps } of schedules) {
      expect(30 * blocks).toBeGreaterThanOrEqual(Math.ceil(height / bandRows) * (Math.ceil(width / 128) + 2));
      expect(30 * blocks).toBeLessThan(2 ** 31);
      if (kernel === 'tile') expect([bandRows > 0, bandRows + 2 * generations]).toEqual([true, 8 * warps]);
      if (kernel === 'relay')
        expect(30 * blocks).toBeGreaterThanOrEqual(
          Math.ceil((height + 2 * generations) / bandRows) * (Math.ceil(width / 128) + 2),
        );
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a small board takes tiles, a middling one the relay if its letters fit in the cache, and a large one the wavefront', () => {
  const kernelsWith = (cacheBytes: number) =>
    [256, 4096, 16384, 524288].map(
      (width) => schedulesFor({ width, height: width }, { processors: 132, cacheBytes })[0].kernel,
    );
  expect(kernelsWith(50 << 20)).toEqual(['tile', 'relay', 'wavefront', 'wavefront']);
  expect(kernelsWith(0)).toEqual(['tile', 'tile', 'wavefront', 'wavefront']);
});

test("the size that is suggested keeps the board's shape and its whole blocks", () => {
  const fits = (most: number) => (size: { width: number; height: number }) => size.width * size.height <= most;
  expect(largestFitting({ width: 2 ** 20, height: 2 ** 20 }, fits(3e11))).toEqual({ width: 546816, height: 546816 });
  expect(largestFitting({ width: 9600, height: 4800 }, fits(2e6))).toEqual({ width: 1920, height: 960 });
  expect(largestFitting({ width: 1001, height: 1001 }, fits(1e4))).toEqual({ width: 100, height: 100 });
  expect(largestFitting({ width: 1001, height: 1001 }, fits(0))).toBeUndefined();
});

test("the engine builds for the toolkit's oldest and newest GPU", ({ skip }) => {
  skip(!hasNvcc, 'needs nvcc');
  const instances = [
    'wavefront<Conway, kTorus, false>',
    'tile<CompiledRule<9, 300>, kFrozen, false>',
    'relay<Conway, kDead, true, 10>',
  ];
  const file = lab.write(
    'all.cu',
    `#include "engine.cu"\n#include "relay.cu"\nvoid* kernels[] = {${instances.map((name) => `(void*)${name}`).join()}};`,
  );
  const architectures = execFileSync('nvcc', ['--list-gpu-code'], { encoding: 'utf8' }).match(/\d+/g)!.map(Number);
  for (const architecture of [Math.min(...architectures), Math.max(...architectures)]) {
    const flags = [`-arch=sm_${architecture}`, '-cubin', '-Werror=all-warnings', '-I', path.join(root, 'native/life')];
    const cubin = lab.write(`${architecture}.cubin`, '');
    execFileSync('nvcc', [...flags, file, '-o', cubin]);
    expect(readFileSync(cubin).includes('wavefront')).toBe(true);
  }
});
