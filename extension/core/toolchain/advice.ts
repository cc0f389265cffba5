// Compilers' messages that have a known cause, and what to do about each.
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

export const refusedCompiler = /unsupported (GNU|clang|Microsoft Visual Studio) version/;

const machineProblems: [RegExp, string][] = [
  [
    refusedCompiler,
    'This toolkit does not accept the C++ compiler. Install an older g++ (Glider finds one named like g++-12) or a newer toolkit.',
  ],
  [
    /exception specification is incompatible .*"(sinpi|cospi)f?"/s,
    'glibc 2.41 and later declare sinpi and cospi, which clashes with the headers of CUDA 12.4 to 12.9. Install CUDA 13 or later.',
  ],
  [/Cannot find compiler 'cl/, msvcAdvice],
  [/Cannot find compiler|preprocess host compiler|gcc: No such file/, 'nvcc needs a C++ compiler. Install g++.'],
];

const codeProblems: [RegExp, string][] = [
  [
    /^undefined reference to [`'](?!main')/,
    'If another file defines it, name that file: // glider: sources other.cu. If a library does: // glider: flags -lname',
  ],
  [
    /^texture is not a template|'texture' does not name a type|no template named 'texture'|["']cuda(Bind|Unbind)Texture\w*["']/,
    'CUDA 12 removed texture references. Make a cudaTextureObject_t with cudaCreateTextureObject, and pass it to the kernel.',
  ],
  [
    /Unsupported gpu architecture|is not defined for option 'gpu-(architecture|code)'/,
    'This toolkit cannot build for that GPU. Remove the -arch or -gencode flag, and Glider builds for yours.',
  ],
  [
    /(identifier "|^')__(shfl(_up|_down|_xor)?|ballot|any|all)["']/,
    'Warp functions now end in _sync and take a mask of lanes first, as in __shfl_down_sync(0xffffffff, value, 1).',
  ],
];

/** For an error on this line of source, which compilers take for a shift. */
export function adviseOnLaunch(line: string, kernels: readonly string[]): string | undefined {
  const name = /(\w+)\s*<<(?!\s*<)/.exec(line)?.[1] ?? '';
  return kernels.includes(name)
    ? `A launch has three angle brackets on each side: ${name}<<<blocks, threads>>>(…).`
    : undefined;
}

/** Nothing, for a message with no known cause. */
export function advise(original: CompilerMessage): CompilerMessage | undefined {
  const { severity, message } = original;
  const adviceIn = (known: [RegExp, string][]): string | undefined => known.find(([form]) => form.test(message))?.[1];
  if (severity !== 'error') return undefined;

  // The compiler blames a line of a toolkit's header, which would send the user the wrong way.
  const cure = adviceIn(machineProblems);
  if (cure !== undefined) {
    const said = /^(?:#error )?(?:-- )?(.*?(?:supported!|$))/m.exec(message)?.[1] ?? message;
    return { severity, code: 'toolchain', message: `The compiler cannot work here: ${said} ${cure}` };
  }
  const old = /^(?:identifier "|'|use of undeclared identifier ')(cudaThread\w+)/.exec(message)?.[1] ?? '';
  const replacement = renamed[old];
  if (replacement !== undefined)
    return { ...original, message: `CUDA 13 removed ${old}. Use ${replacement}.`, replacement };
  const advice = adviceIn(codeProblems);
  return advice === undefined ? undefined : { ...original, message: `${message}\n${advice}` };
}
