// One source file through the host compiler: preprocess, rewrite, compile, link.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isInside } from '../../base/files';
import { runTool } from '../../base/processes';
import type { KernelReport } from '../../report/report';
import { filesOf } from '../../source/unit';
import { isError, readDependencies, type BuildRequest, type BuildResult } from '../../toolchain/builder';
import type { BuildCache, Made } from '../../toolchain/cache';
import { messagesOf, settle } from '../../toolchain/diagnostics';
import type { HostCompiler } from '../../toolchain/discover';
import type { Placing } from '../../toolchain/guessed-folders';
import type { CompilerMessage } from '../../toolchain/messages';
import { searchFolders, searchOf } from '../../toolchain/stage-headers';
import { joinPasses, testsArchitecture } from './cuda-arch';
import { debugInformationOf } from './debug-information';
import { commonFlags, hookFlags, hostFlags, mayMissVolatile, newerFlags, userCodeFlags } from './flags';
import { hideToolkits } from './hidden-toolkits';
import { addMissingReturns } from './missing-returns';
import { withPrecompiledHeaders } from './precompiled';
import { asOwnCode, Preprocessed } from './preprocessed';
import { rewrite, type RewriteOptions } from './rewrite';
import { isToolkitHeader, lackedHeaderOf, nameUnsupported } from './unsupported';

export const objectName = 'part.o';

export interface Target extends RewriteOptions {
  product: string;
  source: Buffer;
  /** For the preprocessor and the compiler. */
  flags: string[];
  linkFlags: string[];
  entries: Record<string, string>;
  /** The compute capability that device code sees. */
  architecture?: number;
  placing?: Placing;
}

export interface Tools {
  compiler: HostCompiler;
  cache: BuildCache;
  /** native/emulator */
  folder: string;
  /** The emulator's library. */
  runtime: string;
  /** Where the compiler finds headers by itself, the emulator's among them. */
  systemFolders: string[];
}

export class Compilation {
  private readonly messages: CompilerMessage[] = [];
  private kernels: KernelReport[] = [];
  /** The errors for CUDA's headers that the emulator lacks, which have been given stand-ins. */
  private readonly lacked: CompilerMessage[] = [];

  constructor(
    private readonly tools: Tools,
    private readonly request: BuildRequest,
    private readonly target: Target,
    private readonly folder: string,
  ) {}

  async make(): Promise<Made<BuildResult>> {
    const { request, target, folder, tools } = this;
    const isLinked = target.product !== objectName;
    const ok = (await this.makeObject()) && (!isLinked || (await this.link()));
    const besides = ok && isLinked ? await debugInformationOf(target.product, folder, tools.compiler) : [];
    const mayNeedHeader = this.messages.some(({ code }) => code === 'compile') && !ok;
    const diagnostics = await settle(
      [
        ...(mayNeedHeader ? this.lacked.filter((one) => !lackedHeaderOf(one)?.startsWith('cub/')) : []),
        ...this.messages,
      ],
      request.unit,
    );
    return {
      result: { diagnostics, kernels: ok ? this.kernels : [], entries: target.entries },
      inputs: ok ? await readDependencies(folder, 'inputs.d') : [],
      search: searchOf(request.unit, tools.systemFolders),
      products: ok ? [target.product, ...besides] : [],
    };
  }

  private async run(words: string[], environment = {}): Promise<CompilerMessage[]> {
    const { folder, tools, request } = this;
    const options = { folder, signal: request.signal, environment: { ...environment, TMPDIR: folder } };
    return messagesOf(
      tools.compiler.path,
      await runTool(tools.compiler.path, words, options),
      request.unit,
      nameUnsupported,
    );
  }

  /** Whether none of them is an error. */
  private keep(messages: CompilerMessage[]): boolean {
    this.messages.push(...messages);
    return !messages.some(isError);
  }

  /** The source, as the rewriter would get it. Nothing, if the preprocessor fails. */
  async read(): Promise<Preprocessed | undefined> {
    await writeFile(path.join(this.folder, 'source.cpp'), ['#include <cuda_runtime.h>\n', this.target.source]);
    // The real CUB may lie beside Thrust, and needs nvcc.
    for (const header of this.request.unit.foreignIncludes)
      if (header.startsWith('cub/') && isToolkitHeader(header)) await this.writeStandIn(header);
    return this.preprocessForBothSides(await this.readingFlags());
  }

  private async readingFlags(): Promise<string[]> {
    const { unit } = this.request;
    const { quoted, all, last } = await searchFolders(unit, this.target.placing ?? 'first', this.folder);
    return [
      ...['-MD', '-MF', 'inputs.d', ...quoted.flatMap((one) => ['-iquote', one]), ...all.map((one) => `-I${one}`)],
      // The dot marks what is found there, which the compiler takes for system headers.
      ...last.flatMap((one) => ['-idirafter', `${one}/.`]),
      ...(last.length > 0 && this.tools.compiler.family === 'gcc' ? ['-fno-canonical-system-headers'] : []),
      ...(await hideToolkits(unit)).flags,
      ...unit.options.defines.map((define) => `-D${define}`),
    ];
  }

