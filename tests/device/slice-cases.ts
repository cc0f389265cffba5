import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { buildFile } from '../../extension/core/operations/build';
import { runFileKernels } from '../../extension/core/operations/run';
import { assertOk, edited, errorsOf, lineOf } from '../support/lab';
import { needing, type Cases } from './case';
import { entryOf } from './host-cases';

const extension = `#include <Windows.h>
#include <torch/extension.h>
#include "absent/logging.h"
// glider: triple<<<1, 32>>>(counting(32), zeros(32))
__global__ void triple(const half* x, half* y) { y[threadIdx.x] = __float2half(3 * __half2float(x[threadIdx.x])); }
__global__ void typed(at::Half* x) {}
#define BIND(name) torch::Tensor name##_forward(torch::Tensor x) { log_call(#name); Sleep(1); return x; }
BIND(triple)
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &triple_forward); }`;

export const sliceCases: Cases = {
  async 'runs a kernel without the headers that only host code needs, and shows its own mistakes'(lab) {
    const report = await lab.save('extension.cu', extension);
    assertOk(report);
    assert.equal(entryOf(report, 'triple').buffers![0]!.max, 93);
    assert.deepEqual(
      report.diagnostics.map(({ code, line }) => `${code} ${line!}`),
      ['missing-header 3'],
    );

    const typo = edited(
      edited(extension, '#include "absent/logging.h"', ''),
      '(x[threadIdx.x])',
      '(input[threadIdx.x])',
    );
    const [error, ...more] = errorsOf(await lab.save('extension.cu', typo));
    assert.deepEqual([error!.line, error!.message.includes('input'), more], [5, true, []]);
  },

  async "takes PyTorch's headers from the workspace's Python, for a kernel that uses its types"(lab) {
    const home = `${lab.folder}/site/torch`;
    lab.write('site/torch/include/torch/types.h', 'namespace at { struct Scale { float by; }; }');
    const python = lab.write('python-with-torch', `#!/bin/sh\necho ${home}\necho ${home}\n`);
    chmodSync(python, 0o755);
    const source = `#include <torch/types.h>
      // glider: scale<<<1, 32>>>(counting(32), {by=2})
      __global__ void scale(float* x, at::Scale s) { x[threadIdx.x] *= s.by; }`;
    const report = await lab.save('typed.cu', source, {}, { pythonPath: python });
    assertOk(report);
    assert.equal(entryOf(report, 'scale').buffers![0]!.max, 62);
  },

  async "times a slice at once, and finds host code's mistakes in the whole file"(lab) {
    const source = `// glider: fill<<<1, 8>>>(zeros(8))
      __global__ void fill(int* p) { p[threadIdx.x] = threadIdx.x; }
      __global__ void other(int* p) {}
      int main() { return undeclared; }`;
    const deferred = await lab.save('host-mistake.cu', source, { defersWhole: true, kernel: 'fill' });
    assertOk(deferred);
    assert.deepEqual(
      [deferred.build!.slice!.isConfirmed, deferred.kernels!.map(({ name }) => name)],
      [false, ['fill']],
    );
    const whole = await lab.save('host-mistake.cu', source);
    assert.deepEqual([errorsOf(whole).map(({ line }) => line), entryOf(whole, 'fill').buffers![0]!.max], [[4], 7]);
  },

  ...needing('nvcc', {
    async 'stops slicing a file whose slice means something else'(lab) {
      // No reading of the file shows what this macro declares, since its header is a system's.
      lab.write(
        'system/traits.h',
        'template <class T> struct Width { enum { value = 1 }; };\n#define WIDE(T) template <> struct Width<T> { enum { value = 4 }; }',
      );
      const source = `// glider: flags -isystem=${lab.folder}/system
        #include <traits.h>
        WIDE(float);
        // glider: width<<<1, 1>>>(zeros(1))
        __global__ void width(int* p) { *p = Width<float>::value; }`;
      const file = lab.write('hidden/meaning.cu', source);
      const settings = { workspaceFolder: `${lab.folder}/hidden` };
      const widthNow = async () =>
        (await lab.perform(runFileKernels(file, { isAsked: true, defersWhole: true }), settings)).kernels![0]!
          .buffers![0]!.max;
      assert.equal(await widthNow(), 1);
      assert.equal((await lab.perform(buildFile(file), settings)).build!.slice, undefined);
      assert.equal(await widthNow(), 4);
    },
  }),

  async 'builds a header that does not stand alone through a file that includes it'(lab) {
    lab.write(
      'project/main.cu',
      `typedef float real;
      void on_cpu(const real* x, real* y) { for (int i = 0; i < 32; i++) y[i] = -x[i]; }
      #include "kernels/all.cuh"
      int main() {}`,
    );
    lab.write('project/kernels/all.cuh', '#include "negate.cuh"');
    const header = `// glider: negate<<<1, 32>>>(random(32), zeros(32)) reference=cpu(on_cpu)
      __global__ void negate(const real* x, real* y) { y[threadIdx.x] = -x[threadIdx.x]; }`;
    const report = await lab.save('project/kernels/negate.cuh', header);
    assertOk(report);
    assert.equal(entryOf(report, 'negate').output!.verdict, 'correct');
    const errors = errorsOf(await lab.save('project/kernels/negate.cuh', edited(header, '-x[', '-z[')));
    assert.deepEqual(
      errors.map(({ line, message }) => [line, message.includes('"z"') || message.includes("'z'")]),
      [[2, true]],
    );
  },

  async 'makes normal numbers, fp8, infinities and typed bytes, and launches cooperatively'(lab) {
    const source = `#include <cooperative_groups.h>
      #include <cuda_fp8.h>
      // glider: copy<<<16, 256>>>(normal(4096, mean=3, std=sqrt(4)), zeros(4096))
      __global__ void copy(const float* x, float* y) { int i = blockIdx.x * 256 + threadIdx.x; y[i] = x[i]; }
      // glider: widen<<<1, 256>>>(counting(256), random(256, min=-9, max=9, type=e5m2), zeros(256), zeros(256))
      __global__ void widen(const __nv_fp8_e4m3* x, const void* z, __nv_fp8_e4m3* again, float* y) {
        again[threadIdx.x] = __nv_fp8_e4m3(float(threadIdx.x));
        y[threadIdx.x] = float(((const __nv_fp8_e5m2*)z)[threadIdx.x]);
      }
      __global__ void least(float* m, float floor = -1.5f * sizeof(short), const float* more = nullptr);
      // glider: least<<<1, 2>>>(constant(3, value=-INFINITY))
      __global__ void least(float* m, float floor, const float* more) { m[threadIdx.x] = more ? 0 : fmaxf(m[threadIdx.x], floor); }
      // glider: mirror<<<4, 32>>>(zeros(4), zeros(4))
      __global__ void mirror(int* a, int* b) {
        auto grid = cooperative_groups::this_grid();
        a[blockIdx.x] = blockIdx.x;
        grid.sync();
        b[blockIdx.x] = a[3 - blockIdx.x];
      }
      // glider: mirror<<<100000, 1024>>>(zeros(4), zeros(4))
      // glider: rows<<<1, 1>>>(random(4))
      __global__ void rows(const float* const* x) {}`;
    const file = lab.write('inputs.cu', source);
    const normal = [...new Float32Array((await lab.launch(file, 'copy'))[0]!)];
    const shareWithin = (deviations: number) => normal.filter((x) => Math.abs(x - 3) < 2 * deviations).length / 4096;
    assert.ok(Math.abs(shareWithin(1) - 0.683) < 0.02 && Math.abs(shareWithin(2) - 0.954) < 0.01);
    const [counted, , again, widened] = await lab.launch(file, 'widen');
    assert.deepEqual(new Uint8Array(counted!), new Uint8Array(again!));
    const values = [...new Float32Array(widened!)];
    assert.deepEqual([Math.min(...values), Math.max(...values)], [-8, 8]);
    assert.deepEqual([...new Float32Array((await lab.launch(file, 'least'))[0]!)], [-3, -3, -Infinity]);
    assert.deepEqual([...new Int32Array((await lab.launch(file, 'mirror'))[1]!)], [3, 2, 1, 0]);

    const [tooMany, pointers] = errorsOf(await lab.save('inputs.cu', source));
    assert.match(tooMany!.message, /all its blocks must run at once/);
    assert.deepEqual(
      [pointers!.line, pointers!.message.includes('Write a host function')],
      [lineOf(source, 'rows<<<'), true],
    );
  },
};
