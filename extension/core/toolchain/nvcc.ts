// Builds with nvcc, for one architecture.
import { copyFile, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { runTool, type ToolResult } from '../processes';
import { findLaunches } from '../source/syntax';
import type { Unit } from '../source/unit';
import { refusedCompiler } from './advice';
import {
  buildInParts,
  buildResultSchema,
  moduleSource,
  programSource,
  readDependencies,
  toBuild,
  type Build,
  type Builder,
  type BuildRequest,
  type BuildResult,
  type Preludes,
} from './builder';
import type { BuildCache, Made } from './cache';
import { executableName, findAcceptedCompiler, type Toolkit } from './discover';
import { lineInfoFlags, ptxName, readGpuResult, readPtx } from './gpu-result';
import { toolEnvironment } from './msvc';
import { recipeOf, searchFolders } from './staging';
import { asFile, type TableRow } from './table';
import { libraryFolders } from './toolkit-parts';

export interface NvccSetup {
  toolkit: Toolkit;
  architecture: number;
  hostCompiler?: string;
  cache: BuildCache;
  preludes: Preludes;
}

/** One call of nvcc. It compiles a source, or links objects. */
type Step = { unit: Unit; signal: AbortSignal; mode: string[]; product: string } & (
  { source: string; sourceName: string } | { objects: string[] }
);

const isWindows = process.platform === 'win32';
/** So that the stack of a failed CUDA call leads to its line. */
const programFlags = isWindows ? [] : ['-Xcompiler=-gdwarf-4,-g1,-fno-optimize-sibling-calls'];
const needsRelocation = /Unresolved extern function|separate compilation|treated as a static definition/;
/** nvcc would pass it on to the host compiler for a C file too. */
const languageFlag = /^--?std=/;

/** nvcc splits its arguments at commas and pastes them into shell commands. An awkward folder gets a link. */
async function plainNames(folders: string[], buildFolder: string): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  for (const folder of folders) {
    const isPlain = (isWindows ? /^[\w:\\/.+-]+$/ : /^[\w/.+-]+$/).test(folder);
    if (names.has(folder)) continue;
    const name = isPlain ? folder : `glider-folder-${names.size}.d`;
    if (!isPlain) await symlink(folder, path.join(buildFolder, name), 'junction');
    names.set(folder, name);
  }
  return names;
}

/** A C or C++ file keeps its language, unless it holds CUDA and so would not build as its name says. */
export function sourceNameOf({ file, root }: Unit): string {
  const ending = /\.(c|cc|cpp|cxx)$/.exec(file)?.[1];
  if (ending === undefined || root.kernels.length > 0 || findLaunches(root.code).length > 0) return 'source.cu';
  return ending === 'c' ? 'source.c' : 'source.cpp';
}

export class NvccBuilder implements Builder {
  /** Absent: nvcc's own choice. */
  private hostCompiler?: string;
  /** Files whose device code calls into other files, or launches kernels. */
  private readonly relocated = new Set<string>();

  constructor(private readonly setup: NvccSetup) {
    this.hostCompiler = setup.hostCompiler;
  }

  buildModule(request: BuildRequest, rows: readonly TableRow[]): Promise<Build> {
    const { unit, signal } = request;
    const own = {
      unit,
      signal,
      product: 'module.cubin',
      sourceName: 'source.cu',
      source: moduleSource(unit, rows, this.setup.preludes),
    };
    return this.relocatingIfNeeded(unit, async (relocation) => {
      if (relocation.length === 0) return this.take({ ...own, mode: ['-cubin'] });
      const others = (await request.companions()).filter((one) => sourceNameOf(one) === 'source.cu');
      const steps = [
        own,
        ...others.map((one) => ({ ...own, unit: one, source: asFile(one.file, one.root.source.text) })),
      ];
      return buildInParts(
        steps.map((step) => () => this.take({ ...step, mode: ['-cubin', ...relocation] })),
        (objects) => this.take({ unit, signal, objects, product: own.product, mode: ['-dlink', '-cubin'] }),
      );
    });
  }

  async buildProgram(request: BuildRequest, libraries: readonly string[]): Promise<Build> {
    const { unit, signal } = request;
    const companions = await request.companions();
    const product = executableName('program');
    const own = { unit, signal, sourceName: sourceNameOf(unit), source: programSource(unit, this.setup.preludes) };
    const openMp = libraries.includes('gomp') ? [isWindows ? '-Xcompiler=/openmp' : '-Xcompiler=-fopenmp'] : [];
    const linked = libraries.filter((name) => name !== 'gomp');
    // The toolkit's libraries need not be on the loader's path.
    const runPaths = linked.length === 0 || isWindows ? [] : await libraryFolders(this.setup.toolkit);
    const linking = [...linked.map((name) => `-l${name}`), ...runPaths.map((folder) => `-Xlinker=-rpath,${folder}`)];
    return this.relocatingIfNeeded(unit, (relocation) => {
      const mode = [...(request.isForDebugging ? ['-g', '-G'] : programFlags), ...openMp, ...relocation];
      if (companions.length === 0) return this.take({ ...own, product, mode: [...mode, ...linking] });
      const steps = [
        own,
        ...companions.map((one) => ({
          unit: one,
          signal,
          sourceName: sourceNameOf(one),
          source: asFile(one.file, one.root.source.text),
        })),
      ];
      return buildInParts(
        steps.map(
          (step) => () => this.take({ ...step, product: isWindows ? 'part.obj' : 'part.o', mode: ['-c', ...mode] }),
        ),
        (objects) => this.take({ unit, signal, objects, product, mode: [...openMp, ...relocation, ...linking] }),
      );
    });
  }

