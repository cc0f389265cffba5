import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeText } from '../../extension/core/base/files';
import { splitWords } from '../../extension/core/base/shell-words';
import { livesOf } from '../../extension/core/life/model/directive';
import { dialects } from '../../extension/core/operations/catalogue';
import { textOf } from '../../extension/core/source/content';
import { parseDirectives } from '../../extension/core/source/directives';
import { applyEdits } from '../../extension/core/source/edits';
import { scopeOf } from '../../extension/core/source/lets';
import { outline } from '../../extension/core/source/outline';

function directivesIn(text: string) {
  const directives = parseDirectives([outline('/a.cu', text)], dialects);
  return { ...directives, lives: livesOf(directives) };
}

function valueOf(expression: string) {
  const { launches, mistakes } = directivesIn(
    `// glider: let n = 10\n// glider: let v = ${expression}\n// glider: k<<<1, 1>>>()`,
  );
  if (mistakes[0]) throw mistakes[0];
  return scopeOf(launches[0]!.lets, () => undefined)('v');
}

describe('the outline of a file', () => {
  test('finds kernels however they are declared', () => {
    const { kernels, main } = outline(
      '/a.cu',
      `__global__ void declared(int);
       /* __global__ void commented() {} */ const char* s = "__global__ void quoted() {}";
       namespace a { namespace b::c { void __global__ nested(const float* __restrict__ in, int n = 3) { if (n) {} } } }
       extern "C" { static __global__ void __launch_bounds__(256, 2, 1) bounded(void) {} }
       struct __align__(8) Pair { int main() { return 0; } };
       template <class T, int N = (2 > 1)>
       __global__ void generic(Map<T, int> map, T tile[N]) {}
       #if 0
       __global__ void disabled() {}
       #endif
       int main() {}`,
    );
    expect(
      kernels.map(({ name, firstLine, parameters }) => [name, firstLine, parameters.map((one) => one.name)]),
    ).toEqual([
      ['a::b::c::nested', 3, ['in', 'n']],
      ['bounded', 4, []],
      ['generic', 6, ['map', 'tile']],
    ]);
    expect(main?.line).toBe(11);
  });

  test('still finds the next kernel after a brace that is not closed', () => {
    const { kernels } = outline('/a.cu', '__global__ void a() { if (1) {\n}\n__global__ void b() {}');
    expect(kernels.map(({ name }) => name)).toEqual(['a', 'b']);
  });

  test('and its directives can be read from any text at all', () => {
    const pieces =
      '__global__ void k ( ) { } < > <<< >>> ; , " \' /* */ template namespace = life let 1 x \n #if'.split(' ');
    const piece = fc.constantFrom(...pieces, '\n// glider: ');
    const property = fc.property(fc.array(piece, { maxLength: 40 }), (words) => {
      for (const mistake of directivesIn(words.join(' ')).mistakes) expect(mistake.place?.line).toBeGreaterThan(0);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});

describe('directives', () => {
  test.for([
    ['1 << 24', 16777216n],
    ['2 + 3 * 4 - 6 / 4', 13n],
    ['-7 / 2', -3n],
    ['7 / 2.0f', 3.5],
    ["0x10 + 0b11 + 010 + 1'000ull", 1027n],
    ['ceil_div(n, 4) + min(n, 2) * max(1, 3)', 9n],
    ['n >= 10 && n != 11 ? n >> 1 : 1 / 0', 5n],
    ["~n & 15 | 'A'", 69n],
    ['1 << 40', 2n ** 40n],
  ] as const)('work out %s as C does', ([expression, value]) => {
    expect(valueOf(expression)).toBe(value);
  });

  test.for([
    ['n / (n - 10)', 'divides by zero'],
    ['1.5 << 2', 'needs whole numbers'],
    ['1 << 1000', 'shifts by 1000'],
    ['m + 1', 'm has no value'],
    ['v + 1', 'v has no value'],
    ['tan(n)', '"tan" is not one of'],
    ['sqrt(-1)', 'is not a number'],
    ['sqrt(1, 2)', 'takes one number'],
    ['n +', 'ends where a number or a name should follow'],
  ])('refuse %s', ([expression, message]) => {
    expect(() => valueOf(expression!)).toThrow(message);
  });

  test.for([
    ['life edges=klein', 'klein', 'edges is torus, dead or frozen'],
    ['life rule=B9/S23', 'B9/S23', 'is not a rule'],
    ['life edge=torus', 'edge', 'is not an option of life'],
    ['k<<<1, 2>>>(a b)', 'b', 'Expected "," or ")"'],
    ['k<<<1>>>()', 'k<<<1>>>()', 'A launch takes'],
    ['time this', 'time this', 'A directive is'],
  ])('mark the mistake in "%s"', ([text, marked, message]) => {
    const line = `  // glider: ${text!}`;
    const [mistake] = directivesIn(line).mistakes;
    expect(mistake?.message).toContain(message);
    expect(line.slice(mistake!.place!.column! - 1, mistake!.place!.endColumn! - 1)).toBe(marked);
  });

  test('give a life directive the launches of its own comment only', () => {
    const { lives, launches } = directivesIn(
      '// glider: life\r\n// why\r\n// glider: a<<<1, 1>>>()\r\n//glider:life<4><<<1, 1>>>();\r\n\r\n// glider: c<<<1, 1>>>()',
    );
    expect([lives[0]!.launches, launches].map((list) => list.map(({ kernel }) => kernel))).toEqual([
      ['a', 'life'],
      ['c'],
    ]);
  });
});

test('text is read as UTF-8, or as its byte order mark says', () => {
  const encodings = [
    Buffer.from('\ufeffné'),
    Buffer.from('\ufeffné', 'utf16le'),
    Buffer.from('\ufeffné', 'utf16le').swap16(),
    Buffer.from('né', 'latin1'),
  ];
  expect(encodings.map(decodeText)).toEqual(['né', 'né', 'né', 'n\ufffd']);
});

test('an edit changes no byte outside it, whatever the encoding', () => {
  const noise = fc.uint8Array({ min: 32 }).map((bytes) => Buffer.from(bytes));
  const property = fc.property(noise, noise, (before, after) => {
    const [head, tail] = [Buffer.concat([Buffer.from('a\r'), before]), after];
    const column = textOf(head).length - 1;
    const edit = { file: '', line: 2, column, endColumn: column + 2, replacement: 'ß' };
    const edited = applyEdits(Buffer.concat([head, Buffer.from('16'), tail]), [edit]);
    expect(edited).toEqual(Buffer.concat([head, Buffer.from('ß'), tail]));
  });
  fc.assert(property, { seed: 1 });
});

test('a command is split into words, and nothing in it is expanded', () => {
  expect(splitWords(`srun --comment="a b" '$HOME' c\\ d C:\\bin`)).toEqual([
    'srun',
    '--comment=a b',
    '$HOME',
    'c d',
    'C:\\bin',
  ]);
  expect(() => splitWords('srun "open')).toThrow('never closed');
});

test.for([
  [
    'posix',
    String.raw`cc -DF\(x\)=x -DS=\"a\\n\" "-DT=\"b\\\\c\"" ''`,
    ['cc', '-DF(x)=x', '-DS="a\\n"', '-DT="b\\\\c"', ''],
  ],
  [
    'windows',
    String.raw`nvcc -I\\host\O'Neil\(x86) -DS=\"a\" "-IC:\a b\\"`,
    ['nvcc', "-I\\\\host\\O'Neil\\(x86)", '-DS="a"', '-IC:\\a b\\'],
  ],
] as const)("a build system's command is split as on %s", ([kind, command, words]) => {
  expect(splitWords(command, kind)).toEqual(words);
});
