// The probes in the PTX, as far as they can be tried with no GPU. tests/device/profile-cases.ts runs them.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { recordBytes } from '../../extension/core/backends/probes/layout';
import { complaintIn, countersOf, parseNsight } from '../../extension/core/profile/nsight';
import { kernelsOf } from '../../extension/core/profile/probed-sites';
import { summarise } from '../../extension/core/profile/summary';
import { requestFor } from '../../extension/core/project/project';
import { probeTable } from '../../extension/core/protocol/counts';
import { readSource } from '../../extension/core/subjects/prepare';
import { hasNvcc, useLab } from '../support/project';

const lab = useLab();

async function requestOf(name: string, text: string) {
  const run = lab.run().aside({ compilerFlags: ['-arch=sm_90'] });
  const unit = await readSource(run, lab.write(name, text));
  return { builder: (await run.backend()).cuda!.builder, request: { ...requestFor(run, unit), probeStride: 1 } };
}

async function probed(text: string) {
  const { builder, request } = await requestOf('probed.cu', text);
  const { product } = await builder.buildModule(request, []);
  const table = probeTable.parse(JSON.parse(readFileSync(path.join(product!, '../probes.json'), 'utf8')));
  const sites = table.routines.flatMap((routine) => routine.sites);
  const accesses = sites.flatMap((site) =>
    site.kind === 'code'
      ? []
      : site.kind === 'unknown'
        ? site.name
        : `${site.line} ${site.kind} ${site.use} ${site.bytes}`,
  );
  return { table, sites, accesses, unit: request.unit };
}

