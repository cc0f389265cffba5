import { existsSync, readdirSync, readFileSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { BuildCache } from '../../extension/core/toolchain/cache';
import { useLab } from '../support/project';

const lab = useLab();

/** A "compiler" that copies a header, and counts its runs. */
function setUp(name: string, mostBytes?: number) {
  const header = lab.write(`${name}.h`, 'one');
  const cache = new BuildCache(path.join(lab.folder, name), mostBytes);
  const state = { builds: 0, during: () => Promise.resolve() };
  const build = async (recipe = 'recipe', using = cache) => {
    const { folder } = await using.obtain(recipe, z.null(), async (scratch) => {
      state.builds++;
      writeFileSync(path.join(scratch, 'out'), readFileSync(header));
      await state.during();
      return { result: null, inputs: [header], products: ['out'] };
    });
    return path.join(folder!, 'out');
  };
  return { header, cache, state, build, text: async () => readFileSync(await build(), 'utf8') };
}

test('builds again only when the recipe or a header changes', async () => {
  const { header, state, build, text } = setUp('keys');
  expect([await text(), await text(), state.builds]).toEqual(['one', 'one', 1]);
  writeFileSync(header, 'two');
  expect([await text(), state.builds]).toEqual(['two', 2]);
  writeFileSync(header, 'one');
  expect([await text(), state.builds]).toEqual(['one', 2]);
  await build('other flags');
  expect(state.builds).toBe(3);
});

test('does not keep a build whose header was saved while it ran', async () => {
  const { header, state, text } = setUp('race');
  state.during = async () => {
    await sleep(30);
    writeFileSync(header, 'two');
  };
  await text();
  state.during = () => Promise.resolve();
  expect(await text()).toBe('two');
});

test.for(['out', 'entry.json'])('builds again when %s is cut short', async (name) => {
  const { build, text, state } = setUp(`cut-${name}`);
  truncateSync(path.join(path.dirname(await build()), name), 1);
  expect([await text(), state.builds]).toEqual(['one', 2]);
});

test('lets two windows build the same thing at once', async () => {
  const { cache, build, state } = setUp('shared');
  state.during = () => sleep(20);
  const [first, second] = await Promise.all([build(), build('recipe', new BuildCache(cache.root))]);
  expect([state.builds, first, readdirSync(path.join(cache.root, 'scratch'))]).toEqual([2, second, []]);
});

test('evicts the least recently used entries beyond its size', async () => {
  const { cache, build } = setUp('small', 400);
  const products = [];
  for (const hours of [1, 2, 3, 4, 5]) products.push(await build(`recipe ${hours}`));
  for (const [index, product] of products.entries())
    utimesSync(path.dirname(product), 0, Date.now() / 1000 - 3600 * (index + 1));
  await cache.evict();
  expect([existsSync(products[0]!), existsSync(products[4]!)]).toEqual([true, false]);
});

test('names a folder that it cannot use', async () => {
  const cache = new BuildCache(path.join(lab.write('file', ''), 'below'));
  await expect(cache.obtain('', z.null(), () => Promise.reject(new Error('never')))).rejects.toThrow(
    /Cannot build in .*below/,
  );
});
