// Builds CUDA source for the CPU with GCC or Clang: preprocess, rewrite, compile.
import { readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { Failure } from '../failure';
import { runTool } from '../processes';
import type { KernelReport } from '../report';
import { joinUnits, type Unit } from '../source/unit';
import {
  buildInParts,
  buildResultSchema,
  isError,
  moduleSource,
  programSource,
  readDependencies,
  toBuild,
  type Build,
  type Builder,
  type BuildRequest,
  type BuildResult,
  type Preludes,
} from '../toolchain/builder';
import type { BuildCache, Made } from '../toolchain/cache';
import type { HostCompiler } from '../toolchain/discover';
import type { CompilerMessage } from '../toolchain/messages';
import { messagesOf, settle } from '../toolchain/settle';
import { recipeOf, searchFolders } from '../toolchain/staging';
import { asFile, entrySymbolOf, type TableRow } from '../toolchain/table';
import { architectureFlag, architectureFlagsFor } from './architecture';
import { checkFlags, commonFlags, hostFlags, newerFlags, userCodeFlags } from './flags';
import { Preprocessed } from './preprocessed';
import { rewrite } from './rewrite';
import { nameUnsupported } from './unsupported';

export interface EmulatorSetup {
  compiler: HostCompiler;
  cache: BuildCache;
  /** native/emulator */
  folder: string;
  preludes: Preludes;
  /** Where Thrust is, if it is installed outside the compiler's own folders. */
  thrustFolder?: string;
}

interface Target {
  product: string;
  source: string;
  /** For the preprocessor and the compiler. */
  flags: string[];
  linkFlags: string[];
  entries: Record<string, string>;
}

const isMac = process.platform === 'darwin';
const runtimeName = isMac ? 'libglider_emu.dylib' : 'libglider_emu.so';

const objectName = 'part.o';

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
      flags: [architectureFlag],
      // Dropping what no kernel calls lets a file's `main` call into other files.
      linkFlags: ['-shared', ...(isMac ? ['-Wl,-dead_strip'] : ['-Wl,--gc-sections', '-Wl,--no-undefined'])],
      entries: Object.fromEntries(
        rows.flatMap(({ kind }, row) => (kind === 'kernel' ? [[row, entrySymbolOf(row)]] : [])),
      ) as Record<string, string>,
    };
    const build = await this.build(request, target, dropHostCode);
    const cause = build.diagnostics.find(isError)?.code;
    if (cause === 'unsupported' && !dropHostCode) return this.buildModule(request, rows, true);
    const companions = cause === 'link' ? await request.companions() : [];
    return companions.length === 0 ? build : this.buildWithCompanions(request, target, companions, dropHostCode);
  }

  /** `isChecked`: with every access traced, for Check. */
  async buildProgram(request: BuildRequest, libraries: readonly string[], isChecked = false): Promise<Build> {
    const companions = await request.companions();

    const openMp = libraries.includes('gomp') ? ['-fopenmp'] : [];
    const linked = [
      ...libraries.map((name) => `-l${name}`),
      ...request.unit.options.compilerFlags.filter((flag) => /^-[lL]./.test(flag)),
    ];
    const target = {
      product: 'program',
      source: programSource(request.unit, this.setup.preludes),
      flags: [
        ...(isChecked ? checkFlags(this.setup.compiler) : []),
        ...openMp,
        ...architectureFlagsFor(joinUnits(request.unit, companions).outlines),
      ],
      // The emulator's headers refuse CUDA's libraries by name, wherever they are really used.
      linkFlags: [...(isMac ? [] : ['-pie']), ...linked.filter((flag) => !/^-l(cu(?!rl)|nv|npp|nccl)/.test(flag))],
      entries: {},
    };
    if (!isChecked)
      return companions.length === 0
        ? this.build(request, target, false)
        : this.buildWithCompanions(request, target, companions, false);
    // Linking with -fsanitize=thread would bring in the sanitizer's own runtime, so every file becomes an object first.
    const sources = [
      { unit: request.unit, source: target.source },
      ...companions.map((unit) => ({ unit, source: asFile(unit.file, unit.root.source.text) })),
    ];
    const wrapping = isMac ? [] : ['-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset'];
    return buildInParts(
      sources.map(
        ({ unit, source }) =>
          () =>
            this.build({ ...request, unit }, { ...target, source, product: objectName, linkFlags: [] }, false),
      ),
      (objects) =>
        this.build(
          request,
          { ...target, source: '', flags: openMp, linkFlags: [...objects, ...wrapping, ...target.linkFlags] },
          false,
        ),
    );
  }

  private thrustFlags({ foreignIncludes }: Unit): string[] {
    const { thrustFolder } = this.setup;
    if (!foreignIncludes.some((name) => name.startsWith('thrust/'))) return [];
    return [
      '-DGLIDER_EMU_THRUST',
      '-DCCCL_DISABLE_FP16_SUPPORT',
      '-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP',
      ...(thrustFolder === undefined ? [] : ['-idirafter', thrustFolder]),
    ];
  }

  private async buildWithCompanions(
    request: BuildRequest,
    target: Target,
    companions: Unit[],
    dropHostCode: boolean,
  ): Promise<Build> {
    const parts = companions.map((unit) => () => {
      const source = asFile(unit.file, unit.root.source.text);
      return this.build({ ...request, unit }, { ...target, source, product: objectName, linkFlags: [] }, dropHostCode);
    });
    let own: Build | undefined;
    const { diagnostics, kernels, product } = await buildInParts(parts, async (objects) => {
      own = await this.build(request, { ...target, linkFlags: [...objects, ...target.linkFlags] }, dropHostCode);
      return own;
    });
    return { diagnostics, kernels: [...(own?.kernels ?? []), ...kernels], entries: target.entries, product };
  }

  private async build(request: BuildRequest, target: Target, dropHostCode: boolean): Promise<Build> {
    const { compiler, cache } = this.setup;
    const runtime = await this.runtime();

    const { CPATH, CPLUS_INCLUDE_PATH } = process.env;
    // The product also depends on the rewriter, which is part of the running script.
    const recipe = [
      compiler,
      runtime,
      target,
      dropHostCode,
      recipeOf(request.unit),
      this.thrustFlags(request.unit),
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
    { unit, signal }: BuildRequest,
    target: Target,
    dropHostCode: boolean,
    folder: string,
    runtime: string,
  ): Promise<Made<BuildResult>> {
    const { compiler, folder: home } = this.setup;
    const isGcc = compiler.family === 'gcc';
    const userFlags = hostFlags(unit.options.compilerFlags);
    const run = async (flags: string[]): Promise<{ ok: boolean; messages: CompilerMessage[] }> => {
      const result = await runTool(compiler.path, flags, { folder, signal, environment: { TMPDIR: folder } });
      return { ok: result.ok, messages: messagesOf(compiler.path, result, nameUnsupported) };
    };

    const made = async (
      ok: boolean,
      messages: CompilerMessage[],
      kernels: KernelReport[],
    ): Promise<Made<BuildResult>> => ({
      result: { diagnostics: await settle(messages, unit), kernels: ok ? kernels : [], entries: target.entries },
      inputs: ok ? await readDependencies(folder, 'inputs.d') : [],
      products: ok ? [target.product] : [],
    });

    const { quoted, all } = await searchFolders(unit, folder);
    const searching = [...quoted.flatMap((one) => ['-iquote', one]), ...all.map((one) => `-I${one}`)];
    const defines = unit.options.defines.map((define) => `-D${define}`);
    if (target.product === objectName && unit.file.endsWith('.c')) {
      await writeFile(path.join(folder, 'source.c'), target.source);
      const { ok, messages } = await run([
        ...['-x', 'c', '-c', 'source.c', '-o', objectName, '-O2', '-g1', '-fPIC', '-MD', '-MF', 'inputs.d'],
        ...[...searching, ...defines],
      ]);
      return made(ok, messages, []);
    }

    await writeFile(path.join(folder, 'source.cpp'), `#include <cuda_runtime.h>\n${target.source}`);
    const preprocessing = await run([
      ...['-E', 'source.cpp', '-o', 'source.ii', '-MD', '-MF', 'inputs.d', ...commonFlags],
      // Otherwise GCC marks each expansion of a system macro as system code, which the rewriter skips.
      ...(isGcc ? ['-ftrack-macro-expansion=0'] : []),
      ...['-isystem', path.join(home, 'include'), ...searching],
      ...[...target.flags, ...this.thrustFlags(unit), ...defines, ...userFlags],
    ]);
    if (!preprocessing.ok) return made(false, preprocessing.messages, []);

    const { text, kernels, errors } = rewrite(
      new Preprocessed(await readFile(path.join(folder, 'source.ii'), 'utf8')),
      dropHostCode,
    );
    if (errors.length > 0) return made(false, errors, []);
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
      ...target.flags,
      ...(target.product === objectName
        ? ['-c']
        : [...target.linkFlags, runtime, '-Xlinker', '-rpath', '-Xlinker', path.dirname(runtime)]),
    ]);
    const compiled = messages.length > 0 ? new Preprocessed(text) : undefined;
    const seen = messages.map((message) => ({
      ...message,
      seenLine: compiled?.lineAt(message.file ?? '', message.line ?? 0),
    }));
    return made(ok, [...preprocessing.messages, ...seen], kernels);
  }
}
