// The fast path for a file of kernels: NVRTC, kept warm in a worker. Whatever it cannot compile goes to nvcc.
import path from 'node:path';
import type { ToolResult } from '../processes';
import type { CompileRequest } from '../run/protocol';
import { isDeviceCode } from '../source/syntax';
import { mostHeaders, type Unit } from '../source/unit';
import { buildResultSchema, moduleSource, toBuild, type Build, type Builder, type BuildRequest } from './builder';
import { lineInfoFlags, ptxName, readGpuResult, readPtx } from './gpu-result';
import type { NvccSetup } from './nvcc';
import { headerTexts, stageHeaders } from './staging';
import type { TableRow } from './table';
import { includeFolders } from './toolkit-parts';

export interface NvrtcSetup extends NvccSetup {
  library: string;
  /** native/nvrtc, with stand-ins for the few C headers that kernels use. */
  standInFolder: string;
  /** Nothing, if the library does not load or crashes. */
  compile(request: CompileRequest, signal: AbortSignal): Promise<ToolResult | undefined>;
}

const sameInBoth =
  /^(-[DU].+|--?(use_fast_math|restrict)|--?(std|maxrregcount|ftz|fmad|prec-div|prec-sqrt)=.+|(-Xptxas|--ptxas-options)=.+)$/;
const onlyForTheHost = /^(-O\d|-[lL].+|-g|-lineinfo|-Xcompiler=-(fopenmp|W[\w-]+|fPIC))$/;
const product = 'module.cubin';

/** The cache cannot see a header that the unit does not know of, and NVRTC takes no host code. */
function suits({ outlines, options }: Unit): boolean {
  const { NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS } = process.env;
  return (
    !NVCC_PREPEND_FLAGS &&
    !NVCC_APPEND_FLAGS &&
    outlines.length < mostHeaders &&
    outlines.every(({ main, source }) => !main && !/^\s*#\s*include\s+\w/m.test(source.text)) &&
    options.compilerFlags.every((flag) => sameInBoth.test(flag) || onlyForTheHost.test(flag))
  );
}

function hostFunctionsOf({ outlines }: Unit): string[] {
  return outlines.flatMap(({ functions }) => functions.flatMap((found) => (isDeviceCode(found) ? [] : found.name)));
}

export class NvrtcBuilder implements Builder {
  /** Files that only nvcc compiles. One gets another chance when its includes or its host functions change. */
  private readonly refused = new Set<string>();

  constructor(
    private readonly setup: NvrtcSetup,
    private readonly nvcc: Builder,
  ) {}

  async buildModule(request: BuildRequest, rows: readonly TableRow[]): Promise<Build> {
    const { unit } = request;
    const key = JSON.stringify([unit.file, unit.foreignIncludes, hostFunctionsOf(unit)]);
    if (!suits(unit) || this.refused.has(key)) return this.nvcc.buildModule(request, rows);
    const fast = await this.compile(request, rows);
    if (fast.product !== undefined) return { ...fast, compiler: 'nvrtc' };
    // nvcc is the authority on mistakes.
    const build = await this.nvcc.buildModule(request, rows);
    if (build.product !== undefined) this.refused.add(key);
    return build;
  }

  buildProgram(request: BuildRequest, libraries: readonly string[]): Promise<Build> {
    return this.nvcc.buildProgram(request, libraries);
  }

  private async compile({ unit, signal }: BuildRequest, rows: readonly TableRow[]): Promise<Build> {
    const { toolkit, architecture, cache, preludes, library, standInFolder } = this.setup;
    const source = moduleSource(unit, rows, preludes);
    const flags = [
      ...[`-arch=sm_${architecture}`, ...lineInfoFlags(unit), '--ptxas-options=-v'],
      // Its own cache would skip ptxas, and with it the report of resources.
      ...(toolkit.version >= 12090 ? ['--no-cache'] : []),
      ...unit.options.defines.map((define) => `-D${define}`),
      ...unit.options.compilerFlags.filter((flag) => sameInBoth.test(flag)),
    ];
    const recipe = [
      toolkit,
      library,
      flags,
      source,
      unit.options,
      headerTexts(unit),
      await cache.fingerprint(__filename),
    ];
    const cached = await cache.obtain(recipe, buildResultSchema, async (folder) => {
      const { quoted, all } = await stageHeaders(unit, folder);
      const folders = [standInFolder, ...quoted, ...all, ...(await includeFolders(toolkit))];
      const result = (await this.setup.compile(
        {
          ...{ library, source, flags: [...flags, ...folders.map((one) => `-I${one}`)] },
          ...{ cubinPath: path.join(folder, product), ptxPath: path.join(folder, ptxName) },
        },
        signal,
      )) ?? { ok: false, output: '' };
      return {
        result: await readGpuResult(unit, toolkit, result, await readPtx(folder)),
        inputs: [],
        products: result.ok ? [product, ptxName] : [],
      };
    });
    return toBuild(cached, product);
  }
}
