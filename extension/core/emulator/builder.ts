// Builds CUDA source for the CPU with GCC or Clang.
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { Failure } from '../failure';
import { remember } from '../maps';
import { runTool } from '../processes';
import type { Unit } from '../source/unit';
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
  type Preludes,
} from '../toolchain/builder';
import { recipeOf } from '../toolchain/staging';
import { asFile, entrySymbolOf, type TableRow } from '../toolchain/table';
import { Compilation, objectName, type Target, type Tools } from './compilation';
import { checkFlags, commonFlags, debugFlags } from './flags';
import type { Preprocessed } from './preprocessed';

export interface EmulatorSetup extends Omit<Tools, 'runtime'> {
  preludes: Preludes;
  /** Where Thrust is, if it is installed outside the compiler's own folders. */
  thrustFolder?: string;
}

const isMac = process.platform === 'darwin';
const runtimeName = isMac ? 'libglider_emu.dylib' : 'libglider_emu.so';

export class EmulatorBuilder implements Builder {
  private buildingRuntime?: Promise<string>;
  private readonly processorFlags = new Map<string, Promise<string[]>>();

  constructor(private readonly setup: EmulatorSetup) {}

  /** The path of the runtime library. Callers share one build, so none of them can cancel it. */
  runtime(): Promise<string> {
    return (this.buildingRuntime ??= this.buildRuntime().finally(() => (this.buildingRuntime = undefined)));
  }

  private async buildRuntime(moreFlags: string[] = []): Promise<string> {
    const { compiler, cache, folder: home } = this.setup;
    const sources = (await readdir(path.join(home, 'runtime'))).filter((name) => name.endsWith('.cpp')).sort();
    const naming = isMac ? [`-Wl,-install_name,@rpath/${runtimeName}`] : [`-Wl,-soname,${runtimeName}`, '-ldl'];
    const flags = [
      '-shared',
      '-DGLIDER_EMU_RUNTIME',
      ...commonFlags,
      ...moreFlags,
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

  async buildModule(request: BuildRequest, rows: readonly TableRow[], dropsHostCode = false): Promise<Build> {
    const target = {
      product: 'module.so',
      source: moduleSource(request.unit, rows, this.setup.preludes),
      flags: [],
      // Dropping what no kernel calls lets a file's `main` call into other files.
      linkFlags: ['-shared', ...(isMac ? ['-Wl,-dead_strip'] : ['-Wl,--gc-sections', '-Wl,--no-undefined'])],
      entries: Object.fromEntries(
        rows.flatMap(({ kind }, row) => (kind === 'kernel' ? [[row, entrySymbolOf(row)]] : [])),
      ) as Record<string, string>,
      isProgram: false,
      dropsHostCode,
    };
    const build = await this.build(request, target);
    const cause = build.diagnostics.find(isError)?.code;
    if (cause === 'unsupported' && !dropsHostCode) return this.buildModule(request, rows, true);
    const companions = cause === 'link' ? await request.companions() : [];
    return companions.length === 0 ? build : this.buildWithCompanions(request, target, companions);
  }

  /** The device code of a file that is known to build, preprocessed. */
  async preprocess(request: BuildRequest): Promise<Preprocessed> {
    const { unit } = request;
    const target = {
      product: '',
      source: asFile(unit.file, unit.root.source.text),
      flags: this.thrustFlags(unit),
      linkFlags: [],
      entries: {},
      isProgram: false,
    };
    const folder = await mkdtemp(path.join(os.tmpdir(), 'glider-'));
    const source = await new Compilation({ ...this.setup, runtime: '' }, request, target, folder)
      .read()
      .finally(() => rm(folder, { recursive: true, force: true }));
    if (source) return source;
    throw new Failure('code', 'compile', 'A header changed while the file was being built. Save it again.');
  }

  /** `isChecked`: with every access traced, for Check. */
  async buildProgram(request: BuildRequest, libraries: readonly string[], isChecked = false): Promise<Build> {
    const openMp = libraries.includes('gomp') ? ['-fopenmp'] : [];
    const linked = [
      ...libraries.map((name) => `-l${name}`),
      ...request.unit.options.compilerFlags.filter((flag) => /^-[lL]./.test(flag)),
    ];
    const target = {
      product: 'program',
      source: programSource(request.unit, this.setup.preludes),
      flags: [...(isChecked ? checkFlags(this.setup.compiler) : request.isForDebugging ? debugFlags : []), ...openMp],
      linkFlags: [
        ...(isMac ? [] : ['-pie', ...(isChecked ? ['-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset'] : [])]),
        // The emulator's headers refuse CUDA's libraries by name, wherever they are really used.
        ...[...openMp, ...linked.filter((flag) => !/^-l(cu(?!rl)|nv|npp|nccl|gomp)/.test(flag))],
      ],
      entries: {},
      isProgram: true,
      isChecked,
      isForDebugging: request.isForDebugging,
    };
    return this.buildWithCompanions(request, target, await request.companions());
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

  /** On Arm, every processor fuses multiply-adds. */
  private async askProcessor(): Promise<string[]> {
    if (process.arch !== 'x64') return [];
    const { output } = await runTool(this.setup.compiler.path, ['-march=native', '-dM', '-E', '-x', 'c', os.devNull]);
    return output.includes('#define __FMA__ ') ? ['-DGLIDER_EMU_FMA'] : [];
  }

  private async buildWithCompanions(request: BuildRequest, target: Target, companions: Unit[]): Promise<Build> {
    const parts = companions.map((unit) => () => {
      const source = asFile(unit.file, unit.root.source.text);
      return this.build({ ...request, unit }, { ...target, source, product: objectName, linkFlags: [] });
    });
    let own: Build | undefined;
    const { diagnostics, kernels, product } = await buildInParts(parts, async (objects) => {
      own = await this.build(request, { ...target, linkFlags: [...objects, ...target.linkFlags] });
      return own;
    });
    return { diagnostics, kernels: [...(own?.kernels ?? []), ...kernels], entries: target.entries, product };
  }

  private async build(request: BuildRequest, given: Target): Promise<Build> {
    const { compiler, cache } = this.setup;
    const [runtime, processorFlags] = await Promise.all([
      // It defines threadIdx and its kin, whose types a debugger needs.
      request.isForDebugging ? this.buildRuntime(['-g2']) : this.runtime(),
      remember(this.processorFlags, null, () => this.askProcessor()),
    ]);
    const target = { ...given, flags: [...given.flags, ...processorFlags, ...this.thrustFlags(request.unit)] };
    const { CPATH, CPLUS_INCLUDE_PATH } = process.env;
    // The product also depends on the rewriter, which is part of the running script.
    const recipe = [
      compiler,
      runtime,
      target,
      recipeOf(request.unit),
      CPATH,
      CPLUS_INCLUDE_PATH,
      await cache.fingerprint(__filename),
    ];
    const cached = await cache.obtain(recipe, buildResultSchema, (folder) =>
      new Compilation({ ...this.setup, runtime }, request, target, folder).make(),
    );
    return toBuild(cached, target.product);
  }
}
