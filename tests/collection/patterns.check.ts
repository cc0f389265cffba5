// Holds the readers against a collection of public patterns, which is not part of the repository.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { stepLife } from '../../extension/core/operations/step-life';
import { useLab } from '../support/project';

const lab = useLab();
const folder = path.resolve(process.env.GLIDER_TEST_PATTERNS!);

test('public patterns give their known populations, or are refused by name', async () => {
  const rows = readFileSync(path.join(folder, 'expected.tsv'), 'utf8').trim().split('\n').slice(1);
  expect(rows).not.toEqual([]);
  // Golly takes an indented file for a picture, and counts the letters of its text as cells. These are its
  // figures once the indentation is gone.
  const corrected: Record<string, string[] | undefined> = { 'pseudobarberpole_synth.rle': ['116', '66'] };
  for (const [name = '', , must, ...listed] of rows.map((row) => row.split('\t'))) {
    const [atStart, atHundred] = corrected[name] ?? listed;
    const step = (generations: number) =>
      lab.perform(stepLife({ start: { pattern: path.join(folder, name) }, generations }));
    const [first, later] = [await step(0), await step(100)];
    if (first.ok || must === 'match') {
      expect([name, first.life?.population, later.life?.population]).toEqual([
        name,
        Number(atStart),
        Number(atHundred),
      ]);
    } else {
      expect([name, first.exitStatus]).toEqual([name, 2]);
      expect(first.diagnostics[0]!.message).toMatch(/Klein|rule is|reads at most|too large/);
    }
  }
});
