// Builds CUDA source for the CPU with GCC or Clang.
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { Failure } from '../../base/failure';
import { isFile } from '../../base/files';
import { ensure, remember } from '../../base/maps';
import { runTool } from '../../base/processes';
import { mentions, type Unit } from '../../source/unit';
import {
  buildInParts,
  buildResultSchema,
  isError,
  moduleSource,
  plainSource,
  programSource,
  readDependencies,
  toBuild,
  type Build,
  type Builder,
  type BuildRequest,
  type Preludes,
} from '../../toolchain/builder';
import { hashOf } from '../../toolchain/cache';
import { buildWithGuesses, placingsFor, systemFoldersIn } from '../../toolchain/guessed-folders';
import { linkedFiles } from '../../toolchain/linked-files';
import { recipeOf } from '../../toolchain/stage-headers';
import { exportedEntries, type TableRow } from '../../toolchain/table';
import { Compilation, objectName, type Target, type Tools } from './compilation';
import { architecturesFor } from './cuda-arch';
import { debugInformationOf } from './debug-information';
import {
  checkedCalls,
  checkFlags,
  commonFlags,
  copyingCalls,
  debugFlags,
  hostFlags,
  linkingOf,
  profileFlags,
  tracesVolatile,
} from './flags';
import type { Preprocessed } from './preprocessed';
import type { Observer, RewriteOptions } from './rewrite';
import { isToolkitHeader } from './unsupported';

export interface EmulatorSetup extends Omit<Tools, 'runtime' | 'systemFolders'> {
  preludes: Preludes;
  /** Where Thrust is, if it is installed outside the compiler's own folders. */
  thrustFolder?: string;
}

/** Builds of the runtime that are under way. Each takes many seconds, and may outlast the builder that began it. */
const runtimeBuilds = new Map<string, Promise<string>>();

export class EmulatorBuilder implements Builder {
  private readonly answers = new Map<string, Promise<string>>();

  constructor(private readonly setup: EmulatorSetup) {}

  /** The path of the runtime library. Callers share one build, so none of them can cancel it. */
  runtime(moreFlags: string[] = []): Promise<string> {
    const { compiler, cache, folder } = this.setup;
    const key = JSON.stringify([compiler, cache.root, folder, moreFlags]);
    return ensure(runtimeBuilds, key, () => this.buildRuntime(moreFlags).finally(() => runtimeBuilds.delete(key)));
  }

  /** Whether a file that includes it may still build. */
  async standsInFor(name: string): Promise<boolean> {
    return isToolkitHeader(name) || isFile(path.join(this.setup.folder, 'include', name));
  }

