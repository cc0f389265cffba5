// Life kernels with a known mistake: the verdict must blame that, and no guess of Glider's own.
import assert from 'node:assert/strict';
import { runFileKernels } from '../../extension/core/operations/run';
import { verifyFile } from '../../extension/core/operations/verify';
import { assertOk, edited, errorsOf, type Lab } from '../support/lab';
import type { Cases } from './case';
import { generatedLifeKernels } from './generated-life';
import { findings } from './life-cases';

const kernelsInFile = 13;

async function holdToTruth(lab: Lab, seed: number) {
  const generated = generatedLifeKernels(seed, kernelsInFile);
  const file = lab.write(`slips-${seed}.cu`, generated.map(({ source }) => source).join('\n'));
  const { kernels } = await lab.perform(verifyFile(file));
  const untrue = generated.flatMap(({ name, slip, edges, source }) => {
    const life = kernels!.find((kernel) => kernel.name === name)?.life;
    const cell = life?.firstMismatch;
    const isTrue =
      life?.edges === edges &&
      life.rule === (slip.rule ?? 'B3/S23') &&
      (slip.mayBeWrong
        ? cell && slip.mayBeWrong(cell) && (!slip.inCommon || cell.inCommon!.includes(slip.inCommon))
        : life.verdict === 'correct');
    return isTrue ? [] : `${slip.name}, ${edges}: ${JSON.stringify(life)}\n${source}`;
  });
  assert.equal(untrue.join('\n\n'), '');
}

const countOnTorus = `
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, count = 0;
  if (x >= width || y >= height) return;
  for (int k = 0; k < 9; k++)
    if (k != 4) count += cells[(y + k / 3 - 1 + height) % height * width + (x + k % 3 - 1 + width) % width];
  bool isAlive = count == 3 || (count == 2 && cells[y * width + x]);`;

const plain = `__global__ void plain(const int* cells, int* next, int width, int height) {${countOnTorus}
  next[y * width + x] = isAlive;
}`;

const tiled = `__global__ void tiled(const int* cells, int* next, int side) {
  __shared__ int tile[10][10];
  for (int k = threadIdx.y * 8 + threadIdx.x; k < 100; k += 64)
    tile[k / 10][k % 10] = cells[(blockIdx.y * 8 + k / 10 - 1 + side) % side * side + (blockIdx.x * 8 + k % 10 - 1 + side) % side];
  __syncthreads();
  int count = 0, x = threadIdx.x + 1, y = threadIdx.y + 1;
  for (int k = 0; k < 9; k++) count += k != 4 && tile[y + k / 3 - 1][x + k % 3 - 1];
  int isAlive = count == 3 || (count == 2 && tile[y][x]);
  next[(blockIdx.y * 8 + y - 1) * side + blockIdx.x * 8 + x - 1] = isAlive;
}
void step(int* a, int* b, int side) { tiled<<<dim3(side / 8, side / 8), dim3(8, 8)>>>(a, b, side); }`;

export const slipCases: Cases = {
  ...Object.fromEntries(
    [1, 2, 3, 4, 5, 6, 7, 8].map((seed) => [
      `blames the true cells of generated Life kernels, seed ${seed}`,
      (lab: Lab) => holdToTruth(lab, seed),
    ]),
  ),

  async 'binds a Life board inside a ring that is kept dead or is a wall, and a kernel that paints too'(lab) {
    const source = `__global__ void fenced(const int* cells, int* next, int width, int height) {${countOnTorus}
  next[y * width + x] = isAlive && x > 0 && y > 0 && x < width - 1 && y < height - 1;
}
__global__ void painting(uchar4* pixels, const int* cells, int* next, int width, int height) {${countOnTorus}
  next[y * width + x] = isAlive;
  pixels[y * width + x] = make_uchar4(0, 255 * isAlive, 0, 255);
}
const int border = 7;
__global__ void walled(const int* cells, int* next, int width, int height) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
  if (i >= width * height || cells[i] == border) return;
  for (int k = 0; k < 9; k++) count += k != 4 && cells[i + (k / 3 - 1) * width + k % 3 - 1] == 1;
  next[i] = count == 3 || (count == 2 && cells[i]);
}`;
    const report = await lab.perform(verifyFile(lab.write('rings.cu', source)));
    assertOk(report);
    assert.deepEqual(
      report.kernels!.map(({ life }) => [life!.verdict, life!.edges, life!.binding!.match(/pad=1|wall=\w+|zeros/g)]),
      [
        ['correct', 'dead', ['pad=1']],
        ['correct', 'torus', ['zeros']],
        ['correct', 'dead', ['wall=border', 'pad=1']],
      ],
    );
    const bindings = report.kernels!.map(({ life }) => life!.binding!);
    const pasted = await lab.perform(verifyFile(lab.write('rings-pasted.cu', [source, ...bindings].join('\n\n'))));
    assert.deepEqual(findings(pasted), findings(report));
  },

  async 'takes a Life rule that leaves few cells alive for what it is, though its border comes out empty'(lab) {
    const sparse = edited(lab.example, 'neighbours == 3 || (alive && neighbours == 2)', 'alive && neighbours == 8');
    const { life } = await lab.perform(verifyFile(lab.write('sparse.cu', sparse)));
    assert.deepEqual([life!.verdict, life!.rule, life!.edges], ['correct', 'B/S8', 'torus']);
  },

  async 'calls a Life kernel wrong for a race, whatever its cells are'(lab) {
    assertOk(await lab.perform(verifyFile(lab.write('tiled.cu', tiled))));
    for (const [name, source] of [
      ['no-barrier.cu', edited(tiled, '__syncthreads();', '')],
      ['reused.cu', edited(tiled, '  next[(', '  tile[y][x] = tile[y][x] * (count < 9);\n  next[(')],
    ] as const) {
      const report = await lab.perform(verifyFile(lab.write(name, source)));
      assert.deepEqual([name, report.life!.verdict, errorsOf(report)[0]!.code], [name, 'wrong', 'race']);
    }
  },

  async 'says how it called a wrong Life kernel, and finds it correct once it is mended'(lab) {
    const short = edited(plain, 'next[y * width + x]', 'next[(unsigned short)(y * width + x)]');
    const wrong = await lab.perform(verifyFile(lab.write('mended.cu', short)));
    assert.match(
      errorsOf(wrong)[0]!.message,
      /only when the board has over 65,536 cells[^]*called it as plain<<<.*>>>\(board, next, width, height\)/,
    );
    assertOk(await lab.perform(verifyFile(lab.write('mended.cu', plain))));
  },

  async 'does not pass over a Life kernel that it cannot call, beside one that it can'(lab) {
    const ruined = edited(edited(plain, 'plain', 'ruined'), 'next[y * width + x]', 'next[y]');
    const file = lab.write('pair.cu', `${plain}\n${ruined}`);
    const verified = await lab.perform(verifyFile(file));
    assert.deepEqual(
      [verified.exitStatus, verified.kernels!.map(({ life }) => life!.verdict)],
      [1, ['correct', 'unbound']],
    );
    const { diagnostics } = await lab.perform(runFileKernels(file, { isAsked: true }));
    assert.ok(diagnostics.some(({ code, severity }) => code === 'unbound' && severity === 'warning'));
  },
};
