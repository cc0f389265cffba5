// A file's PTX or SASS, for the GPU that would run it.
import path from 'node:path';
import { cubinName, readPtx } from '../backends/cuda/gpu-result';
import { readablePtx, readableSass } from '../backends/cuda/listing';
import { Failure } from '../base/failure';
import { runTool } from '../base/processes';
import { deviceForListings } from '../base/settings';
import { reportBuild } from '../device/module';
import type { Listing } from '../report/report';
import type { Operation } from '../session/session';
import { parseDirectives } from '../source/directives';
import { filesOf } from '../source/unit';
import { partsOf } from '../subjects/build-parts';
import { buildListed } from '../subjects/build-slice';
import { readSource, withMacros } from '../subjects/prepare';
import { findTool } from '../toolchain/toolkit-parts';
import { dialects } from './catalogue';

export function listFile(file: string, kind: Listing['kind']): Operation {
  return async (run) => {
    const unit = await withMacros(run, await readSource(run, file));
    const backend = await run.backend(deviceForListings(run.settings));
    const { cuda } = backend;
    if (!cuda)
      throw new Failure(
        'machine',
        'no-toolkit',
        `${kind.toUpperCase()} comes from nvcc, which was not found. Install the CUDA Toolkit; no GPU is needed.`,
      );
    const { kernels } = partsOf(unit, { directives: parseDirectives(unit.outlines, dialects), dialects });
    const build = await buildListed(run, cuda.builder, kernels);
    reportBuild(run, build, backend);
    const { product } = build;
    if (product === undefined) return;
    const files = filesOf(unit);
    const architecture = build.kernels[0]?.architecture ?? `sm_${cuda.architecture}`;
    let lines;
    if (kind === 'ptx') lines = readablePtx(await readPtx(path.dirname(build.firstPart ?? product)), files);
    else {
      const tool = await findTool(cuda.toolkit, 'nvdisasm');
      if (tool === undefined)
        throw new Failure(
          'machine',
          'toolchain',
          'SASS comes from nvdisasm, which this toolkit lacks. Install the package cuda-nvdisasm.',
        );
      const { ok, output } = await runTool(
        tool,
        ['--print-code', '--print-line-info-inline', path.join(product, '..', cubinName)],
        {
          signal: run.signal,
        },
      );
      if (!ok) throw new Failure('machine', 'toolchain', `nvdisasm failed: ${output.trim().slice(-500)}`);
      lines = readableSass(output, files);
    }
    run.emit({ type: 'parts', parts: { listing: { kind, architecture, ...lines } } });
  };
}