  /** Relocatable device code is slower to build and to run, so it is used only once the compiler has asked for it. */
  private async relocatingIfNeeded(unit: Unit, build: (flags: string[]) => Promise<Build>): Promise<Build> {
    const isAsked = unit.options.compilerFlags.some((flag) => /^(-rdc|--relocatable-device-code)=true$/.test(flag));
    const key = JSON.stringify([
      unit.file,
      unit.outlines.flatMap(({ functions }) => functions.map(({ name, body }) => [name, !body])),
    ]);
    const relocates = isAsked || this.relocated.has(key);
    const result = await build(relocates ? ['-rdc=true'] : []);
    if (relocates || !result.diagnostics.some(({ message }) => needsRelocation.test(message)))
      return { ...result, compiler: 'nvcc' };
    this.relocated.add(key);
    return this.relocatingIfNeeded(unit, build);
  }

  /** A system's own compiler is often newer than its toolkit allows. Another is looked for only then. */
  private async take(step: Step): Promise<Build> {
    const { hostCompiler } = this;
    const build = await this.takeWith(hostCompiler, step);
    const isRefused = build.diagnostics.some(
      ({ code, message }) => code === 'toolchain' && refusedCompiler.test(message),
    );
    if (!isRefused || hostCompiler !== undefined) return build;
    this.hostCompiler ??= await findAcceptedCompiler(this.setup.toolkit);
    return this.hostCompiler === undefined ? build : this.take(step);
  }

  private async takeWith(hostCompiler: string | undefined, step: Step): Promise<Build> {
    const { toolkit, architecture, cache } = this.setup;
    const { defines, compilerFlags } = step.unit.options;
    const choosesTarget = compilerFlags.some((flag) =>
      /^(-arch|--gpu-architecture|-gencode|--generate-code)\b/.test(flag),
    );
    const isC = 'source' in step && step.sourceName === 'source.c';
    const flags = [
      ...step.mode,
      // Machine code alone: PTX in the product would only cost time, since the GPU is known.
      ...(choosesTarget ? [] : [`-gencode=arch=compute_${architecture},code=sm_${architecture}`]),
      ...(hostCompiler === undefined ? [] : ['-ccbin', hostCompiler]),
      ...('source' in step && !step.mode.includes('-G') ? lineInfoFlags(step.unit) : []),
      ...('source' in step ? ['-Xptxas', '-v', '--keep', '-MD', '-MF', 'inputs.d'] : []),
      ...defines.map((define) => `-D${define.replaceAll(',', '\\,').replaceAll('"', '\\"')}`),
      ...compilerFlags.filter((flag) => !(isC && languageFlag.test(flag))),
    ];
    const { NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS, NVCC_CCBIN, CPATH, CPLUS_INCLUDE_PATH } = process.env;
    const recipe = [
      toolkit,
      flags,
      recipeOf(step.unit),
      'source' in step ? [step.source, step.sourceName] : step.objects,
      [NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS, NVCC_CCBIN, CPATH, CPLUS_INCLUDE_PATH],
      // What is read from the compiler's output depends on the running script.
      await cache.fingerprint(__filename),
    ];
    const make = (folder: string): Promise<Made<BuildResult>> =>
      'source' in step ? this.compile(step, folder, flags) : this.link(step, folder, flags);
    return toBuild(await cache.obtain(recipe, buildResultSchema, make), step.product);
  }

  private async nvcc({ signal, product }: Step, folder: string, words: string[]): Promise<ToolResult> {
    return runTool(this.setup.toolkit.nvcc, ['-o', product, ...words], {
      folder,
      signal,
      environment: await toolEnvironment(folder),
    });
  }

  private async compile(
    step: Extract<Step, { source: string }>,
    folder: string,
    flags: string[],
  ): Promise<Made<BuildResult>> {
    const { unit, source, sourceName, product } = step;
    await writeFile(path.join(folder, sourceName), source);
    const { quoted, all } = await searchFolders(unit, folder);
    const names = await plainNames([...quoted, ...all], folder);
    const nameOf = (real: string): string => names.get(real) ?? real;
    const realNames = (text: string, spell: (real: string) => string): string =>
      [...names].reduce((sofar, [real, name]) => (real === name ? sofar : sofar.split(name).join(spell(real))), text);
    const includes = [
      ...quoted.map((one) => (isWindows ? `-I${nameOf(one)}` : `-Xcompiler=-iquote${nameOf(one)}`)),
      ...all.map((one) => `-I${nameOf(one)}`),
    ];
    const { ok, output } = await this.nvcc(step, folder, [sourceName, ...includes, ...flags]);

    const ptx = realNames((await readPtx(folder)).replace(/"[^"\n]*[\\/](?=glider-folder-)/g, '"'), (real) =>
      real.replace(/["\\]/g, '\\$&'),
    );
    const keepsPtx = product.endsWith('.cubin');
    if (keepsPtx) await writeFile(path.join(folder, ptxName), ptx);
    return {
      result: await readGpuResult(unit, this.setup.toolkit, { ok, output: realNames(output, String) }, ptx),
      inputs: ok ? await readDependencies(folder, 'inputs.d') : [],
      products: ok ? [product, ...(keepsPtx ? [ptxName] : [])] : [],
    };
  }

  private async link(
    step: Extract<Step, { objects: string[] }>,
    folder: string,
    flags: string[],
  ): Promise<Made<BuildResult>> {
    const names = step.objects.map((object, index) => `part${index}${path.extname(object)}`);
    await Promise.all(step.objects.map((object, index) => copyFile(object, path.join(folder, names[index] ?? ''))));
    const result = await this.nvcc(step, folder, [...names, ...flags]);
    return {
      result: await readGpuResult(step.unit, this.setup.toolkit, result, ''),
      inputs: [],
      products: result.ok ? [step.product] : [],
    };
  }
}
