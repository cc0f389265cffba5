// Which architecture to build for, given the toolkit, the GPU, the flags and the code.
import { mentions, type Unit } from '../source/unit';
import type { Toolkit } from './discover';
import { flagsOf, joinValues } from './nvcc-flags';

/** As after "sm_" or "compute_": "90", or "90a" for what only that GPU has, or "100f" for what its family has. */
type Name = string;

/** The code is compiled as PTX for `virtual`, and that as machine code for `real`. */
export interface Architecture {
  virtual: Name;
  real: Name;
}

export interface Machine {
  toolkit: Toolkit;
  /** The GPU's compute capability, as 90. Absent if only the diagnostics and resources are wanted. */
  gpu?: number;
  /** Those of the machine's other GPUs, which a program may use too. */
  otherGpus?: number[];
  /** For code that asks for nothing else. */
  architecture: number;
}

/** Tegra's machine code runs on no other GPU, and no other's on it. */
const tegra = [32, 53, 62, 72, 87, 88, 101, 110];

const numberOf = (name: Name): number => parseInt(name, 10);
const familyOf = (capability: number): number => Math.floor(capability / 10);
const same = (name: Name | number): Architecture => ({ virtual: String(name), real: String(name) });

function runsMachineCode(gpu: number, name: Name): boolean {
  const built = numberOf(name);
  if (name.endsWith('a') || tegra.includes(built) || tegra.includes(gpu)) return built === gpu;
  return built <= gpu && familyOf(built) === familyOf(gpu);
}

function runsPtx(gpu: number, name: Name): boolean {
  return /\d$/.test(name) ? numberOf(name) <= gpu : runsMachineCode(gpu, name);
}

/** One whose machine code the GPU runs, or else the newest whose PTX its driver can compile. */
export function architectureFor({ architectures }: Pick<Toolkit, 'architectures'>, gpu: number): number | undefined {
  return (
    architectures.findLast((one) => runsMachineCode(gpu, String(one))) ??
    architectures.findLast((one) => one <= gpu && !tegra.includes(one))
  );
}

/** Whether the GPU must be given the PTX. */
export function needsPtx({ gpu }: Pick<Machine, 'gpu'>, { real }: Pick<Architecture, 'real'>): boolean {
  return gpu !== undefined && !runsMachineCode(gpu, real);
}

export function architectureFlags(machine: Machine, architecture: Architecture, isProgram: boolean): string[] {
  const { virtual, real } = architecture;
  // PTX in a product costs time, so it is there only if it is needed.
  const codes = [`sm_${real}`, ...(isProgram && needsPtx(machine, architecture) ? [`compute_${virtual}`] : [])];
  return codes.map((code) => `-gencode=arch=compute_${virtual},code=${code}`);
}

/** PTX for those of the other GPUs that could not run a program otherwise. */
export function flagsForOtherGpus({ toolkit, otherGpus = [] }: Machine, { real }: Architecture): string[] {
  const oldest = Math.min(
    ...otherGpus.flatMap((gpu) => (runsMachineCode(gpu, real) ? [] : (architectureFor(toolkit, gpu) ?? []))),
  );
  return Number.isFinite(oldest) ? [`-gencode=arch=compute_${oldest},code=compute_${oldest}`] : [];
}

export function isArchitectureFlag(flag: string): boolean {
  return /^(-arch|--gpu-architecture|-code|--gpu-code|-gencode|--generate-code)=/.test(flag);
}

/** All of a command's architecture flags, if one of them is such as sm_90a, which code can depend on. */
export function specificArchitectureFlags(words: readonly string[]): string[] {
  const flags = joinValues(words).filter(isArchitectureFlag);
  return flags.some((flag) => /_\d+[af]\b/.test(flag)) ? flags : [];
}

