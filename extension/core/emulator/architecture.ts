// nvcc compiles a file twice, with and without __CUDA_ARCH__, and one pass cannot be both. But the macro can be
// defined throughout a program in which it decides nothing but device code.
import { Failure } from '../failure';
import { isCode, type Token } from '../source/lexer';
import type { Outline } from '../source/outline';
import { hasWord } from '../source/syntax';

export const architectureFlag = '-D__CUDA_ARCH__=750';

/** The tokens that the test at `at` decides on: all up to its #endif, or else only itself. */
function governedBy(tokens: readonly Token[], at: number): Token[] {
  if (!/^#\s*(el)?if/.test(tokens[at]?.text ?? '')) return tokens.slice(at, at + 1);
  let [end, depth] = [at + 1, 1];
  for (; end < tokens.length && depth > 0; end++) {
    const text = tokens[end]?.text ?? '';
    depth += /^#\s*if/.test(text) ? 1 : /^#\s*endif/.test(text) ? -1 : 0;
  }
  return tokens.slice(at + 1, end).filter((token) => isCode(token) || /^#\s*(define|undef|include)/.test(token.text));
}

export function architectureFlagsFor(outlines: readonly Outline[]): string[] {
  let isTested = false;
  for (const { source, tokens, code, functions } of outlines) {
    const onDevice = functions.filter(
      ({ head }) => hasWord(head, '__global__') || (hasWord(head, '__device__') && !hasWord(head, '__host__')),
    );
    const isDeviceCode = ({ start }: Token): boolean =>
      onDevice.some(
        ({ head, body }) => body && start >= (head[0]?.start ?? 0) && start <= (code[body.close]?.start ?? 0),
      );
    for (const [at, test] of tokens.entries()) {
      if (test.kind === 'comment' || !/\b__CUDA_ARCH__\b/.test(test.text)) continue;
      isTested = true;
      if (governedBy(tokens, at).every(isDeviceCode)) continue;
      const message =
        'The emulator cannot run a whole program in which `__CUDA_ARCH__` decides on code that the host may run too; this needs a GPU.';
      throw new Failure('machine', 'unsupported', message, source.placeOf(test.start, test.end));
    }
  }
  return isTested ? [architectureFlag] : [];
}
