import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { hasNvcc, useLab } from '../support/project';
import { defaultsOf, expand, expandAll, snippetMark, snippets } from '../support/snippets';

const lab = useLab();
const fixtures = readdirSync(lab.fixture('snippets'))
  .filter((name) => name.endsWith('.cu'))
  .map((name) => ({ name, text: readFileSync(lab.fixture(`snippets/${name}`), 'utf8') }));

test('every snippet is in a fixture that the device cases run', () => {
  const used = fixtures.flatMap(({ text }) => Array.from(text.matchAll(snippetMark), ([, prefix]) => prefix));
  expect([...new Set(used)].sort()).toEqual(snippets.map(({ prefix }) => prefix).sort());
});

test.for(fixtures)('plain nvcc compiles the snippets of $name without a warning', ({ name, text }, { skip }) => {
  skip(!hasNvcc, 'needs nvcc');
  // For a toolkit that came without cuRAND.
  const include = path.join(process.env.CONDA_PREFIX ?? '', 'targets/x86_64-linux/include');
  const words = ['-c', lab.write(name, expandAll(text)), `-Xcompiler=-idirafter${include}`];
  const { status, stderr } = spawnSync('nvcc', words, { cwd: lab.folder, encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

test('typing over a name changes it everywhere in its snippet', () => {
  for (const { prefix, body } of snippets) {
    const names = Object.entries(defaultsOf(body)).filter(([, text]) => /^[a-z_]+$/i.test(text));
    const code = expand(prefix, Object.fromEntries(names.map(([stop]) => [stop, 'typed'])));
    const kept = code.replace(/\/\/ glider: life\b|\/\/ (?!glider).*/g, '').split(/\W/);
    expect(
      names.filter(([, name]) => kept.includes(name)),
      prefix,
    ).toEqual([]);
  }
});
