import { expect, test } from 'vitest';
import { spell, tokenize } from '../../extension/core/source/lexer';
import { sliceOf } from '../../extension/core/source/slice';
import { noOptions, readUnit } from '../../extension/core/source/unit';

async function slice(text: string, wanted = 'k', side: 'device' | 'host' = 'device') {
  const unit = await readUnit('/none/a.cu', noOptions, { contents: new Map([['/none/a.cu', Buffer.from(text)]]) });
  return sliceOf(unit, { side, wanted: tokenize(wanted), isBroad: false });
}

/** Each line that ends in `// out` must go, and all others must stay where they are. */
async function expectSlice(text: string, wanted?: string, side?: 'device' | 'host') {
  const lines = (await slice(text, wanted, side))!.unit.root.source.text.split('\n');
  const code = (line: string) => spell(tokenize(line.replace('// out', '')));
  expect(lines.map(code)).toEqual(text.split('\n').map((line) => (line.endsWith('// out') ? '' : code(line))));
}

test('keeps every overload and specialisation of a name that is reached', () =>
  expectSlice(`template <class T> struct Width { enum { value = 1 }; };
    template <> struct Width<float> { enum { value = 4 }; };
    template <class T> struct Other {}; // out
    template <> struct Other<float> {}; // out
    __device__ int pick(double) { return 1; }
    __device__ int pick(float) { return 2; }
    __device__ int unused() { return 3; } // out
    struct Pair { int a, b; };
    __device__ Pair operator+(Pair a, Pair b) { return a; }
    #define SPECIAL(T) template <> struct Width<T> { enum { value = 8 }; };
    SPECIAL(double)
    static_assert(Width<double>::value == 8, "");
    static_assert(sizeof(Other<int>) == 1, ""); // out
    __global__ void k(int* p) { *p = Width<float>::value + pick(1.f); }`));

test('follows macros, pasted names, enums, aliases and namespaces', () =>
  expectSlice(`#define DEVICE __device__ inline
    #define CALL(name) name##_impl()
    DEVICE int sum_impl() { return 1; }
    DEVICE int max_impl() { return 1; } // out
    enum Mode { kFast, kSlow };
    typedef int (*Callback)(int);
    namespace a { namespace b {
    constexpr int side = 4;
    } }
    namespace other {
    constexpr int side = 5; // out
    }
    namespace ab = a::b;
    __global__ void k(Callback f) { f(CALL(sum) + kSlow + ab::side); }`));

test('leaves out host code, but not the macros inside it', () =>
  expectSlice(`#include <iostream> // out
    #include <torch/extension.h> // out
    #include <cuda_fp16.h> // out
    #include <unknown.h>
    using namespace torch; // out
    int count = 3; // out
    void run(torch::Tensor t) { // out
    #define SIDE 7
    #pragma unroll // out
      for (;;) std::cout << "é"; // out
    } // out
    #define BIND(name) void name##_op(torch::Tensor t) {}
    BIND(k) // out
    BIND(j) // out
    __global__ void k(int count, int run) { count = SIDE + run; }
    PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("run", &run); } // out`));

test("gives a host function its kernels, its variables and what runs at the program's start", () =>
  expectSlice(
    `#include <vector>
    #include <cublas_v2.h> // out
    static int table[4];
    static int fill() { return table[0] = 1; }
    static int filled = fill();
    int idle = 3; // out
    __global__ void used(int n) {}
    __global__ void unused() {} // out
    void solve() { used<<<1, 1>>>(table[0]); }
    int main() { solve(); } // out`,
    'solve',
    'host',
  ));

test('has the same code after an edit to what it leaves out, and no other', async () => {
  const text = '#define A 1\n#define B 2\nint f() { return A; }\nint g() { return B; }';
  const codeOf = async (source: string) => (await slice(source, 'f', 'host'))!.code;
  expect(await codeOf(text.replace('B 2', 'B 3').replace('return B', 'return -B'))).toBe(await codeOf(text));
  expect(await codeOf(text.replace('A 1', 'A 3'))).not.toBe(await codeOf(text));
});

test('leaves a large library whole', async () => {
  const library = Array.from({ length: 15_000 }, (_, at) => `int f${at}() { return 1; }`).join('\n');
  const contents = new Map([
    ['/none/a.cu', Buffer.from('#include <big.h>\nint main() {}\n__global__ void k() {}')],
    ['/library/big.h', Buffer.from(`#include <iostream>\n${library}`)],
  ]);
  const unit = await readUnit('/none/a.cu', { ...noOptions, includeFolders: ['/library'] }, { contents });
  const { unit: sliced, leftOut } = sliceOf(unit, { side: 'device', wanted: [], isBroad: true })!;
  expect([sliced.outlines[0] === unit.outlines[0], sliced.root.main, leftOut]).toEqual([true, undefined, []]);
});

test.for([
  '#if A\nvoid f(int) {\n#else\nvoid f() {\n#endif\n}',
  'void f() {\n#include "body.inc"\n}',
  'int a = __COUNTER__;',
])('does not slice %j', async (text) => {
  expect(await slice(`${text}\n__global__ void k() {}`)).toBeUndefined();
});

test('a header that cannot be cut into statements stays whole, with all that it uses', async () => {
  const header =
    '#define BEGIN(name) static const int name[] = {\n#define END };\nBEGIN(table) kFirst, 2 END\nint broken( {';
  const text = 'constexpr int kFirst = 1;\nconstexpr int kOther = 2;\n#include "table.h"\n__global__ void k() {}';
  const contents = new Map(Object.entries({ '/none/a.cu': Buffer.from(text), '/none/table.h': Buffer.from(header) }));
  const cut = sliceOf(await readUnit('/none/a.cu', noOptions, { contents }), {
    side: 'device',
    wanted: tokenize('k'),
    isBroad: false,
  });
  expect(String(cut!.unit.contents.get('/none/table.h'))).toBe(header);
  expect(cut!.unit.root.source.text).toMatch(/^constexpr int kFirst = 1;\n\s+#include "table.h"/);
});
