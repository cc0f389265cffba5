// Which of the headers from outside a project a slice needs, told by the words that it uses.

export type Side = 'device' | 'host';

const pytorchHeader = /^((torch|ATen|c10|THC|pybind11)\/|Python\.h$)/;
/** Those that end in two colons are namespaces. */
export const pytorchWord = /^((torch|at|c10|py|pybind11)::|(AT|C10|TORCH|THC|PYBIND11)_\w+|gpuAtomic\w+)$/;

export function isPytorchHeader(name: string): boolean {
  return pytorchHeader.test(name);
}

/** Whether it takes a compiler seconds. */
export function isHeavyHeader(name: string): boolean {
  return isPytorchHeader(name) || /^((thrust|cub|opencv2|boost|Eigen)\/|regex$|bits\/stdc)/.test(name);
}

const halves =
  /^(__)?half2?(_raw)?$|half2?(_r[nzud])?$|^__h[a-z]+2?(_\w+)?$|^__half|^h2?(exp|log|r?sqrt|rcp|sin|cos)|FP16/;
const bfloats = /bfloat16|BF16/;

/** Each is needed only by code that has one of its words. */
const libraries: [header: RegExp, words: RegExp][] = [
  [pytorchHeader, pytorchWord],
  [/^cuda_fp16\.h$/, halves],
  [/^cuda_bf16\.h$/, bfloats],
  [/^cuda_fp8\.h$/, /fp8/i],
  [/^cuda_fp[46]\.h$/, /fp[46]|e8m0/i],
  [/^mma\.h$/, /^(nvcuda|wmma)$/],
  [/^cooperative_groups(\.h$|\/)/, /^cooperative_groups$/],
  [/^(thrust|cub)\//, /^(thrust|cub|cuda)::$|^(THRUST|CUB)_/],
  [/^cuda\//, /^cuda$/],
  [/^cuda(Typedefs)?\.h$/, /^(PFN_|CU|cu[A-Z]|cuuint)/],
  [/^cublas/, /^(cublas|CUBLAS|CUDA_[RC]_|cudaDataType|(make_)?cu\w*Complex)/],
  [/^curand/, /^curand/i],
  [/^cufft/, /^cufft|cu\w*Complex/i],
  [/^cu(dnn|sparse|solver)/, /^cu(dnn|sparse|solver)/i],
  [/^(nccl|nvml|nvrtc|nvToolsExt|nvtx3\/)/, /^(nccl|nvml|nvrtc|nvtx)/i],
  [/^opencv2?\//, /^(cv$|CV_)/],
];

const onlyOnHost = new RegExp(
  '^((sys|GL|GLFW|GLUT|OpenGL|glad|SDL\\d?|SFML|X11|boost|gtest|net\\w*|arpa)/.*|' +
    '(windows|conio|direct|io|tchar|process|psapi|unistd|time|pthread|signal|fcntl|getopt|dirent|dlfcn|errno|' +
    'malloc|memory|ctype|locale|stdarg|strings|omp|mpi|SDL\\w*|raylib|n?curses|cuda_(gl_interop|profiler_api))\\.h|' +
    'c(time|ctype|errno|signal|stdarg|locale)|[iofs]{1,2}stream|iomanip|string(_view)?|vector|list|deque|queue|stack|' +
    '(unordered_)?(map|set)|chrono|random|thread|mutex|future|condition_variable|filesystem|regex|memory|' +
    'stdexcept|exception|bitset|locale)$',
  'i',
);
/** What device code takes of these it names with `std::`. */
const standardHeader =
  /^(algorithm|array|functional|limits|numeric|tuple|type_traits|utility|iterator|atomic|bits\/.*)$/;

/** `uses` tells whether the slice has a word of that form. A header that Glider does not know is needed. */
export function needsHeader(name: string, side: Side, uses: (form: RegExp) => boolean): boolean {
  const library = libraries.find(([header]) => header.test(name));
  if (library) return uses(library[1]);
  return side === 'host' || (standardHeader.test(name) ? uses(/^std::$/) : !onlyOnHost.test(name));
}

/** What the headers that were left out would have brought along. nvcc itself brings the last two, and NVRTC does not. */
export function headersInPlaceOf(leftOut: readonly string[], uses: (form: RegExp) => boolean): string[] {
  const [lostLibrary, lostPytorch] = [
    leftOut.some((name) => libraries.some(([header]) => header.test(name))),
    leftOut.some(isPytorchHeader),
  ];
  const candidates: [header: string, isLost: boolean, words: RegExp][] = [
    ['cuda_fp16.h', lostLibrary, halves],
    ['cuda_bf16.h', lostLibrary, bfloats],
    ['cuda_fp8.h', leftOut.some((name) => /^cuda_fp[46]/.test(name)), /^__nv_\w*fp8/],
    ['algorithm', lostPytorch, /^std::$/],
    ['limits', leftOut.length > 0, /^numeric_limits$/],
    ['cstdint', leftOut.length > 0, /^u?int(\d+|ptr)_t$|^U?INT\d+_M(AX|IN)$/],
    ['stdio.h', leftOut.length > 0, /^printf$/],
    ['assert.h', leftOut.length > 0, /^assert$/],
    ['float.h', leftOut.length > 0, /^(FLT|DBL)_/],
    ['limits.h', true, /^U?(CHAR|SHRT|INT|L?LONG)_M(AX|IN)$/],
    ['math.h', true, /^(INFINITY|NAN|M_[A-Z12_]+)$/],
    ['stdlib.h', true, /^u(int|short|long)$/],
  ];
  return candidates.flatMap(([header, isLost, words]) => (isLost && uses(words) ? header : []));
}

const uints = { Uint8: 'unsigned char', Uint16: 'unsigned short', Uint32: 'unsigned' };

/** Short names for plain numbers, which are often all that a kernel takes of a library. */
const numberTypes: [header: RegExp, types: Record<string, string>, namespace?: string][] = [
  [/^opencv2?\//, { uchar: 'unsigned char', schar: 'signed char' }],
  [/^(GL|GLFW|GLUT|OpenGL|glad)\//, { GLubyte: 'unsigned char', GLint: 'int', GLuint: 'unsigned', GLfloat: 'float' }],
  [/^SDL/, uints],
  [/^SFML\//, uints, 'sf'],
];

/** The typedefs that the headers which were left out would have made. */
export function typesInPlaceOf(leftOut: readonly string[], words: ReadonlySet<string>): string[] {
  return numberTypes.flatMap(([header, types, namespace]) =>
    (leftOut.some((name) => header.test(name)) ? Object.entries(types) : [])
      .flatMap(([name, type]) => (words.has(name) ? `typedef ${type} ${name};` : []))
      .map((line) => (namespace === undefined ? line : `namespace ${namespace} { ${line} }`)),
  );
}
