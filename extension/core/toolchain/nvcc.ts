// Builds with nvcc, for one architecture.
import { readFile, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { runTool } from '../processes';
import type { KernelReport } from '../report';
import { refusedCompiler } from './advice';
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
} from './builder';
import type { BuildCache, Made } from './cache';
import { executableName, findAcceptedCompiler, type Toolkit } from './discover';
import type { CompilerMessage } from './messages';
import { parseResources, Ptx } from './ptx';
import { messagesOf, settle } from './settle';
import { demangle } from './symbols';
import type { TableRow } from './table';

export interface NvccSetup {
  toolkit: Toolkit;
  architecture: number;
  hostCompiler?: string;
  cache: BuildCache;
  preludes: Preludes;
}

const isWindows = process.platform === 'win32';
/** So that the stack of a failed CUDA call leads to its line. */
const programFlags = isWindows ? [] : ['-Xcompiler=-g1,-fno-optimize-sibling-calls'];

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

export class NvccBuilder implements Builder {
  /** Absent: nvcc's own choice. */
  private hostCompiler?: string;

  constructor(private readonly setup: NvccSetup) {
    this.hostCompiler = setup.hostCompiler;
  }

  async buildModule(request: BuildRequest, rows: readonly TableRow[]): Promise<Build> {
    return this.build(request, moduleSource(request.unit, rows, this.setup.preludes), ['-cubin'], 'module.cubin');
  }

  async buildProgram(request: BuildRequest): Promise<Build> {
    return this.build(
      request,
      programSource(request.unit, this.setup.preludes),
      programFlags,
      executableName('program'),
    );
  }

  /** A system's own compiler is often newer than its toolkit allows. Another is looked for only then. */
  private async build(request: BuildRequest, source: string, mode: string[], product: string): Promise<Build> {
    const { hostCompiler } = this;
    const build = await this.buildWith(hostCompiler, request, source, mode, product);
    const isRefused = build.diagnostics.some(
      ({ code, message }) => code === 'toolchain' && refusedCompiler.test(message),
    );
    if (!isRefused || hostCompiler !== undefined) return build;
    this.hostCompiler ??= await findAcceptedCompiler(this.setup.toolkit);
    return this.hostCompiler === undefined ? build : this.build(request, source, mode, product);
  }

  private async buildWith(
    hostCompiler: string | undefined,
    request: BuildRequest,
    source: string,
    mode: string[],
    product: string,
  ): Promise<Build> {
    const { toolkit, architecture, cache } = this.setup;
    const { includeFolders, defines, compilerFlags } = request.settings;
    const choosesTarget = compilerFlags.some((flag) =>
      /^(-arch|--gpu-architecture|-gencode|--generate-code)\b/.test(flag),
    );
    const flags = [
      ...mode,
      // Machine code alone: PTX in the product would only cost time, since the GPU is known.
      ...(choosesTarget ? [] : [`-gencode=arch=compute_${architecture},code=sm_${architecture}`]),
      ...(hostCompiler === undefined ? [] : ['-ccbin', hostCompiler]),
      ...['-lineinfo', '-Xptxas', '-v', '--keep', '-MD', '-MF', 'inputs.d'],
      ...defines.map((define) => `-D${define.replaceAll(',', '\\,')}`),
      ...compilerFlags,
    ];
    const { NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS, NVCC_CCBIN, CPATH, CPLUS_INCLUDE_PATH } = process.env;
    const recipe = [
      toolkit,
      flags,
      includeFolders,
      source,
      [NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS, NVCC_CCBIN, CPATH, CPLUS_INCLUDE_PATH],
    ];
    return toBuild(
      await cache.obtain(recipe, buildResultSchema, (folder) => this.compile(request, folder, source, flags, product)),
      product,
    );
  }

  private async compile(
    { unit, settings, signal }: BuildRequest,
    folder: string,
    source: string,
    flags: string[],
    product: string,
  ): Promise<Made<BuildResult>> {
    const { nvcc } = this.setup.toolkit;
    await writeFile(path.join(folder, 'source.cu'), source);
    const home = path.dirname(unit.file);
    const names = await plainNames([home, ...settings.includeFolders], folder);
    const nameOf = (real: string): string => names.get(real) ?? real;
    const realNames = (text: string): string =>
      [...names].reduce((all, [real, name]) => (real === name ? all : all.split(name).join(real)), text);
    const includes = [
      isWindows ? `-I${nameOf(home)}` : `-Xcompiler=-iquote${nameOf(home)}`,
      ...settings.includeFolders.map((one) => `-I${nameOf(one)}`),
    ];

    const environment: Record<string, string> = isWindows ? { TMP: folder, TEMP: folder } : { TMPDIR: '.' };
    const { ok, output } = await runTool(nvcc, ['source.cu', '-o', product, ...includes, ...flags], {
      folder,
      signal,
      environment,
    });

    const ptx = new Ptx(await readFile(path.join(folder, 'source.ptx'), 'utf8').catch(() => ''));
    const places = ptx.kernelPlaces();
    const realPlace = (place?: { file: string; line: number }): Partial<KernelReport> =>
      place
        ? { file: path.normalize(realNames(place.file.replace(/^.*[\\/](?=glider-folder-)/, ''))), line: place.line }
        : {};
    const messages = messagesOf('nvcc', { ok, output: realNames(output) }).map((message): CompilerMessage => {
      const { symbol, ptxLine } = message;
      return { ...message, ...realPlace(ptxLine === undefined ? places.get(symbol ?? '') : ptx.placeOfLine(ptxLine)) };
    });
    const resources = [...parseResources(output)];
    const kernelNames = await demangle(
      resources.map(([symbol]) => symbol),
      [path.dirname(nvcc)],
    );
    const kernels = resources.map(([symbol, figures], index) => ({
      name: kernelNames[index] ?? symbol,
      ...realPlace(places.get(symbol)),
      ...figures,
    }));
    return {
      result: { diagnostics: await settle(messages, unit), kernels: ok ? kernels : [], entries: ptx.tableEntries() },
      inputs: ok ? await readDependencies(folder, 'inputs.d') : [],
      products: ok ? [product] : [],
    };
  }
}
