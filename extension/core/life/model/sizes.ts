// The board sizes that a kernel claims. It is judged, timed and drawn only on these.
import { formatSize } from '../../base/format';
import type { Size } from './board';

export interface Claims {
  isSquare: boolean;
  /** Of each side. */
  multiple: number;
  /** The cells of a ring round the board, if it is a side with those that must be such a multiple. */
  margin?: number;
  powersOfTwo: boolean;
  min: number;
  max: number;
  /** The only size, for a kernel that has it compiled in. */
  fixed?: Size;
}

function nearestSide(side: number, { multiple, margin = 0, powersOfTwo, min, max }: Claims): number {
  const least = Math.max(Math.min(side, max), min, multiple - margin);
  if (powersOfTwo) return Math.min(2 ** Math.ceil(Math.log2(least)), 2 ** Math.floor(Math.log2(max)));
  const count = Math.min(Math.ceil((least + margin) / multiple), Math.max(1, Math.floor((max + margin) / multiple)));
  return count * multiple - margin;
}

/** The smallest claimed size that holds `size`, or else the largest that is claimed. */
export function nearestSize({ width, height }: Size, claims: Claims): Size {
  if (claims.fixed) return claims.fixed;
  const [across, down] = claims.isSquare ? [Math.max(width, height), Math.max(width, height)] : [width, height];
  return { width: nearestSide(across, claims), height: nearestSide(down, claims) };
}

export function square(side: number): Size {
  return { width: side, height: side };
}

export function sameSize(a: Size, b: Size): boolean {
  return a.width === b.width && a.height === b.height;
}

export function largestSide(claims: Claims): number {
  return nearestSide(claims.max, claims);
}

/** Such as "square, a multiple of 32, at most 32736". */
export function describeClaims(claims: Claims): string {
  if (claims.fixed) return `exactly ${formatSize(claims.fixed)}`;
  return [
    claims.isSquare ? 'square' : 'any shape',
    ...(claims.powersOfTwo
      ? ['a power of two']
      : claims.multiple > 1
        ? [`${claims.margin ? `${claims.margin} less than ` : ''}a multiple of ${claims.multiple}`]
        : []),
    ...(claims.min > 1 ? [`at least ${claims.min}`] : []),
    `at most ${largestSide(claims)}`,
  ].join(', ');
}

/** As options of a life directive. */
export function claimOptions(claims: Claims): [string, string][] {
  if (claims.fixed) return [];
  return [
    ['shape', claims.isSquare ? 'square' : 'any'],
    // No option states a margin, which is found again from the launch.
    ...(claims.margin ? [] : [['multiple', String(claims.multiple)] as [string, string]]),
    ['max', String(largestSide(claims))],
  ];
}
