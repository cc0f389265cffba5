// The emulator's rewriter by itself. tests/device runs what it writes.
import { expect, test } from 'vitest';
import { Preprocessed } from '../../extension/core/backends/emulator/preprocessed';
import { rewrite } from '../../extension/core/backends/emulator/rewrite';

const marker = '# 1 "/a.cu"\n';

function rewritten(text: string, options = {}) {
  const result = rewrite(new Preprocessed(marker + text), options);
  const code = result.text.slice(marker.length);
  expect(code.split('\n').length, 'its lines').toBe(text.split('\n').length);
  return { ...result, code: code.replace(/\s+/g, ' ').trim() };
}

const squeezed = (text: string) => rewritten(text).code.replaceAll(' ', '');

test.for([
  ['k<<<1, 2>>>(x);', '(glider_emu::configure(1,2),k(x),glider_emu_end_launch());'],
  [
    'ns::k<float, 4><<<n >> 1, dim3(2, 3), 0, s>>>(\nx);',
    '(glider_emu::configure(n>>1,dim3(2,3),0,s),ns::k<float,4>(x),glider_emu_end_launch());',
  ],
  ['table[i]<<<1,\n2>>>();', '(glider_emu::configure(1,2),table[i](),glider_emu_end_launch());'],
  ['puts("k<<<1, 2>>>()"); a << b;', 'puts("k<<<1,2>>>()");a<<b;'],
] as const)('rewrites the launch in %j', ([statement, expected]) => {
  expect(squeezed(`void f() { ${statement} }`)).toBe(`voidf(){${expected}}`);
});

test('a kernel runs its body for the grid, with its bounds, and notes its pointers', () => {
  const { code, kernels } = rewritten('\n__global__ void __launch_bounds__(64) k(int* p, int n) {\n*p = n;\n}');
  expect(kernels).toEqual([{ name: 'k', file: '/a.cu', line: 2 }]);
  expect(code).toMatch(
    /^void k\(int\* p, int n\) \{ .*glider_emu_note_pointer\("k", "p", [^;]*; glider_emu::run_grid\(/,
  );
  expect(code).toMatch(/max_threads\(64\), 0\}, \[=\]\(\) mutable \{ \*p = n; \}\);\}$/);
});

test('a template is wrapped but not listed, and a declaration is neither', () => {
  const { code, kernels } = rewritten('template <class T> __global__ void t(T) {}\n__global__ void d(int);');
  expect([kernels, code.match(/run_grid/g)?.length]).toEqual([[], 1]);
});

test("each shared variable becomes a reference to the block's copy", () => {
  const code = squeezed('__device__ void f() { __shared__ alignas(16) float a[8][2], b; extern __shared__ int d[]; }');
  expect(code).toContain('typedeffloatglider_shared_a[8][2],glider_shared_b;');
  expect(code).toContain('&glider_kept_a=glider_emu::static_shared<glider_shared_a>("a",[]{structA{alignas(16)charc;}');
  expect(code).toContain('&glider_kept_b=glider_emu::static_shared<glider_shared_b>("b",');
  expect(code).toContain('&glider_kept_d=glider_emu::dynamic_shared<glider_shared_d>();');
});

test("clock and assert are the emulator's own only in device code", () => {
  const body = '{ clock(); timer.clock(); __assert_fail(); }';
  expect(rewritten(`__device__ void f() ${body}`).code).toBe(
    'void f() { glider_emu_clock(); timer.clock(); glider_emu_assert(); }',
  );
  expect(rewritten(`void f() ${body}`).code).toBe(`void f() ${body}`);
});

test('a system header is left alone', () => {
  const header = '# 1 "/usr/include/a.h" 3\n__device__ int f();\n';
  expect(rewrite(new Preprocessed(header), {}).text).toBe(header);
});

test('host code can be dropped, and a constexpr function stays', () => {
  const text = 'constexpr int n() { return 4; }\nint main() {\nk<<<1, n()>>>();\n}';
  expect(rewritten(text, { dropsHostCode: true }).code).toBe(
    'constexpr int n() { return 4; } int main() { __builtin_trap(); }',
  );
});

test('a call from a kernel to a host function is an error at its line', () => {
  const { errors } = rewritten('int helper() { return 1; }\n__global__ void k(int* p) {\n*p = helper();\n}');
  expect(errors).toMatchObject([{ severity: 'error', line: 3, message: expect.stringContaining('helper') as string }]);
});

test('a shared variable is a local reference, unless a lambda could copy that', () => {
  expect(squeezed('__device__ void f() { __shared__ int a[8]; a[0] = 1; }')).toContain('auto&a=glider_kept_a;');
  expect(squeezed('__device__ void f() { __shared__ int a[8]; [=] { a[0] = 1; }(); }')).toContain(
    'thread_localauto&a=',
  );
});

test('the members of a shared union with no name become references too', () => {
  const code = squeezed('__device__ void f() { __shared__ union { int i[2]; float x, y; }; }');
  expect(code).toContain('typedefunion{inti[2];floatx,y;}glider_shared_i;');
  expect(code).toContain('auto&y=glider_union_i.y;');
});

test.for([
  ['__device__ void f(volatile int* p) {}', true],
  ['using Word = std::add_volatile_t<int>;', true],
  ['int main() { volatile int* flag; }', true],
  ['int main() { auto f = [] __device__() { volatile int x = 0; }; }', true],
  ['int main() { volatile int x = 0; }', false],
  ['# 1 "glider_table.h"\ntemplate <class T> struct Plain<volatile T>;', false],
  ['__device__ void f() { asm volatile(""); }', false],
] as const)('%s needs lockstep: %s', ([text, expected]) => {
  expect(rewritten(text).isInLockstep).toBe(expected);
});

test("a program's reads of a clock are noted, and its other uses of those names are not", () => {
  const { code } = rewritten(
    'struct T { T() : clock(), at(Clock::now()) {} }; void f() { Timer clock(); t.clock(); x = 2 * std::clock(); }',
    { isProgram: true },
  );
  expect(code.match(/\(glider_emu_read_clock\(\), [\w:]+/g)).toEqual([
    '(glider_emu_read_clock(), Clock::now',
    '(glider_emu_read_clock(), std::clock',
  ]);
});

test.for([
  ['for (int i = 0; i < 8; i++) a[i] = 0;', undefined],
  ['for (int i = 0; i < n; i++) a[i] = 0;', 'true'],
  ['a[n] = 0;', 'true'],
  ['a[threadIdx.x] = 0;', 'false'],
  ['switch (n) { case 1: a[n] = 0; }', undefined],
] as const)(
  "Profile hears of a thread's array under %j, and whether it is surely in memory: %s",
  ([use, isIndexed]) => {
    const { code } = rewritten(`__global__ void k(int n) { float a[8] = {}; ${use} }`, { observer: 'profile' });
    expect(/note_array\(glider_own_a, (\w+)\)/.exec(code)?.[1]).toBe(isIndexed);
  },
);
