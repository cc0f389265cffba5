// From the compiler's names and addresses back to the user's.
import path from 'node:path';
import type { Place } from '../base/diagnostic';
import { runTool } from '../base/processes';
import { matching, spell, tokenize } from '../source/lexer';
import { startOfCallee } from '../source/syntax';
import { findOnPath } from './find-program';

/** "void ns::add<16>(float*)" becomes "ns::add<16>". */
export function withoutSignature(demangled: string): string {
  const text = demangled
    .replace(/(\(anonymous namespace\)|<unnamed>|\{anonymous\}|\b_INTERNAL_\w+)::/g, '')
    .replace(/^void /, '');
  for (let depth = 0, at = text.length - 1; text.endsWith(')') && at >= 0; at--) {
    depth += text[at] === ')' ? 1 : text[at] === '(' ? -1 : 0;
    // cu++filt casts template arguments, and c++filt gives them suffixes.
    if (depth === 0)
      return text
        .slice(0, at)
        .replace(/\((?:unsigned )?(?:int|long|long long)\)/g, '')
        .replace(/\b(\d+)[ul]+\b/g, '$1');
  }
  return text;
}

/** A launched kernel's name, as its own file would write it. "k<&(_INTERNAL_1::twice(float))>(int)" becomes "k<&twice>". */
export function asWritten(name: string): string {
  const tokens = tokenize(withoutSignature(name));
  for (let at = 0; at < tokens.length; at++) {
    const close = tokens[at]?.text === '&' && tokens[at + 1]?.text === '(' ? matching(tokens, at + 1) : -1;
    if (close < 0) continue;
    const last = matching(tokens, close - 1) - 1;
    tokens.splice(at + 1, close - at, ...tokens.slice(startOfCallee(tokens, last), last + 1));
  }
  return spell(tokens)
    .replace(/& | (?=>)/g, (gap) => gap.trim())
    .replace(/ (?=,)/g, '');
}

/** Kernels' names without their parameters. With no tool for it, they stay mangled. */
export async function demangle(symbols: string[], toolFolders: string[]): Promise<string[]> {
  const tool = (await findOnPath('c++filt')) ?? (await findOnPath('cu++filt', toolFolders));
  if (tool === undefined || symbols.length === 0) return symbols;
  const lines = (await runTool(tool, [], { input: `${symbols.join('\n')}\n` })).output.split(/\r?\n/);
  return symbols.map((symbol, index) => withoutSignature(lines[index] ?? symbol));
}

/** For each address of a binary, the places that it comes from, innermost first where calls were inlined. */
export async function placesOfEach(binary: string, addresses: number[]): Promise<Place[][]> {
  const isMac = process.platform === 'darwin';
  const tool = isMac
    ? await findOnPath('atos')
    : ((await findOnPath('addr2line')) ?? (await findOnPath('llvm-addr2line')));
  if (tool === undefined || addresses.length === 0) return [];
  const flags = isMac ? ['-i', '-fullPath', '-offset', '-o'] : ['-a', '-i', '-e'];
  const { output } = await runTool(tool, [
    ...flags,
    binary,
    ...addresses.map((address) => `0x${address.toString(16)}`),
  ]);
  const form = isMac ? /\((\/.*):([1-9]\d*)\)$/gm : /^(\/.*?):([1-9]\d*)(?: \(discriminator \d+\))?$/gm;
  return (isMac ? output.split('\n\n') : output.split(/^0x[\da-f]+$/m).slice(1)).map((part) =>
    Array.from(part.matchAll(form), ([, file = '', line]) => ({ file: path.normalize(file), line: Number(line) })),
  );
}
