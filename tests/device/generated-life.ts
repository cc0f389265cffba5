// Seeded Life kernels: a convention crossed with one common slip, so that what is truly wrong is known.
import type { Mismatch } from '../../extension/core/life/model/report';

type Edges = 'torus' | 'dead';

/** The parts of a kernel that a slip may replace. */
const rightParts = {
  coordinate: 'int',
  guard: 'x >= W || y >= H',
  isCounted: 'dx || dy',
  column: '(x + dx + W) % W',
  row: '(y + dy + H) % H',
  isInside: 'true',
  stride: 'W',
  rule: 'n == 3 || (n == 2 && was)',
};

const partsFor = {
  torus: rightParts,
  dead: { ...rightParts, column: 'x + dx', row: 'y + dy', isInside: 'i >= 0 && j >= 0 && i < W && j < H' },
};

export interface Slip {
  name: string;
  edges: Edges[];
  parts: Partial<typeof rightParts>;
  /** Whether a cell can come out wrong. Absent if none can. */
  mayBeWrong?: (cell: Mismatch) => boolean;
  /** What the wrong cells or boards share, if anything. */
  inCommon?: string;
  rule?: string;
  needsTwoSides?: boolean;
}

const isOnEdge = ({ x, y, width, height }: Mismatch) => x === 0 || y === 0 || x === width - 1 || y === height - 1;

const slips: Slip[] = [
  { name: 'none', edges: ['torus', 'dead'], parts: {} },
  { name: 'no_survival_at_two', edges: ['torus', 'dead'], parts: { rule: 'n == 3' }, rule: 'B3/S3' },
  { name: 'counts_itself', edges: ['torus', 'dead'], parts: { isCounted: 'true' }, rule: 'B3/S12' },
  {
    ...{ name: 'guard_one_short', edges: ['torus', 'dead'], parts: { guard: 'x >= W - 1 || y >= H - 1' } },
    mayBeWrong: ({ x, y, width, height }) => x === width - 1 || y === height - 1,
    inCommon: 'all on the right and bottom edges',
  },
  {
    ...{ name: 'skips_the_first_row', edges: ['torus', 'dead'], parts: { guard: 'x >= W || y >= H || y < 1' } },
    mayBeWrong: ({ y }) => y === 0,
    inCommon: 'all on the top edge',
  },
  {
    ...{ name: 'above_zero', edges: ['dead'], parts: { isInside: 'i > 0 && j > 0 && i < W && j < H' } },
    mayBeWrong: ({ x, y }) => x < 2 || y < 2,
    inCommon: 'all in the first two rows and columns',
  },
  {
    ...{ name: 'inside_one_short', edges: ['dead'], parts: { isInside: 'i >= 0 && j >= 0 && i < W - 1 && j < H - 1' } },
    mayBeWrong: ({ x, y, width, height }) => x >= width - 2 || y >= height - 2,
    inCommon: 'all in the last two rows and columns',
  },
  {
    name: 'clamped',
    edges: ['dead'],
    parts: { column: 'min(max(x + dx, 0), W - 1)', row: 'min(max(y + dy, 0), H - 1)' },
    mayBeWrong: isOnEdge,
    inCommon: "all on the board's edges",
  },
  {
    ...{
      name: 'right_does_not_wrap',
      edges: ['torus'],
      parts: { column: 'min((x + dx + W) % W + (x + dx == W) * W, W - 1)' },
    },
    mayBeWrong: ({ x, width }) => x === width - 1,
    inCommon: 'all on the right edge',
  },
  {
    ...{ name: 'wraps_by_abs', edges: ['torus'], parts: { column: 'abs(x + dx) % W', row: 'abs(y + dy) % H' } },
    mayBeWrong: ({ x, y }) => x === 0 || y === 0,
    inCommon: 'all on the left and top edges',
  },
  {
    ...{ name: 'misses_a_corner', edges: ['torus', 'dead'], parts: { isCounted: '(dx || dy) && dx + dy < 2' } },
    mayBeWrong: ({ neighbourhood }) => neighbourhood?.[2]?.[2] === 'O',
  },
  {
    ...{ name: 'smaller_stride', edges: ['torus', 'dead'], parts: { stride: 'min(W, H)' }, needsTwoSides: true },
    mayBeWrong: ({ width, height }) => width > height,
    inCommon: 'only when width > height',
  },
  {
    ...{ name: 'byte_column', edges: ['torus'], parts: { coordinate: 'unsigned char' }, needsTwoSides: true },
    mayBeWrong: ({ x, width }) => width > 256 && (x >= 255 || x === 0),
    inCommon: 'only when the width is over 256',
  },
];

const sizes = [['n'], ['size'], ['width', 'height'], ['w', 'h'], ['cols', 'rows'], ['nx', 'ny']];
const buffers = [
  ['in', 'out'],
  ['current', 'next'],
  ['a', 'b'],
  ['grid', 'newGrid'],
];
const threads = [
  'int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;',
  'int y = blockIdx.x * blockDim.x + threadIdx.x, x = blockIdx.y * blockDim.y + threadIdx.y;',
  'int id = blockIdx.x * blockDim.x + threadIdx.x, x = id % W, y = id / W;',
];

export function generatedLifeKernels(seed: number, count: number) {
  const below = (bound: number) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % bound;
  const pick = <T>(choices: T[]) => choices[below(choices.length)]!;
  const maybeReversed = (items: string[]) => (below(3) === 0 ? items.toReversed() : items);

  return Array.from({ length: count }, (_, at) => {
    const slip = slips[at % slips.length]!;
    const edges = pick(slip.edges);
    const { coordinate, guard, isCounted, column, row, isInside, stride, rule } = { ...partsFor[edges], ...slip.parts };
    const sides = pick(sizes.filter(({ length }) => length === 2 || !slip.needsTwoSides));
    const [from = '', to = ''] = pick(buffers);
    const cell = pick(['char', 'unsigned char', 'bool', 'int', 'short', 'float']);
    const parameters = maybeReversed([
      maybeReversed([`${pick(['const ', ''])}${cell}* ${from}`, `${cell}* ${to}`]).join(', '),
      maybeReversed(sides.map((side) => `int ${side}`)).join(', '),
    ]);
    // On a square board, rows along x are a transposition that nothing shows.
    const place = pick(threads.filter((_, kind) => kind !== 1 || sides.length === 2));
    const name = `life_${at}`;
    const source = `__global__ void ${name}(${parameters.join(', ')}) {
  ${place}
  if (${guard}) return;
  int count = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) {
      ${coordinate} i = ${column};
      int j = ${row};
      if ((${isCounted}) && ${isInside}) count += ${from}[j * ${stride} + i];
    }
  bool was = ${from}[y * W + x];
  ${to}[y * W + x] = ${rule.replaceAll(/\bn\b/g, 'count')};
}`;
    return { name, slip, edges, source: source.replaceAll(/\bW\b/g, sides[0]!).replaceAll(/\bH\b/g, sides.at(-1)!) };
  });
}
