// One call of nvcc, through the cache. It compiles a source, or links objects.
import { copyFile, readFile, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { ToolResult } from '../../base/processes';
import { isSystemHeader } from '../../source/system-headers';
import { mentions, type Unit } from '../../source/unit';
import {
  architectureFlags,
  isArchitectureFlag,
  needsPtx,
  type Architecture,
  type Machine,
} from '../../toolchain/architectures';
import {
  buildResultSchema,
  readDependencies,
  toBuild,
  type Build,
  type BuildResult,
  type Preludes,
} from '../../toolchain/builder';
import { hashOf, type BuildCache, type Made } from '../../toolchain/cache';
import type { Placing } from '../../toolchain/guessed-folders';
import { linkedFiles } from '../../toolchain/linked-files';
import { flagsOf } from '../../toolchain/nvcc-flags';
import { recipeOf, searchFolders, searchOf } from '../../toolchain/stage-headers';
import type { Probes } from '../probes/instrument';
import { cubinName, libraryName, lineInfoFlags, loadablePtxName, ptxName, readGpuResult, readPtx } from './gpu-result';
import { isWindows, type NvccHost } from './nvcc-host';
import { compileProbed, writeProbed } from './probed-build';

export interface NvccSetup extends Machine {
  hostCompiler?: string;
  cache: BuildCache;
  preludes: Preludes;
  nativeFolder: string;
}

export type Step = { unit: Unit; signal: AbortSignal; architecture: Architecture; mode: string[]; product: string } & (
  { source: Buffer; sourceName: string; probes?: Probes } | { objects: string[] }
);

/** nvcc would pass it on to the host compiler for a C file too. */
const languageFlag = /^--?std=/;
/** These are done with once a file has been preprocessed. */
const onlyForSource = /^(-D|-M[DF]$|inputs\.d$|(-include|--pre-include)=)/;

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

/** The user's, less those that Glider has chosen among. */
export function ownFlags(unit: Unit): string[] {
  return flagsOf(unit.options).filter((flag) => !isArchitectureFlag(flag));
}

function lacksStd(unit: Unit): boolean {
  return unit.foreignIncludes.every(isSystemHeader) && !mentions(unit, /\bstd\b|WANT_MATH_SPEC_FUNCS/);
}

export class NvccStep {
  private readonly flags: string[];
  private readonly isModule: boolean;
  private readonly keepsLoadablePtx: boolean;

  constructor(
    private readonly setup: NvccSetup,
    private readonly host: NvccHost,
    private readonly step: Step,
    private readonly placing: Placing = 'first',
  ) {
    const { unit, architecture, mode, product } = step;
    const isC = 'source' in step && step.sourceName === 'source.c';
    this.isModule = product === cubinName;
    this.keepsLoadablePtx = this.isModule && needsPtx(setup, architecture);
    // For its own -MD, nvcc preprocesses the file once more. A module has only one pass that could list them.
    const listsInputs = this.isModule && !isWindows ? ['-Xcompiler=-MD,-MF,inputs.d'] : ['-MD', '-MF', 'inputs.d'];
    this.flags = [
      ...mode,
      ...architectureFlags(setup, architecture, !this.isModule),
      '-Wno-deprecated-gpu-targets',
      // A literal that is not UTF-8, which advice.ts explains.
      '-Xcudafe=--diag_warning=870',
      ...('source' in step && !mode.includes('-G') ? lineInfoFlags(unit) : []),
      ...('source' in step ? ['-Xptxas', '-v', '--keep', ...listsInputs] : []),
      // GCC's <cmath> would bring the special functions of C++17, and up to a third of a small build's time.
      ...((this.isModule || product === libraryName) && lacksStd(unit) ? ['-D_GLIBCXX_BITS_SPECFUN_H'] : []),
      ...unit.options.defines.map((define) => `-D${define.replaceAll(',', '\\,').replaceAll('"', '\\"')}`),
      ...ownFlags(unit).filter((flag) => !(isC && languageFlag.test(flag))),
    ];
  }

  async take(): Promise<Build> {
    const { step, flags, host } = this;
    const { toolkit, cache } = this.setup;
    const recipe = [
      ...[toolkit, await host.identify(flags), flags, this.keepsLoadablePtx, recipeOf(step.unit, this.placing)],
      'source' in step ? [hashOf(step.source), step.sourceName, step.probes] : step.objects,
      await linkedFiles(flags),
      // What is read from the compiler's output depends on the running script.
      await cache.fingerprint(__filename),
    ];
    const make = (folder: string): Promise<Made<BuildResult>> =>
      'source' in step ? this.compile(step, folder) : this.link(step, folder);
    return toBuild(
      await cache.obtain(recipe, buildResultSchema, make),
      this.keepsLoadablePtx ? loadablePtxName : step.product,
    );
  }

  private async compile(step: Extract<Step, { source: Buffer }>, folder: string): Promise<Made<BuildResult>> {
    const { unit, source, sourceName, product, signal, probes } = step;
    await writeFile(path.join(folder, sourceName), source);
    const { quoted, all, last } = await searchFolders(unit, this.placing, folder);
    const toolkits = unit.toolkitFolders.map((one) => one.folder);
    const names = await plainNames([...quoted, ...all, ...last, ...toolkits], folder);
    const nameOf = (real: string): string => names.get(real) ?? real;
    const realNames = (text: string, spell: (real: string) => string): string =>
      [...names].reduce((sofar, [real, name]) => (real === name ? sofar : sofar.split(name).join(spell(real))), text);
    const includes = [
      ...quoted.map((one) => (isWindows ? `-I${nameOf(one)}` : `-Xcompiler=-iquote${nameOf(one)}`)),
      ...all.map((one) => `-I${nameOf(one)}`),
      // After nvcc's own, since they may be another version's.
      ...toolkits.map((one) => `-isystem=${nameOf(one)}`),
    ];
    const withRealNames = (text: string): string =>
      realNames(text.replace(/"[^"\n]*[\\/](?=glider-folder-)/g, '"'), (real) => real.replace(/["\\]/g, '\\$&'));
    const nvcc = (words: string[]): Promise<ToolResult> => this.host.run(words, folder, signal, last.map(nameOf));
    const words = [sourceName, ...includes, ...this.flags];
    const [{ ok, output }, systemFolders] = await Promise.all([
      probes
        ? compileProbed(
            folder,
            nvcc,
            {
              toHostCode: words.filter((word) => word !== '-c'),
              architecture: architectureFlags(this.setup, step.architecture, true),
              toProduct: ['-o', product, ...this.flags.filter((flag) => !onlyForSource.test(flag))],
            },
            async () => writeProbed(folder, withRealNames(await readPtx(folder)), unit, probes),
          )
        : nvcc(['-o', product, ...words]),
      this.host.systemFolders(ownFlags(unit)),
    ]);

    const written = await readPtx(folder);
    const ptx = withRealNames(written);
    const besides = {
      ...((this.isModule || product === libraryName) && { [ptxName]: ptx }),
      ...(this.keepsLoadablePtx && { [loadablePtxName]: written }),
    };
    for (const [name, text] of Object.entries(besides)) await writeFile(path.join(folder, name), text);
    return {
      result: await readGpuResult(unit, this.setup.toolkit, { ok, output: realNames(output, String) }, ptx),
      inputs: ok ? await readDependencies(folder, 'inputs.d') : [],
      search: searchOf(unit, systemFolders),
      products: ok ? [product, ...Object.keys(besides)] : [],
    };
  }

  private async link(step: Extract<Step, { objects: string[] }>, folder: string): Promise<Made<BuildResult>> {
    const { unit, product, signal } = step;
    const objects = step.objects.map((object) => (this.isModule ? path.join(object, '..', cubinName) : object));
    const names = objects.map((object, index) => `part${index}${path.extname(object)}`);
    await Promise.all(objects.map((object, index) => copyFile(object, path.join(folder, names[index] ?? ''))));
    const result = await this.host.run(['-o', product, ...names, ...this.flags], folder, signal);
    if (this.keepsLoadablePtx) {
      // The driver links these itself: see native/launcher/cuda_device.cpp.
      const parts = await Promise.all(step.objects.map((object) => readFile(object, 'utf8')));
      await writeFile(path.join(folder, loadablePtxName), parts.map((part) => `${part}\0`).join(''));
    }
    return {
      result: await readGpuResult(unit, this.setup.toolkit, result, ''),
      inputs: [],
      products: result.ok ? [product, ...(this.keepsLoadablePtx ? [loadablePtxName] : [])] : [],
    };
  }
}
