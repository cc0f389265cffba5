// The words of directives, with what each means, for completion and hovers.
import type { LaunchOptions } from './launch-directive';

export interface Word {
  name: string;
  kind: 'keyword' | 'option' | 'function' | 'value' | 'kernel';
  /** How it is written. */
  form: string;
  /** Markdown. Absent for the file's own names. */
  meaning?: string;
}

export type Glossary<Name extends string = string> = Record<Name, [form: string, meaning: string]>;

export function explainedWords(kind: Word['kind'], glossary: Glossary): Word[] {
  return Object.entries(glossary).map(([name, [form, meaning]]) => ({ name, kind, form, meaning }));
}

export const keywords = explainedWords('keyword', {
  let: [
    'let name = value, …',
    'Names a number for the directives below. Of a list, a run takes the first and Tune tries them all. With the name of a macro, it replaces its value.',
  ],
  set: [
    'set variable = value',
    'Fills a `__constant__` or `__device__` variable before the launches below, with a number, braces or a buffer such as `random(5)`.',
  ],
  where: ['where condition', 'Tune tries only the settings that meet this.'],
  sources: ['sources file …', "More files of the program, from this file's folder."],
  flags: ['flags flag …', 'More flags for the compiler.'],
});

export const launchOptions = explainedWords('option', {
  reference: [
    'reference=name',
    'Holds the outputs against those of a kernel or a host function, of `cpu(function)`, or of `npy("file.npy")`.',
  ],
  tolerance: ['tolerance=1e-4', 'The relative error that a real output may have. Integers are always exact.'],
  outputs: ['outputs=buffer, …', 'Compares only these buffers, or `none`.'],
  cache: ['cache=cold', "Flushes the GPU's L2 cache before each sample."],
  bytes: ['bytes=12 * n', 'The bytes that one launch reads and writes, for its bandwidth.'],
  flops: ['flops=2 * n', 'The floating-point operations of one launch, for their rate.'],
} satisfies Glossary<keyof LaunchOptions>);

export const buffers = explainedWords('function', {
  random: [
    'random(size, …)',
    'A buffer of reals from 0 to 1, or integers from 0 to 99. It is the same on every run. Several sizes multiply.',
  ],
  normal: ['normal(size, …)', 'A buffer of reals from a normal distribution, with mean 0 and deviation 1.'],
  zeros: ['zeros(size, …)', 'A buffer of zeros. Several sizes multiply, and give it a heat map.'],
  constant: ['constant(size, …, value=1)', 'A buffer that holds one value.'],
  counting: ['counting(size, …)', 'A buffer of 0, 1, 2 and so on.'],
  values: ['values(1, 2, …)', 'A buffer of just these numbers, such as a small table.'],
  npy: ['npy("file.npy")', "A buffer from a NumPy file of the parameter's type."],
});

const commonOptions: Glossary = {
  type: ['type=float', 'The elements of a buffer that is passed as `void*`, or as bytes that hold fp8.'],
  on: ['on=host', "Gives a host function this buffer in the host's memory, to read or to copy from."],
};

export const bufferOptions: Record<string, Word[] | undefined> = {
  normal: explainedWords('option', {
    mean: ['mean=0', 'Where the numbers centre.'],
    std: ['std=0.02', 'Their standard deviation.'],
    seed: ['seed=7', 'Another seed gives other numbers.'],
    ...commonOptions,
  }),
  ...Object.fromEntries(
    ['zeros', 'counting', 'values', 'npy'].map((name) => [name, explainedWords('option', commonOptions)]),
  ),
  random: explainedWords('option', {
    min: ['min=-1', 'The lower end of the range.'],
    max: ['max=1', 'The upper end of the range.'],
    seed: ['seed=7', 'Another seed gives other numbers.'],
    ...commonOptions,
  }),
  constant: explainedWords('option', { value: ['value=1', 'What each element holds.'], ...commonOptions }),
};

export const functions = explainedWords('function', {
  ceil_div: ['ceil_div(a, b)', '`a / b`, rounded up: the blocks of `b` threads that cover `a` elements.'],
  dim3: ['dim3(x, y, z)', 'A grid or a block with two or three sides.'],
  min: ['min(a, b)', 'The smaller one.'],
  max: ['max(a, b)', 'The larger one.'],
  sqrt: ['sqrt(a)', 'The square root. There are also `rsqrt`, `pow`, `exp`, `log`, `log2`, `floor` and `ceil`.'],
  sizeof: ['sizeof(type)', 'The bytes of a type.'],
});

export const capturedWord = explainedWords('value', {
  captured: ['kernel<<<blocks, threads>>>(captured)', "The arguments of the kernel's capture, in this launch shape."],
});
