// Builds with nvcc. The architecture and relocatable code are guesses, and each is held to account if a build fails.
import type { Diagnostic } from '../../base/diagnostic';
import { findLaunches } from '../../source/syntax';
import { mentions, type Unit } from '../../source/unit';
import { chooseArchitecture, flagsForOtherGpus, lacksFeature, type Architecture } from '../../toolchain/architectures';
import {
  buildInParts,
  errorsOf,
  moduleSource,
  plainSource,
  programSource,
  type Build,
  type Builder,
  type BuildRequest,
} from '../../toolchain/builder';
import { executableName } from '../../toolchain/find-program';
import { missingHeaderOf } from '../../toolchain/messages';
import { exportedEntries, isInTable, type TableRow } from '../../toolchain/table';
import { libraryFolders } from '../../toolchain/toolkit-parts';
import { cubinName, libraryName } from './gpu-result';
import { isWindows } from './nvcc-host';
import { NvccRunner } from './nvcc-runner';
import { ownFlags, type NvccSetup } from './nvcc-step';
import { Prober } from './prober';

/** So that the stack of a failed CUDA call leads to its line. */
const programFlags = isWindows ? [] : ['-Xcompiler=-gdwarf-4,-g1,-fno-optimize-sibling-calls'];
const needsRelocation = /Unresolved extern function(?!.*is_not_supported)|separate compilation/;
/** No architecture would mend these, unless the file asks which one it has. */
const plainMistake = /^(expected |identifier "(?!__)|missing closing|too (few|many) arguments|class .* has no member)/;

/** A C or C++ file keeps its language, unless it holds CUDA and so would not build as its name says. */
export function sourceNameOf({ file, root }: Unit): string {
  const ending = /\.(c|cc|cpp|cxx)$/.exec(file)?.[1];
  if (ending === undefined || root.kernels.length > 0 || findLaunches(root.code).length > 0) return 'source.cu';
  return ending === 'c' ? 'source.c' : 'source.cpp';
}

/** Whether a build gave the file its own copy of an `extern` variable that another of its sources may define. */
export async function mayWantVariable(request: BuildRequest, { product, diagnostics }: Build): Promise<boolean> {
  const isCopied = diagnostics.some(({ message }) => message.includes('treated as a static definition'));
  return product !== undefined && isCopied && (await request.companions()).length > 0;
}

interface LinkedTarget {
  product: string;
  source: Buffer;
  sourceName: string;
  flags: string[];
  linkFlags: string[];
  /** Whether it should run on the machine's other GPUs too. */
  isPortable: boolean;
}

type Attempt = (architecture: Architecture, relocation: string[]) => Promise<Build>;

export class NvccBuilder implements Builder {
  readonly runner: NvccRunner;
  readonly prober: Prober;
  /** Files whose device code calls into other files, or launches kernels. */
  private readonly relocated = new Set<string>();

  constructor(private readonly setup: NvccSetup) {
    this.runner = new NvccRunner(setup);
    this.prober = new Prober(setup, this.runner);
  }

  buildModule(request: BuildRequest, rows: readonly TableRow[]): Promise<Build> {
    const { unit, signal, library } = request;
    if (library) return this.buildLibrary(request, rows, library.links);
    if (request.probeStride !== undefined) return this.prober.buildModule(this, request, rows);
    const source = moduleSource(request, rows, this.setup.preludes);
    return this.build(request, async (architecture, relocation) => {
      const common = { signal, architecture, product: cubinName };
      const compile = (one: Unit): Promise<Build> =>
        this.runner.take({
          ...{ ...common, unit: one, mode: ['-cubin', ...relocation] },
          ...{ sourceName: 'source.cu', source: one === unit ? source : plainSource(one) },
        });
      if (relocation.length === 0) return compile(unit);
      const others = (await request.companions()).filter((one) => sourceNameOf(one) === 'source.cu');
      return buildInParts([unit, ...others], compile, (objects) =>
        this.runner.take({ ...common, unit, objects, mode: ['-dlink', '-cubin'] }),
      );
    });
  }

  async buildProgram(request: BuildRequest, libraries: readonly string[]): Promise<Build> {
    const { unit } = request;
    return this.buildLinked(request, libraries, await request.companions(), {
      ...{ product: executableName('program'), flags: [], linkFlags: [], isPortable: true },
      ...{ source: programSource(unit, this.setup.preludes), sourceName: sourceNameOf(unit) },
    });
  }

  /** Other files are linked in only if it lacks something. */
  private async buildLibrary(request: BuildRequest, rows: readonly TableRow[], links: string[]): Promise<Build> {
    const isOptimised = ownFlags(request.unit).some((flag) => /^(-O|--optimize)/.test(flag));
    const target = {
      product: libraryName,
      // Versions of one function are loaded side by side, and must share nothing.
      flags: [...(isOptimised ? [] : ['-O2']), ...(isWindows ? [] : ['-Xcompiler=-fPIC,-fvisibility=hidden'])],
      linkFlags: ['-shared', ...(isWindows ? [] : ['-Xlinker=--no-undefined'])],
      ...{ source: moduleSource(request, rows, this.setup.preludes), sourceName: 'source.cu', isPortable: false },
    };
    const alone = await this.buildLinked(request, links, [], target);
    const lacks = errorsOf(alone).some(({ code, message }) => code === 'link' || needsRelocation.test(message));
    const companions = lacks ? await request.companions() : [];
    const build = companions.length > 0 ? await this.buildLinked(request, links, companions, target) : alone;
    return { ...build, entries: exportedEntries(rows) };
  }

  private async buildLinked(
    request: BuildRequest,
    libraries: readonly string[],
    companions: Unit[],
    { product, source, sourceName, ...target }: LinkedTarget,
  ): Promise<Build> {
    const { unit, signal } = request;
    const openMp = libraries.includes('gomp') ? [isWindows ? '-Xcompiler=/openmp' : '-Xcompiler=-fopenmp'] : [];
    const linked = libraries.filter((name) => name !== 'gomp');
    // The toolkit's libraries need not be on the loader's path.
    const linksAny = linked.length > 0 || ownFlags(unit).some((flag) => flag.startsWith('-l'));
    const runPaths = linksAny && !isWindows ? await libraryFolders(this.setup.toolkit) : [];
    const linking = [
      ...target.linkFlags,
      ...(request.probeStride === undefined ? [] : ['-Xlinker=--wrap=cudaDeviceReset']),
      ...linked.map((name) => `-l${name}`),
      ...runPaths.map((folder) => `-Xlinker=-rpath,${folder}`),
    ];

    const buildWith = (architecture: Architecture, flags: string[]): Promise<Build> => {
      const mode = [...(request.isForDebugging ? ['-g', '-G'] : programFlags), ...target.flags, ...flags];
      const compile = async (one: Unit, step: { product: string; mode: string[] }): Promise<Build> => {
        const own = one === unit ? { source, sourceName } : { source: plainSource(one), sourceName: sourceNameOf(one) };
        const probed =
          own.sourceName === 'source.cu' && (await this.prober.forHostCode(request, own.source, architecture, flags));
        return this.runner.take({ ...step, unit: one, signal, architecture, ...own, ...probed });
      };
      if (companions.length === 0) return compile(unit, { product, mode: [...mode, ...linking] });
      return buildInParts(
        [unit, ...companions],
        (one) => compile(one, { product: isWindows ? 'part.obj' : 'part.o', mode: ['-c', ...mode] }),
        (objects) =>
          this.runner.take({
            unit,
            signal,
            architecture,
            objects,
            product,
            mode: [...target.flags, ...flags, ...linking],
          }),
      );
    };
    return this.build(request, async (architecture, relocation) => {
      const forOthers =
        target.isPortable && request.probeStride === undefined ? flagsForOtherGpus(this.setup, architecture) : [];
      const build = await buildWith(architecture, [...openMp, ...relocation, ...forOthers]);
      const isSettled = build.product !== undefined || forOthers.length === 0;
      return isSettled ? build : buildWith(architecture, [...openMp, ...relocation]);
    });
  }

  private async build(request: BuildRequest, attempt: Attempt): Promise<Build> {
    const { unit } = request;
    const { first, richer, plain, unsuitable } = chooseArchitecture(this.setup, unit);
    const buildFor = (architecture: Architecture): Promise<Build> =>
      this.relocatingIfNeeded(request, (relocation) => attempt(architecture, relocation));
    let build = await buildFor(first);
    for (const architecture of richer) {
      if (!errorsOf(build).some(({ message }) => lacksFeature.test(message))) break;
      build = await buildFor(architecture);
    }

    const errors = errorsOf(build);
    const testsArchitecture = mentions(unit, /__CUDA_ARCH/);
    const mayDiffer = (error: Diagnostic): boolean =>
      error.code === 'compile' &&
      !isInTable(error) &&
      (testsArchitecture ||
        !(plainMistake.test(error.message) || lacksFeature.test(error.message) || missingHeaderOf(error)));
    const asPlainNvcc = plain && errors.length > 0 && errors.every(mayDiffer) ? await buildFor(plain) : undefined;
    // Errors in the table alone are for the caller to mend.
    if (plain && asPlainNvcc && errorsOf(asPlainNvcc).every(isInTable)) {
      const note = `This does not compile for sm_${first.real}, so Glider built it for compute_${plain.virtual}, as plain nvcc does`;
      const warnings = errors.map((error): Diagnostic => ({
        ...error,
        severity: 'warning',
        code: 'architecture',
        message: `${note}: ${error.message}`,
      }));
      build = { ...asPlainNvcc, diagnostics: [...warnings, ...asPlainNvcc.diagnostics] };
    }

    const message = `This GPU, an sm_${this.setup.gpu ?? ''}, can run nothing that ${unsuitable ?? ''} asks for, so Glider built for the GPU.`;
    const passedOver: Diagnostic[] =
      unsuitable === undefined ? [] : [{ severity: 'warning', code: 'architecture', message }];
    return { ...build, diagnostics: [...passedOver, ...build.diagnostics], compiler: 'nvcc' };
  }

  /** Relocatable device code is slower to build and to run, so it is used only once the compiler has asked for it. */
  private async relocatingIfNeeded(request: BuildRequest, build: (flags: string[]) => Promise<Build>): Promise<Build> {
    const { unit } = request;
    const relocation = ['-rdc=true'];
    if (ownFlags(unit).some((flag) => /^(-rdc|--relocatable-device-code)=true$/.test(flag))) return build(relocation);
    const key = JSON.stringify([
      unit.file,
      unit.outlines.flatMap(({ functions }) => functions.map(({ name, body }) => [name, !body])),
    ]);
    const remembered = this.relocated.has(key) ? await build(relocation) : undefined;
    if (remembered?.product !== undefined) return remembered;

    const plain = await build([]);
    const isNeeded = errorsOf(plain).some(({ message }) => needsRelocation.test(message));
    if (!isNeeded && !(await mayWantVariable(request, plain))) return plain;
    const relocated = remembered ?? (await build(relocation));
    if (relocated.product !== undefined) this.relocated.add(key);
    return isNeeded || relocated.product !== undefined ? relocated : plain;
  }
}