/** What the flags would have nvcc put in its product. One with no `real` is PTX. */
function requestedBy(flags: readonly string[]): { virtual: Name; real?: Name }[] {
  const valuesOf = (form: RegExp): string[] => flags.flatMap((flag) => form.exec(flag)?.[1] ?? []);
  const arch = valuesOf(/^(?:-arch|--gpu-architecture)=(.*)/).at(-1) ?? '';
  const codes = valuesOf(/^(?:-code|--gpu-code)=(.*)/).join();
  // By itself, -arch=sm_90a stands for its machine code, its PTX and the PTX of plain 90.
  const short = codes === '' ? `${arch},${arch},${arch.replace('sm_', 'compute_')}` : `${arch},${codes}`;
  const plain = codes === '' && /^sm_\d+[af]$/.test(arch) ? [`compute_${numberOf(arch.slice(3))},`.repeat(2)] : [];
  return [short, ...plain, ...valuesOf(/^(?:-gencode|--generate-code)=(.*)/)].flatMap((list) => {
    const [first, ...rest] = list.matchAll(/(sm|compute|lto)_(\d+[af]?)/g);
    return rest.map(([, kind, name = '']) => ({
      virtual: first?.[2] ?? '',
      real: kind === 'compute' ? undefined : name,
    }));
  });
}

/** Of what the flags ask for, what the driver would pick. Nothing, if they ask for nothing that this GPU runs. */
function chosenByFlags(machine: Machine, flags: readonly string[]): Architecture | undefined {
  const { gpu, architecture, toolkit } = machine;
  const rank = ({ virtual, real = virtual }: { virtual: Name; real?: Name }): number =>
    (toolkit.architectures.includes(numberOf(virtual)) ? 1000 : 0) + numberOf(real) + (/\d$/.test(real) ? 0 : 0.5);
  const requested = requestedBy(flags).sort((a, b) => rank(b) - rank(a));
  const { virtual, real } =
    (gpu === undefined
      ? requested[0]
      : (requested.find((one) => one.real !== undefined && runsMachineCode(gpu, one.real)) ??
        requested.find((one) => one.real === undefined && runsPtx(gpu, one.virtual)))) ?? {};
  if (virtual === undefined) return undefined;
  // The toolkit does now what the driver would do with the PTX, and so reports the resources that it will have.
  const isPortable = gpu !== undefined && /\d$/.test(virtual) && numberOf(virtual) <= architecture;
  return { virtual, real: real ?? (isPortable ? String(architecture) : virtual) };
}

/** How compilers refuse an instruction that the architecture lacks. */
export const lacksFeature =
  /(not supported on|requires|cannot be compiled for( architecture)?) (\.target|'sm_)|is_not_supported_before_SM|identifier "__reduce_\w+_sync" is undefined|conversion from "(const )?__nv_bfloat162?" to "__half|incomplete type.*"nvcuda::wmma::|namespace "nvcuda::wmma" has no member|#error .*(sm_?|compute.capability |arch\D*)[89]/i;
const specificFeature = /\b(wgmma|tcgen05|setmaxnreg)\.|__CUDA_ARCH_(FEAT_SM|(FAMILY_)?SPECIFIC)/;

export interface Choice {
  first: Architecture;
  /** To try in turn for code that `lacksFeature`. */
  richer: Architecture[];
  /** To try for code that does not compile for `first`: what nvcc builds for when it is told nothing. */
  plain?: Architecture;
  /** The flags that were passed over, since this GPU could run nothing that they ask for. */
  unsuitable?: string;
}

export function chooseArchitecture(machine: Machine, unit: Unit): Choice {
  const { gpu, architecture, toolkit } = machine;
  const flags = flagsOf(unit.options).filter(isArchitectureFlag);
  const chosen = chosenByFlags(machine, flags);
  if (chosen) return { first: chosen, richer: [] };

  const isKnown = (name: Name): boolean =>
    toolkit.architectures.includes(numberOf(name)) && (!name.endsWith('a') || toolkit.version >= 12000);
  const candidates = gpu === undefined ? ['80', '89', '90a', '100a', '120a'] : gpu >= 90 ? [`${gpu}a`] : [];
  const richer = candidates.filter(isKnown).map(same);
  // Code that tests for such a feature would build without it too, as something else.
  const [wanted] = gpu !== undefined && mentions(unit, specificFeature) ? richer : [];
  const virtual = String(Math.min(toolkit.defaultArchitecture, architecture));
  return {
    first: wanted ?? same(architecture),
    richer: wanted ? [] : richer,
    plain: wanted || virtual !== String(architecture) ? { virtual, real: String(architecture) } : undefined,
    unsuitable: requestedBy(flags).length > 0 ? flags.join(' ') : undefined,
  };
}
