import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { root, useLab } from '../support/project';

const lab = useLab();

test('an observer other than Check is told of memory, launches, barriers and waits, in order and one at a time', () => {
  const [runtime, include] = ['runtime', 'include'].map((name) => path.join(root, 'native/emulator', name));
  const sources = [
    ...readdirSync(runtime!).filter((name) => name.endsWith('.cpp')),
    lab.fixture('stand-ins/observer.cpp'),
  ];
  const whole = lab.write('whole.cpp', sources.map((name) => `#include "${name}"\n`).join(''));
  const program = path.join(lab.folder, 'program');
  execFileSync('c++', [
    '-std=c++17',
    '-pthread',
    '-DGLIDER_EMU_RUNTIME',
    '-I',
    runtime!,
    '-I',
    include!,
    whole,
    '-o',
    program,
    '-ldl',
  ]);
  expect(String(execFileSync(program)).trim().split('\n')).toEqual([
    ...['allocated 8', 'copying 4', 'waited', 'launched k'],
    ...['block 0', 'warp f', 'barrier 4', 'block 1', 'warp f', 'barrier 4'],
    'waited',
    'overlaps 0',
  ]);
});
