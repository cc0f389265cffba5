// From a save to its result, beside nvcc and a run of the same program.
import { randomInt } from 'node:crypto';
import path from 'node:path';
import { median } from '../core/measure/statistics';
import { runFileKernels } from '../core/operations/run';
import type { Report } from '../core/report/report';
import type { Operation } from '../core/session/session';
import { benchFailure, elapsedNs, Scratch } from './scratch';

interface Case {
  name: string;
  /** What Glider runs, and the program that does the same. Both hold the word EDIT. */
  text: string;
  program: string;
  mostRatio: number;
  save(file: string): Promise<Report>;
  /** That of the kernels, where the figure is about one. */
  compiler?: 'nvcc' | 'nvrtc';
  /** By default, nvcc and a run of what it built. */
  baseline?: { name: string; rounds: number; run(file: string): Promise<unknown> };
}

/** Each round changes a constant in the kernel to one that no cache has seen. The first only warms up. */
async function race(
  scratch: Scratch,
  { name, text, program, mostRatio, compiler, ...subject }: Case,
  fileName: string,
): Promise<void> {
  scratch.requireGpu();
  const { rounds, ...plainly } = subject.baseline ?? {
    ...{ name: 'nvcc and a run', rounds: 7 },
    run: async (file: string) => scratch.tool(await scratch.plainBuild(file)),
  };
  const [ours, theirs]: [number[], number[]] = [[], []];
  for (let round = 0; round <= rounds; round++) {
    const edit = String(-randomInt(1, 2 ** 30));
    const file = await scratch.write(fileName, text.replaceAll('EDIT', edit));
    const startMs = performance.now();
    const { build, kernels = [] } = await subject.save(file);
    const ns = (performance.now() - startMs) * 1e6;
    if (compiler && build?.compiler !== compiler) {
      scratch.run.diagnose({
        severity: 'warning',
        code: 'bench',
        message: `"${name}" was not measured, because this toolkit has no working NVRTC.`,
      });
      return;
    }
    if (round > 0 && !kernels.some(({ comparison }) => comparison)) throw benchFailure(`"${name}" gave no verdict.`);
    // A baseline that takes half a minute needs no warming up.
    if (round === 0 && subject.baseline) continue;
    const plain = await scratch.write('plain.cu', program.replaceAll('EDIT', edit));
    const baselineNs = await elapsedNs(() => plainly.run(plain));
    if (round === 0) continue;
    ours.push(ns);
    theirs.push(baselineNs);
  }
  const [value, baseline] = [median(ours), median(theirs)];
  scratch.report({
    ...{ name: `Save to result, ${name}`, unit: 'ns', value, baseline: { name: plainly.name, value: baseline } },
    note: `median of ${rounds} edits, each checked and judged against the one before`,
    target: { text: `at most ${mostRatio}×`, met: value <= mostRatio * baseline },
  });
}

const saveIn = (scratch: Scratch, usesNvrtc: boolean) => (file: string) =>
  scratch.perform(runFileKernels(file, { isAsked: false, withPictures: true, defersWhole: true }), { usesNvrtc });

export const benchPytorch: Operation = (run, session) =>
  Scratch.open(run, session, async (scratch) => {
    const python = run.settings.pythonPath ?? 'python3';
    const script = path.join(run.nativeFolder, 'bench/extension.py');
    const text = `#include <torch/extension.h>\n${await scratch.source('add.cu')}${await scratch.source('add_binding.cuh')}`;
    const baseline = {
      name: 'rebuilding it with PyTorch and running it',
      rounds: 3,
      run: (file: string) => scratch.tool(python, [script, file]),
    };
    const name = 'a kernel in a PyTorch extension';
    await race(
      scratch,
      { name, text, program: text, mostRatio: 1 / 40, save: saveIn(scratch, true), compiler: 'nvrtc', baseline },
      'saved.cu',
    );
  });

/** A transpose, from an edit to its counts. */
export async function raceToProfile(scratch: Scratch, ncu: string): Promise<void> {
  const text = await scratch.source('transpose.cu');
  const baseline = {
    name: 'nvcc and ncu --section SourceCounters',
    rounds: 5,
    run: async (file: string) => scratch.tool(ncu, ['--section', 'SourceCounters', await scratch.plainBuild(file)]),
  };
  const save = async (file: string): Promise<Report> => {
    const report = await scratch.perform(
      runFileKernels(file, { isAsked: false, defersWhole: true, counting: 'asked' }),
    );
    if (report.kernels?.[0]?.profile?.countedBy !== 'probes') throw benchFailure('The transpose was not probed.');
    return report;
  };
  await race(scratch, { name: 'with Profile', text, program: text, mostRatio: 0.25, save, baseline }, 'profiled.cu');
}

export const benchSaves: Operation = (run, session) =>
  Scratch.open(run, session, async (scratch) => {
    const kernel = await scratch.source('add.cu');
    const program = kernel + (await scratch.source('add_main.cuh'));
    const life = `#include <stdio.h>\n${(await scratch.source('../../examples/life/life.cu')).replace('int neighbours = 0;', 'int neighbours = size == EDIT;')}${await scratch.source('life_main.cuh')}`;
    if (!life.includes('EDIT')) throw benchFailure('The Life example has no place for an edit.');
    const launcher = await scratch.source('launcher.cu');
    const cases: Case[] = [
      {
        name: 'vector add with NVRTC',
        text: kernel,
        program,
        mostRatio: 0.15,
        save: saveIn(scratch, true),
        compiler: 'nvrtc',
      },
      {
        name: 'vector add without NVRTC',
        text: kernel,
        program,
        mostRatio: 0.5,
        save: saveIn(scratch, false),
        compiler: 'nvcc',
      },
      {
        name: 'Life with <stdio.h> and main',
        text: life,
        program: life,
        mostRatio: 0.25,
        save: saveIn(scratch, true),
        compiler: 'nvrtc',
      },
      {
        name: 'a host function',
        text: launcher,
        program: launcher + (await scratch.source('launcher_main.cuh')),
        mostRatio: 1.1,
        save: saveIn(scratch, true),
      },
      {
        name: 'whole program',
        text: program,
        program,
        mostRatio: 1.1,
        save: (file) => scratch.runProgram(file),
        compiler: 'nvcc',
      },
    ];
    for (const [index, one] of cases.entries()) await race(scratch, one, `saved${index}.cu`);
  });
