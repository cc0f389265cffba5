// What host code does to a buffer between two launches, as far as the loop round a launch shows.
import { matching, spell, type Token } from './lexer';

/** `cleared` by a memset; `filled` by a copy into it; `kept` as the launch left it, and copied out for the next, by the host or by a kernel. */
export type Refill = 'cleared' | 'filled' | 'kept';

/** The body of the innermost loop that has the token `at`, or else all of `body`. */
export function loopAround(code: readonly Token[], at: number, body: { open: number; close: number }): Token[] {
  for (let open = at; open > body.open; open--) {
    const close = code[open]?.text === '{' ? matching(code, open) : -1;
    const word = code[open - 1]?.text === ')' ? matching(code, open - 1) - 1 : open - 1;
    if (close > at && /^(for|while|do)$/.test(code[word]?.text ?? '')) return code.slice(open, close);
  }
  return code.slice(body.open, body.close);
}

/** Nothing, if it may change places with another buffer, or be new each time. */
export function refillOf(loop: Token[], buffer: string, kernel: string): Refill | undefined {
  const text = spell(loop).replaceAll(' ', '');
  const name = buffer.replaceAll(' ', '').replace(/\W/g, '\\$&');
  const has = (form: string): boolean => new RegExp(form).test(text);
  if (has(String.raw`cudaMemset\w*\(${name},`)) return 'cleared';
  if (has(String.raw`cudaMemcpy\w*\(${name},`)) return 'filled';
  const moves = has(String.raw`[sS]wap|[;{}]${name}=|cudaMalloc|${kernel}<[^]*${kernel}<`);
  const isCopiedOut = has(
    String.raw`cudaMemcpy\w*\([^,]*,${name},|${kernel}<[^]*\b\w*[cC]op[yi]\w*<<<[^;]*[(,]${name}[,)]`,
  );
  return !moves && isCopiedOut ? 'kept' : undefined;
}
