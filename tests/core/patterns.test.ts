import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { classicPattern, classics } from '../../extension/core/life/classics';
import { boardFor, gridOf, parsePattern, ruleOf } from '../../extension/core/life/pattern-files';
import { writePlaintext } from '../../extension/core/life/plaintext';
import { writeRle } from '../../extension/core/life/rle';
import { conway, formatRule } from '../../extension/core/life/rule';
import { stepLife } from '../../extension/core/operations/step-life';
import { boardOf, picture, populationOf } from '../support/life';
import { hasGolly, hasSharedPatterns, sharedPatterns, useLab } from '../support/project';

const lab = useLab();
const parse = (text: string | Buffer) => parsePattern('p', Buffer.from(text));
const glider = ['.O.', '..O', 'OOO'];

test.for([
  ['a plain file', '#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!'],
  ['no header and no end', 'bo$2bo$3o'],
  ['CRLF, a BOM, capitals and text after the end', '\ufeffX=3,Y=3\r\n  BO$2B\r\nO$3O! 5o ?'],
  ['UTF-16', Buffer.from('\ufeffx = 3, y = 3\nbo$2bo$3o!', 'utf16le')],
  ['a header that is too small', 'x = 1, y = 1\nbo$2bo$3o!'],
  ['LifeHistory', 'x = 3, y = 3, rule = LifeHistory\n.AB$2DC$AEA!'],
  ['plaintext with short rows', '!Name: Glider\n.O\n..O\nOOO\n\n'],
] as const)('reads a glider from %s', ([, text]) => {
  expect(picture(parse(text).board)).toEqual(glider);
});

test.for([
  ['', 'holds no pattern'],
  ['Dear diary\ntoday', 'not an RLE or plaintext pattern'],
  ['x = 3 by 3\no!', 'The header should read'],
  ['x = 3, y = 1\n2o?!', '"?" has no meaning'],
  ['x = 9999999999, y = 9999999999\no!', 'reads at most'],
  ['x = 1, y = 1\n99999999999999999999o!', 'reads at most'],
  ['[M2] (golly)\n', 'macrocell'],
  ['#Life 1.06\n0 0\n', 'Life 1.06'],
])('refuses %j', ([text, message]) => {
  expect(() => parse(text!)).toThrow(message);
});

test('reads rules and grids, and names those that it cannot run', () => {
  const withRule = (rule: string) => parse(`x = 1, y = 1, rule = ${rule}\no!`);
  expect(['b36/s23', '23/36', 'S23/B36', 'B36S23'].map((rule) => formatRule(ruleOf(withRule(rule))!))).toEqual(
    Array(4).fill('B36/S23'),
  );
  expect(gridOf(withRule('B3/S23:P20,10'))).toEqual({ width: 20, height: 10, edges: 'dead' });
  expect(() => ruleOf(withRule('B2-a/S12'))).toThrow('B2-a/S12');
  expect(() => gridOf(withRule('B3/S23:K10*,10'))).toThrow('Klein bottle');
  expect(() => boardFor(parse('3o!'), { width: 2, height: 9 })).toThrow('does not fit on a 2×9 board');
});

test('what it writes reads back cell for cell', () => {
  const side = fc.integer({ min: 1, max: 80 });
  const property = fc.property(
    side,
    side,
    fc.array(fc.boolean(), { minLength: 1, maxLength: 97 }),
    (width, height, cells) => {
      const board = boardOf({ width, height }, (x, y) => cells[(x + y * y) % cells.length]!);
      const text = writeRle(board, { rule: conway, edges: 'torus' });
      expect(Math.max(...text.split('\n').map((line) => line.length))).toBeLessThanOrEqual(70);
      expect(boardFor(parse(text), gridOf(parse(text))!)).toEqual(board);
      expect(parse(writePlaintext(board)).board).toEqual(board);
    },
  );
  fc.assert(property, { seed: 2 });
});

test('the classics have their known populations', () => {
  expect(classics.map((classic) => populationOf(classicPattern(classic).board))).toEqual([5, 36, 5, 7]);
});

test.for(['torus', 'dead'] as const)(
  'Golly takes a saved soup to the same population (%s edges)',
  async (edges, { skip }) => {
    skip(!hasGolly, 'needs bgolly');
    const request = { start: { soup: 9 }, size: { width: 101, height: 66 }, edges };
    const out = path.join(lab.folder, `${edges}.rle`);
    await lab.perform(stepLife({ ...request, generations: 0, out }));
    const { life } = await lab.perform(stepLife({ ...request, generations: 200 }));
    const said = execFileSync('bgolly', ['-m', '200', '-i', '200', out], { encoding: 'utf8' });
    expect(said.replaceAll(',', '')).toContain(`200: ${life!.population!}\n`);
  },
);

describe('public patterns', () => {
  test('give their known populations, or are refused by name', async ({ skip }) => {
    skip(!hasSharedPatterns, 'needs ../shared/patterns');
    const rows = readFileSync(path.join(sharedPatterns, 'expected.tsv'), 'utf8').trim().split('\n').slice(1);
    // Golly takes an indented file for a picture, and counts the letters of its text as cells. These are its
    // figures once the indentation is gone.
    const corrected: Record<string, string[] | undefined> = { 'pseudobarberpole_synth.rle': ['116', '66'] };
    for (const [name = '', , must, ...listed] of rows.map((row) => row.split('\t'))) {
      const [atStart, atHundred] = corrected[name] ?? listed;
      const step = (generations: number) =>
        lab.perform(stepLife({ start: { pattern: path.join(sharedPatterns, name) }, generations }));
      const [first, later] = [await step(0), await step(100)];
      if (first.ok || (must === 'match' && /\.(rle|cells)$/.test(name))) {
        expect([name, first.life?.population, later.life?.population]).toEqual([
          name,
          Number(atStart),
          Number(atHundred),
        ]);
      } else {
        expect([name, first.exitStatus]).toEqual([name, 2]);
        expect(first.diagnostics[0]!.message).toMatch(/Life 1\.0[56]|macrocell|Klein|rule is|reads at most|too large/);
      }
    }
  });
});
