import { expect, test } from 'vitest';
import { buildFile } from '../../extension/core/operations/build';
import { answerSave, type LastProgramRun } from '../../extension/core/operations/save';
import { draftDirective } from '../../extension/core/source/draft';
import { noOptions, readUnit } from '../../extension/core/source/unit';
import { isOnlyAssigned } from '../../extension/core/source/uses';
import { errorsOf, npy } from '../support/lab';
import { useLab } from '../support/project';

const lab = useLab();
const unitOf = (text: string) => readUnit('/a.cu', noOptions, { contents: new Map([['/a.cu', Buffer.from(text)]]) });

const guessed = (line: string) => `${line} // guessed`;

const floats = new Float32Array(6);
lab.write('doubles.npy', npy('<f8', [3], new Float64Array(3)));
lab.write('big.npy', npy('>f4', [6], floats));
lab.write('fortran.npy', npy('<f4', [2, 3], floats, 'True'));
lab.write('short.npy', npy('<f4', [7], floats));
lab.write('objects.npy', npy('|O', [6], floats));
lab.write('text.npy', '1, 2, 3, 4, 5, 6, 7');

test.for([
  ['(npy("absent.npy"), {})', 'no such file'],
  ['(npy("doubles.npy"), {})', 'holds float64, and the kernel takes float32'],
  ['(npy("big.npy"), {})', 'big-endian'],
  ['(npy("fortran.npy"), {})', 'Fortran order'],
  ['(npy("short.npy"), {})', 'cut short, with 24 of 28 bytes'],
  ['(npy("objects.npy"), {})', 'not plain numbers'],
  ['(npy("text.npy"), {})', 'not a .npy file'],
  ['(npy(4), {})', 'the name of a file in quotes'],
  ['(zeros(1), 3)', 'size is a struct. Give its values in braces, as in {width, height}'],
  ['(zeros(1), {1, 2, 3})', 'size takes 2 values'],
  ['(zeros(1), {depth=1})', 'cannot set size.depth'],
  ['(zeros(1), {1, 300})', '300 does not fit the parameter size.height'],
  ['(zeros(1), {}) speed=2', '"speed" is not an option of a launch'],
  ['(zeros(1), {}) bytes=-1', 'a number from 0 up'],
  ['(zeros(1), {}) outputs=q', 'q is not a buffer that the kernel can write. Use p or none'],
  ['(zeros(1), {}) reference=absent', 'There is no kernel named absent'],
  ['(zeros(1), {}) reference=k<<<1, 1>>>(zeros(2), {})', 'give p different sizes'],
])('k<<<1, 1>>>%s is refused in its comment', async ([rest, message]) => {
  const source = `struct Size { int width; char height; };\n// glider: k<<<1, 1>>>${rest!}\n__global__ void k(float* p, Size size) {}`;
  const [error, ...others] = errorsOf(await lab.perform(buildFile(lab.write('bad.cu', source))));
  expect([error?.line, others]).toEqual([2, []]);
  expect(error!.message).toContain(message);
});

