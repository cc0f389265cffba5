import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { checkFile } from '../../extension/core/operations/check';
import { runFileKernels } from '../../extension/core/operations/run';
import { tuneFile } from '../../extension/core/operations/tune';
import { describeResult } from '../../extension/core/text/describe';
import type { Report } from '../../extension/core/report/report';
import { assertOk, edited, errorsOf, lineOf, npy, timingMethod } from '../support/lab';
import type { Cases } from './case';
import { check } from './check-cases';

export const entryOf = (report: Report, name: string) => report.kernels!.find((one) => one.name === name)!;

const twoSteps = `__constant__ float factor;
__global__ void scale(const float* x, float* y, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] = factor * x[i]; }
__global__ void shift(const float* x, float* y, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] = x[i] + 1; }
// glider: solve(random(1000), zeros(1000), 1000)
extern "C" void solve(const float* x, float* y, int n, float by = 2) {
  const int threads = 64;
  float* between;
  cudaMalloc(&between, n * sizeof(float));
  cudaMemcpyToSymbol(factor, &by, sizeof by);
  scale<<<(n + threads - 1) / threads, threads>>>(x, between, n);
  shift<<<(n + threads - 1) / threads, threads>>>(between, y, n);
  cudaFree(between);
}
int main() { return 0; }`;

