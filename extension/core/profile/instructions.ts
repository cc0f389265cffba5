// The arithmetic in each run of instructions, read from the code that the emulator ran. That is little optimised, so it has
// the source's own operations.
import { runTool } from '../base/processes';
import { findOnPath } from '../toolchain/find-program';

/** For one thread. `instructions` is roughly how many a GPU would issue. */
export interface Arithmetic {
  flops: number;
  instructions: number;
}

/** For x86-64 and Arm. nvcc fuses most products with a sum, and unrolling does away with most indices and counters. */
const kinds: [form: RegExp, cost: Partial<Arithmetic> & { integers?: number }][] = [
  [/^(vfn?m(add|sub)\w+|fn?m(add|sub))\s|^(call|bl)\w*\s.*\b_?fmaf?\b/, { flops: 2, instructions: 1 }],
  [/^(v?(add|sub|mul)s[sd]|fn?(add|sub|mul))\s/, { flops: 1, instructions: 0.5 }],
  [/^(v?divs[sd]|fdiv)\s/, { flops: 1, instructions: 8 }],
  [/^([isu]?div[lq]?|v?sqrts[sd]|fsqrt)\s/, { instructions: 8 }],
  [/^(call|bl)\w*\s.*[<_ ](exp|log|pow|sqrt|a?(sin|cos|tan)h?|erf)/, { instructions: 8 }],
  [/^(call|bl)\w*\s.*glider_emu_warp/, { instructions: 4 }],
  [/^(v?u?comi|v?cvt|v?m(in|ax)s|fcmp|fcvt)/, { instructions: 0.5 }],
  [/\b(rsp|rbp|sp|x29)\b(?!\))/, {}],
  [/^(add|sub|lea|i?mul|madd|neg|s[ah]l|lsl|cmp|test)/, { integers: 0.05 }],
  [/^(and|x?or|eor|not|s[ah]r|[la]sr|cmov|csel)/, { integers: 0.5 }],
];
const branch = /^(j\w+|ret\w*|b|b\.\w+|[ct]bn?z)(\s|$)/;

/** More than any run has after its start. */
const longestRunBytes = 1 << 16;

/** By the address at which each run starts. Nothing, if this machine has no disassembler. */
export async function arithmeticAt(binary: string, starts: number[]): Promise<Map<number, Arithmetic> | undefined> {
  const tool = (await findOnPath('objdump')) ?? (await findOnPath('llvm-objdump'));
  const sorted = [...new Set(starts)].sort((a, b) => a - b);
  const [first = 0, last = 0] = [sorted[0], sorted.at(-1)];
  const range = [`--start-address=${first + 1}`, `--stop-address=${last + longestRunBytes}`];
  const listing = tool === undefined ? undefined : await runTool(tool, ['-d', '--no-show-raw-insn', ...range, binary]);
  if (!listing?.ok) return undefined;
  const found = new Map<number, Arithmetic & { integers: number }>();
  let [next, isInRun] = [0, false];
  for (const [, address = '', text = ''] of listing.output.matchAll(/^ *([\da-f]+):\s+(.*)$/gm)) {
    for (; (sorted[next] ?? Infinity) < parseInt(address, 16); isInRun = true)
      found.set(sorted[next++] ?? 0, { flops: 0, instructions: 0.1, integers: 0 });
    isInRun &&= !branch.test(text);
    const run = isInRun ? found.get(sorted[next - 1] ?? 0) : undefined;
    if (!run) continue;
    const { flops = 0, instructions = 0, integers = 0 } = kinds.find(([form]) => form.test(text))?.[1] ?? {};
    Object.assign(run, {
      flops: run.flops + flops,
      instructions: run.instructions + instructions,
      integers: run.integers + integers,
    });
  }
  // Beside real numbers, integers are nearly always indices.
  for (const run of found.values()) if (run.flops === 0) run.instructions += run.integers;
  return found.size > 0 ? found : undefined;
}
