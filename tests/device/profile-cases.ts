import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { profileFile } from '../../extension/core/operations/profile';
import { tuneFile } from '../../extension/core/operations/tune';
import { consoleWithInput } from '../../extension/core/programs/consoles';
import type { Report } from '../../extension/core/report/report';
import { describeResult, describeTuning } from '../../extension/core/text/describe';
import { assertOk, edited, lineOf, type Lab } from '../support/lab';
import type { Cases } from './case';

function profile(
  lab: Lab,
  file: string,
  { input, ...options }: { kernel?: string; input?: string; counters?: boolean } = {},
  settings = {},
) {
  return lab.perform(profileFile(file, { ...options, arguments: [], console: consoleWithInput(input) }), settings);
}

/** Each comment of that form, after its line's number. */
function commentsIn(file: string, form: RegExp) {
  return readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((text, at) => (form.test(text) ? `${at + 1} ${form.exec(text)![1]!}` : []));
}

const named = (report: Report, name: string) => report.kernels!.find((kernel) => kernel.name === name)!;
const inOrder = (texts: string[]) => texts.toSorted((a, b) => parseInt(a) - parseInt(b));
const transposes = (lab: Lab) =>
  edited(readFileSync(path.join(lab.distFolder, 'examples/tuning/transpose.cu'), 'utf8'), 'n = 1024', 'n = 512');

