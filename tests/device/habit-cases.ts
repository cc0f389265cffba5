// Habits of strangers' Life programs, each in the smallest kernel that has it.
import assert from 'node:assert/strict';
import { verifyFile } from '../../extension/core/operations/verify';
import { edited, errorsOf, type Lab } from '../support/lab';
import type { Cases } from './case';
import { findings } from './life-cases';

const verify = (lab: Lab, name: string, source: string) => lab.perform(verifyFile(lab.write(name, source)));

/** Two bytes a thread, with the first cell in the top bit. */
const packed = `// Life
#define BYTES_PER_THREAD 2
__device__ int at(const unsigned char* cells, int x, int y, int rowBytes) {
  return cells[y * rowBytes + (x >> 3)] >> (7 - (x & 7)) & 1;
}
__global__ void life(const unsigned char* cells, unsigned char* out, int widthBytes, int height) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * BYTES_PER_THREAD, y = first / widthBytes, width = 8 * widthBytes;
  for (int byte = 0; byte < BYTES_PER_THREAD && y < height; ++byte) {
    const int column = (first + byte) % widthBytes;
    int bits = 0;
    for (int x = 8 * column; x < 8 * column + 8; ++x) {
      int block = 0;
      for (int k = 0; k < 9; ++k) block += at(cells, (x + k % 3 - 1 + width) % width, (y + k / 3 - 1 + height) % height, widthBytes);
      bits = bits << 1 | (block == 3 || (block == 4 && at(cells, x, y, widthBytes)));
    }
    out[y * widthBytes + column] = bits;
  }
}`;

const tiled = `// Life
__global__ void life(const int* cells, int* out, int world_x, int world_y) {
  __shared__ int counts[1024];
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int& count = counts[threadIdx.y * blockDim.x + threadIdx.x];
  count = 0;
  for (int k = 0; k < 9; ++k)
    if (k != 4) count += cells[(y + k / 3 - 1 + world_y) % world_y * world_x + (x + k % 3 - 1 + world_x) % world_x];
  out[y * world_x + x] = count == 3 || (count == 2 && cells[y * world_x + x]);
}`;

