// Life kernels that take more than two boards and their sides, and what their own programs show of them.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { runFileKernels } from '../../extension/core/operations/run';
import { verifyFile } from '../../extension/core/operations/verify';
import { assertOk, edited, errorsOf, type Lab } from '../support/lab';
import type { Cases } from './case';
import { findings } from './life-cases';

const sourceOf = (lab: Lab, name: string) => readFileSync(lab.fixture(`life/${name}.cu`), 'utf8');

/** Steps as often as it is told, with only a block's barrier between two generations. */
const repeating = (launch: string) => `// Life
__global__ void life(char* cells, char* out, int n, int generations) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  for (int done = 0; done < generations; ++done) {
    if (x < n && y < n) {
      int neighbours = -cells[y * n + x];
      for (int at = 0; at < 9; ++at) neighbours += cells[(y + at / 3 - 1 + n) % n * n + (x + at % 3 - 1 + n) % n];
      out[y * n + x] = neighbours == 3 || (neighbours == 2 && cells[y * n + x]);
    }
    __syncthreads();
    char* const old = cells;
    cells = out, out = old;
  }
}
void play(char* cells, char* out, int n) { life<<<${launch}; }`;

export const evidenceCases: Cases = {
  async 'binds Life boards in tables of rows, structs and variables, and prints directives that work'(lab) {
    const source = sourceOf(lab, 'inputs');
    const report = await lab.perform(verifyFile(lab.write('inputs.cu', source)));
    assertOk(report);
    assert.deepEqual(findings(report), {
      by_rows: 'correct; torus; any shape, at most 46340',
      in_struct: 'correct; torus; any shape, at most 46340',
      in_arrays: 'correct; torus; exactly 40×40',
      in_variables: 'correct; torus; any shape, at most 46340',
      pitched: 'correct; torus; any shape, at most 46340',
      masked: 'correct; torus; square, at most 46340',
      as_launched: 'correct; dead; any shape, 2 less than a multiple of 32, at most 46334',
      one_block: 'correct; torus; square, at most 32',
      'in_colour<8>': 'correct; torus; square, at most 46340',
    });
    const bindings = report.kernels!.flatMap(({ life }) => life?.binding ?? []);
    const pasted = lab.write('inputs-pasted.cu', [source, ...bindings].join('\n\n'));
    const timed = await lab.perform(runFileKernels(pasted, { isAsked: true }));
    assert.deepEqual(findings(timed), findings(report));
    assert.ok(timed.kernels!.every(({ time }) => time!.medianNs > 0));
  },

  async 'finds a slip in each of those Life kernels'(lab) {
    const source = edited(sourceOf(lab, 'inputs'), '(x + dx + width) % width', 'max(x + dx, 0) % width');
    const { kernels } = await lab.perform(verifyFile(lab.write('inputs-slip.cu', source)));
    const verdicts = Object.fromEntries(
      kernels!.map(({ name, life }) => [name, life!.firstMismatch?.inCommon?.[0] ?? life!.verdict]),
    );
    const onLeft = 'all on the left edge';
    assert.deepEqual(verdicts, {
      ...{ by_rows: onLeft, in_struct: onLeft, in_arrays: onLeft, in_variables: onLeft, pitched: onLeft },
      // Nothing says that its masks are Conway's, so the cells may be wrong through Glider's guess.
      masked: 'unbound',
      // Its ring keeps it from the edge.
      as_launched: 'correct',
      one_block: 'wrong',
      'in_colour<8>': onLeft,
    });
  },

  async "takes a Life kernel's tables and cell values from its program, which leaves nothing beside the file"(lab) {
    const source = sourceOf(lab, 'program');
    const file = lab.write('seen/program.cu', source);
    const first = await lab.perform(verifyFile(file));
    assert.deepEqual(findings(first), { life: 'correct; torus; any shape, at most 46340' });
    assert.match(first.life!.binding!, /alive=79 dead=46\n.*set steps = values\(-1, -1, 0, -1,/);
    assert.ok(!existsSync(path.join(path.dirname(file), 'life.log')));

    lab.write('seen/program.cu', edited(source, '".....OOO.....', '".....OOO....O'));
    assert.equal((await lab.perform(verifyFile(file))).life!.rule, 'B36/S23');
    lab.write(
      'seen/program.cu',
      edited(source, '(x + dx + width) % width', 'min(x + dx + width, 2 * width - 1) % width'),
    );
    const { life } = await lab.perform(verifyFile(file));
    assert.deepEqual([life!.verdict, life!.firstMismatch!.inCommon], ['wrong', ['all on the right edge']]);
  },

  async 'runs no program for the sake of a kernel that only has neighbours, as a Life kernel does'(lab) {
    const mark = lab.write('graph/mark.txt', '');
    const program = (word: string) => `#include <cstdio>
      // ${word}
      __global__ void pull(const int* neighbours, const float* at, float* force, int* hits, int n, float scale) {
        for (int axis = 0; axis < 3; ++axis) force[3 * threadIdx.x + axis] = scale * at[3 * neighbours[threadIdx.x % n] + axis];
      }
      int main() { if (FILE* file = std::fopen(${JSON.stringify(mark)}, "w")) std::fputs("ran", file), std::fclose(file); }`;
    await lab.perform(verifyFile(lab.write('graph/pull.cu', program('Springs'))));
    assert.equal(readFileSync(mark, 'utf8'), '');
    await lab.perform(verifyFile(lab.write('graph/pull.cu', program('Life'))));
    assert.equal(readFileSync(mark, 'utf8'), 'ran');
  },

  async 'blames no Life kernel for rows that its program keeps beside the board'(lab) {
    const program = (read: string, rows: string, tail: string) => `// Life
      __global__ void life(const char* cells, char* out, int width, int height, const char* halo) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y + (${rows} > height);
        const auto at = [=](int column, int row) { return ${read}; };
        int neighbours = -at(x, y);
        for (int k = 0; k < 9; ++k) neighbours += at((x + k % 3 - 1 + width) % width, y + k / 3 - 1);
        out[y * width + x] = neighbours == 3 || (neighbours == 2 && at(x, y));
      }
      void play(int width, int height) {
        char *cells, *out, *halo;
        cudaMalloc(&cells, width * ${rows}), cudaMalloc(&out, width * ${rows}), cudaMalloc(&halo, width);
        cudaMemset(halo, 1, 9);
        life<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(cells, out, width, height, halo);
      }${tail}`;
    const main = '\nint main() { play(48, 32); }';
    const inPlace = (tail: string) =>
      program('cells[row * width + column]', '(height + 2)', tail).replace(/, (const char\* )?halo\)/g, ')');
    const sources = [
      program('row < 0 || row >= height ? halo[column] : cells[row * width + column]', 'height', main),
      inPlace(''),
      edited(inPlace(main), 'cudaMalloc(&cells,', 'cudaMalloc((void**)std::addressof(cells),').replace(
        '// Life',
        '// Life\n#include <memory>',
      ),
    ];
    for (const [at, source] of sources.entries())
      assert.equal(
        (await lab.perform(verifyFile(lab.write(`halo-${at}.cu`, source)))).life!.verdict,
        'unbound',
        source,
      );
  },

  async 'does not ask how to call a kernel beside a Life kernel that only shifts by 2 and 3'(lab) {
    const packs =
      '__global__ void pack(const char* cells, unsigned* bits) { bits[threadIdx.x >> 3] = cells[threadIdx.x << 2]; }';
    const report = await lab.perform(verifyFile(lab.write('packs.cu', `${lab.example}\n${packs}`)));
    assertOk(report);
    assert.deepEqual(Object.keys(findings(report)), ['life']);
  },

  async 'blames no Life kernel for a table that it could not see'(lab) {
    const source = edited(
      sourceOf(lab, 'program'),
      'int main() {',
      'int main(int count, char**) {\n  if (count < 2) return 1;',
    );
    assert.equal((await lab.perform(verifyFile(lab.write('unseen.cu', source)))).life!.verdict, 'unbound');
  },

  async 'finds the launch of a Life kernel whose table a directive sets'(lab) {
    const source = edited(
      edited(sourceOf(lab, 'generations'), ' = {{0, 0, 0, 1}, {0, 0, 1, 1}}', ''),
      '__global__ void in_grid',
      '// glider: life\n// glider: set kFate = values(0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 1)\n__global__ void in_grid',
    );
    const { life } = await lab.perform(verifyFile(lab.write('set-table.cu', source), 'in_grid'));
    assert.deepEqual([life!.verdict, life!.rule], ['correct', 'B36/S23']);
  },

  async "judges a Life kernel under its program's own launch, where no other will do"(lab) {
    const program = `// Life
      __global__ void life(const char* cells, char* out, int n, int share) {
        for (int at = (blockIdx.x * blockDim.x + threadIdx.x) * share, end = at + share; at < end && at < n * n; ++at) {
          int neighbours = -cells[at];
          for (int k = 0; k < 9; ++k) neighbours += cells[(at / n + k / 3 - 1 + n) % n * n + (at % n + k % 3 - 1 + n) % n];
          out[at] = neighbours == 3 || (neighbours == 2 && cells[at]);
        }
      }
      int main() {
        char *cells, *out;
        cudaMalloc(&cells, 60 * 60), cudaMalloc(&out, 60 * 60);
        life<<<6, 20>>>(cells, out, 60, 30);
      }`;
    const tied = edited(
      edited(edited(program, 'int share', 'int share, int last'), 'at < n * n', 'at <= last'),
      '60, 30',
      '60, 30, 3599',
    );
    const own = await lab.perform(verifyFile(lab.write('own.cu', tied)));
    assert.deepEqual(findings(own), { life: 'correct; torus; exactly 60×60' });
    assert.match(own.life!.binding!, /life<<<dim3\(6\), dim3\(20\)>>>\(board, next, 60, 30, 3599\)/);
    const free = await lab.perform(verifyFile(lab.write('own-free.cu', program)));
    assert.match(free.life!.binding!, /\(board, next, width, 30\)/);
    // With no program, `share` passes for a second side until a board that is not square refutes that.
    const alone = await lab.perform(verifyFile(lab.write('own-alone.cu', program.replace(/int main[^]*/, ''))));
    // On the board that a GPU times, so large a share overflows the index, and that refutes the guess too.
    const sizes = lab.device === 'gpu' ? 'exactly 128×128' : 'square, at most 46340';
    assert.deepEqual(findings(alone), { life: `correct; torus; ${sizes}` });
  },

  async "warns of a Life program's own grid if that leaves cells out, and not if the kernel strides over them"(lab) {
    const program = (loop: string, launch: string) => `// Life
      __global__ void life(const char* cells, char* out, int rows, int columns) {
        ${loop.replace('AT', 'at = blockIdx.x * blockDim.x + threadIdx.x')} {
          int neighbours = -cells[at];
          for (int k = 0; k < 9; ++k)
            neighbours += cells[(at / columns + k / 3 - 1 + rows) % rows * columns + (at % columns + k % 3 - 1 + columns) % columns];
          out[at] = neighbours == 3 || (neighbours == 2 && cells[at]);
        }
      }
      int main(int count, char**) {
        char *cells, *out;
        const int rows = 29 + count, columns = 50;
        cudaMalloc(&cells, rows * columns), cudaMalloc(&out, rows * columns);
        life<<<${launch}>>>(cells, out, rows, columns);
      }`;
    const once = 'if (const int AT; at < rows * columns)';
    const striding = 'for (int AT; at < rows * columns; at += gridDim.x * blockDim.x)';
    const warningsOf = async (name: string, source: string) => {
      const report = await lab.perform(verifyFile(lab.write(name, source)));
      assert.equal(report.life!.verdict, 'correct');
      return report.diagnostics.map(({ code, message }) => `${code}: ${message}`);
    };
    const [short, ...more] = await warningsOf('short-grid.cu', program(once, 'rows * columns / 256, 256'));
    assert.match(
      short!,
      /^other-launch: .*<<<dim3\(5\), dim3\(256\)>>> for a 50×30 board\. .*first of 220 wrong cells/,
    );
    assert.doesNotMatch(short!, /next=dead/);
    assert.deepEqual(more, []);
    assert.deepEqual(await warningsOf('whole-grid.cu', program(once, 'rows * columns / 256 + 1, 256')), []);
    assert.deepEqual(await warningsOf('striding-grid.cu', program(striding, '2, 256')), []);
  },

  async 'lets a Life kernel leave cells unwritten only if its program makes up for that'(lab) {
    const program = (write: string, between: string) => `// Life
      __global__ void life(const char* cells, char* out, int n) {
        const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, was = cells[y * n + x];
        int neighbours = -was;
        for (int k = 0; k < 9; ++k) neighbours += cells[(y + k / 3 - 1 + n) % n * n + (x + k % 3 - 1 + n) % n];
        const bool lives = neighbours == 3 || (neighbours == 2 && was);
        if (${write}) out[y * n + x] = lives;
      }
      void play(char* cells, char* out, char* shown, int n) {
        cudaMemset(out, 0, n * n);
        for (int turn = 0; turn < 9; ++turn) {
          life<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(cells, out, n);
          ${between}
        }
      }`;
    const swap = 'char* old = cells; cells = out; out = old;';
    const outcomes = [];
    for (const [write, between] of [
      ['lives', `${swap} cudaMemset(out, 0, n * n);`],
      ['lives != was', 'cudaMemcpy(cells, out, n * n, cudaMemcpyDeviceToDevice);'],
      ['lives', swap],
      ['lives != was', `cudaMemcpy(shown, out, n * n, cudaMemcpyDeviceToHost); ${swap}`],
    ] as const) {
      const report = await lab.perform(
        verifyFile(lab.write(`unwritten-${outcomes.length}.cu`, program(write, between))),
      );
      outcomes.push([report.life!.verdict, /next=\w+/.exec(report.life!.binding!)?.[0]]);
      if (!report.ok) assert.match(errorsOf(report)[0]!.message, /never wrote it.*say so: life next=dead/);
    }
    assert.deepEqual(outcomes, [
      ['correct', 'next=dead'],
      ['correct', 'next=copy'],
      ['wrong', undefined],
      ['wrong', undefined],
    ]);
  },

  async 'judges a Life kernel that has its sides in its code too at the size in its launch'(lab) {
    const source = `// Life
      __global__ void life(const bool* cells, bool* out, int rows, int columns) {
        const int row = threadIdx.x, column = threadIdx.y;
        int neighbours = -cells[row * columns + column];
        for (int i = max(row - 1, 0); i <= min(row + 1, 35); ++i)
          for (int j = max(column - 1, 0); j <= min(column + 1, 11); ++j) neighbours += cells[i * columns + j];
        out[row * columns + column] = neighbours == 3 || (neighbours == 2 && cells[row * columns + column]);
      }
      void play(const bool* cells, bool* out) { dim3 block; block.x = 36; block.y = 12; life<<<1, block>>>(cells, out, 36, 12); }`;
    const report = await lab.perform(verifyFile(lab.write('written.cu', source)));
    assert.deepEqual(findings(report), { life: 'correct; dead; exactly 12×36' });
  },

  async "warns of a Life kernel that is right only with another block than its file's"(lab) {
    const program = (side: number) => `// Life
      __global__ void life(const char* cells, char* out, int n) {
        __shared__ char tile[32][32];
        const int x = blockIdx.x * 30 + threadIdx.x - 1, y = blockIdx.y * 30 + threadIdx.y - 1;
        tile[threadIdx.y][threadIdx.x] = cells[(y + n) % n * n + (x + n) % n];
        __syncthreads();
        if (x >= n || y >= n || threadIdx.x - 1 > 32 - 3 || threadIdx.y - 1 > 32 - 2 - 1) return;
        int neighbours = -tile[threadIdx.y][threadIdx.x];
        for (int k = 0; k < 9; ++k) neighbours += tile[threadIdx.y + k / 3 - 1][threadIdx.x + k % 3 - 1];
        out[y * n + x] = neighbours == 3 || (neighbours == 2 && tile[threadIdx.y][threadIdx.x]);
      }
      void play(char* cells, char* out, int n) { life<<<dim3(n / 30, n / 30), dim3(${side}, ${side})>>>(cells, out, n); }`;
    for (const [side, codes] of [
      [16, ['other-launch']],
      [16, ['other-launch']],
      [32, []],
    ] as const) {
      const { life, diagnostics } = await lab.perform(verifyFile(lab.write('blocks.cu', program(side))));
      assert.deepEqual([life!.verdict, diagnostics.map(({ code }) => code)], ['correct', codes]);
    }
  },

  async 'finds out how many generations a Life kernel takes, in overlapping tiles or a cooperative grid'(lab) {
    const report = await lab.perform(verifyFile(lab.fixture('life/generations.cu')));
    assert.deepEqual(findings(report), {
      in_tiles: 'correct; dead; square, at most 46340',
      in_grid: 'correct; dead; square, at most 46340',
    });
    assert.match(report.kernels![0]!.life!.binding!, /generations=3\n.*ceil_div\(width, \(TILE-2\*HALO\)\)/);

    const tiles = sourceOf(lab, 'generations').replace(/__global__ void in_grid[^]*/, '');
    const told = `${edited(edited(tiles, '#define HALO 3', ''), 'int n)', 'int n, int HALO)')}
      int main() {
        char *cells, *out;
        cudaMalloc(&cells, 50 * 50), cudaMalloc(&out, 50 * 50);
        in_tiles<<<dim3(3, 3), dim3(TILE, TILE)>>>(cells, out, 50, 5);
      }`;
    const own = await lab.perform(verifyFile(lab.write('halo-told.cu', told)));
    assert.deepEqual([findings(own), own.diagnostics], [{ in_tiles: 'correct; dead; exactly 50×50' }, []]);
    assert.match(own.life!.binding!, /generations=5 /);
  },

  async 'holds a Life kernel that is told how many generations to take to several'(lab) {
    const verdictOf = async (name: string, launch: string) =>
      lab.perform(verifyFile(lab.write(name, repeating(launch))));
    const several = await verdictOf('told.cu', 'dim3(n / 16, n / 16), dim3(16, 16)>>>(cells, out, n, 100)');
    assert.equal(several.life!.verdict, 'wrong');
    assert.match(
      errorsOf(several)[0]!.message,
      /One generation a launch is right, and several are not, as in .*width, 3\)/,
    );
    const once = await verdictOf('told-once.cu', 'dim3(n / 16, n / 16), dim3(16, 16)>>>(cells, out, n, 1)');
    assert.deepEqual(findings(once), { life: 'correct; torus; square, at most 46340' });
    const alone = await verdictOf('told-alone.cu', '1, dim3(n, n)>>>(cells, out, n, 100)');
    assert.deepEqual(findings(alone), { life: 'correct; torus; square, at most 32' });
  },

  async "says what is amiss with a Life directive's rows and variables"(lab) {
    const messageOf = async (name: string, ...lines: string[]) => {
      const source = `${sourceOf(lab, 'inputs')}\n${lines.map((line) => `// glider: ${line}\n`).join('')}`;
      const kernel = /\w+(?=<<<)/.exec(lines.join())![0];
      return errorsOf(await lab.perform(verifyFile(lab.write(name, source), kernel)))[0]!.message;
    };
    assert.equal(
      await messageOf('flat.cu', 'life', 'by_rows<<<height, width>>>(board, next, width, height, zeros(1))'),
      'cells points at pointers. Give it rows(board).',
    );
    assert.match(
      await messageOf('rows.cu', 'life', 'pitched<<<height, width>>>(rows(board), next, width, height, 4 * width, 0)'),
      /^rows\(board\) is a table of pointers/,
    );
    assert.match(
      await messageOf(
        'misfit.cu',
        'life width=32',
        'set field = board',
        'set newField = next',
        'in_arrays<<<1, dim3(32, 32)>>>()',
      ),
      /^field has 1,600 bytes, and a 32×32 board 1,024/,
    );
  },
};
