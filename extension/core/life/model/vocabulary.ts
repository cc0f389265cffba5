// The words of the life directive, with what each means.
import { explainedWords, type Glossary } from '../../source/vocabulary';
import type { LifeOptions } from './directive';

export const lifeKeywords = explainedWords('keyword', {
  life: ['life option=value …', 'The launches below make one step of the Game of Life, from `board` to `next`.'],
});

export const lifeOptions = explainedWords('option', {
  rule: ['rule=B3/S23', 'The rule that the kernel must follow: the counts of neighbours for birth, and for survival.'],
  edges: [
    'edges=torus',
    'A `torus` wraps round, beyond a `dead` edge nothing lives, and a `frozen` border never changes.',
  ],
  alive: ['alive=1', 'The value of a live cell.'],
  dead: ['dead=0', 'The value of a dead cell.'],
  pad: ['pad=1', 'Spare cells on every side of the board. They start dead.'],
  wall: ["wall='#'", 'What the spare cells hold instead, for a kernel that knows the edge by a third value.'],
  order: ['order=row', 'Whether a `row` or a `column` lies together in memory.'],
  cells: [
    'cells=values',
    'A cell for each element (`values`), or packed from the lowest (`bits`) or the highest bit (`bits_msb`).',
  ],
  generations: ['generations=8', 'The generations in one step.'],
  result: ['result=next', 'The buffer in which the step leaves the new generation.'],
  next: ['next=dead', 'What `next` holds before each step: `any` cells, only `dead` ones, or a `copy` of the board.'],
  shape: ['shape=square', 'Whether the board may have `any` shape, or must be `square`.'],
  sides: ['sides=pow2', 'Whether the sides may be `any` number, or must be powers of two.'],
  multiple: ['multiple=32', 'The sides must be multiples of this.'],
  min: ['min=64', 'The shortest side that the kernel supports.'],
  max: ['max=4096', 'The longest side that the kernel supports.'],
  width: ['width=1024', 'The one width that is compiled in.'],
  height: ['height=1024', 'The one height that is compiled in.'],
} satisfies Glossary<keyof LifeOptions>);

export const lifeNames = explainedWords('value', {
  board: ['board', 'The buffer that holds this generation.'],
  next: ['next', 'The buffer for the next generation.'],
  scratch: ['scratch', "A third buffer of the board's size, which the step's launches share."],
  rows: ['rows(board)', 'A table of pointers to the rows of `board` or `next`, for a parameter such as `int**`.'],
  width: ['width', "The board's width, in cells."],
  height: ['height', "The board's height, in cells."],
});