export const profileCases: Cases = {
  async 'profiles each line with the requests, sectors and wavefronts that its addresses take'(lab) {
    const file = lab.fixture('profile/accesses.cu');
    const report = await profile(lab, file);
    const counted = report.kernels!.flatMap(({ lines }) =>
      lines!.map((one) => {
        const global = ['G', one.globalRequests, one.globalSectors, one.idealGlobalSectors];
        const shared = ['S', one.sharedRequests, one.sharedWavefronts, one.idealSharedWavefronts];
        return [one.line, ...[global, shared].flatMap((counts) => (counts[1] ? counts : []))].join(' ');
      }),
    );
    assert.deepEqual(inOrder(counted), commentsIn(file, /\/\/ ([GS] \d.*)/));
    const { atomics, queuedAtomics } = named(report, 'staged').lines!.at(-1)!;
    assert.deepEqual([atomics, queuedAtomics, named(report, 'staged').profile!.mostAtomicsOnOneAddress], [64, 30, 32]);
    assert.deepEqual(
      named(report, 'branches').lines!.map(({ activeLanes }) => activeLanes),
      [8, 16, 20],
    );
  },

  async 'profiles count a __device__ variable wherever the loader puts it'(lab) {
    const file = lab.fixture('profile/accesses.cu');
    for (let run = 0; run < 10; run++)
      assert.equal(named(await profile(lab, file, { kernel: 'plain' }), 'plain').profile!.bytes, 1544);
  },

  async 'profiles give a tree in a flat array a cure that needs no rows'(lab) {
    const source = `// glider: tree<<<8, 512>>>(zeros(8))
      __global__ void tree(float* out) {
        __shared__ float sums[1024];
        sums[threadIdx.x] = sums[threadIdx.x + 512] = 1;
        for (int step = 1; step < 1024; step *= 2) {
          __syncthreads();
          if (const int at = 2 * step * (threadIdx.x + 1) - 1; at < 1024) sums[at] += sums[at - step];
        }
        if (threadIdx.x == 0) out[blockIdx.x] = sums[1023];
      }`;
    const { diagnostics } = await profile(lab, lab.write('tree.cu', source));
    assert.match(diagnostics.find(({ code }) => code === 'bank-conflict')!.message, /use i \+ i \/ 32/);
  },

  async 'profiles give advice where the waste is costly, and none elsewhere'(lab) {
    const file = lab.fixture('profile/advice.cu');
    const report = await profile(lab, file);
    assertOk(report);
    const advice = report.diagnostics.filter(({ severity }) => severity === 'info');
    assert.deepEqual(
      inOrder(advice.map(({ line, code }) => `${line!} ${code}`)),
      commentsIn(file, /; +\/\/ ([a-z-]+)$/),
    );
    const work = (name: string) => named(report, name).profile!.work!;
    assert.ok(work('atomics') > work('modulo') && work('modulo') > work('halves') && work('evenodd') > work('bywarp'));
  },

  async 'profiles give the rates that a directive leaves unsaid, and a roofline with the earlier versions'(lab) {
    const version = (index: string, options = '') =>
      lab.write(
        'saxpy.cu',
        `// glider: saxpy<<<256, 256>>>(random(65536), random(65536)) ${options}
        __global__ void saxpy(const float* x, float* y) {
          int i = ${index};
          y[i] += 3 * x[i];
        }`,
      );
    await profile(lab, version('threadIdx.x * 256 + blockIdx.x'));
    await profile(lab, version('(threadIdx.x * 2 + blockIdx.x % 2) + blockIdx.x / 2 * 512'));
    const { rates, roofline, time } = named(await profile(lab, version('blockIdx.x * 256 + threadIdx.x')), 'saxpy');
    const each = (perSecond: number) => Math.round((perSecond * time!.medianNs) / 1e9 / 65536);
    assert.deepEqual([each(rates!.bytesPerSecond!), each(rates!.flopsPerSecond!)], [12, 2]);
    assert.deepEqual(rates!.counted, ['bytes', 'flops']);
    assert.deepEqual(
      roofline!.versions.map(({ intensity }) => Math.round(2 / intensity)),
      [96, 24, 12],
    );
    const isEmulated = time!.method === 'emulated';
    assert.ok(roofline!.versions.every(({ flopsPerSecond }) => (flopsPerSecond === undefined) === isEmulated));
    assert.equal(roofline!.peaks?.arithmetic, time!.method === 'cupti' ? 'FP32' : undefined);
    const given = named(await profile(lab, version('blockIdx.x * 256 + threadIdx.x', 'bytes=1')), 'saxpy');
    assert.deepEqual([given.rates!.counted, given.roofline!.versions.length], [['flops'], 3]);
  },

  async 'profiles a transpose through both of its cures, and says which conflict has gone'(lab) {
    const text = transposes(lab);
    const first = await profile(lab, lab.write('transpose.cu', text));
    const [stores, conflict] = first.diagnostics;
    assert.deepEqual(
      [stores!.code, stores!.line, conflict!.code, conflict!.line],
      ['uncoalesced', lineOf(text, 'out[x * n'), 'bank-conflict', lineOf(text, '= tile[x]')],
    );
    assert.match(stores!.message, /^32 sectors a request; 4 would do\. Neighbouring threads write `out` 2 KiB apart/);
    const [request] = named(first, 'naive').lines![0]!.requests!;
    assert.deepEqual(request, {
      space: 'global',
      use: 'store',
      name: 'out',
      bytes: 4,
      offsets: Array.from({ length: 32 }, (_, lane) => 2048 * lane),
    });

    const padded = named(
      await profile(lab, lab.write('transpose.cu', edited(text, 'PAD 0', 'PAD 1')), { kernel: 'tiled' }),
      'tiled',
    );
    assert.deepEqual(padded.profile!.comparison, { verdict: 'less', gone: ['bank-conflict'], added: [] });
    assert.ok(describeResult(padded).includes('bank conflicts gone'));
    assert.ok(padded.profile!.work! < named(first, 'naive').profile!.work!);
  },

  async 'profiles a large grid from a sample, counts its operations, and names what limits it'(lab) {
    const n = lab.device === 'gpu' ? 2 ** 28 : 2 ** 24;
    const file = lab.write(
      'large.cu',
      `// glider: let n = ${n}
      // glider: axpy<<<n / 256, 256>>>(random(n), zeros(n))
      __global__ void axpy(const float* x, float* y) { int i = blockIdx.x * 256 + threadIdx.x; y[i] = 2.5f * x[i] + 1; }
      // glider: spin<<<1024, 256>>>(zeros(1024 * 256), 300)
      __global__ void spin(float* y, int turns) { float v = threadIdx.x; while (turns--) v = v * 0.5f + 1; y[blockIdx.x * 256 + threadIdx.x] = v; }
      // glider: alone<<<1, 1>>>(random(200000), zeros(1), 200000)
      __global__ void alone(const float* x, float* y, int count) { float v = 0; while (count--) v += x[count]; *y = v; }
      // glider: tiny<<<1, 32>>>(zeros(32))
      __global__ void tiny(float* y) { y[threadIdx.x] = 1; }`,
    );
    const report = await profile(lab, file);
    const { lines, profile: large } = named(report, 'axpy');
    assert.equal(large!.countedBy, lab.device === 'gpu' ? 'probes' : 'emulator');
    assert.ok(large!.isSampled && large!.countedBlocks < large!.blocks);
    assert.deepEqual([lines![0]!.globalSectors, large!.bytes, large!.flops], [n / 4, 8 * n, 2 * n]);
    assert.deepEqual(
      ['axpy', 'spin', 'alone', 'tiny'].map((name) => named(report, name).profile!.limit),
      ['memory traffic', 'arithmetic', 'too little parallel work', 'launch overhead'],
    );
  },

  async "profiles a program's kernels over all their launches, with the input that it was given"(lab) {
    const text = `#include <cstdio>
      template <int Stride> __global__ void copy(float* out, const float* in) {
        out[threadIdx.x] = in[Stride * threadIdx.x];
      }
      int main() {
        int turns = 0; float *a, *b;
        if (scanf("%d", &turns) != 1) return 1;
        cudaMalloc(&a, 1 << 16); cudaMalloc(&b, 1 << 16); cudaMemset(a, 0, 1 << 16);
        for (int turn = 0; turn < turns; turn++) copy<16><<<1, 64>>>(b, a);
        copy<1><<<1, 64>>>(b, a);
        cudaDeviceSynchronize();
        puts("done");
      }`;
    const report = await profile(lab, lab.write('program.cu', text), { input: '3\n' });
    assertOk(report);
    const sectors = ['copy<16>', 'copy<1>'].map((name) => named(report, name).lines![0]!.globalSectors);
    assert.deepEqual(
      [sectors, report.program!.stdout, named(report, 'copy<16>').launches],
      [[3 * 72, 16], 'done\n', 3],
    );
    assert.deepEqual(
      report.diagnostics.map(({ code, line }) => [code, line]),
      [['uncoalesced', 3]],
    );

    const mended = await profile(lab, lab.write('program.cu', edited(text, 'Stride * threadIdx.x', 'threadIdx.x')), {
      input: '3\n',
    });
    assert.deepEqual(named(mended, 'copy<16>').profile!.comparison!.gone, ['uncoalesced']);
  },

  async 'profiles a host function and a Life kernel, and names what it cannot count'(lab) {
    const file = lab.write(
      'mixed.cu',
      `#include <mma.h>
      using namespace nvcuda::wmma;
      __global__ void twice(float* x) { x[blockIdx.x * 64 + threadIdx.x] *= 2; }
      // glider: solve(random(256))
      void solve(float* x) { twice<<<4, 64>>>(x); twice<<<2, 64>>>(x); }
      // glider: product<<<1, 32>>>(random(256), zeros(256))
      __global__ void product(const half* in, float* out) {
        fragment<matrix_a, 16, 16, 16, half, row_major> a; fragment<matrix_b, 16, 16, 16, half, col_major> b;
        fragment<accumulator, 16, 16, 16, float> c;
        fill_fragment(c, 0.f); load_matrix_sync(a, in, 16); load_matrix_sync(b, in, 16);
        mma_sync(c, a, b, c); store_matrix_sync(out, c, 16, mem_row_major);
      }
      // glider: bytes<<<1, 32>>>(random(256), zeros(256))
      __global__ void bytes(const signed char* in, int* out) {
        fragment<matrix_a, 16, 16, 16, signed char, row_major> a;
        load_matrix_sync(a, in, 16);
        out[threadIdx.x] = a.x[0];
      }`,
    );
    const report = await profile(lab, file);
    const { lines, profile: both } = named(report, 'solve');
    assert.deepEqual([both!.launches, lines![0]!.line, lines![0]!.globalRequests], [2, 3, 24]);
    const { uncounted, flops, limit, sectorBytes } = named(report, 'product').profile!;
    assert.deepEqual([uncounted, flops, limit, sectorBytes], [[], 2 * 16 ** 3, 'launch overhead', 32 * 96]);
    const bytes = named(report, 'bytes').profile!;
    assert.deepEqual([bytes.uncounted, bytes.limit], [['the loads and stores of wmma'], undefined]);
    assert.equal(both!.countedBy, lab.device === 'gpu' ? 'probes' : 'emulator');

    const [life] = (await profile(lab, lab.write('life.cu', lab.example))).kernels!;
    assert.deepEqual([life!.life!.verdict, life!.lines!.length, life!.profile!.findings], ['correct', 10, []]);
  },

  async 'a kernel that fails only while it is profiled keeps its time and its verdict'(lab) {
    const file = lab.write(
      'shy.cu',
      `// glider: shy<<<1, 32>>>(zeros(32))
      __global__ void shy(int* out) {
      #ifdef GLIDER_EMU_PROFILE
        __trap();
      #endif
        out[threadIdx.x] = 1;
      }`,
    );
    // Probes take no relocatable code, so on a GPU too it comes to the emulator.
    const report = await profile(lab, file, {}, { compilerFlags: ['-rdc=true'] });
    const { time, output, lines } = report.kernels![0]!;
    assert.deepEqual([report.ok, time!.samples > 0, output!.verdict, lines], [true, true, 'first', undefined]);
    assert.deepEqual(
      report.diagnostics.map(({ severity, code }) => [severity, code]),
      [['warning', 'not-profiled']],
    );
  },

  async 'profiles a program of two files through a reset, with local arrays and a function that is not inlined'(lab) {
    lab.write(
      'parts/fill.cu',
      `__device__ __noinline__ float fetch(const float* from) { return from[threadIdx.x]; }
      __global__ void pick(float* out, int n) {
        __shared__ float tile[32];
        float own[40];
        for (int at = 0; at < n; at++) own[at] = at;
        tile[threadIdx.x] = own[threadIdx.x];
        __syncthreads();
        out[threadIdx.x] = fetch(threadIdx.x < n - 16 ? tile : out);
      }
      void fill(float* out) { pick<<<1, 32>>>(out, 32); }`,
    );
    const file = lab.write(
      'parts/main.cu',
      `void fill(float* out);
      int main() {
        for (int turn = 0; turn < 2; turn++) {
          float* out;
          cudaMalloc(&out, 128), cudaMemset(out, 0, 128), fill(out), cudaDeviceSynchronize(), cudaFree(out);
          if (turn == 0) cudaDeviceReset();
        }
      }`,
    );
    const report = await profile(lab, file);
    assertOk(report);
    const { lines, profile: counts } = named(report, 'pick');
    const at = (line: number) => lines!.find((one) => one.line === line);
    assert.deepEqual([counts!.launches, at(1)!.globalSectors, at(1)!.sharedWavefronts], [2, 4, 2]);
    assert.deepEqual([counts!.countedBy, at(6)!.localSectors], [lab.device === 'gpu' ? 'probes' : 'emulator', 64]);
  },

  async "profiles a thread's own array as local memory only where its lanes pick different elements"(lab) {
    const kernel = (name: string, index: string) => `
      // glider: ${name}<<<1, 32>>>(counting(32), zeros(32))
      __global__ void ${name}(const int* in, float* out) {
        float own[16];
        const int last = 15;
        for (int at = 0; at < 16; at++) own[at] = at * in[0];
        out[threadIdx.x] = own[${index}];
      }`;
    const file = lab.write('own-array.cu', kernel('picked', 'in[threadIdx.x] % 2') + kernel('fixed', 'last'));
    const report = await profile(lab, file);
    const sectorsOf = (name: string) => named(report, name).lines!.flatMap(({ localSectors }) => localSectors ?? []);
    // Two elements for each group of eight lanes.
    assert.deepEqual([sectorsOf('picked').at(-1), sectorsOf('fixed')], [8, []]);
  },

  async 'profiles add the stalls and hit rates of Nsight Compute, or say why there are none'(lab) {
    const text = transposes(lab).replace('n = 512', 'n = 2048');
    const report = await profile(lab, lab.write('stalls.cu', text), { kernel: 'naive', counters: true });
    const { counters, lines } = named(report, 'naive');
    assert.ok(report.ok && lines!.length > 0);
    const refusal = report.diagnostics.find(({ code }) => code === 'no-counters');
    if (refusal) {
      assert.match(refusal.message, lab.device === 'gpu' ? /only administrators|is neither in/ : /Only an NVIDIA GPU/);
      return;
    }
    assert.ok(counters!.stalls.some(({ line, share }) => line === lineOf(text, 'out[x * n') && share > 0.2));
    assert.ok(counters!.l2HitRate! > 0 && counters!.samples > 100);
  },

  async 'with no GPU, a save and Tune go by counts and not by the clock'(lab) {
    const text = edited(transposes(lab), '#define PAD 0', '#define PAD 0\n// glider: let PAD = 0, 32, 1');
    const saved = await lab.save('by-counts.cu', text, { counting: 'unasked' });
    const [tuning] = (await lab.perform(tuneFile(lab.write('by-counts.cu', text)))).tunings!;
    assert.deepEqual(
      saved.diagnostics.filter(({ code }) => code === 'bank-conflict'),
      [],
    );
    if (lab.device === 'gpu') {
      assert.deepEqual([named(saved, 'tiled').profile, tuning!.byCounts], [undefined, undefined]);
      return;
    }
    assert.deepEqual(describeResult(named(saved, 'tiled')).slice(0, 2), ['matches naive', '32-way bank conflict']);
    assert.deepEqual(describeTuning(tuning!).slice(0, 2), [
      'best: PAD = 1',
      'less work for a GPU · bank conflicts gone',
    ]);
  },
};
