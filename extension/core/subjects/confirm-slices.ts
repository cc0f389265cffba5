// Builds the whole of a file that was sliced, for the mistakes in the rest of it, and holds the slices against that.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { readPtx } from '../backends/cuda/gpu-result';
import { Ptx } from '../backends/cuda/ptx';
import type { Diagnostic } from '../base/diagnostic';
import type { Backend } from '../device/backend';
import type { TabledBuild } from '../device/module';
import type { Run } from '../device/run';
import { requestFor } from '../project/project';
import type { KernelReport } from '../report/report';
import { needsHeader } from '../source/foreign-headers';
import type { Unit } from '../source/unit';
import { isError } from '../toolchain/builder';
import { missingHeaderOf } from '../toolchain/messages';
import { buildAs, missingIn, unslicedMark, type Part } from './build-slice';

export interface Confirmation {
  /** `differs`: a slice has other code than the whole, and the file is sliced no more. */
  verdict: 'same' | 'differs' | 'unknown';
  /** What the compiler says of the whole. */
  diagnostics: Diagnostic[];
  kernels: KernelReport[];
}

async function ptxOf(run: Run, { cuda, builder }: Backend, unit: Unit, build: TabledBuild): Promise<Ptx> {
  // The emulator's builder has had the toolkit check the same, so that is in the cache.
  const { product, firstPart = product } =
    !cuda || builder === cuda.builder
      ? build
      : await cuda.builder.buildModule(
          { ...requestFor(run, unit), unit: build.request.unit },
          build.request.library ? [] : build.rows,
        );
  return new Ptx(firstPart === undefined ? '' : await readPtx(path.dirname(firstPart)));
}

/** It is no mistake to lack a library or a system that only host code uses. Any other header is, if `isStrict`. */
function explainLack(error: Diagnostic, isStrict: boolean): Diagnostic {
  const name = missingHeaderOf(error) ?? '';
  if (isStrict && needsHeader(name, 'device', () => false)) return error;
  const message = `${name} was not found, so Glider has compiled only what the kernels and the directives need.`;
  return { ...error, severity: 'info', code: 'missing-header', message };
}

/** An old program often fails only on a host call that CUDA has renamed, and its kernels do not need that. */
function excusingOldNames(diagnostic: Diagnostic): Diagnostic {
  return diagnostic.replacement?.startsWith('cuda') ? { ...diagnostic, severity: 'warning' } : diagnostic;
}

/** Unless it `isStrict`, only the quickest compiler that can judge it is asked. */
export function buildWhole(run: Run, backend: Backend, part: Part, isStrict: boolean): Promise<TabledBuild> {
  return buildAs(run, (isStrict ? undefined : backend.cuda?.builder) ?? backend.builder, part);
}

export async function confirm(
  run: Run,
  backend: Backend,
  unit: Unit,
  { whole, slices, isStrict }: { whole: TabledBuild; slices: readonly TabledBuild[]; isStrict: boolean },
): Promise<Confirmation> {
  const lack = missingIn(whole);
  const said = whole.diagnostics.filter((one) => one.code === 'compile' || !isError(one));
  const found = {
    kernels: whole.kernels,
    diagnostics: lack ? [explainLack(lack, isStrict)] : isStrict ? said : said.map(excusingOldNames),
  };
  if (whole.product === undefined || !backend.cuda) return { ...found, verdict: 'unknown' };
  const expected = await ptxOf(run, backend, unit, whole);
  for (const slice of slices) {
    if ((await ptxOf(run, backend, unit, slice)).firstDifference(expected) === undefined) continue;
    await mkdir(unslicedMark(run, unit), { recursive: true });
    return { ...found, verdict: 'differs' };
  }
  return { ...found, verdict: 'same' };
}
