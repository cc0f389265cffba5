// Builds a file's kernels for an OpenCL device. The emulator's build comes first: it finds the mistakes in CUDA's
// own terms, and holds the table.
import path from 'node:path';
import * as z from 'zod';
import type { Diagnostic, Place } from '../../base/diagnostic';
import { Failure } from '../../base/failure';
import type { ToolResult } from '../../base/processes';
import { isError, type Build, type Builder, type BuildRequest } from '../../toolchain/builder';
import type { BuildCache } from '../../toolchain/cache';
import type { TableRow } from '../../toolchain/table';
import type { EmulatorBuilder } from '../emulator/builder';
import { toByteText, type Preprocessed } from '../emulator/preprocessed';
import { Refusal } from './declarations';
import { layOut } from './output';
import { Translation } from './translate';

export interface OpenclSetup {
  emulator: EmulatorBuilder;
  cache: BuildCache;
  prelude: string;
  /** All that a binary depends on besides its source. */
  identity: string;
  compile(source: Uint8Array, binaryPath: string, signal: AbortSignal): Promise<ToolResult>;
}

const emulatorOffer = 'The emulator can run it: choose the device "cpu".';

interface Translated {
  text: string;
  /** For each line of `text`. */
  places: (Place | undefined)[];
  result: Build;
}

function translate(source: Preprocessed, rows: readonly TableRow[], prelude: string): Translated {
  const translation = new Translation(source.codeTokens(/^#\s*pragma\s+unroll[\s(\d)]*$/), prelude);
  const [entries, refused]: [Record<string, string>, Record<string, Diagnostic>] = [{}, {}];
  for (const [row, { kind, text }] of rows.entries()) {
    try {
      if (kind === 'kernel') entries[row] = translation.addKernel(toByteText(text));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const message = `Glider cannot translate ${error.feature} to OpenCL. ${emulatorOffer}`;
      refused[row] = {
        severity: 'error',
        code: 'untranslatable',
        message,
        ...(error.token && source.placeOf(error.token.start)),
      };
    }
  }
  const diagnostics = Array.from(translation.earlyReturns, ({ start }): Diagnostic => ({
    severity: 'warning',
    code: 'early-return',
    message:
      'A barrier comes after this return. Unlike CUDA, OpenCL needs either all of a block or none of it to get there.',
    ...source.placeOf(start),
  }));
  const { text, offsets } = layOut(translation.pieces, source.text);
  const places = offsets.map((offset) => source.placeOf(offset));
  return { text, places, result: { diagnostics, kernels: [], entries, refused } };
}

/** Each vendor names the source in its own way, so only the line is read. */
function readBuildLog(log: string, placeOf: (line: number) => Place | undefined): Diagnostic[] {
  const errors = log.split('\n').flatMap((text) => {
    const [, line, words] = /:(\d+):\d+.*?: (?:(?:fatal )?error: )?(.*)/.exec(text) ?? [];
    return words !== undefined && /\berror: /.test(text) ? { line: Number(line), words } : [];
  });
  const found = errors.length > 0 ? errors : [{ line: 0, words: log.trim().slice(-1000) }];
  return found.slice(0, 20).map(({ line, words }) => ({
    severity: 'error',
    code: 'untranslatable',
    message: `This is sound CUDA, but the OpenCL compiler refuses its translation: ${words.replace(/\bu_/g, '').replace(/\.$/, '')}. ${emulatorOffer}`,
    ...placeOf(line),
  }));
}

export class OpenclBuilder implements Builder {
  constructor(private readonly setup: OpenclSetup) {}

  async buildModule(request: BuildRequest, rows: readonly TableRow[]): Promise<Build> {
    const { emulator, cache, prelude, identity } = this.setup;
    if (request.library) {
      const message = `OpenCL runs kernels, and no host function. ${emulatorOffer}`;
      return { diagnostics: [{ severity: 'error', code: 'untranslatable', message }], kernels: [], entries: {} };
    }
    const checked = await emulator.buildModule(request, rows);
    if (checked.product === undefined) return checked;

    const { text, places, result } = translate(await emulator.preprocess(request, checked), rows, prelude);
    const source = toByteText(prelude) + text;
    const { folder, result: log } = await cache.obtain(
      ['opencl binary', identity, source],
      z.string(),
      async (scratch) => {
        const { ok, output } = await this.setup.compile(
          Buffer.from(source, 'latin1'),
          path.join(scratch, 'kernels.bin'),
          request.signal,
        );
        return { result: output, inputs: [], products: ok ? ['kernels.bin'] : [] };
      },
    );
    const errors = folder === undefined ? readBuildLog(log, (line) => places[line - prelude.split('\n').length]) : [];
    const diagnostics = [...checked.diagnostics, ...result.diagnostics, ...errors];
    const build = { ...result, diagnostics, kernels: checked.kernels };
    return folder === undefined || diagnostics.some(isError)
      ? build
      : { ...build, product: path.join(folder, 'kernels.bin'), tableModule: checked.product };
  }

  buildProgram({ unit }: BuildRequest): Promise<Build> {
    const message = `OpenCL runs kernels that have a directive or a Life binding, and not a whole CUDA program. ${emulatorOffer}`;
    return Promise.reject(new Failure('machine', 'untranslatable', message, unit.root.main));
  }
}
