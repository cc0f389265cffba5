// The lessons of examples/course, and the experiments that they suggest.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { checkFile } from '../../extension/core/operations/check';
import { edited, errorsOf, lineOf, timingMethod, type Lab } from '../support/lab';
import type { Cases } from './case';
import { runProgram } from './program-cases';

function courseFolder({ distFolder }: Lab) {
  return path.join(distFolder, 'examples/course');
}

const racingCount = (text: string, lab: Lab, all: number) => {
  const counted = Number(text);
  // The emulator takes threads in turn, and may lose nothing.
  assert.ok(counted > 0 && (lab.device === 'gpu' ? counted < all : counted <= all), text);
};

const lessons: Record<string, string | RegExp | ((output: string, lab: Lab) => void)> = {
  '01_hello.cu'(output) {
    const [host, ...threads] = output.trim().split('\n');
    assert.equal(host, 'Hello from the host. The square of 12 is 144.');
    assert.equal(new Set(threads).size, 8);
    assert.ok(threads.includes('Hello from thread 3 of block 1. I am number 7, and my square is 49.'));
  },
  '02_round_trip.cu': '21 went to the device, and 42 came back.\n',
  '03_vector_add.cu': '391 blocks of 256 threads got 100000 of 100000 sums right.\n',
  '04_pairwise_sum.cu': '1 + 2 + ... + 512 = 131328\n',
  '05_one_value.cu'(output, lab) {
    racingCount(/^25600 threads counted to (\d+)\.\n$/.exec(output)![1]!, lab, 25600);
  },
  '06_matrix_product.cu':
    'one block: the same as the CPU\nmany blocks: the same as the CPU\ntiled: the same as the CPU\n',
  '07_convolution.cu': "24000 of 24000 pixels are the same as the CPU's.\n",
  '08_histogram.cu'(output, lab) {
    const [racing, ...atomic] = output.trim().split('\n');
    racingCount(/(\d+) of/.exec(racing!)![1]!, lab, 2 ** 20);
    assert.equal(atomic.length, 2);
    for (const line of atomic)
      assert.match(line, /atomics +right, 1048576 of 1048576 counted, +(?!0\.000)[\d.]+ ms on /);
    assert.equal(output.includes('emulator'), lab.device === 'cpu');
  },
  '09_texture.cu'(output) {
    const ramp = [0, 0, 1, 3, 5, 7, 8, 8];
    assert.deepEqual(
      output.trim().split(/\s+/).map(Number),
      ramp.flatMap((y) => ramp.map((x) => 10 * y + x)),
    );
  },
  '10_genetic.cu': /\ngeneration {2}61: Many small threads write a line\n$/,
};

/** The lesson, the edit that its heading suggests, and what Check then finds, on which line. */
const experiments = [
  ['01_hello.cu', ['square(12)', 'thread_number()'], 'compile', 'The square of 12'],
  ['02_round_trip.cu', ['>>>(on_device)', '>>>(&value)'], 'host-pointer', '*value *= 2'],
  ['03_vector_add.cu', ['  if (i < n) c', '  c'], 'out-of-bounds', 'c[i] = a[i]'],
  ['04_pairwise_sum.cu', ['__syncthreads();  // Outside', '//'], 'race', 'partial[me] +='],
  ['05_one_value.cu', ['', ''], 'race', '*counter += 1'],
  ['05_one_value.cu', ['*counter += 1;', 'atomicAdd(counter, 1);']],
  ['07_convolution.cu', ['i < kPadded * kPadded', 'i < kTile * kTile'], 'unwritten', 'sum += weights'],
  ['08_histogram.cu', ['1 << 20', '1 << 16'], 'race', 'bins[data[i]]++'],
] as const;

export const courseCases: Cases = {
  ...Object.fromEntries(
    Object.entries(lessons).map(([name, expected]) => [
      `course: ${name} gives its result`,
      async (lab: Lab) => {
        const { diagnostics, program, kernels } = await runProgram(lab, path.join(courseFolder(lab), name));
        assert.deepEqual(diagnostics, []);
        for (const { time } of kernels!) assert.equal(time!.method, timingMethod(lab));
        if (typeof expected === 'string') assert.equal(program!.stdout, expected);
        else if (expected instanceof RegExp) assert.match(program!.stdout, expected);
        else expected(program!.stdout, lab);
      },
    ]),
  ),

  async 'course: no lesson is untested, and Check explains the bugs that the lessons suggest'(lab) {
    const folder = courseFolder(lab);
    assert.deepEqual(
      readdirSync(folder).filter((name) => name.endsWith('.cu')),
      Object.keys(lessons),
    );
    for (const [name, [from, to], code, blamed] of experiments) {
      const text = edited(readFileSync(path.join(folder, name), 'utf8'), from, to);
      const operation = checkFile(lab.write(name, text), { arguments: [], console: { onOutput: () => undefined } });
      const [first] = errorsOf(await lab.perform(operation, { device: { kind: 'auto' }, includeFolders: [folder] }));
      assert.deepEqual([first?.code, first?.line], [code, blamed && lineOf(text, blamed)], name);
    }
  },
};
