// What one PTX instruction asks of memory and of arithmetic.
import type { Form, Space } from './layout';
import type { Instruction } from './routines';

/** A register, a name or a number, and an offset. */
export interface Address {
  base: string;
  offset: number;
}

/** One request. */
export interface Access extends Form, Address {
  /** For one end of a copy: the other, and the operand that may say to read nothing. */
  copy?: { other: Address; read?: string };
  /** For a piece of a `wmma` fragment. Lane i is `i / 4` rows down and `i % 4` steps across, or the reverse. */
  piece?: { stride: string; elementBytes: number; row: number; column: number; isTransposed: boolean };
}

/** These use memory in ways that their operands do not show. */
const opaque: [form: RegExp, name: string][] = [
  [/^(tex|tld4|suld|sust|sured)\b/, 'textures and surfaces'],
  [/^cp\.(reduce\.)?async\.bulk\.(?!commit_group|wait_group|prefetch)/, 'bulk copies (cp.async.bulk)'],
  [/^wgmma\.mma_async/, "wgmma's reads of shared memory"],
];

/** These take an address, and move no data of the user's that is counted. */
const uncharged =
  /^(mbarrier|prefetchu?|fence|discard|applypriority|createpolicy|tensormap|txq|suq|cp\.async\.(mbarrier|bulk\.prefetch))\b|\.(param|const)\b/;

function spaceOf(parts: string[]): Space {
  const names = parts.map((part) => part.replace(/::.*/, ''));
  return (['global', 'shared', 'local'] as const).find((space) => names.includes(space)) ?? 'generic';
}

function bytesOf(parts: string[]): number {
  const [, bits = '0', pair = '1'] =
    /^(?:bf|tf|[bsuf])(\d+)(?:x(\d))?$/.exec(parts.findLast((part) => /^(bf|tf|[bsuf])\d/.test(part)) ?? '') ?? [];
  return (Number(bits) / 8) * Number(pair) * Number(parts.find((part) => /^v\d$/.test(part))?.slice(1) ?? 1);
}

function addressIn(operand = ''): Address | undefined {
  const [, base, ...terms] = /^\[([%\w$]+)((?:[+-]+\w+)*)\]$/.exec(operand.replace(/\s/g, '')) ?? [];
  const offset = (terms.join('').match(/[+-]+\w+/g) ?? []).reduce(
    (sum, term) => sum + (term.split('-').length % 2 ? 1 : -1) * Number(term.replace(/^[+-]+/, '')),
    0,
  );
  return base === undefined || Number.isNaN(offset) ? undefined : { base, offset };
}

function shapeOf(parts: string[]): number[] {
  return (/^m(\d+)n(\d+)k(\d+)$/.exec(parts.find((part) => /^m\d+n/.test(part)) ?? '') ?? []).slice(1).map(Number);
}

/** A fragment of 16-bit numbers, or of sums, moves in squares of 8×8. Each lane has two neighbours of a square's row. */
function piecesOf({ parts, operands }: Instruction, access: Access): Access[] | undefined {
  const [m = 0, n = 0, k = 0] = shapeOf(parts);
  const [matrix, isByRows, elementBytes] = [parts[2], parts.includes('row'), access.bytes];
  const isSum = matrix === 'c' || matrix === 'd';
  if (k !== 16 || !(elementBytes === 2 || (isSum && elementBytes === 4))) return undefined;
  const sides = isSum ? [m, n] : matrix === 'a' ? [m, k] : [k, n];
  const [rows = 0, columns = 0] = isByRows ? sides : sides.reverse();
  // Sums that lie by columns are no neighbours in memory, and move one at a time.
  const isTransposed = elementBytes === 4 && isByRows === (m === 8);
  const stride = operands[2] ?? String(columns);
  return Array.from({ length: (rows * columns) / 64 }, (_, square) =>
    (isTransposed ? [0, 1] : [0]).map((half): Access => {
      const [row, column] = [8 * Math.floor(square / (columns / 8)) + half, 8 * (square % (columns / 8))];
      const bytes = isTransposed ? elementBytes : 2 * elementBytes;
      return { ...access, bytes, piece: { stride, elementBytes, row, column, isTransposed } };
    }),
  ).flat();
}

/** Or else, in a few words, what it is that cannot be counted. */
export function accessesOf(instruction: Instruction): Access[] | string {
  const { parts, operands } = instruction;
  const name = parts.join('.');
  const known = opaque.find(([form]) => form.test(name))?.[1];
  if (known !== undefined) return known;
  const bracketed = operands.filter((operand) => operand.startsWith('['));
  if (bracketed.length === 0 || uncharged.test(name)) return [];
  const [first, second] = bracketed.map(addressIn);
  const unknown = `the instruction ${parts.slice(0, 2).join('.')}`;
  if (!first) return unknown;

  if (/^cp\.async\.c[ag]\./.test(name) && second) {
    const form = { bytes: Number(operands[2]), isCopy: true, skipsL1: parts.includes('cg') };
    return [
      { ...second, ...form, space: 'global', use: 'load', copy: { other: first, read: operands[3] } },
      { ...first, ...form, space: 'shared', use: 'store', copy: { other: second } },
    ];
  }
  const verb = /^(?:wmma\.)?(ldu?|load|st|store|atom|red)(matrix)?\.(?!async|bulk)/.exec(name);
  const use = verb?.[1]?.startsWith('l') ? 'load' : verb?.[1]?.startsWith('s') ? 'store' : 'atomic';
  const access: Access = { ...first, space: spaceOf(parts), use, bytes: bytesOf(parts) };
  if (!verb) return unknown;
  if (parts[0] === 'wmma') return piecesOf(instruction, access) ?? 'the loads and stores of wmma';
  if (verb[2] === undefined) return access.bytes >= 1 ? [access] : unknown;
  const count = Number(parts.find((part) => /^x\d$/.test(part))?.slice(1));
  return parts.includes('m8n8') ? [{ ...access, bytes: 16, rows: 8 * count }] : unknown;
}

/** For one thread, but `tensorFlops` for a warp. `instructions` is roughly how many the GPU issues. */
export interface Work {
  flops: number;
  instructions: number;
  tensorFlops: number;
  barriers: number;
}

export function workOf({ parts }: Instruction): Work {
  const [verb = '', type = ''] = [parts[0], parts.at(-1)];
  const numbers = /^b?f\d+x2$/.test(type) ? 2 : Number(/^b?f\d+$/.test(type));
  const isProduct = parts.slice(0, 2).some((part) => /^mma(_async)?$/.test(part));
  const products = isProduct ? shapeOf(parts).reduce((all, side) => all * side, 2) : 0;
  // ptxas does away with most moves and widenings, and makes a division or a root of several instructions.
  const isFree = /^(mov|cvta|ret|ld|st)$/.test(verb) || /^cvt\.[su]\d+\.[su]\d+$/.test(parts.join('.'));
  const isLong = /^(div|rem|sqrt|rcp)$/.test(verb) && !parts.includes('approx');
  return {
    flops: numbers * (/^(fma|mad)$/.test(verb) ? 2 : Number(/^(add|sub|mul|div)$/.test(verb))),
    instructions: isFree ? 0 : isLong ? 12 : 1,
    // A warp group has four warps. The oldest shape is four products, one for each quarter of a warp.
    tensorFlops:
      products * (verb === 'wgmma' ? 1 / 4 : verb === 'mma' && parts.includes('m8n8k4') && type !== 'f64' ? 4 : 1),
    barriers: Number(/^bar(rier)?$/.test(verb) && !parts.some((part) => /^(warp|arrive)$/.test(part))),
  };
}
