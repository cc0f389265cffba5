// The libraries that a program needs, told by what it includes and calls.
import type { Unit } from '../source/unit';

/** A header alone is not enough: many programs include one that they never use, and cuBLAS is slow to load. */
const known: [header: RegExp, call: RegExp, library: string][] = [
  [/^cublas(_v2|Xt)?\.h/, /^cublas(?!Lt)[A-Z]/, 'cublas'],
  [/^cublasLt\.h/, /^cublasLt/, 'cublasLt'],
  [/^curand(_kernel)?\.h/, /^curand(Create|Generate|Get)/, 'curand'],
  [/^cufft(Xt)?\.h/, /^cufft(Plan|Create|Exec)/, 'cufft'],
  [/^cusparse(_v2)?\.h/, /^cusparse[A-Z]/, 'cusparse'],
  [/^cusolver\w+\.h/, /^cusolver[A-Z]/, 'cusolver'],
  [/^cudnn\w*\.h/, /^cudnn[A-Z]/, 'cudnn'],
  [/^nccl\.h/, /^nccl[A-Z]/, 'nccl'],
  [/^nvrtc\.h/, /^nvrtc[A-Z]/, 'nvrtc'],
  [/^nvml\.h/, /^nvml[A-Z]/, 'nvidia-ml'],
  [/^cuda\.h/, /^cu(Init|Ctx[A-Z]|Device[A-Z]|Mem|Module[A-Z]|Launch|Stream[A-Z]|TensorMap|GetError)/, 'cuda'],
  [/^omp\.h/, /^omp_/, 'gomp'],
];

export function guessLibraries(units: readonly Unit[]): string[] {
  const includes = units.flatMap(({ foreignIncludes }) => foreignIncludes);
  const outlines = units.flatMap((unit) => unit.outlines);
  return known.flatMap(([header, call, library]) =>
    includes.some((name) => header.test(name)) && outlines.some(({ code }) => code.some(({ text }) => call.test(text)))
      ? library
      : [],
  );
}
