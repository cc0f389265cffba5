// The words of directives, with what each means, for completion and hovers.
import type { LifeOptions } from './directives';
import type { LaunchOptions } from './launch-directive';

export interface Word {
  name: string;
  kind: 'keyword' | 'option' | 'function' | 'value' | 'kernel';
  /** How it is written. */
  form: string;
  /** Markdown. Absent for the file's own names. */
  meaning?: string;
}

type Glossary<Name extends string = string> = Record<Name, [form: string, meaning: string]>;

function words(kind: Word['kind'], glossary: Glossary): Word[] {
  return Object.entries(glossary).map(([name, [form, meaning]]) => ({ name, kind, form, meaning }));
}

export const keywords = words('keyword', {
  let: [
    'let name = value, …',
    'Names a number for the directives below. Of a list, a run takes the first and Tune tries them all. With the name of a macro, it replaces its value.',
  ],
  where: ['where condition', 'Tune tries only the settings that meet this.'],
  life: ['life option=value …', 'The launches below make one step of the Game of Life, from `board` to `next`.'],
  sources: ['sources file …', "More files of the program, from this file's folder."],
  flags: ['flags flag …', 'More flags for the compiler.'],
});

export const launchOptions = words('option', {
  reference: ['reference=kernel', "Holds the outputs against this kernel's."],
  tolerance: ['tolerance=1e-4', 'The relative error that an output may have.'],
  outputs: ['outputs=buffer, …', 'Compares only these buffers, or `none`.'],
  bytes: ['bytes=12 * n', 'The bytes that one launch reads and writes, for its bandwidth.'],
  flops: ['flops=2 * n', 'The floating-point operations of one launch, for their rate.'],
} satisfies Glossary<keyof LaunchOptions>);

export const lifeOptions = words('option', {
  rule: ['rule=B3/S23', 'The rule that the kernel must follow: the counts of neighbours for birth, and for survival.'],
  edges: [
    'edges=torus',
    'A `torus` wraps round, beyond a `dead` edge nothing lives, and a `frozen` border never changes.',
  ],
  alive: ['alive=1', 'The value of a live cell.'],
  dead: ['dead=0', 'The value of a dead cell.'],
  pad: ['pad=1', 'Spare cells on every side of the board. They start dead.'],
  order: ['order=row', 'Whether a `row` or a `column` lies together in memory.'],
  cells: [
    'cells=values',
    'A cell for each element (`values`), or packed from the lowest (`bits`) or the highest bit (`bits_msb`).',
  ],
  generations: ['generations=8', 'The generations in one step.'],
  result: ['result=next', 'The buffer in which the step leaves the new generation.'],
  shape: ['shape=square', 'Whether the board may have `any` shape, or must be `square`.'],
  sides: ['sides=pow2', 'Whether the sides may be `any` number, or must be powers of two.'],
  multiple: ['multiple=32', 'The sides must be multiples of this.'],
  min: ['min=64', 'The shortest side that the kernel supports.'],
  max: ['max=4096', 'The longest side that the kernel supports.'],
  width: ['width=1024', 'The one width that is compiled in.'],
  height: ['height=1024', 'The one height that is compiled in.'],
} satisfies Glossary<keyof LifeOptions>);

export const buffers = words('function', {
  random: [
    'random(size, …)',
    'A buffer of reals from 0 to 1, or integers from 0 to 99. It is the same on every run. Several sizes multiply.',
  ],
  zeros: ['zeros(size, …)', 'A buffer of zeros. Several sizes multiply, and give it a heat map.'],
  constant: ['constant(size, …, value=1)', 'A buffer that holds one value.'],
  counting: ['counting(size, …)', 'A buffer of 0, 1, 2 and so on.'],
  npy: ['npy("file.npy")', "A buffer from a NumPy file of the parameter's type."],
});

export const bufferOptions: Record<string, Word[] | undefined> = {
  random: words('option', {
    min: ['min=-1', 'The lower end of the range.'],
    max: ['max=1', 'The upper end of the range.'],
    seed: ['seed=7', 'Another seed gives other numbers.'],
  }),
  constant: words('option', { value: ['value=1', 'What each element holds.'] }),
};

export const functions = words('function', {
  ceil_div: ['ceil_div(a, b)', '`a / b`, rounded up: the blocks of `b` threads that cover `a` elements.'],
  dim3: ['dim3(x, y, z)', 'A grid or a block with two or three sides.'],
  min: ['min(a, b)', 'The smaller one.'],
  max: ['max(a, b)', 'The larger one.'],
  sizeof: ['sizeof(type)', 'The bytes of a type.'],
});

export const lifeNames = words('value', {
  board: ['board', 'The buffer that holds this generation.'],
  next: ['next', 'The buffer for the next generation.'],
  scratch: ['scratch', "A third buffer of the board's size, which the step's launches share."],
  width: ['width', "The board's width, in cells."],
  height: ['height', "The board's height, in cells."],
});
