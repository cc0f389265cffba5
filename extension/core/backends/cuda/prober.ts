// Gives a build the probes that its request asks for.
import path from 'node:path';
import * as z from 'zod';
import { Failure } from '../../base/failure';
import { noOptions, readUnit } from '../../source/unit';
import { architectureFlags, needsPtx, type Architecture } from '../../toolchain/architectures';
import { errorsOf, plainSource, type Build, type Builder, type BuildRequest } from '../../toolchain/builder';
import { hashOf } from '../../toolchain/cache';
import type { TableRow } from '../../toolchain/table';
import type { Probes } from '../probes/instrument';
import { cubinName, readPtx } from './gpu-result';
import type { NvccRunner } from './nvcc-runner';
import type { NvccSetup } from './nvcc-step';
import { mostRegistersFor, probedPtxName, probeTableName, sizeDefine, writeProbed } from './probed-build';

const refusal = (why: string): Failure => new Failure('machine', 'not-profiled', why);
const notRelocatable = 'Probes take no device code that is linked from several files.';

export class Prober {
  constructor(
    private readonly setup: NvccSetup,
    private readonly runner: NvccRunner,
  ) {}

  /** From the PTX of the module that `builder` makes with no probes. */
  async buildModule(builder: Builder, request: BuildRequest, rows: readonly TableRow[]): Promise<Build> {
    const { toolkit, cache } = this.setup;
    const plain = await builder.buildModule({ ...request, probeStride: undefined }, rows);
    if (plain.product === undefined) return plain;
    const ptx = await readPtx(path.dirname(plain.product));
    const [, virtual] = /^\.target sm_(\w+)/m.exec(ptx) ?? [];
    if (virtual === undefined || plain.firstPart !== undefined) throw refusal(notRelocatable);
    const real = Number(virtual) < this.setup.architecture ? String(this.setup.architecture) : virtual;
    const architecture = { virtual, real };
    const probes = await this.probesFor(request, architecture);
    const product = needsPtx(this.setup, architecture) ? probedPtxName : cubinName;
    const words = ['-cubin', '-o', cubinName, probedPtxName, ...architectureFlags(this.setup, architecture, false)];
    const recipe = [toolkit, hashOf(ptx), probes, words, product, await cache.fingerprint(__filename)];
    const { folder, result } = await cache.obtain(recipe, z.string(), async (scratch) => {
      await writeProbed(scratch, ptx, request.unit, probes);
      const { ok, output } = await this.runner.run(words, scratch, request.signal);
      return { result: output, inputs: [], products: ok ? [product, probeTableName] : [] };
    });
    if (folder === undefined)
      throw refusal(`It does not build with probes: ${/(?:error|fatal)\s*: (.*)/.exec(result)?.[1] ?? result}`);
    return { ...plain, product: path.join(folder, product) };
  }

  /** What the step for a file with host code needs besides. Nothing, if the request wants no probes. */
  async forHostCode(
    request: BuildRequest,
    source: Buffer,
    architecture: Architecture,
    flags: string[],
  ): Promise<{ source: Buffer; probes: Probes } | undefined> {
    if (request.probeStride === undefined) return undefined;
    if (process.platform !== 'linux') throw refusal('Programs and host functions get probes only on Linux.');
    if (flags.includes('-rdc=true')) throw refusal(notRelocatable);
    return {
      source: Buffer.concat([this.setup.preludes.probed, source]),
      probes: await this.probesFor(request, architecture),
    };
  }

  private async probesFor(
    { unit, signal, probeStride = 1 }: BuildRequest,
    architecture: Architecture,
  ): Promise<Probes> {
    if (parseInt(architecture.virtual, 10) < 70) throw refusal('Probes need code for compute capability 7.0 or later.');
    const file = path.join(this.setup.nativeFolder, 'profile/probes.cu');
    const own = await readUnit(file, { ...noOptions, defines: [sizeDefine] });
    // Only relocatable code keeps functions that nothing calls.
    const build = await this.runner.take({
      ...{ unit: own, signal, architecture, mode: ['-cubin', '-rdc=true'], product: cubinName },
      ...{ source: plainSource(own), sourceName: 'source.cu' },
    });
    if (build.product === undefined)
      throw refusal(`Glider's own probes do not build here: ${errorsOf(build)[0]?.message ?? ''}`);
    const functions = await readPtx(path.dirname(build.product));
    return { functions, stride: probeStride, mostRegisters: mostRegistersFor(unit) };
  }
}