  private async makeObject(): Promise<boolean> {
    const { request, target, folder } = this;
    if (target.product === objectName && request.unit.file.endsWith('.c')) {
      await writeFile(path.join(folder, 'source.c'), target.source);
      return this.keep(
        await this.run([
          '-x',
          'c',
          '-c',
          'source.c',
          '-o',
          objectName,
          '-O2',
          '-g1',
          '-fPIC',
          ...(await this.readingFlags()),
        ]),
      );
    }
    const source = await this.read();
    if (!source) return false;
    const { text, kernels, errors, isInLockstep } = rewrite(source, target);
    this.kernels = kernels;
    if (!this.keep(errors)) return false;

    const compile = (code: string): Promise<CompilerMessage[]> => this.compile(code, isInLockstep);
    const messages = await compile(text);
    const compiled = messages.length > 0 ? new Preprocessed(text) : undefined;
    const seen = messages.map((message) => {
      const [line] = compiled?.linesAt(message.file ?? '', message.line ?? 0) ?? [];
      return { ...message, seenLine: line?.text };
    });
    if (!this.keep(seen)) return false;
    const mended = compiled && addMissingReturns(compiled, messages);
    // No value can be made up for some types, such as a reference.
    if (mended !== undefined && (await compile(mended)).some(isError)) await compile(text);
    return true;
  }

  private async preprocessForBothSides(reading: string[]): Promise<Preprocessed | undefined> {
    const architectureFlag = `-D__CUDA_ARCH__=${10 * (this.target.architecture ?? 75)}`;
    if (!this.target.isProgram) return this.preprocess([...reading, architectureFlag]);
    const forHost = await this.preprocess(reading);
    if (!forHost || !testsArchitecture(this.request.unit)) return forHost;
    const forDevice = await this.preprocess([...reading, architectureFlag]);
    const joined = forDevice && joinPasses(forDevice, forHost);
    if (typeof joined === 'string') return new Preprocessed(joined);
    if (joined) this.keep([joined]);
    return undefined;
  }

  private async preprocess(flags: string[]): Promise<Preprocessed | undefined> {
    const { tools, request, target, folder } = this;
    const words = [
      ...['-E', 'source.cpp', '-o', 'source.ii', ...commonFlags, '-isystem', path.join(tools.folder, 'include')],
      // Otherwise GCC marks each expansion of a system macro as system code, which the rewriter skips.
      ...(tools.compiler.family === 'gcc' ? ['-ftrack-macro-expansion=0'] : []),
      ...[...target.flags, ...flags, ...hostFlags(request.unit.options.compilerFlags), '-isystem', 'lacked'],
    ];
    const messages = await this.run(words, (await hideToolkits(request.unit)).environment);
    if (await this.standInForHeader(messages.find(isError))) return this.preprocess(flags);
    if (!this.keep(messages)) return undefined;
    const text = await readFile(path.join(folder, 'source.ii'), 'latin1');
    if (target.placing !== 'last') return new Preprocessed(text);
    const [files, guessed] = [filesOf(request.unit), request.unit.options.guessedFolders ?? []];
    const isOwn = (file: string): boolean =>
      files.includes(file) || guessed.some((one) => file.startsWith(`${one}/./`));
    return new Preprocessed(asOwnCode(text, isOwn));
  }

  /** Whether the error was for a header of CUDA's, and another now takes its place. */
  private async standInForHeader(error: CompilerMessage | undefined): Promise<boolean> {
    const header = error && lackedHeaderOf(error);
    if (!error || header === undefined || !isToolkitHeader(header)) return false;
    if (this.lacked.some((one) => lackedHeaderOf(one) === header)) return false;
    await this.writeStandIn(header);
    this.lacked.push(error);
    return true;
  }

  /** All of the emulator's CUB, or else an empty header. */
  private async writeStandIn(header: string): Promise<void> {
    const file = path.join(this.folder, 'lacked', header);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, header.startsWith('cub/') ? '#include <cub/cub.cuh>\n' : '');
  }

  private async compile(code: string, isInLockstep: boolean): Promise<CompilerMessage[]> {
    const { tools, request, target, folder } = this;
    const stepsBlindly = isInLockstep && mayMissVolatile(tools.compiler, request.unit);
    const text = stepsBlindly ? `${code}\nstatic bool glider_steps = glider_emu_step_at_every_access();\n` : code;
    const flags = [
      ...[...commonFlags, ...userCodeFlags, ...newerFlags(tools.compiler)],
      ...(isInLockstep && !target.observer ? hookFlags(tools.compiler) : []),
      ...hostFlags(request.unit.options.compilerFlags).filter((flag) => flag.startsWith('-std=')),
      ...target.flags.filter(
        (flag, at) => ![flag, target.flags[at - 1]].includes('-idirafter') && !/^-[DU]/.test(flag),
      ),
    ];
    const attempt = async (source: { text: string; flags: string[] }): Promise<CompilerMessage[]> => {
      await writeFile(path.join(folder, 'source.ii'), source.text, 'latin1');
      return this.run(['-c', 'source.ii', '-o', objectName, ...flags, ...source.flags]);
    };
    const shortened = await withPrecompiledHeaders(text, flags, tools, request.signal);
    const messages = shortened && (await attempt(shortened));
    // An error at no line of a file may be the precompiled header's, which some systems cannot load.
    const isSound = messages?.every((one) => !isError(one) || path.isAbsolute(one.file ?? ''));
    return messages && isSound ? messages : attempt({ text, flags: [] });
  }

  /** Apart from compiling, where -fsanitize would bring in the sanitizers' own libraries. */
  private async link(): Promise<boolean> {
    const { target, tools } = this;
    const runtime = [tools.runtime, '-Xlinker', '-rpath', '-Xlinker', path.dirname(tools.runtime)];
    const messages = await this.run([objectName, '-o', target.product, '-pthread', ...target.linkFlags, ...runtime]);
    return this.keep(
      messages.map(({ code, file, line, ...rest }) => ({
        ...rest,
        // Whatever this linker's words for it.
        code: code === 'compile' ? 'link' : code,
        // A kernel is inlined into the emulator's own header.
        ...(file !== undefined && !isInside(tools.folder, file) && { file, line }),
      })),
    );
  }
}
