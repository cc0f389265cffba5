// Builds CUDA source for the CPU with GCC or Clang: preprocess, rewrite, compile.
import { readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { Failure } from '../failure';
import { runTool } from '../processes';
import type { Unit } from '../source/unit';
import {
  buildResultSchema,
  moduleSource,
  programSource,
  readDependencies,
  toBuild,
  type Preludes,
  type Build,
  type Builder,
  type BuildRequest,
  type BuildResult,
} from '../toolchain/builder';
import type { BuildCache, Made } from '../toolchain/cache';
import type { HostCompiler } from '../toolchain/discover';
import type { CompilerMessage } from '../toolchain/messages';
import { messagesOf, settle } from '../toolchain/settle';
import { entrySymbolOf, type TableRow } from '../toolchain/table';
import { Preprocessed } from './preprocessed';
import { rewrite } from './rewrite';
import { nameUnsupported } from './unsupported';

export interface EmulatorSetup {
  compiler: HostCompiler;
  cache: BuildCache;
  /** native/emulator */
  folder: string;
  preludes: Preludes;
}

interface Target {
  product: string;
  source: string;
  defines: string[];
  linkFlags: string[];
  entries: Record<string, string>;
}

const isMac = process.platform === 'darwin';
const runtimeName = isMac ? 'libglider_emu.dylib' : 'libglider_emu.so';
const commonFlags = ['-std=c++17', '-O2', '-fPIC', '-fvisibility=hidden', '-pthread'];

// Line tables name the line of a fault. CUDA code puns types and wraps integers, and nvcc lets it.
const userCodeFlags = [
  '-g1',
  '-gdwarf-4',
  '-fno-strict-aliasing',
  '-fwrapv',
  '-fno-optimize-sibling-calls',
  '-Wno-narrowing',
  '-ffunction-sections',
];

/** Flags that older compilers lack, and do not need. */
function newerFlags({ family, banner }: HostCompiler): string[] {
  const major = Number(/ (\d+)\.\d+\.\d+/.exec(banner)?.[1]);
  return [
    // C++ lets a compiler delete an endless loop that does nothing. The user should hear of it instead.
    ...(major >= (family === 'gcc' ? 10 : 14) ? ['-fno-finite-loops'] : []),
    // GCC would count columns as the original line is displayed, and it is not compiling that line.
    ...(family === 'gcc' && major >= 11 ? ['-fdiagnostics-column-unit=byte'] : []),
  ];
}

/** The flags for nvcc that mean the same to a host compiler. */
function hostFlags(flags: readonly string[]): string[] {
  const takesValue = /^-(D|U|I|include|isystem)$/;
  return flags.flatMap((flag, index) => {
    if (/^--?std=/.test(flag)) return /\+\+(03|11|14)$/.test(flag) ? [] : flag.replace(/^--/, '-');
    return /^-[DUI]/.test(flag) || takesValue.test(flag) || takesValue.test(flags[index - 1] ?? '') ? flag : [];
  });
}

/** nvcc compiles a function twice, with and without the macro. One pass over a program cannot be both. */
function refuseArchitectureTests({ outlines }: Unit): void {
  for (const { source, tokens } of outlines) {
    const test = tokens.find(({ kind, text }) => kind !== 'comment' && /\b__CUDA_ARCH__\b/.test(text));
    if (!test) continue;
    throw new Failure(
      'machine',
      'unsupported',
      'The emulator cannot run a whole program that uses `__CUDA_ARCH__`; this needs a GPU.',
      source.placeOf(test.start, test.end),
    );
  }
}

export class EmulatorBuilder implements Builder {
  private buildingRuntime?: Promise<string>;

  constructor(private readonly setup: EmulatorSetup) {}

  /** The path of the runtime library. Callers share one build, so none of them can cancel it. */
  runtime(): Promise<string> {
    return (this.buildingRuntime ??= this.buildRuntime().finally(() => (this.buildingRuntime = undefined)));
  }

  private async buildRuntime(): Promise<string> {
    const { compiler, cache, folder: home } = this.setup;
    const sources = (await readdir(path.join(home, 'runtime'))).filter((name) => name.endsWith('.cpp')).sort();
    const naming = isMac ? [`-Wl,-install_name,@rpath/${runtimeName}`] : [`-Wl,-soname,${runtimeName}`, '-ldl'];
    const flags = [
      '-shared',
      ...commonFlags,
      `-I${path.join(home, 'include')}`,
      `-I${path.join(home, 'runtime')}`,
      '-MD',
      '-MF',
      'inputs.d',
      ...naming,
    ];
    const { folder, result } = await cache.obtain([compiler, flags, sources], z.string(), async (scratch) => {
      // As one translation unit, the standard headers are read once.
      await writeFile(path.join(scratch, 'runtime.cpp'), sources.map((name) => `#include <${name}>\n`).join(''));
      const { ok, output } = await runTool(compiler.path, ['runtime.cpp', '-o', runtimeName, ...flags], {
        folder: scratch,
      });
      return {
        result: output,
        inputs: ok ? await readDependencies(scratch, 'inputs.d') : [],
        products: ok ? [runtimeName] : [],
      };
    });
    if (folder !== undefined) return path.join(folder, runtimeName);
    throw new Failure(
      'machine',
      'toolchain',
      `${compiler.path} cannot build the emulator, which needs C++17:\n${result.slice(0, 1000)}`,
    );
  }

  async buildModule(request: BuildRequest, rows: readonly TableRow[], dropHostCode = false): Promise<Build> {
    const target = {
      product: 'module.so',
      source: moduleSource(request.unit, rows, this.setup.preludes),
      defines: ['-D__CUDA_ARCH__=750'],
      // Dropping what no kernel calls lets a file's `main` call into other files.
      linkFlags: ['-shared', ...(isMac ? ['-Wl,-dead_strip'] : ['-Wl,--gc-sections', '-Wl,--no-undefined'])],
      entries: Object.fromEntries(
        rows.flatMap(({ kind }, row) => (kind === 'kernel' ? [[row, entrySymbolOf(row)]] : [])),
      ) as Record<string, string>,
    };
    const build = await this.build(request, target, dropHostCode);
    const lacksSomething = build.diagnostics.find(({ severity }) => severity === 'error')?.code === 'unsupported';
    return lacksSomething && !dropHostCode ? this.buildModule(request, rows, true) : build;
  }

  async buildProgram(request: BuildRequest): Promise<Build> {
    refuseArchitectureTests(request.unit);
    const linkFlags = isMac ? [] : ['-pie'];
    return this.build(
      request,
      {
        product: 'program',
        source: programSource(request.unit, this.setup.preludes),
        defines: [],
        linkFlags,
        entries: {},
      },
      false,
    );
  }

  private async build(request: BuildRequest, target: Target, dropHostCode: boolean): Promise<Build> {
    const { compiler, cache } = this.setup;
    const runtime = await this.runtime();
    const { includeFolders, defines, compilerFlags } = request.settings;
    const { CPATH, CPLUS_INCLUDE_PATH } = process.env;
    // The product also depends on the rewriter, which is part of the running script.
    const recipe = [
      compiler,
      runtime,
      target,
      dropHostCode,
      includeFolders,
      defines,
      compilerFlags,
      CPATH,
      CPLUS_INCLUDE_PATH,
      await cache.fingerprint(__filename),
    ];
    const cached = await cache.obtain(recipe, buildResultSchema, (folder) =>
      this.compile(request, target, dropHostCode, folder, runtime),
    );
    return toBuild(cached, target.product);
  }

  private async compile(
    { unit, settings, signal }: BuildRequest,
    target: Target,
    dropHostCode: boolean,
    folder: string,
    runtime: string,
  ): Promise<Made<BuildResult>> {
    const { compiler, folder: home } = this.setup;
    const isGcc = compiler.family === 'gcc';
    const userFlags = hostFlags(settings.compilerFlags);
    const run = async (flags: string[]): Promise<{ ok: boolean; messages: CompilerMessage[] }> => {
      const result = await runTool(compiler.path, flags, { folder, signal, environment: { TMPDIR: folder } });
      return { ok: result.ok, messages: messagesOf(compiler.path, result, nameUnsupported) };
    };

    await writeFile(path.join(folder, 'source.cpp'), `#include <cuda_runtime.h>\n${target.source}`);
    const preprocessing = await run([
      ...['-E', 'source.cpp', '-o', 'source.ii', '-MD', '-MF', 'inputs.d', ...commonFlags],
      // Otherwise GCC marks each expansion of a system macro as system code, which the rewriter skips.
      ...(isGcc ? ['-ftrack-macro-expansion=0'] : []),
      ...['-isystem', path.join(home, 'include'), '-iquote', path.dirname(unit.file)],
      ...settings.includeFolders.map((one) => `-I${one}`),
      ...[...target.defines, ...settings.defines.map((define) => `-D${define}`), ...userFlags],
    ]);
    if (!preprocessing.ok)
      return {
        result: { diagnostics: await settle(preprocessing.messages, unit), kernels: [], entries: {} },
        inputs: [],
        products: [],
      };

    const { text, kernels } = rewrite(
      new Preprocessed(await readFile(path.join(folder, 'source.ii'), 'utf8')),
      dropHostCode,
    );
    await writeFile(path.join(folder, 'source.ii'), text);
    const { ok, messages } = await run([
      ...[
        'source.ii',
        '-o',
        target.product,
        ...commonFlags,
        ...userCodeFlags,
        ...userFlags.filter((flag) => flag.startsWith('-std=')),
      ],
      ...newerFlags(compiler),
      ...[...target.linkFlags, runtime, '-Xlinker', '-rpath', '-Xlinker', path.dirname(runtime)],
    ]);
    const compiled = messages.length > 0 ? new Preprocessed(text) : undefined;
    const seen = messages.map((message) => ({
      ...message,
      seenLine: compiled?.lineAt(message.file ?? '', message.line ?? 0),
    }));
    return {
      result: {
        diagnostics: await settle([...preprocessing.messages, ...seen], unit),
        kernels: ok ? kernels : [],
        entries: target.entries,
      },
      inputs: ok ? await readDependencies(folder, 'inputs.d') : [],
      products: ok ? [target.product] : [],
    };
  }
}