describe.skipIf(!hasNvcc)('with nvcc', () => {
  test("each access gets a probe on the user's line, also from a library's function or inline PTX", async () => {
    const { accesses } = await probed(`#include <cuda_pipeline.h>
      __device__ __noinline__ float first(const float* p) { return p[threadIdx.x]; }
      __global__ void all(const float4* in, float* out, cudaTextureObject_t texture, int n) {
        __shared__ float4 tile[32];
        __pipeline_memcpy_async(tile + threadIdx.x, in + threadIdx.x, 16), __pipeline_wait_prior(0);
        float own[64];
        own[n] = __ldg(out + n);
        atomicAdd(out, own[threadIdx.x] + first(n ? &tile[0].x : out) + tex1Dfetch<float>(texture, n));
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @!p st.global.v2.b32 [%1 + -8], {%0, %0}; }" ::"r"(n), "l"(out));
      }`);
    expect(accesses.toSorted()).toEqual([
      ...['2 global load 4', '2 local load 4', '2 shared load 4', '5 global load 16', '5 shared store 16'],
      ...['7 global load 4', '7 local store 4', '8 global atomic 4', '8 local load 4', '9 global store 8'],
      'textures and surfaces',
    ]);
  });

  test("a branch inside a statement counts as the user's if it guards an access, and not inside a sine", async () => {
    const { sites } = await probed(`__global__ void k(float* out, int d) {
        if (threadIdx.x % d == 0) out[threadIdx.x] += 1;
        __syncthreads();
        out[threadIdx.x + 64] = sinf(d + threadIdx.x);
      }`);
    const ownRecordsOn = (line: number) =>
      new Set(sites.flatMap((site) => (site.kind === 'code' && site.line === line ? site.ownRecord : []))).size;
    expect(sites.filter((site) => site.kind === 'code' && site.line === 4).length).toBeGreaterThan(5);
    // The first has its test and its body.
    expect([2, 4].map(ownRecordsOn)).toEqual([2, 1]);
  });

  test('neighbours in shared memory are one request only where their alignment is known', async () => {
    const { accesses } = await probed(`__global__ void sums(float* out, int n) {
        __shared__ float s[1024];
        const int t = threadIdx.x;
        s[4 * t] = t, s[4 * t + 1] = n, s[4 * t + 2] = 1, s[4 * t + 3] = 2;
        __syncthreads();
        float sum = s[2 * t] + s[2 * t + 1];
        __syncthreads();
        sum += s[3 * t + n] + s[3 * t + n + 1];
        *out = sum;
      }`);
    expect(accesses).toEqual([
      '4 shared store 16',
      '6 shared load 8',
      '8 shared load 4',
      '8 shared load 4',
      '9 global store 4',
    ]);
  });

  test('records become counts by line, with the name of the buffer and the lanes of the worst request', async () => {
    const { table, sites, unit } = await probed(
      '__global__ void spread(int n, float* out) {\nout[n * threadIdx.x] = n;\n}',
    );
    const records = Buffer.alloc(table.records * recordBytes);
    const fill = (record: number, values: (number | bigint)[]) => {
      for (const [at, value] of values.entries())
        records.writeBigUInt64LE(BigInt(value), record * recordBytes + 8 * at);
    };
    fill(table.routines[0]!.launchRecord!, [1, 1, 1, 1, 32]);
    const lanes = Array.from({ length: 32 }, (_, lane) => (lane < 31 ? (7n << 32n) + BigInt(4096 * lane) : 6n << 32n));
    fill(sites.find(({ kind }) => kind === 'global')!.record, [1, 31, 0, 0, 31, 4, 31, 31, 124, 0, 0, 7, ...lanes]);
    const { lines, profile } = summarise(await kernelsOf({ table, records: [records, records] }, unit));
    expect(lines).toMatchObject([{ line: 2, globalRequests: 2, globalSectors: 62, idealGlobalSectors: 8 }]);
    expect(lines[0]!.requests![0]!.offsets.slice(-2)).toEqual([30 * 4096, null]);
    expect([profile.countedBy, profile.launches]).toEqual(['probes', 2]);
    expect(profile.findings[0]!.advice).toMatch(/^Neighbouring threads write `out` 4 KiB apart/);
  });

  test('a program of two files gets the probed code of both, and still runs its host code', async () => {
    lab.write(
      'two/fill.cu',
      '__global__ void fill_all(int* out) { *out = 1; }\nvoid fill() { fill_all<<<1, 1>>>(0); }',
    );
    const { builder, request } = await requestOf(
      'two/main.cu',
      `#include <cstdio>
      void fill();
      namespace { __global__ void own(int* out) { *out = 2; } }
      int main(int count, char**) { if (count > 1) fill(), own<<<1, 1>>>(0); cudaDeviceReset(); puts("ran"); }`,
    );
    const { product, diagnostics } = await builder.buildProgram(request, []);
    expect(diagnostics).toEqual([]);
    expect(execFileSync(product!, { encoding: 'utf8' })).toBe('ran\n');
    const tables = readFileSync(product!, 'latin1').match(/\{"records":\d+,"routines":\[\{"symbol":"\w+/g)!;
    expect(tables.map((table) => /own|fill_all/.exec(table)![0]).sort()).toEqual(['fill_all', 'own']);
  });
});

test("Nsight Compute's samples go to the user's lines, once each", async () => {
  const unit = await readSource(lab.run(), lab.write('sampled.cu', '__global__ void k() {}'));
  const csv = (rows: string[][]) => rows.map((row) => `"${row.join('","')}"\n`).join('');
  const heading = ['Line No', 'Source', 'Address', 'Source', 'stall_long_sb', 'stall_wait', 'stall_wait (Not Issued)'];
  const source = csv([
    ...[['File Path', unit.file], ['Function Name', 'k()'], heading],
    ['3', 'puts("a","b");', '-', '-', '1,000', '0', '0'],
    ['', '', '0x10', 'LDG', '1,000', '0', '0'],
    ['', '', '0x10', 'LDG', '1,000', '0', '0'],
    ['4', '', '-', '-', '0', '500', '400'],
    ['', '', '0x20', 'FADD', '0', '500', '400'],
    ...[['File Path', '/toolkit/atomics.hpp'], ['Function Name', 'k()'], heading],
    ['90', '', '-', '-', '0', '2,500', '0'],
    ['', '', '0x30', 'RED', '0', '2,500', '0'],
  ]);
  const raw = csv([
    ['Kernel Name', 'l1tex__t_sector_hit_rate.pct', 'lts__t_sector_hit_rate.pct'],
    ['', '%', '%'],
    ['k()', '12.5', 'n/a'],
  ]);
  expect(countersOf(parseNsight(raw, source, unit))).toEqual({
    ...{ l1HitRate: 0.125, samples: 4000 },
    stalls: [
      { file: unit.file, line: 4, share: 0.75, reason: 'wait' },
      { file: unit.file, line: 3, share: 0.25, reason: 'long_sb' },
    ],
  });
});

test('quotes the complaint of Nsight Compute, and not its note about the caches', () => {
  const note = '==WARNING== Note: Running with uncontrolled GPU caches.\n';
  expect(complaintIn(`${note}==ERROR== A resource was unavailable.\n==ERROR== It failed.\n`)).toBe(
    'A resource was unavailable.',
  );
  const failed = 'The application returned an error code (1).';
  expect(complaintIn(`${note}Out of memory.\n==ERROR== ${failed}\n`)).toBe(`${failed} Out of memory.`);
  expect(complaintIn(`${note}==WARNING== No kernels were profiled.\n`)).toBe('No kernels were profiled.');
});
