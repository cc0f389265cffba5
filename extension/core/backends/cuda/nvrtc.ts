// The fast path for a file of kernels: NVRTC, kept warm in a worker. Whatever it cannot compile goes to nvcc.
import { copyFile } from 'node:fs/promises';
import path from 'node:path';
import type { BuildTools } from '../../device/backend';
import { isPytorchHeader } from '../../source/foreign-headers';
import { isDeviceCode } from '../../source/syntax';
import { filesOf, mentions, mostHeaders, type Unit } from '../../source/unit';
import { chooseArchitecture, needsPtx, type Architecture } from '../../toolchain/architectures';
import {
  buildResultSchema,
  moduleSource,
  toBuild,
  type Build,
  type Builder,
  type BuildRequest,
} from '../../toolchain/builder';
import { hashOf } from '../../toolchain/cache';
import { headerHashes, stageHeaders } from '../../toolchain/stage-headers';
import type { TableRow } from '../../toolchain/table';
import { includeFolders } from '../../toolchain/toolkit-parts';
import { mayWantVariable, type NvccBuilder } from './builder';
import { cubinName, lineInfoFlags, loadablePtxName, ptxName, readGpuResult, readPtx } from './gpu-result';
import { ownFlags, type NvccSetup } from './nvcc-step';

export interface NvrtcSetup extends NvccSetup {
  library: string;
  compile: BuildTools['compileWithNvrtc'];
}

const sameInBoth =
  /^(-[DU].+|--?(use_fast_math|restrict)|--?(std|maxrregcount|ftz|fmad|prec-div|prec-sqrt)=.+|(-Xptxas|--ptxas-options)=.+)$/;
const onlyForTheHost =
  /^(-O\d|-[lL].+|-g|-lineinfo|-Xcompiler=-(fopenmp|W[\w-]+|fPIC)|(-ccbin|--compiler-bindir)=.+|--?(allow-unsupported-compiler|expt-relaxed-constexpr|(expt-)?extended-lambda|Wno-deprecated-gpu-targets))$/;

/** NVRTC 12.1 and 13.0 count shared memory's addresses in 64 bits, and nvcc in 32. That can cost a kernel a fifth of its speed. */
const wideSharedAddress = /^\s*(ld|st|atom|red)[.\w]*\.shared\b[^;]*\[%rd/m;

/** NVRTC takes no host code, and gets only the headers that the unit knows of, in one list of folders. */
function suits(unit: Unit): boolean {
  const { outlines, foreignIncludes } = unit;
  return (
    outlines.length < mostHeaders &&
    !unit.testsSystem &&
    !foreignIncludes.some(isPytorchHeader) &&
    !outlines.some(({ main }) => main) &&
    !mentions(unit, /^\s*#\s*include\s+\w|__has_include/m) &&
    !filesOf(unit).some((file) => foreignIncludes.includes(path.basename(file))) &&
    ownFlags(unit).every((flag) => sameInBoth.test(flag) || onlyForTheHost.test(flag))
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
    private readonly nvcc: NvccBuilder,
  ) {}

  async buildModule(request: BuildRequest, rows: readonly TableRow[]): Promise<Build> {
    const { unit } = request;
    if (request.library) return this.nvcc.buildModule(request, rows);
    if (request.probeStride !== undefined) return this.nvcc.prober.buildModule(this, request, rows);
    const key = JSON.stringify([unit.file, unit.foreignIncludes, hostFunctionsOf(unit)]);
    const { first, unsuitable } = chooseArchitecture(this.setup, unit);
    const isPlain = first.virtual === first.real && unsuitable === undefined && suits(unit) && !this.refused.has(key);
    if (!isPlain || (await this.nvcc.runner.placingsFor(unit)).length > 1) return this.nvcc.buildModule(request, rows);
    const fast = await this.compile(request, rows, first);
    const isFit =
      fast.product !== undefined &&
      (request.isOnlyListed === true || !wideSharedAddress.test(await readPtx(path.dirname(fast.product))));
    if (isFit && !(await mayWantVariable(request, fast))) return { ...fast, compiler: 'nvrtc' };
    // nvcc is the authority on mistakes.
    const build = await this.nvcc.buildModule(request, rows);
    if (build.product !== undefined) this.refused.add(key);
    return build;
  }

  buildProgram(request: BuildRequest, libraries: readonly string[]): Promise<Build> {
    return this.nvcc.buildProgram(request, libraries);
  }

  private async compile(
    { unit, signal }: BuildRequest,
    rows: readonly TableRow[],
    architecture: Architecture,
  ): Promise<Build> {
    const { toolkit, cache, preludes, library, nativeFolder } = this.setup;
    const product = needsPtx(this.setup, architecture) ? loadablePtxName : cubinName;
    const source = moduleSource({ unit }, rows, preludes);
    const flags = [
      ...[`-arch=sm_${architecture.real}`, ...lineInfoFlags(unit), '--ptxas-options=-v'],
      // Its own cache would skip ptxas, and with it the report of resources.
      ...(toolkit.version >= 12090 ? ['--no-cache'] : []),
      ...unit.options.defines.map((define) => `-D${define}`),
      ...ownFlags(unit).filter((flag) => sameInBoth.test(flag)),
    ];
    const recipe = [
      toolkit,
      library,
      flags,
      product,
      hashOf(source),
      unit.options,
      headerHashes(unit),
      await cache.fingerprint(__filename),
    ];
    const cached = await cache.obtain(recipe, buildResultSchema, async (folder) => {
      const { quoted, all } = await stageHeaders(unit, 'first', folder);
      // native/nvrtc has stand-ins for the few C headers that kernels use.
      const folders = [...quoted, ...all, path.join(nativeFolder, 'nvrtc'), ...(await includeFolders(toolkit))];
      const result = (await this.setup.compile(
        {
          ...{ library, source, flags: [...flags, ...folders.map((one) => `-I${one}`)] },
          ...{ cubinPath: path.join(folder, cubinName), ptxPath: path.join(folder, ptxName) },
        },
        signal,
      )) ?? { ok: false, output: '' };
      if (result.ok && product !== cubinName) await copyFile(path.join(folder, ptxName), path.join(folder, product));
      return {
        result: await readGpuResult(unit, toolkit, result, await readPtx(folder)),
        inputs: [],
        products: result.ok ? [...new Set([product, cubinName, ptxName])] : [],
      };
    });
    return toBuild(cached, product);
  }
}