export const habitCases: Cases = {
  async 'claims no rows for a Life kernel that its threads would cross, and finds which end its bits start from'(lab) {
    assert.deepEqual(findings(await verify(lab, 'bytes.cu', packed)), {
      life: 'correct; torus; any shape, a multiple of 16, at most 262144',
    });
    const { life } = await verify(
      lab,
      'bytes-slip.cu',
      edited(packed, '(x + k % 3 - 1 + width)', 'max(x + k % 3 - 1, 0)'),
    );
    assert.match(life!.binding!, /cells=bits_msb/);
    assert.equal(life!.firstMismatch!.inCommon![0], 'all on the left edge');
  },

  async 'judges a badly broken Life kernel by the launch in the file that includes it'(lab) {
    const program = (include: string) => `${include}
      #include "step.cu"
      int main() {
        int *cells, *out;
        cudaMalloc(&cells, 4 * 48 * 48), cudaMalloc(&out, 4 * 48 * 48);
        life<<<dim3(12, 4), dim3(4, 12)>>>(cells, out, 48, 48);
      }`;
    lab.write('included/main.cu', program('#include "lost.h"'));
    const { life } = await verify(lab, 'included/step.cu', edited(tiled, 'k != 4', 'k != 4 && k % 2 == 0'));
    assert.deepEqual([life!.verdict, life!.edges], ['wrong', 'torus']);
    assert.match(life!.binding!, /dim3\(4, 12\)/);

    lab.write('included-race/main.cu', program(''));
    const ruined = edited(
      edited(tiled, 'threadIdx.y * blockDim.x + threadIdx.x', '0'),
      'out[y * world_x + x]',
      'out[x]',
    );
    const raced = await verify(lab, 'included-race/step.cu', ruined);
    assert.deepEqual([raced.life!.verdict, errorsOf(raced)[0]!.code], ['wrong', 'race']);
    assert.match(errorsOf(raced)[0]!.message, /life<<<dim3\(12, 4\), dim3\(4, 12\)>>>\(board, next, 48, 48\)/);
  },

  async 'binds a Life kernel that is told the sides of its ring, and one with more states than two and an unused buffer'(
    lab,
  ) {
    const source = `// Life
      __global__ void ringed(const char* cells, char* out, int side) {
        const int at = (blockIdx.y * blockDim.y + threadIdx.y + 1) * side + blockIdx.x * blockDim.x + threadIdx.x + 1;
        int count = -cells[at];
        for (int row = at - side; row <= at + side; row += side) count += cells[row - 1] + cells[row] + cells[row + 1];
        out[at] = cells[at] == 0 ? count == 3 : count == 2 || count == 3;
      }
      __global__ void guarded(const char* cells, char* out, int n) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
        if (x > n || y > n) return;
        const int side = 2 + n, at = y * side + x;
        int count = -cells[at];
        for (int row = at - side; row <= at + side; row += side) count += cells[row - 1] + cells[row] + cells[row + 1];
        out[at] = count == 3 || (count == 2 && cells[at]);
      }
      #define ROCK '#'
      #define SEED ','
      #define WEED 'w'
      #define HERB 'h'
      #define EMPTY '.'
      __global__ void garden(const char* cells, char* out, int* water, int n) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        const char was = cells[y * n + x];
        if (was == ROCK || was == SEED || was == WEED) return;
        int count = -(was == HERB);
        for (int k = 0; k < 9; ++k) count += cells[(y + k / 3 - 1 + n) % n * n + (x + k % 3 - 1 + n) % n] == HERB;
        if (was == HERB && (count < 2 || count > 3)) out[y * n + x] = EMPTY;
        else if (was == HERB || (was == EMPTY && count == 3)) out[y * n + x] = HERB;
        else if (was == EMPTY) out[y * n + x] = EMPTY;
      }`;
    const { garden, ...others } = findings(await verify(lab, 'habits.cu', source));
    // The device's memory limits `water`.
    assert.match(garden!, /^correct; torus; square, a multiple of 32, at most \d+$/);
    assert.deepEqual(others, {
      ringed: 'correct; dead; square, a multiple of 32, at most 46336',
      guarded: 'correct; dead; square, at most 46340',
    });
  },

  async 'holds a slip in the ghost cells against a Life step, though its last kernel is right alone'(lab) {
    const source = `// Life
      __global__ void wrap(char* cells, int n) {
        const int at = blockIdx.x * blockDim.x + threadIdx.x, x = at % (n + 2), y = at / (n + 2);
        // The slip: most of the ghost columns are left out.
        if (x % (n + 1) == 0 ? y < 2 : y == 0 || y == n + 1)
          cells[at] = cells[((y + n - 1) % n + 1) * (n + 2) + (x + n - 1) % n + 1];
      }
      __global__ void life(const char* cells, char* out, int n) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
        if (x > n || y > n) return;
        int count = -cells[y * (n + 2) + x];
        for (int k = 0; k < 9; ++k) count += cells[(y + k / 3 - 1) * (n + 2) + x + k % 3 - 1];
        out[y * (n + 2) + x] = count == 3 || (count == 2 && cells[y * (n + 2) + x]);
      }
      int main() {
        char *cells, *out;
        cudaMalloc(&cells, 34 * 34), cudaMalloc(&out, 34 * 34);
        wrap<<<34, 34>>>(cells, 32);
        life<<<dim3(2, 2), dim3(16, 16)>>>(cells, out, 32);
      }`;
    const { life } = await verify(lab, 'ghosts.cu', source);
    assert.deepEqual([life!.verdict, life!.binding!.includes('wrap<<<')], ['wrong', true]);
  },

  async "binds a Life kernel whose cells have a library's type, at the rows and columns written in its launch"(lab) {
    const source = `// Life
      #include <opencv2/core.hpp>
      __global__ void life(const uchar* cells, uchar* out, int rows, int columns) {
        const int row = threadIdx.x, column = threadIdx.y;
        int count = -cells[row * columns + column];
        for (int i = max(row - 1, 0); i <= min(row + 1, 35); ++i)
          for (int j = max(column - 1, 0); j <= min(column + 1, 11); ++j) count += cells[i * columns + j];
        if (count == 3 || (count == 2 && cells[row * columns + column])) out[row * columns + column] = 1;
      }
      void play(uchar* cells, uchar* out, cv::Mat& blank) {
        cudaMemcpy(out, blank.data, 36 * 12, cudaMemcpyHostToDevice);
        life<<<1, dim3(36, 12)>>>(cells, out, 36, 12);
      }`;
    assert.deepEqual(findings(await verify(lab, 'opencv.cu', source)), { life: 'correct; dead; exactly 12×36' });
  },

  async "does not take the side of a Life kernel's tile for that of its board"(lab) {
    const source = `// Life
      #define TILE_SIDE 16
      __global__ void life(const int* cells, int* out) {
        const int side = 256, x = blockIdx.x * TILE_SIDE + threadIdx.x, y = blockIdx.y * TILE_SIDE + threadIdx.y;
        int count = -cells[y * side + x];
        for (int i = max(y - 1, 0); i <= min(y + 1, side - 1); ++i)
          for (int j = x - 1; j <= min(x + 1, side - 1); ++j) count += i + j < 0 ? 0 : cells[i * side + j];
        out[y * side + x] = count == 3 || (count == 2 && cells[y * side + x]);
      }`;
    const { life } = await verify(lab, 'tile-side.cu', source);
    assert.match(life!.binding!, /width=256 height=256/);
    assert.equal(life!.firstMismatch!.inCommon![0], 'all on the left edge');
  },

  async 'binds letters inside a ring, and a rule that leaves the sizes to its counter, and passes over what an #if leaves out'(
    lab,
  ) {
    const source = `// Life
      #if FAST
      __global__ void absent(char* cells, char* out, int n) { out[0] = n == 3 || n == 2; }
      #endif
      __global__ void ringed(const char* cells, char* out, int n) {
        const int at = (blockIdx.y * blockDim.y + threadIdx.y + 1) * (n + 2) + blockIdx.x * blockDim.x + threadIdx.x + 1;
        int count = -(cells[at] == '@');
        for (int k = 0; k < 9; ++k) count += cells[at + (k / 3 - 1) * (n + 2) + k % 3 - 1] == '@';
        out[at] = count == 3 || (count == 2 && cells[at] == '@') ? '@' : '_';
      }
      __global__ void tally(int rows, int columns, const int* cells, short* neighbours) {
        const int at = blockIdx.x * blockDim.x + threadIdx.x;
        neighbours[at] = -cells[at];
        for (int i = rows - 1; i <= rows + 1; ++i)
          for (int j = columns - 1; j <= columns + 1; ++j) neighbours[at] += cells[(at / columns + i) % rows * columns + (at + j) % columns];
      }
      __global__ void decide(int* cells, const short* neighbours) {
        const int at = blockIdx.x * blockDim.x + threadIdx.x;
        cells[at] = neighbours[at] == 3 || (neighbours[at] == 2 && cells[at]);
      }`;
    const report = await verify(lab, 'parts.cu', source);
    assert.deepEqual(errorsOf(report), []);
    assert.deepEqual(findings(report), {
      ringed: 'correct; dead; square, a multiple of 32, at most 46336',
      decide: 'correct; torus; any shape, a multiple of 16, at most 46336',
    });
  },

  async 'leaves a variable its own value in a Life kernel that is passed its size'(lab) {
    const source = `// Life
      __device__ int MOVES_SIZE = 8;
      __device__ int MOVES[8][2] = {{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}};
      __global__ void life(const int* cells, int* out, int n) {
        const int at = blockIdx.x * blockDim.x + threadIdx.x;
        if (at >= n * n) return;
        int count = 0;
        for (int k = 0; k < MOVES_SIZE; ++k) count += cells[(at / n + MOVES[k][0] + n) % n * n + (at + MOVES[k][1] + n) % n];
        out[at] = count == 3 || (count == 2 && cells[at]);
      }`;
    const report = await verify(lab, 'moves.cu', source);
    assert.deepEqual(findings(report), { life: 'correct; torus; square, at most 46340' });
    assert.doesNotMatch(report.life!.binding!, /MOVES_SIZE/);
  },

  async "claims only powers of two for a Life kernel that wraps with a mask, and passes it its block's side"(lab) {
    const source = `// Life
      __global__ void life(const char* cells, char* out, unsigned width, unsigned height, int block_size) {
        const unsigned x = blockIdx.x * block_size + threadIdx.x, y = blockIdx.y * block_size + threadIdx.y;
        int count = -cells[y * width + x];
        for (int k = 0; k < 9; ++k) count += cells[((y + k / 3 - 1) & (height - 1)) * width + ((x + k % 3 - 1) & (width - 1))];
        out[y * width + x] = count == 3 || (count == 2 && cells[y * width + x]);
      }`;
    assert.deepEqual(findings(await verify(lab, 'masks.cu', source)), {
      life: 'correct; torus; any shape, a power of two, at most 32768',
    });
  },

  async 'says that a Life kernel is right on squares, though it overruns some other boards'(lab) {
    const source = `// Life
      __global__ void life(const int* cells, int* out, int rows, int columns) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x >= columns || y >= rows) return;
        int count = -cells[y * rows + x];
        for (int k = 0; k < 9; ++k) count += cells[(y + k / 3 - 1 + rows) % rows * rows + (x + k % 3 - 1 + columns) % columns];
        out[y * rows + x] = count == 3 || (count == 2 && cells[y * rows + x]);
      }`;
    const { life } = await verify(lab, 'stride.cu', source);
    assert.equal(life!.firstMismatch!.inCommon!.at(-1), 'only when width ≠ height');
  },

  async 'warns once of a shift in a Life kernel that a GPU may do otherwise'(lab) {
    lab.kernelOutput = '';
    const source = edited(tiled, '  count = 0;', '  count = (world_y << world_x) & (world_x < 0);');
    const { diagnostics, device } = await verify(lab, 'shift.cu', source);
    const lines = diagnostics.flatMap(({ message, line }) => (message.includes('shift') ? line : []));
    assert.deepEqual([lines, lab.kernelOutput], [device!.kind === 'cpu' ? [6] : [], '']);
  },

  async 'takes 0 for alive in a Life kernel that would otherwise follow the inverse of the rule'(lab) {
    const source = `// Life
      enum State { ON, OFF };
      __global__ void life(const int* cells, int* out, int width, int height) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x >= width || y >= height) return;
        int count = 0;
        for (int i = max(y - 1, 0); i <= min(y + 1, height - 1); ++i)
          for (int j = max(x - 1, 0); j <= min(x + 1, width - 1); ++j) count += cells[i * width + j] == ON;
        out[y * width + x] = count == 3 || (count == 4 && cells[y * width + x] == ON) ? ON : OFF;
      }`;
    const report = await verify(lab, 'zero-lives.cu', source);
    assert.deepEqual(findings(report), { life: 'correct; dead; any shape, at most 46340' });
    assert.match(report.life!.binding!, /rule=B3\/S23 .*alive=0 dead=1/);
  },

  async 'lets a Life kernel write only what changes, if another kernel copies its output back, or only what lives, if that clears it too'(
    lab,
  ) {
    const source = `// Life
      __global__ void life(const int* cells, int* out, int n) {
        const int at = blockIdx.x * blockDim.x + threadIdx.x;
        if (at >= n * n) return;
        int count = -cells[at];
        for (int k = 0; k < 9; ++k) count += cells[(at / n + k / 3 - 1 + n) % n * n + (at + k % 3 - 1 + n) % n];
        if (count != 2 && (count == 3) != cells[at]) out[at] = count == 3;
      }
      __global__ void copyBack(const int* from, int* to) { to[threadIdx.x] = from[threadIdx.x]; }
      void play(int* cells, int* out, int n) {
        for (int turn = 0; turn < 100; ++turn) {
          life<<<(n * n + 63) / 64, 64>>>(cells, out, n);
          copyBack<<<1, n * n>>>(out, cells);
        }
      }`;
    const judge = async (name: string, text: string) => {
      const { life } = (await verify(lab, name, text)).kernels![0]!;
      return `${life!.verdict} ${life!.rule!} ${/next=\w+/.exec(life!.binding!)?.[0] ?? ''}`;
    };
    assert.equal(await judge('copied-back.cu', source), 'correct B3/S23 next=copy');
    const onlyLive = edited(
      source,
      'count != 2 && (count == 3) != cells[at]) out[at] = count == 3',
      'count == 3 || (count == 2 && cells[at])) out[at] = 1',
    );
    assert.equal(await judge('never-cleared.cu', onlyLive), 'correct B3/S012345678 next=copy');
    const cleared = edited(
      edited(onlyLive, 'const int* from', 'int* from'),
      'from[threadIdx.x]; }',
      'from[threadIdx.x]; from[threadIdx.x] = 0; }',
    );
    assert.equal(await judge('cleared.cu', cleared), 'correct B3/S23 next=dead');
  },

  async 'says how a Life kernel failed at another size, if a guessed call leaves it only one'(lab) {
    const source = `// Life
      __global__ void life(const bool* cells, bool* out, const bool* rule, int n) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x >= n || y >= n) return;
        int count = -cells[y * n + x];
        for (int k = 0; k < 9; ++k) count += cells[(y + k / 3 - 1 + n) % n * n + (x + k % 3 - 1 + 128) % 128 % n];
        out[y * n + x] = rule[9 * cells[y * n + x] + count];
      }`;
    const { life, diagnostics } = await verify(lab, 'one-size.cu', source);
    assert.deepEqual(
      [life!.verdict, life!.sizes, diagnostics.map(({ code }) => code)],
      ['correct', 'exactly 128×128', ['other-size']],
    );
    assert.match(diagnostics[0]!.message, /partly a guess.* random 96×96 board: all on the left edge/);
  },

  async 'gives threads to the ring of a Life kernel that counts from it, and finds its slip'(lab) {
    const kernel = (name: string, place: string, guard = 'x > w') => `
      __global__ void ${name}(const sf::Uint8* world, sf::Uint8* next, int w, int h) {
        const int first = blockIdx.x * blockDim.x + threadIdx.x, ${place}, i = y * (w + 2) + x;
        if (x < 1 || y < 1 || ${guard} || y > h) return;
        int count = -world[i];
        for (int dy = -1; dy < 2; dy++) for (int dx = -1; dx < 2; dx++) count += world[i + dy * (w + 2) + dx];
        next[i] = count == 3 || (count == 2 && world[i]);
      }`;
    const square = 'x = first, y = blockIdx.y * blockDim.y + threadIdx.y';
    const source = `// Life
      #include <SFML/Graphics.hpp>
      ${kernel('flat', 'x = first % (w + 2), y = first / (w + 2)')}${kernel('tiles', square)}`;
    const right = 'correct; dead; any shape, at most 46340';
    assert.deepEqual(findings(await verify(lab, 'on-ring.cu', source)), { flat: right, tiles: right });
    const { life } = await verify(
      lab,
      'short.cu',
      `// Life\n#include <SFML/Graphics.hpp>${kernel('life', square, 'x >= w')}`,
    );
    assert.deepEqual([life!.verdict, life!.firstMismatch!.inCommon![0]], ['wrong', 'all on the right edge']);
  },

  async "gives threads to a Life kernel's ring after the kernel that fills it"(lab) {
    const source = `// Life
      __global__ void ghosts(int* a, int n) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x, w = n + 2, from = (i + n - 1) % n + 1;
        if (i >= w) return;
        a[i] = a[n * w + from], a[(n + 1) * w + i] = a[w + from];
        if (i == from) a[i * w] = a[i * w + n], a[i * w + n + 1] = a[i * w + 1];
      }
      __global__ void life(const int* a, int* b, int n) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * (n + 2) + x;
        if (x < 1 || y < 1 || x > n || y > n) return;
        int count = -a[i];
        for (int dy = -1; dy < 2; dy++) for (int dx = -1; dx < 2; dx++) count += a[i + dy * (n + 2) + dx];
        b[i] = count == 3 || (count == 2 && a[i]);
      }`;
    assert.deepEqual(findings(await verify(lab, 'ghost-ring.cu', source)), {
      life: 'correct; torus; square, at most 46340',
    });
  },

  async 'binds a Life kernel whose blocks take pieces of a row, and does not blame one for its halo rows'(lab) {
    const kernel = (name: string, piece: string, y: string, row = '(y + dy + h) % h', guard = 'x >= w') => `
      __global__ void ${name}(const bool* a, bool* b, int w, int h) {
        const int x = blockIdx.${piece} * blockDim.x + threadIdx.x, y = ${y};
        if (${guard}) return;
        int count = -a[y * w + x];
        for (int dy = -1; dy < 2; dy++) for (int dx = -1; dx < 2; dx++) count += a[${row} * w + (x + dx + w) % w];
        b[y * w + x] = count == 3 || (count == 2 && a[y * w + x]);
      }`;
    const source = `// Life${kernel('across', 'x', 'blockIdx.y')}${kernel('down', 'y', 'blockIdx.x')}
      ${kernel('unguarded', 'y', 'blockIdx.x', undefined, 'false')}`;
    const right = 'correct; torus; any shape, at most 46340';
    assert.deepEqual(findings(await verify(lab, 'pieces.cu', source)), {
      ...{ across: right, down: right },
      unguarded: 'correct; torus; any shape, a multiple of 256, at most 46336',
    });
    for (const last of ['h', 'h - 2']) {
      const halo = kernel(
        'life',
        'x',
        'blockIdx.y * blockDim.y + threadIdx.y + 1',
        '(y + dy)',
        `x >= w || y > ${last}`,
      );
      assert.equal((await verify(lab, 'halo.cu', `// Life${halo}`)).life!.verdict, 'unbound');
    }
  },

  async 'does not blame a Life kernel for the shared memory that a guess gave it'(lab) {
    const source = `// Life
      __global__ void life(const int* a, int* b, int size) {
        extern __shared__ int span[];
        const int first = blockIdx.x * blockDim.x, i = first + threadIdx.x, x = i % size, y = i / size;
        for (int at = threadIdx.x; at < blockDim.x + 2 * size + 2; at += blockDim.x)
          span[at] = a[min(max(first + at - size - 1, 0), size * size - 1)];
        __syncthreads();
        int count = 0;
        for (int dy = -min(y, 1); dy < min(size - y, 2); dy++)
          for (int dx = -min(x, 1); dx < min(size - x, 2); dx++) count += span[threadIdx.x + (dy + 1) * size + dx + 1];
        if (y < size) b[i] = count == 3 || (count == 4 && a[i]);
      }
      void play(int* a, int* b, int n) { life<<<n * n / 256, 256, (258 + 2 * n) * sizeof(int)>>>(a, b, n); }`;
    assert.match(findings(await verify(lab, 'span.cu', source)).life!, /^correct; dead; square.*at most 4096$/);
  },

  async 'gives a Life kernel a warp for each row or a block for each cell, and does not blame one that starts inside its buffer'(
    lab,
  ) {
    const torus = 'a[(y + at / 3 - 1 + h) % h * w + (x + at % 3 - 1 + w) % w]';
    const rule = 'b[y * w + x] = count == 3 || (count == 4 && a[y * w + x]);';
    const source = `// Life
      __global__ void warps(const int* a, int* b, int w, int h) {
        const int thread = blockIdx.x * blockDim.x + threadIdx.x, y = thread / 32;
        for (int x = thread % 32; x < w && y < h; x += 32) { int count = 0; for (int at = 0; at < 9; at++) count += ${torus}; ${rule} }
      }
      __global__ void blocks(const int* a, int* b, int w, int h) {
        const int x = blockIdx.x, y = blockIdx.y, at = threadIdx.x, count = __syncthreads_count(${torus});
        if (at == 0) ${rule}
      }
      void play(int* a, int* b, int w, int h) { blocks<<<dim3(w, h), 9>>>(a, b, w, h); }`;
    const right = 'correct; torus; any shape, at most 46340';
    assert.deepEqual(findings(await verify(lab, 'shares.cu', source)), { warps: right, blocks: right });
    const inside = `// Life
      __global__ void life(const int* a, int* b, int width, int height, int w) {
        const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
        if (x >= width || y >= height) return;
        int count = 0; for (int at = 0; at < 9; at++) count += a[(y + at / 3 - 1) * w + x + at % 3 - 1];
        ${rule}
      }
      void play(int* a, int* b, int n) { life<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a + n + 3, b + n + 3, n, n, n + 2); }`;
    assert.equal((await verify(lab, 'inside.cu', inside)).life!.verdict, 'unbound');
  },

  async 'gives a ring to a Life kernel with tables of rows, whatever it calls a dead cell'(lab) {
    const source = `#define GONE 0
      #define ALIVE 1
      __global__ void life(int** cells, int** out, int n) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
        if (x > n || y > n) return;
        int sum = -cells[y][x];
        for (int k = 1; k <= 9; ++k) sum += cells[y + (k - 1) / 3 - 1][x + k - (k - 1) / 3 * 3 - 2];
        out[y][x] = sum == 3 || (sum == 2 && cells[y][x] == ALIVE) ? ALIVE : GONE;
      }`;
    const report = await lab.perform(verifyFile(lab.write('ringed-rows.cu', source)));
    assert.deepEqual(findings(report), { life: 'correct; dead; square, at most 46340' });
  },

  async 'fills the ghost cells of a Life kernel by a later launch of its loop, and blames none that keeps a ring of its own'(
    lab,
  ) {
    const kernel = (row: string, top: number, more = '') => `// Life
      __global__ void life(const int* cells, int* out, int n) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + ${top}, pitch = n + 2;
        if (x > n || y >= n + ${top}) return;
        int sum = -cells[y * pitch + x];
        for (int k = 0; k < 9; ++k) sum += cells[${row} * pitch + x + k % 3 - 1];
        out[y * pitch + x] = sum == 3 || (sum == 2 && cells[y * pitch + x]);
        ${more}
      }`;
    const ringed = '(y + k / 3 - 1)';
    const afterwards = `${kernel(ringed, 1)}
      __global__ void wrap(int* cells, int n) {
        const int at = blockIdx.x * blockDim.x + threadIdx.x, pitch = n + 2, from = (at + n - 1) % n + 1;
        if (at >= pitch) return;
        cells[at] = cells[n * pitch + from], cells[(n + 1) * pitch + at] = cells[pitch + from];
        if (at == from) cells[at * pitch] = cells[at * pitch + n], cells[at * pitch + n + 1] = cells[at * pitch + 1];
      }
      void play(int* boards[2], int n) {
        for (int turn = 0; turn < 10; ++turn) {
          life<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(boards[turn % 2], boards[1 - turn % 2], n);
          wrap<<<(n + 65) / 64, 64>>>(boards[1 - turn % 2], n);
        }
      }`;
    const ownGhosts = `const int across = x == 1 ? n + 1 : x == n ? 0 : x, down = y == 1 ? n + 1 : y == n ? 0 : y;
        out[y * pitch + across] = out[down * pitch + x] = out[down * pitch + across] = out[y * pitch + x];`;
    const found = [];
    for (const [at, source] of [
      afterwards,
      kernel(ringed, 1, ownGhosts),
      kernel('(y + k / 3 - 1 + n) % n', 0),
    ].entries()) {
      const { verdict, edges } = (await lab.perform(verifyFile(lab.write(`own-ring-${at}.cu`, source)))).life!;
      found.push([verdict, edges]);
    }
    assert.deepEqual(found, [
      ['correct', 'torus'],
      ['unbound', undefined],
      ['unbound', undefined],
    ]);
  },

  async 'gives a Life kernel a pitch that counts its ring'(lab) {
    const source = `// Life
      __global__ void life(const int* cells, int* out, int rows, int columns, int ld) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
        if (x > columns || y > rows) return;
        int count = -cells[y * ld + x];
        for (int i = -1; i < 2; ++i)
          for (int j = -1; j < 2; ++j) count += cells[(y + i) * ld + x + j];
        out[y * ld + x] = count == 3 || (count == 2 && cells[y * ld + x]);
      }`;
    const { life } = await verify(lab, 'pitch.cu', source);
    assert.equal(life!.verdict, 'correct');
    assert.match(life!.binding!, /pad=1[^]*, width \+ 2\)$/);
  },

  async 'does not blame a Life kernel for oblong boards where its second number is no side'(lab) {
    const source = `// Life
      __global__ void life(const int* cells, int* out, int n, int grid_dim_most) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x >= n || y >= n || grid_dim_most < 1) return;
        int count = -cells[y * n + x];
        for (int k = 0; k < 9; ++k) count += cells[(y + k / 3 - 1 + n) % n * n + (x + k % 3 - 1 + n) % n];
        out[y * n + x] = count == 3 || (count == 2 && cells[y * n + x]);
      }`;
    assert.deepEqual(findings(await verify(lab, 'one-side.cu', source)), {
      life: 'correct; torus; square, at most 46340',
    });
  },

  async 'names the race of a Life kernel that steps letters in place'(lab) {
    const source = `// Life
      __global__ void life(char* cells, int n) {
        const int at = blockIdx.x * blockDim.x + threadIdx.x;
        if (at >= n * n) return;
        int count = -(cells[at] == '~');
        for (int k = 0; k < 9; ++k) count += cells[(at / n + k / 3 - 1 + n) % n * n + (at + k % 3 - 1 + n) % n] == '~';
        if (count == 3 && cells[at] != '~') cells[at] = '~';
        else if (count != 2 && count != 3 && cells[at] == '~') cells[at] = ' ';
      }`;
    assert.deepEqual(
      errorsOf(await verify(lab, 'letters-in-place.cu', source)).map(({ code }) => code),
      ['race'],
    );
  },

  async 'shows nothing that a Life kernel prints under the calls that only try it out'(lab) {
    lab.kernelOutput = '';
    const source = edited(tiled, '  count = 0;', '  if (x >= world_x) printf("beyond the board");\n  count = 0;');
    assert.equal((await verify(lab, 'printing.cu', `#include <cstdio>\n${source}`)).life!.verdict, 'correct');
    assert.equal(lab.kernelOutput, '');
  },
};
