// What GCC and Clang are told when they build for the emulator.
import { spell } from '../../source/lexer';
import type { Unit } from '../../source/unit';
import type { HostCompiler } from '../../toolchain/discover';
import { joinValues } from '../../toolchain/nvcc-flags';

export const commonFlags = ['-std=c++17', '-O2', '-fPIC', '-fvisibility=hidden', '-pthread'];

// Line tables name the line of a fault. CUDA code puns types and wraps integers, and nvcc lets it.
export const userCodeFlags = [
  '-g1',
  '-gdwarf-4',
  '-fno-strict-aliasing',
  '-fwrapv',
  '-fno-optimize-sibling-calls',
  '-Wno-narrowing',
  '-ffunction-sections',
  // Where the host's arithmetic parts from a GPU's. native/emulator/runtime/caveats.cpp gets the calls.
  '-fsanitize=shift-exponent,float-cast-overflow',
];

export const debugFlags = ['-O0', '-g2'];

function majorVersionOf({ banner }: HostCompiler): number {
  return Number(/ (\d+)\.\d+\.\d+/.exec(banner)?.[1]);
}

/** Flags that some compilers lack, and do not need. */
export function newerFlags(compiler: HostCompiler): string[] {
  const [family, major] = [compiler.family, majorVersionOf(compiler)];
  return [
    // C++ lets a compiler delete an endless loop that does nothing. The user should hear of it instead.
    ...(major >= (family === 'gcc' ? 10 : 14) ? ['-fno-finite-loops'] : []),
    // nvcc unrolls the short loops that kernels are full of, and GCC does not at -O2.
    ...(family === 'gcc' ? ['-fpeel-loops'] : []),
    // GCC would count columns as the original line is displayed, and it is not compiling that line.
    ...(family === 'gcc' && major >= 11 ? ['-fdiagnostics-column-unit=byte'] : []),
  ];
}

/** Whether its sanitizer tells a volatile access from a plain one. Without that, sound code would seem to race. */
export function tracesVolatile(compiler: HostCompiler): boolean {
  return compiler.family !== 'gcc' || !(majorVersionOf(compiler) < 11);
}

/** Whether lanes must then wait for each other at every access. Some Clangs lose `volatile` in a cast to a reference. */
export function mayMissVolatile(compiler: HostCompiler, { outlines }: Unit): boolean {
  const hasReference = outlines.some(({ code }) => /\bvolatile\b[\w :<>*]*&/.test(spell(code)));
  return compiler.family === 'gcc' ? !tracesVolatile(compiler) : hasReference;
}

/** Each access calls native/emulator/runtime/access_hooks.cpp. More optimisation would drop, merge or reorder them. */
export function hookFlags(compiler: HostCompiler): string[] {
  const tuning = tracesVolatile(compiler) ? ['tsan-distinguish-volatile=1', 'tsan-instrument-func-entry-exit=0'] : [];
  const own =
    compiler.family === 'gcc'
      ? ['-Og', '-fno-inline', '-fno-reorder-blocks', '-Wno-tsan', ...tuning.map((one) => `--param=${one}`)]
      : ['-O0', ...[...tuning, 'tsan-instrument-read-before-write=1'].flatMap((one) => ['-mllvm', `-${one}`])];
  return ['-fsanitize=thread', '-fno-omit-frame-pointer', ...(compiler.isForMac ? [] : ['-fno-plt']), ...own];
}

/** GCC reports `out[i] = f()` of a struct only while it checks alignment too. */
export function checkFlags(compiler: HostCompiler): string[] {
  const bounds = compiler.family === 'gcc' ? 'bounds' : 'array-bounds';
  const checks = `-fsanitize=alignment,${bounds},signed-integer-overflow`;
  // These must stay calls, by their own names.
  const calls = ['-U_FORTIFY_SOURCE', ...['memcpy', 'memmove', 'memset'].map((name) => `-fno-builtin-${name}`)];
  return ['-DGLIDER_EMU_CHECK', ...hookFlags(compiler), '-fno-wrapv', checks, ...calls];
}

/** Profile also hears of calls and branches. GCC traces no struct that is passed by value, unless the call is inlined. */
export function profileFlags(compiler: HostCompiler): string[] {
  const hooks = hookFlags(compiler).filter((flag) => flag !== '-fno-inline');
  return [
    ...[
      '-DGLIDER_EMU_PROFILE',
      '-U_FORTIFY_SOURCE',
      ...hooks.map((flag) => flag.replace('entry-exit=0', 'entry-exit=1')),
    ],
    // A thread's own arrays are known by their addresses.
    ...(compiler.family === 'gcc' ? ['-fstack-reuse=none'] : []),
    // Those checks would add branches of their own.
    '-fno-sanitize=shift-exponent,float-cast-overflow',
    `-fsanitize-coverage=trace-pc${compiler.family === 'gcc' ? '' : ',no-prune'}`,
  ];
}

const wrapped = (name: string): string => `-Wl,--wrap=${name}`;

/** For the linker, so that an observer sees what the C library copies for a program. */
export const copyingCalls = ['memcpy', 'memmove', 'memset'].map(wrapped);

/** Check also sees what it allocates. */
export const checkedCalls = [
  ...copyingCalls,
  ...['malloc', 'calloc', 'realloc', 'free', '_Znwm', '_Znam', '_ZdlPv', '_ZdlPvm', '_ZdaPv', '_ZdaPvm'].map(wrapped),
];

/** The flags for nvcc that mean the same to a host compiler. */
export function hostFlags(flags: readonly string[]): string[] {
  return joinValues(flags).flatMap((flag, index, all) => {
    if (/^--?std=/.test(flag)) return /\+\+(03|11|14)$/.test(flag) ? [] : flag.replace(/^--/, '-');
    if (flag.startsWith('-isystem=')) return ['-isystem', flag.slice('-isystem='.length)];
    return /^-[DUI]/.test(flag) || [flag, all[index - 1]].some((one) => one === '-include' || one === '-isystem')
      ? flag
      : [];
  });
}

/** For host code that needs these libraries. The emulator's headers refuse CUDA's by name, wherever they are really used. */
export function linkingOf({ options }: Unit, libraries: readonly string[]): { flags: string[]; linkFlags: string[] } {
  const flags = libraries.includes('gomp') ? ['-fopenmp'] : [];
  const linked = [
    ...libraries.map((name) => `-l${name}`),
    ...joinValues(options.compilerFlags).filter((flag) => /^-[lL].|^\/.*\.(a|o|so)$/.test(flag)),
  ];
  return { flags, linkFlags: [...flags, ...linked.filter((flag) => !/^-l(cu(?!rl)|nv|npp|nccl|gomp)/.test(flag))] };
}