test.for([
  [
    `#define N 100\n__global__ void k(const int* a, int* sum, int n) { atomicAdd(sum, a[threadIdx.x]); }
     int main() { int *a, *sum; size_t bytes = sizeof(int) * N; const int block = 32, grid = (int)ceil(N / (float)block);
       cudaMalloc((void**)&a, bytes); check(cudaMalloc(&sum, sizeof(int))); k<<<grid, block>>>(a, sum, N); }`,
    ['let block = 32', 'let grid = ceil_div(N, block)', 'k<<<grid, block>>>(random(N), zeros(1), N)'],
  ],
  [
    `template <class T> __global__ void k(T* image, int side, float gain) { image[threadIdx.y * side + threadIdx.x] *= gain; }
     void go(double* image, float gain) { int side = 64; dim3 block(16, 8), grid(side / block.x, side / block.y); k<double><<<grid, block>>>(image, side, gain); }`,
    [
      'let n = 1024 // guessed',
      'let side = 64',
      'k<double><<<dim3(side / 16, side / 8), dim3(16, 8)>>>(random(n, n), side, 1) // guessed',
    ],
  ],
  [
    'struct Span { float* data; int length; };\n__global__ void k(Span span) { extern __shared__ float tile[]; }',
    [
      'let n = 1 << 20',
      'let threads = 256',
      'k<<<ceil_div(n, threads), threads, 8192>>>({data=random(n), length=n})',
    ].map(guessed),
  ],
  [
    `#define TILE 32\nconstexpr int kRows = 8;\n__global__ void k(const float* in, float* out, int width) { __shared__ float tile[TILE][TILE + 1];
       const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
       for (int j = 0; j < TILE; j += kRows) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
       __syncthreads(); for (int j = 0; j < TILE; j += kRows) out[(y + j) * width + x] = tile[threadIdx.x][threadIdx.y + j]; }`,
    [
      'let n = 1024',
      'k<<<dim3(ceil_div(n, TILE), ceil_div(n, TILE)), dim3(TILE, kRows)>>>(random(n, n), zeros(n, n), n)',
    ].map(guessed),
  ],
  [
    `__global__ void k(const float* in, float* out) { __shared__ float part[128]; const int t = threadIdx.x;
       part[t] = in[blockIdx.x * blockDim.x + t]; __syncthreads(); out[blockIdx.x * blockDim.x + t] = part[127 - t]; }`,
    ['let n = 1 << 20', 'k<<<ceil_div(n, 128), 128>>>(random(n), zeros(n))'].map(guessed),
  ],
  [
    `__global__ void k(const float* in, float* out, int n, int radius) { const int i = blockIdx.x * blockDim.x + threadIdx.x; float sum = 0;
       for (int j = max(0, i - radius); j <= min(n - 1, i + radius); j++) sum += in[j]; out[i] = sum; }
     // glider: let n = 8
     // glider: other<<<1, n>>>()
     __global__ void other() {}`,
    [
      'let k_n = 1 << 20',
      'let radius = 2',
      'let threads = 256',
      'k<<<ceil_div(k_n, threads), threads>>>(random(k_n), zeros(k_n), k_n, radius)',
    ].map(guessed),
  ],
  ...(
    [
      [
        'for (int i = threadIdx.x; i < hidden; i += blockDim.x) out[blockIdx.x * hidden + i] = in[blockIdx.x * hidden + i];',
        'n',
      ],
      [
        'int r = blockIdx.x * blockDim.x + threadIdx.x; if (r < tokens) out[r] = in[r * hidden + 1];',
        'ceil_div(n, threads)',
      ],
      [
        'int i = blockIdx.x * blockDim.x + threadIdx.x; out[i] = in[i % hidden * tokens + i / hidden];',
        'ceil_div(n * n, threads)',
      ],
    ] as const
  ).map(([body, grid]): [string, string[]] => [
    `__global__ void k(const float* in, float* out, int tokens, int hidden) { ${body} }`,
    ['let n = 1024', 'let threads = 256', `k<<<${grid}, threads>>>(random(n, n), zeros(n, n), n, n)`].map(guessed),
  ]),
] as const)('a drafted directive follows the launch in the file, and runs (%#)', async ([source, lines]) => {
  const unit = await unitOf(source);
  const draft = draftDirective(unit.kernels[0]!, unit);
  expect(draft).toEqual(lines.map((line) => `// glider: ${line}`));
  const report = await lab.save('draft.cu', `${draft.join('\n')}\n${source.replace('check(', '(')}`);
  expect([errorsOf(report), report.kernels![0]!.time?.method]).toEqual([[], 'emulated']);
});

test.for([
  ['p[i[0]] = 1; p[1].x = 2; *p = 3;', true],
  ['p[0] += 1;', false],
  ['if (p[0] == 1) p[0] = 2;', false],
  ['p += 4; p[0] = 1;', false],
  ['float* q = p; p[0] = *q;', false],
  ['\n#define OLD p[0]\np[0] = OLD + 1;', false],
] as const)('a buffer that is used as in %j can go without restoring: %s', async ([body, expected]) => {
  const unit = await unitOf(`__global__ void k(float* p) { ${body} }`);
  expect(isOnlyAssigned('p', unit.kernels[0]!, unit)).toBe(expected);
});

test('a save repeats a program only if it has been run, has no kernel to time, and is quick enough', async () => {
  const source =
    '#include <stdio.h>\n__global__ void k() {}\nint main(int, char** words) { printf("%s%c", words[1], getchar()); }';
  const save = (text: string, program?: LastProgramRun) =>
    lab.perform(answerSave(lab.write('saved.cu', text), { program, mostSeconds: 5, onOutput: () => undefined }));
  const last = { arguments: ['a'], input: 'b' };
  expect((await save(source)).program).toBeUndefined();
  expect((await save(source, last)).program!.stdout).toBe('ab');
  expect((await save(`// glider: k<<<1, 1>>>()\n${source}`, last)).program).toBeUndefined();
  const { program, skipped } = await save(source, { ...last, seconds: 6 });
  expect([program, skipped]).toEqual([undefined, 'too slow for saves (about 6.00 s); press Run']);
});
