// Compilers' messages that have a known cause, and what to do about each.
import { lacksFeature } from './architectures';
import type { CompilerMessage } from './messages';
import { msvcAdvice } from './msvc';

/** Functions that CUDA removed, with the ones that took their place and their arguments. */
const renamed: Record<string, string | undefined> = {
  cudaThreadSynchronize: 'cudaDeviceSynchronize',
  cudaThreadExit: 'cudaDeviceReset',
  cudaThreadSetLimit: 'cudaDeviceSetLimit',
  cudaThreadGetLimit: 'cudaDeviceGetLimit',
  cudaThreadSetCacheConfig: 'cudaDeviceSetCacheConfig',
  cudaThreadGetCacheConfig: 'cudaDeviceGetCacheConfig',
};

const machineProblems: [RegExp, string][] = [
  [
    /unsupported Microsoft Visual Studio version/,
    'This toolkit does not accept the installed Visual Studio. Add the Build Tools of a version that it names, which Glider then finds, or install a newer toolkit.',
  ],
  [
    /unsupported (GNU|clang) version/,
    'This toolkit does not accept the C++ compiler. Install an older g++ (Glider finds one named like g++-12) or a newer toolkit.',
  ],
  [
    /exception specification is incompatible .*"(sinpi|cospi)f?"/s,
    'glibc 2.41 and later declare sinpi and cospi, which clashes with the headers of CUDA 12. Install CUDA 13.2 or later.',
  ],
  [
    /exception specification is incompatible .*"rsqrtf?"/s,
    'glibc 2.42 and later declare rsqrt, which clashes with the headers of CUDA before 13.2. Install CUDA 13.2 or later.',
  ],
  [
    /std_function\.h: parameter packs not expanded/,
    'CUDA 11.5 cannot read the headers of GCC 11. Install g++-10, which Glider then finds, or CUDA 11.7 or later.',
  ],
  [/Cannot find compiler 'cl/, msvcAdvice],
  [/Cannot find compiler|preprocess host compiler|gcc: No such file/, 'nvcc needs a C++ compiler. Install g++.'],
];

const codeProblems: [RegExp, string][] = [
  [
    /^undefined (reference to [`']|symbol: )(?!_?main\b)/,
    'If another file defines it, name that file: // glider: sources other.cu. If a library does: // glider: flags -lname',
  ],
  [
    /^texture is not a template|'texture' does not name a type|no template named 'texture'|["']cuda(Bind|Unbind)Texture\w*["']/,
    'CUDA 12 removed texture references. Make a cudaTextureObject_t with cudaCreateTextureObject, and pass it to the kernel.',
  ],
  [
    /convert from "int" to "cudaMemLocation"/,
    'In CUDA 13, cudaMemPrefetchAsync and cudaMemAdvise take a location in place of a device: cudaMemLocation{cudaMemLocationTypeDevice, device}. A prefetch then takes flags, which are 0, before its stream.',
  ],
  [
    /"cudaDeviceProp" has no member "(clockRate|memoryClockRate|computeMode|deviceOverlap|kernelExecTimeoutEnabled)"/,
    'CUDA 13 removed this member. Ask cudaDeviceGetAttribute for it, as with cudaDevAttrClockRate.',
  ],
  [
    /Unsupported gpu architecture|is not defined for option 'gpu-(architecture|code)'/,
    'This toolkit cannot build for that GPU. Remove the -arch or -gencode flag, and Glider builds for yours.',
  ],
  [
    lacksFeature,
    'This needs another GPU than the one it is built for. Guard it with #if __CUDA_ARCH__, or change any -arch flag.',
  ],
  [
    /(identifier "|^')__(shfl(_up|_down|_xor)?|ballot|any|all)["']/,
    'Warp functions now end in _sync and take a mask of lanes first, as in __shfl_down_sync(0xffffffff, value, 1).',
  ],
];

const notUtf8 =
  'This literal is not UTF-8. Plain nvcc refuses it, and on a GPU each such byte becomes "?". Save the file as UTF-8.';

/** For an error on this line of source, which compilers take for a shift. */
export function adviseOnLaunch(line: string, kernels: readonly string[]): string | undefined {
  const name = /(\w+)\s*<<(?!\s*<)/.exec(line)?.[1] ?? '';
  return kernels.includes(name)
    ? `A launch has three angle brackets on each side: ${name}<<<blocks, threads>>>(…).`
    : undefined;
}

/** Nothing, for a message with no known cause. One that is in the user's own `files` is never the machine's fault. */
export function advise(original: CompilerMessage, files: readonly string[] = []): CompilerMessage | undefined {
  const { severity, message, file = '' } = original;
  const adviceIn = (known: [RegExp, string][], text = message): string | undefined =>
    known.find(([form]) => form.test(text))?.[1];
  if (message.startsWith('invalid multibyte character')) return { ...original, message: notUtf8 };
  if (severity !== 'error') return undefined;

  // The compiler blames a line of a toolkit's header, which would send the user the wrong way.
  const cure = files.includes(file) ? undefined : adviceIn(machineProblems, `${file}: ${message}`);
  if (cure !== undefined) {
    const said = /^(?:#error )?(?:-- )?(.*?(?:supported!|$))/m.exec(message)?.[1] ?? message;
    return {
      severity,
      code: 'toolchain',
      message: `The compiler cannot work here: ${said.replace(/(?<![.!])$/, '.')} ${cure}`,
    };
  }
  const old = /^(?:identifier "|'|use of undeclared identifier ')(cudaThread\w+)/.exec(message)?.[1] ?? '';
  const replacement = renamed[old];
  if (replacement !== undefined)
    return { ...original, message: `CUDA 13 removed ${old}. Use ${replacement}.`, replacement };
  const advice = adviceIn(codeProblems);
  return advice === undefined ? undefined : { ...original, message: `${message}\n${advice}` };
}