  private async buildRuntime(moreFlags: string[]): Promise<string> {
    const { compiler, cache, folder: home } = this.setup;
    const runtimeName = compiler.isForMac ? 'libglider_emu.dylib' : 'libglider_emu.so';
    const sources = (await readdir(path.join(home, 'runtime'))).filter((name) => name.endsWith('.cpp')).sort();
    const naming = compiler.isForMac
      ? [`-Wl,-install_name,@rpath/${runtimeName}`]
      : [`-Wl,-soname,${runtimeName}`, '-ldl'];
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
        products: ok
          ? [runtimeName, ...(moreFlags.length > 0 ? await debugInformationOf(runtimeName, scratch, compiler) : [])]
          : [],
      };
    });
    if (folder !== undefined) return path.join(folder, runtimeName);
    throw new Failure(
      'machine',
      'toolchain',
      `${compiler.path} cannot build the emulator, which needs C++17:\n${result.slice(0, 1000)}`,
    );
  }

  async buildModule(request: BuildRequest, rows: readonly TableRow[], options: RewriteOptions = {}): Promise<Build> {
    const observing = this.observingFlags([request.unit], options.observer);
    const linking = request.library ? linkingOf(request.unit, request.library.links) : { flags: [], linkFlags: [] };
    const target = {
      product: 'module.so',
      source: moduleSource(request, rows, this.setup.preludes),
      flags: [...observing.flags, ...linking.flags],
      // Dropping what no kernel calls lets a file's `main` call into other files.
      linkFlags: [
        '-shared',
        ...observing.linkFlags,
        ...(this.setup.compiler.isForMac ? ['-Wl,-dead_strip'] : ['-Wl,--gc-sections', '-Wl,--no-undefined']),
        ...linking.linkFlags,
      ],
      entries: exportedEntries(rows),
      ...(request.library && { isProgram: true }),
      ...options,
    };
    const build = await this.build(request, target);
    const cause = build.diagnostics.find(isError)?.code;
    if (cause === 'unsupported' && !options.dropsHostCode && !request.library)
      return this.buildModule(request, rows, { ...options, dropsHostCode: true });
    const companions = cause === 'link' ? await request.companions() : [];
    return companions.length === 0 ? build : this.buildWithCompanions(request, target, companions);
  }

  /** The device code of a file, preprocessed as it was for its `build`. */
  async preprocess(request: BuildRequest, { placing }: Build): Promise<Preprocessed> {
    const { unit } = request;
    const target = {
      product: '',
      source: plainSource(unit),
      flags: this.thrustFlags(unit),
      linkFlags: [],
      entries: {},
      placing,
    };
    const folder = await mkdtemp(path.join(os.tmpdir(), 'glider-'));
    const source = await new Compilation({ ...this.setup, runtime: '', systemFolders: [] }, request, target, folder)
      .read()
      .finally(() => rm(folder, { recursive: true, force: true }));
    if (source) return source;
    throw new Failure('code', 'compile', 'A header changed while the file was being built. Save it again.');
  }

  /** Builds code whose every access is traced. */
  observedBy(observer: Observer): Builder {
    return {
      buildModule: (request, rows) => this.buildModule(request, rows, { observer }),
      buildProgram: (request, libraries) => this.buildProgram(request, libraries, observer),
    };
  }

  async buildProgram(request: BuildRequest, libraries: readonly string[], observer?: Observer): Promise<Build> {
    const { compiler } = this.setup;
    const companions = await request.companions();
    const observing = this.observingFlags([request.unit, ...companions], observer);
    const linking = linkingOf(request.unit, libraries);
    const target = {
      product: 'program',
      source: programSource(request.unit, this.setup.preludes),
      flags: [...(request.isForDebugging ? debugFlags : observing.flags), ...linking.flags],
      linkFlags: [...(compiler.isForMac ? [] : ['-pie']), ...observing.linkFlags, ...linking.linkFlags],
      entries: {},
      isProgram: true,
      observer,
      isForDebugging: request.isForDebugging,
    };
    return this.buildWithCompanions(request, target, companions);
  }

  private observingFlags(units: Unit[], observer?: Observer): Pick<Target, 'flags' | 'linkFlags'> {
    const { compiler } = this.setup;
    if (!observer) return { flags: [], linkFlags: [] };
    if (observer === 'profile')
      return { flags: profileFlags(compiler), linkFlags: compiler.isForMac ? [] : copyingCalls };
    if (tracesVolatile(compiler) || !units.some((one) => mentions(one, /\bvolatile\b/)))
      return { flags: checkFlags(compiler), linkFlags: compiler.isForMac ? [] : checkedCalls };
    throw new Failure(
      'machine',
      'toolchain',
      `This program uses volatile, which Check cannot follow with ${compiler.path}. Install GCC 11 or later, or Clang, and set it as the host compiler.`,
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

  /** What the compiler prints as it preprocesses nothing. */
  private ask(...words: string[]): Promise<string> {
    const { CPATH, CPLUS_INCLUDE_PATH } = process.env;
    return remember(this.answers, [words, CPATH, CPLUS_INCLUDE_PATH], async () => {
      return (await runTool(this.setup.compiler.path, [...words, '-E', '-x', 'c++', os.devNull])).output;
    });
  }

  /** On Arm, every processor fuses multiply-adds. */
  private async processorFlags(): Promise<string[]> {
    const fuses = process.arch === 'x64' && (await this.ask('-march=native', '-dM')).includes('#define __FMA__ ');
    return fuses ? ['-DGLIDER_EMU_FMA'] : [];
  }

  private async systemFolders({ options }: Unit): Promise<string[]> {
    const named = hostFlags(options.compilerFlags).filter((flag, at, all) => [flag, all[at - 1]].includes('-isystem'));
    return systemFoldersIn(await this.ask('-v', '-isystem', path.join(this.setup.folder, 'include'), ...named));
  }

  private async buildWithCompanions(request: BuildRequest, target: Target, companions: Unit[]): Promise<Build> {
    const build = await buildInParts(
      companions,
      (unit) =>
        this.build({ ...request, unit }, { ...target, source: plainSource(unit), product: objectName, linkFlags: [] }),
      (objects) => this.build(request, { ...target, linkFlags: [...objects, ...target.linkFlags] }),
    );
    return { ...build, firstPart: undefined, entries: target.entries };
  }

  /** Code may refuse to build for the architecture that the emulator has unless it is told otherwise. */
  private async build(request: BuildRequest, target: Target): Promise<Build> {
    const [usual = 75, ...newer] = architecturesFor(request.unit);
    const buildFor = (architecture: number): Promise<Build> => {
      const flags = architecture === 75 ? [] : [`-DGLIDER_EMU_ARCHITECTURE=${architecture}`];
      return this.buildAsIs(request, { ...target, architecture, flags: [...target.flags, ...flags] });
    };
    const first = await buildFor(usual);
    for (const architecture of first.product === undefined ? newer : []) {
      const build = await buildFor(architecture);
      if (build.product !== undefined) return build;
    }
    return first;
  }

  private async buildAsIs(request: BuildRequest, given: Target): Promise<Build> {
    const { compiler, cache } = this.setup;
    const { unit } = request;
    const [runtime, processorFlags, systemFolders] = await Promise.all([
      // It defines threadIdx and its kin, whose types a debugger needs.
      this.runtime(request.isForDebugging ? ['-g2'] : []),
      this.processorFlags(),
      this.systemFolders(unit),
    ]);
    return buildWithGuesses(await placingsFor(unit, () => Promise.resolve(systemFolders)), async (placing) => {
      const target = { ...given, placing, flags: [...given.flags, ...processorFlags, ...this.thrustFlags(unit)] };
      const recipe = [
        ...[compiler, runtime, { ...target, source: hashOf(target.source) }, recipeOf(unit, placing)],
        await linkedFiles(target.linkFlags),
        // The product also depends on the rewriter, which is part of the running script.
        await cache.fingerprint(__filename),
      ];
      const cached = await cache.obtain(recipe, buildResultSchema, (folder) =>
        new Compilation({ ...this.setup, runtime, systemFolders }, request, target, folder).make(),
      );
      return { ...toBuild(cached, target.product), placing };
    });
  }
}
