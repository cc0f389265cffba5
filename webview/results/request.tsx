// One warp's request: its 32 lanes, with a line from each to the sector or the bank that it touches.
import type { JSX } from 'preact';
import { formatBytes, formatCount, plural } from '../../extension/core/base/format';
import type { WarpRequest } from '../../extension/core/report/profile';

const [width, lanes, sectorBytes, wordBytes] = [640, 32, 32, 4];
const [laneY, memoryY, cellHeight] = [26, 100, 20];
const pitch = width / lanes;

interface Drawing {
  /** Where each byte lies, across the picture. */
  xOf: (offset: number) => number;
  shapes: JSX.Element[];
  height: number;
  label: string;
  caption: string;
}

function distinct(numbers: number[]): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** Each sector is a box, filled where the warp uses it. Sectors that are not neighbours have a gap between them. */
function drawSectors(offsets: number[], bytes: number): Drawing {
  const sectorOf = (offset: number): number => Math.floor(offset / sectorBytes);
  const sectors = distinct(offsets.map(sectorOf));
  let end = 0;
  const starts = sectors.map((sector, at) => (end += at === 0 ? 0 : sector === (sectors[at - 1] ?? 0) + 1 ? 1 : 1.3));
  const side = Math.min(8 * pitch, (width - 2) / (end + 1));
  const xOf = (offset: number): number =>
    (width - side * (end + 1)) / 2 +
    side * ((starts[sectors.indexOf(sectorOf(offset))] ?? 0) + (offset % sectorBytes) / sectorBytes);
  const box = (offset: number, length: number, kind?: string): JSX.Element => (
    <rect
      class={kind}
      x={xOf(offset)}
      y={memoryY + (kind ? 3 : 0)}
      width={(side * length) / sectorBytes}
      height={cellHeight - (kind ? 6 : 0)}
    >
      <title>{`from byte ${formatCount(offset)}`}</title>
    </rect>
  );
  const used = distinct(offsets);
  return {
    xOf,
    shapes: [
      ...sectors.map((sector) => box(sector * sectorBytes, sectorBytes)),
      ...used.map((offset) => box(offset, bytes, 'used')),
    ],
    height: cellHeight,
    label: 'sectors of 32 bytes; the coloured part is used',
    caption: `${plural(sectors.length, 'sector')}. That moves ${formatBytes(sectors.length * sectorBytes)} for ${formatBytes(used.length * bytes)}.`,
  };
}

/** Each bank is a column, with the different words that the warp needs of it. */
function drawBanks(offsets: number[], bytes: number): Drawing {
  const span = Math.ceil(bytes / wordBytes);
  const words = distinct(
    offsets.flatMap((offset) => Array.from({ length: span }, (_, at) => Math.floor(offset / wordBytes) + at)),
  );
  const banks = Array.from({ length: lanes }, (_, bank) => words.filter((word) => word % lanes === bank));
  const [deepest, least] = [Math.max(...banks.map(({ length }) => length)), Math.ceil(words.length / lanes)];
  const step = Math.min(cellHeight, 128 / deepest);
  const shapes = banks.flatMap((own, bank) => [
    <rect key={bank} x={bank * pitch + 1} y={memoryY} width={pitch - 2} height={step * deepest} />,
    ...own.map((word, turn) => (
      <rect
        key={`word ${word}`}
        class={turn < least ? 'used' : 'late'}
        x={bank * pitch + 3}
        y={memoryY + turn * step + step / 8}
        width={pitch - 6}
        height={step * 0.75}
      >
        <title>{`word ${formatCount(word)}, in bank ${bank}`}</title>
      </rect>
    )),
  ]);
  return {
    xOf: (offset) => ((Math.floor(offset / wordBytes) % lanes) + 0.5) * pitch,
    shapes,
    height: step * deepest,
    label: '32 banks; each gives one word at a time',
    caption: `${plural(banks.filter(({ length }) => length > 0).length, 'bank')}. The busiest gives ${plural(deepest, 'word')}${deepest > 1 ? ', one after another' : ''}.`,
  };
}

export function RequestView({ request: { space, use, name, bytes, offsets } }: { request: WarpRequest }): JSX.Element {
  const taken = offsets.filter((offset) => offset !== null);
  const { xOf, shapes, height, label, caption } = (space === 'global' ? drawSectors : drawBanks)(taken, bytes);
  const verb = { load: 'reads', store: 'writes', atomic: 'updates' }[use];
  const text = `One warp ${verb} ${name === undefined ? `${space} memory` : `“${name}”`} in ${caption}`;
  return (
    <figure class="request">
      <svg viewBox={`0 0 ${width} ${memoryY + height + 22}`} role="img" aria-label={text}>
        <text y={12}>the warp's 32 lanes</text>
        {shapes}
        {offsets.map((offset, lane) => (
          <g key={lane}>
            {offset !== null && (
              <line
                x1={(lane + 0.5) * pitch}
                y1={laneY}
                x2={xOf(offset + Math.floor(bytes / 2) * Number(space === 'global'))}
                y2={memoryY}
              />
            )}
            <circle class={offset === null ? undefined : 'used'} cx={(lane + 0.5) * pitch} cy={laneY} r={6}>
              <title>{`lane ${lane}: ${offset === null ? 'idle' : `byte ${formatCount(offset)}`}`}</title>
            </circle>
          </g>
        ))}
        <text y={memoryY + height + 17}>{label}</text>
      </svg>
      <figcaption>{text}</figcaption>
    </figure>
  );
}