export const hostCases: Cases = {
  async 'times a host function as one, with its parts, and judges its edits'(lab) {
    const first = await lab.save('solve.cu', twoSteps);
    assertOk(first);
    const { time, call, buffers, line, output } = entryOf(first, 'solve');
    assert.deepEqual([time!.method, line, output!.verdict], [timingMethod(lab), 5, 'first']);
    assert.ok(buffers![0]!.min >= 1 && buffers![0]!.max > 2.9 && buffers![0]!.max <= 3);
    const { lanes } = call!.timeline!;
    assert.deepEqual(
      lanes.map(({ name, count }) => `${name} ${count}`),
      ['copies to the device 1', 'scale 1', 'shift 1'],
    );
    const partsNs = lanes.reduce((sum, { busyNs }) => sum + busyNs, 0);
    assert.ok(lab.device === 'cpu' || Math.abs(partsNs / time!.medianNs - 1) < 0.05);

    const changed = entryOf(await lab.save('solve.cu', edited(twoSteps, 'x[i] + 1', 'x[i] + 2')), 'solve');
    assert.deepEqual([changed.output!.verdict, changed.comparison !== undefined], ['changed', true]);
  },

  async "tunes a host function's constants, and charts a list of sizes"(lab) {
    const lists =
      '// glider: let threads = 64, 2048\n// glider: let size = 1000, 4000\n// glider: solve(random(size), zeros(size), size) bytes=8 * size';
    const source = twoSteps.replace(/.. glider: solve.*/, lists);
    const { settings, sizes } = (await lab.perform(tuneFile(lab.write('tuned-host.cu', source)))).tunings![0]!;
    assert.deepEqual(settings.map(({ values, outcome }) => `${values.threads!} ${values.size!} ${outcome}`).sort(), [
      '2048 1000 failed',
      '2048 4000 failed',
      '64 1000 timed',
      '64 4000 timed',
    ]);
    assert.deepEqual(
      sizes!.points.map(({ bytes, rate, time }) => [bytes, Math.round((rate * time.medianNs) / 1e9)]),
      [
        [8000, 8000],
        [32000, 32000],
      ],
    );
  },

  async 'loses only its worker to a host function that crashes, exits, throws, hangs or fails a call'(lab) {
    const source = `#include <cstdio>
      #include <cstdlib>
      #include <stdexcept>
      __global__ void one(int* p) { p[threadIdx.x] = threadIdx.x; }
      // glider: crashes(zeros(4))
      void crashes(int* p) { *(volatile int*)8 = 1; }
      // glider: exits(zeros(4))
      void exits(int* p) { printf("no licence\\n"); exit(7); }
      // glider: throws(zeros(4))
      void throws(int* p) { throw std::runtime_error("bad size"); }
      // glider: hangs(zeros(4))
      void hangs(int* p) { while (getenv("PATH")) {} }
      // glider: wide(zeros(4))
      void wide(int* p) { one<<<1, 2048>>>(p); }
      // glider: beyond(zeros(4))
      void beyond(int* p) { one<<<1, 32>>>(p); }
      // glider: sound(zeros(4))
      void sound(int* p) { one<<<1, 4>>>(p); }`;
    const report = await lab.save('lost.cu', source, {}, { timeoutSeconds: 2 });
    const errors = errorsOf(report);
    assert.deepEqual(
      errors.map(({ code }) => code),
      [
        'crash',
        'exit-status',
        'exit-status',
        'timeout',
        lab.device === 'cpu' ? 'invalid-launch' : 'cuda-error',
        'out-of-bounds',
      ],
    );
    assert.match(errors[1]!.message, /exit\(7\).*no licence/);
    assert.match(errors[2]!.message, /bad size/);
    assert.match(errors[3]!.message, /The function did not finish/);
    assert.deepEqual(
      errors.slice(0, 5).map(({ line }) => line),
      [6, 8, 10, 12, 14],
    );
    assert.deepEqual([report.exitStatus, entryOf(report, 'sound').buffers![0]!.max], [1, 3]);
  },

  async "gives a host function buffers in the host's memory, drafts them, and finds its use of the device's"(lab) {
    const textbook = `__global__ void axpy(float a, const float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }
void on_cpu(const float* alpha, const float* x, float* y) { for (int i = 0; i < 64; ++i) y[i] += *alpha * x[i]; }
// glider: launch(values(3, on=host), random(64), random(64, on=host)) reference=cpu(on_cpu)
void launch(const float* alpha, const float* x, float* y) {
  float* own;
  cudaMalloc(&own, 256);
  cudaMemcpy(own, y, 256, cudaMemcpyHostToDevice);
  axpy<<<1, 64>>>(*alpha, x, own);
  cudaMemcpy(y, own, 256, cudaMemcpyDeviceToHost);
  cudaFree(own);
}`;
    const report = await lab.save('on-host.cu', textbook);
    assertOk(report);
    const { output, call } = entryOf(report, 'launch');
    assert.deepEqual(
      [output!.verdict, call!.timeline!.lanes.map(({ name, count }) => `${name} ${count}`).sort()],
      ['correct', ['axpy 1', 'copies to the device 1', 'copies to the host 1']],
    );
    assert.deepEqual((await check(lab, lab.write('on-host.cu', textbook))).diagnostics, []);
    const wrong = await lab.save('on-host.cu', edited(textbook, '+= a * x', '+= 2 * x'));
    assert.equal(entryOf(wrong, 'launch').output!.verdict, 'wrong');

    const onDevice = lab.write('on-device.cu', edited(textbook, 'values(3, on=host)', 'values(3)'));
    const [found] = errorsOf(
      await (lab.device === 'cpu' ? check(lab, onDevice) : lab.perform(runFileKernels(onDevice, { isAsked: true }))),
    );
    assert.match(found!.message, /on=host/);
    if (lab.device === 'cpu')
      assert.deepEqual([found!.code, found!.line], ['device-pointer', lineOf(textbook, 'axpy<<<')]);

    const bare = lab.write('undrafted.cu', textbook.replace(/.. glider.*/, ''));
    const [draft] = errorsOf(await lab.perform(runFileKernels(bare, { isAsked: true, kernel: 'launch' })));
    assert.match(draft!.message, /launch\(random\(n, on=host\), random\(n\), zeros\(n, on=host\)\)/);
    const kernel = `${textbook}\n// glider: axpy<<<1, 64>>>(1, random(64, on=host), zeros(64))`;
    assert.match(
      errorsOf(await lab.save('kernel-on-host.cu', kernel))[0]!.message,
      /^A kernel's buffers are on the device/,
    );
  },

  async "names the line of a finding in a host function's other source"(lab) {
    // compute-sanitizer looks for no races in global memory.
    const other = lab.write(
      'parts/count.cu',
      '__global__ void add(int* n) {\n  *n += 1;\n}\nvoid count(int* n) { add<<<1, 2>>>(n); }',
    );
    const source =
      'void count(int*);\n// glider: sources count.cu\n// glider: twice(zeros(1))\nvoid twice(int* n) { count(n); }';
    const checking = checkFile(lab.write('parts/twice.cu', source), {
      arguments: [],
      console: { onOutput: () => undefined },
    });
    const [found] = errorsOf(await lab.perform(checking, { device: { kind: 'cpu' } }));
    assert.deepEqual([found!.file, found!.line], [other, 2]);
    assert.match(found!.message, /Use atomicAdd\./);
  },

  async 'builds a host function with a device lambda, with no flag'(lab) {
    const source = `template <class F> __global__ void each(F f) { f(threadIdx.x); }
// glider: squares(zeros(8))
void squares(int* out) { each<<<1, 8>>>([=] __device__(int at) { out[at] = at * at; }); }`;
    const report = await lab.save('lambda.cu', source);
    assertOk(report);
    assert.equal(entryOf(report, 'squares').buffers![0]!.max, 49);
  },

  async 'gives a host function that remembers its pointers the same ones, or a fresh start'(lab) {
    const source = `#include <cassert>
      __device__ float offset;
      __global__ void add(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] + offset; }
      // glider: set offset = 5
      // glider: cached(random(32), zeros(32), 32) reference=add<<<1, 32>>>(random(32), zeros(32))
      // glider: cached(random(64), zeros(64), 64) reference=add<<<1, 64>>>(random(64), zeros(64))
      void cached(const float* x, float* y, int n) {
        static const float* first = x;
        static float* out = y;
        static int size = n;
        assert(size == n);
        add<<<1, size>>>(first, out);
      }`;
    const report = await lab.save('cached.cu', source);
    assertOk(report);
    const results = report.kernels!.filter(({ call }) => call);
    assert.deepEqual(
      results.map(({ output, buffers }) => [output!.verdict, Math.floor(buffers![0]!.min)]),
      [
        ['correct', 5],
        ['correct', 5],
      ],
    );
  },

  async "checks a host function's kernels"(lab) {
    const source = edited(twoSteps, 'cudaMalloc(&between, n *', 'cudaMalloc(&between, (n - 4) *');
    const report = await check(lab, lab.write('checked-host.cu', source), 'solve');
    const [first] = errorsOf(report);
    assert.deepEqual([report.checked, first?.code, first?.line], [['solve'], 'out-of-bounds', 2]);
  },

  async 'holds kernels and a host function against cuBLAS, and times that beside them'(lab) {
    const lesson = readFileSync(`${lab.distFolder}/examples/tuning/towards_cublas.cu`, 'utf8');
    const report = await lab.save('lesson.cu', edited(lesson, 'let n = 256', 'let n = 64'));
    assertOk(report);
    for (const name of ['naive', 'coalesced', 'tiled', 'multiply']) {
      const entry = entryOf(report, name);
      assert.match(describeResult(entry).join(' · '), /^matches cublas · .* · \S+( of)? its speed/);
      assert.equal(entry.referenceSpeed!.time.method, timingMethod(lab));
    }
  },

  async 'gives a CPU reference wider reals, and keeps its outputs until it changes'(lab) {
    const calls = lab.write('calls.txt', '');
    const source = `#include <cuda_bf16.h>
      #include <chrono>
      #include <cstdio>
      #include <thread>
      void square_all(float* y, const float* x, int n) {
        FILE* log = fopen(${JSON.stringify(calls)}, "a"); fputc('.', log); fclose(log);
        std::this_thread::sleep_for(std::chrono::milliseconds(60));
        for (int i = 0; i < n; i++) y[i] = x[i] * x[i];
      }
      // glider: square<<<1, 256>>>(zeros(256), normal(256), 256) reference=cpu(square_all)
      __global__ void square(__nv_bfloat16* y, const __nv_bfloat16* x, int n) { y[threadIdx.x] = x[threadIdx.x] * x[threadIdx.x]; }`;
    const save = async (text: string) => {
      const { output, referenceSpeed } = entryOf(await lab.save('square.cu', text), 'square');
      assert.equal(referenceSpeed, undefined);
      return [output!.verdict, readFileSync(calls).length] as const;
    };
    const [verdict, count] = await save(source);
    assert.deepEqual([verdict, count > 0], ['correct', true]);
    await lab.restart();
    assert.deepEqual(await save(edited(source, 'x[threadIdx.x] * x', 'x[0] * x')), ['wrong', count]);
    assert.deepEqual(await save(edited(source, 'x[i] * x[i]', 'x[i] + x[i]')), ['wrong', count + 1]);
  },

  async 'takes the expected output from a NumPy file'(lab) {
    lab.write(
      'want.npy',
      npy(
        '<f8',
        [32],
        Float64Array.from({ length: 32 }, (_, i) => i / 3),
      ),
    );
    lab.write('short.npy', npy('<f4', [31], new Float32Array(31)));
    const kernel = (name: string, file: string, divisor: number) =>
      `// glider: ${name}<<<1, 32>>>(counting(32), zeros(32)) reference=npy("${file}")
      __global__ void ${name}(float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] / ${divisor}; }\n`;
    const report = await lab.save(
      'want.cu',
      kernel('third', 'want.npy', 3) + kernel('half', 'want.npy', 2) + kernel('misfit', 'short.npy', 3),
    );
    assert.deepEqual(
      report.kernels!.map(({ output }) => output?.verdict),
      ['correct', 'wrong', undefined],
    );
    assert.match(errorsOf(report)[1]!.message, /short.npy has 31 numbers, and y has 32/);

    lab.write('total.npy', npy('<f4', [1], Float32Array.of(1001)));
    const sum = `// glider: sum<<<1, 1>>>(constant(1000, value=1), zeros(1)) reference=npy("total.npy")
      __global__ void sum(const float* x, float* y) { for (int i = 0; i < 1000; i++) *y += x[i]; }`;
    assert.equal((await lab.save('total-of.cu', sum)).kernels![0]!.output!.reason, 'a long sum differs slightly');
  },

  async 'refuses what it cannot call, and a reference with other parameters, by name'(lab) {
    const source = `#include <vector>
      __global__ void k(const float* x, float* y) {}
      __global__ void unlaunched(const double* x, double* y) {}
      void fewer(float* y) {}
      void doubles(const double* x, double* y) {}
      void swapped(float* y, const float* x) {}
      void counted(float* y, int n) {}
      void scaled(float* y, float by) {}
      void listed(std::vector<float> x) {}
      // glider: k<<<1, 1>>>(random(4), zeros(4)) reference=fewer
      // glider: k<<<1, 1>>>(random(4), zeros(4)) reference=doubles
      // glider: k(random(4), zeros(4))
      // glider: fewer<<<1, 1>>>(zeros(4))
      // glider: doubles(random(4), zeros(4)) reference=unlaunched
      // glider: listed({1})
      // glider: k<<<1, 1>>>(random(4), zeros(4)) reference=cpu(nowhere)
      // glider: k<<<1, 1>>>(random(4), zeros(4)) reference=cpu(swapped)
      // glider: counted(zeros(4), 4) reference=scaled`;
    const errors = errorsOf(await lab.save('refused.cu', source));
    const expected = [
      /other parameters[^]*\nk\(const float\* x, float\* y\)\nfewer\(float\* y\)$/,
      /\nk\(const float\* x, float\* y\)\ndoubles\(const double\* x, double\* y\)$/,
      /k is a kernel. Launch it/,
      /fewer is a host function. Call it with no <<</,
      /unlaunched is a kernel. Give it a launch shape/,
      /cannot make the std::vector<float> x/,
      /no kernel or host function named nowhere/,
      /takes the output y as const/,
      /one takes 4 as a whole number/,
    ];
    assert.equal(errors.length, expected.length);
    for (const [at, form] of expected.entries()) {
      assert.match(errors[at]!.message, form);
      assert.equal(errors[at]!.line, lineOf(source, '// glider') + at);
    }
  },
};
