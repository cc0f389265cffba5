import assert from 'node:assert/strict';
import { assertOk, errorsOf, npy } from '../support/lab';
import type { Cases } from './case';

export const argumentCases: Cases = {
  async 'passes structs by value, with padding, arrays, vectors and buffers inside'(lab) {
    const source = `
      struct Matrix { char tag; int width; const double* elements; };
      typedef struct { Matrix matrix; float2 scale; short taps[3]; bool on; } Job;
      // glider: read<<<1, 1>>>({{'a', 3, counting(4)}, {0.5, 2}, {7, 8}, true}, Matrix{.width = -9}, dim3(4, 5), zeros(12))
      __global__ void read(Job job, Matrix other, dim3 size, double* out) {
        const double all[] = {(double)job.matrix.tag, (double)job.matrix.width, job.matrix.elements[3], job.scale.x, job.scale.y,
          (double)job.taps[1], (double)job.taps[2], (double)job.on, (double)other.width, (double)!other.elements, (double)size.y, (double)size.z};
        for (int i = 0; i < 12; i++) out[i] = all[i];
      }`;
    const [, out] = await lab.launch(lab.write('structs.cu', source), 'read');
    assert.deepEqual([...new Float64Array(out!)], [97, 3, 3, 0.5, 2, 8, 0, 1, -9, 1, 5, 1]);
  },

  async 'fills and reports each member of a buffer of structs'(lab) {
    const source = `struct Body { float3 at; char kind; double mass; };
      typedef float4 Four;
      using Step = Four;
      #if 0
      typedef float2 Real;
      #else
      typedef float Real;
      #endif
      // glider: move<<<1, 100>>>(random(100, min=2, max=5), counting(100), 10)
      template <class T> __device__ void add(T& to, T step) { to += step; }
      __global__ void move(Body* bodies, Step* steps, Real more) { add(bodies[threadIdx.x].at.y, steps[threadIdx.x].w + more); }`;
    const report = await lab.save('bodies.cu', source, { withPictures: true });
    assertOk(report);
    const [only, ...others] = report.kernels![0]!.buffers!;
    assert.deepEqual([only!.name, only!.type, others], ['bodies.at.y', 'float32', []]);
    assert.ok(only!.min >= 12 && only!.min < 16 && only!.max > 110 && only!.max <= 114);
    const [bodies] = await lab.launch(lab.write('bodies.cu', source), 'move');
    const kinds = new Int8Array(bodies!).filter((_, at) => at % 24 === 12);
    assert.deepEqual([...new Set(kinds)].sort(), [2, 3, 4, 5]);
  },

  async 'gives a buffer just the values that are listed'(lab) {
    const source = (table: string) => `#define LAST 7
      // glider: copy<<<1, 4>>>(${table}, zeros(4))
      __global__ void copy(const short* table, int* out) { out[threadIdx.x] = table[threadIdx.x]; }`;
    const [, out] = await lab.launch(lab.write('listed.cu', source('values(-1, 0, 2 * 3, LAST)')), 'copy');
    assert.deepEqual([...new Int32Array(out!)], [-1, 0, 6, 7]);
    const [error] = errorsOf(await lab.save('too-wide.cu', source('values(1, 2, 3, 40000)')));
    assert.match(error!.message, /^40000 does not fit this buffer's elements/);
  },

  async 'fills and reads halves and bfloat16s'(lab) {
    const source = `#include <cuda_fp16.h>\n#include <cuda_bf16.h>
      // glider: keep<<<1, 1>>>(constant(1, value=-1.5), counting(3), 0.1, zeros(2), zeros(1))
      __global__ void keep(const __half* a, const __nv_bfloat16* b, __half c, __half* halves, __nv_bfloat16* brain) {
        halves[0] = a[0], halves[1] = c, brain[0] = b[2];
      }`;
    const { kernels } = await lab.save('halves.cu', source, { withPictures: true });
    assert.deepEqual(
      kernels![0]!.buffers!.map(({ type, values }) => [type, values!.rows]),
      [
        ['float16', [['-1.5', '0.09998']]],
        ['bfloat16', [['2']]],
      ],
    );
    const [, , halves] = await lab.launch(lab.write('halves.cu', source), 'keep');
    assert.deepEqual([...new Uint16Array(halves!)], [0xbe00, 0x2e66]);
  },

  async 'reads a buffer from a .npy file, and maps an output that has a shape'(lab) {
    lab.write(
      'data/table.npy',
      npy(
        '<f4',
        [300, 2],
        Float32Array.from({ length: 600 }, (_, at) => at),
      ),
    );
    const source = `// glider: twice<<<300, 2>>>(npy("data/table.npy"))
      __global__ void twice(float* table) { table[blockIdx.x * 2 + threadIdx.x] *= 2; }`;
    const report = await lab.save('npy.cu', source, { withPictures: true });
    assertOk(report);
    const { shape, min, max, mean, values, map } = report.kernels![0]!.buffers![0]!;
    assert.deepEqual([shape, min, max, mean, values!.rows[1]], [[300, 2], 0, 1198, 599, ['4', '6']]);
    const levels = Buffer.from(map!.levels, 'base64');
    assert.deepEqual([map!.width, map!.height, levels[0], levels.at(-1)], [2, 128, 0, 254]);
  },

  async 'gives a macro or a constant the value of its let, in a header too'(lab) {
    lab.write('macros/tile.h', '#define TILE 4 // a side\n');
    const source = `#include "tile.h"
      namespace n { constexpr int kRows = 1; }
      // glider: let TILE = 8, 4
      // glider: let kRows = TILE * 2
      // glider: let FAST = 1
      // glider: sizes<<<1, 1>>>(zeros(3))
      __global__ void sizes(int* out) {
        out[0] = TILE, out[1] = n::kRows;
      #if FAST
        out[2] = 5;
      #endif
      }
      // glider: let TILE = 2
      // glider: sizes<<<1, 1>>>(zeros(3))`;
    const report = await lab.save('macros/a.cu', source, { withPictures: true });
    assertOk(report);
    assert.deepEqual(
      report.kernels!.map(({ directive, buffers }) => [directive, buffers![0]!.values!.rows[0]!.join()]),
      [
        [undefined, '8,16,5'],
        [2, '2,16,5'],
      ],
    );
    assert.deepEqual(
      report.diagnostics.map(({ code, line }) => [code, line]),
      [
        ['overridden', 1],
        ['overridden', 2],
      ],
    );
  },

  async 'holds an output against a reference kernel, within a tolerance'(lab) {
    const source = (options: string, error: string) => `
      // glider: let n = 64
      // glider: plain<<<1, 1>>>(random(n, n), zeros(n, n), n)
      __global__ void plain(const float* in, float* out, int n) { for (int i = 0; i < n * n; i++) out[i] = in[i] + 1; }
      // glider: fast<<<n, n>>>(random(n, n), zeros(n, n), n)
      // glider: ${options}
      __global__ void fast(const float* in, float* out, int n) {
        const int i = blockIdx.x * n + threadIdx.x;
        out[i] = (in[i] + 1) * (i == 130 ? ${error} : 1.0f);
      }`;
    const verdictOf = async (options: string, error: string) => {
      const report = await lab.save('reference.cu', source(options, error), { kernel: 'fast' });
      return [
        report.kernels!.find(({ name }) => name === 'fast')!.output?.verdict,
        errorsOf(report)[0]?.message,
      ] as const;
    };
    assert.deepEqual(await verdictOf('reference=plain', '1.00001f'), ['correct', undefined]);
    const [verdict, message] = await verdictOf('reference=plain', '1.01f');
    assert.equal(verdict, 'wrong');
    assert.match(
      message!,
      /^fast does not match plain: out\[2\]\[2\] is [\d.]+ and not [\d.]+; 1 of 4,096 values differs/,
    );
    assert.deepEqual(await verdictOf('reference=plain<<<1, 1>>> tolerance=0.02', '1.01f'), ['correct', undefined]);
    assert.equal((await verdictOf('reference=plain tolerance=1e30', '__int_as_float(0x7fc00000)'))[0], 'wrong');
    assert.match(
      (await verdictOf('reference=plain<<<1, 1>>>(nullptr, zeros(n, n), n)', '1.0f'))[1]!,
      /^The reference kernel plain failed/,
    );
  },

  async "gives rates, against a GPU's measured peaks and never an emulator's"(lab) {
    const source = `// glider: let n = ${lab.device === 'gpu' ? '1 << 26' : '1 << 14'}
      // glider: twice<<<n / 256, 256>>>(random(n), zeros(n)) bytes=2 * n * sizeof(float) flops=n
      __global__ void twice(const float* in, float* out) { const int i = blockIdx.x * 256 + threadIdx.x; out[i] = 2 * in[i]; }`;
    const { rates, time, buffers } = (await lab.save('rates.cu', source)).kernels![0]!;
    const { bytesPerSecond, flopsPerSecond, copyShare, computeShare, computePeak } = rates!;
    assert.equal(Math.round((bytesPerSecond! * time!.medianNs) / 1e9), 8 * buffers![0]!.shape[0]!);
    assert.equal(Math.round(bytesPerSecond! / flopsPerSecond!), 8);
    if (lab.device === 'cpu') assert.deepEqual([copyShare, computeShare], [undefined, undefined]);
    else assert.ok(copyShare! > computeShare! && computeShare! > 0 && computePeak === 'FP32');
  },
};
