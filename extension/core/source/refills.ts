// What host code does to a buffer between two launches, as far as the loop round a launch shows.
import { matching, spell, splitAtCommas, type Token } from './lexer';
import type { KernelOutline } from './outline';
import { lastName } from './reach';
import { findLaunches } from './syntax';
import { isEverAssigned } from './uses';

/** `cleared` by a memset; `filled` by a copy or another kernel; `kept` as the launch left it, and read for the next. */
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

/** For each launch in the loop that is given the buffer, but for the kernel's own: whether it assigns to it. */
function writesOfOthers(loop: Token[], buffer: string, kernel: string, kernels: readonly KernelOutline[]): boolean[] {
  return findLaunches(loop).flatMap(({ start, chevron, open, close }) => {
    const name = lastName(spell(loop.slice(start, chevron)));
    const index = splitAtCommas(loop.slice(open + 1, close), false)
      .map(spell)
      .indexOf(buffer);
    const other = name === kernel ? undefined : kernels.find((one) => lastName(one.name) === name);
    const parameter = other?.parameters[index]?.name;
    return other && parameter !== undefined ? isEverAssigned(parameter, other) : [];
  });
}

/** Nothing, if it may change places with another buffer, or be new each time. */
export function refillOf(
  loop: Token[],
  buffer: string,
  kernel: string,
  kernels: readonly KernelOutline[],
): Refill | undefined {
  const text = spell(loop).replaceAll(' ', '');
  const name = buffer.replaceAll(' ', '').replace(/\W/g, '\\$&');
  const has = (form: string): boolean => new RegExp(form).test(text);
  if (has(String.raw`cudaMemset\w*\(${name},`)) return 'cleared';
  if (has(String.raw`cudaMemcpy\w*\(${name},`)) return 'filled';
  if (has(String.raw`[sS]wap|[;{}]${name}=|cudaMalloc|${kernel}<[^]*${kernel}<`)) return undefined;
  const writes = writesOfOthers(loop, buffer, kernel, kernels);
  if (writes.includes(true)) return 'filled';
  return writes.length > 0 || has(String.raw`cudaMemcpy\w*\([^,]*,${name},`) ? 'kept' : undefined;
}
