// Operations a second against operations a byte, both on logarithmic scales, under the roof that a GPU's peaks set.
import type { JSX } from 'preact';
import { formatMoment, formatShare, formatUnitRate } from '../../extension/core/base/format';
import type { Roofline } from '../../extension/core/report/profile';
import { describeIntensity, describeRoofline, ridgeOf } from '../../extension/core/text/profile-text';

const [width, height, left, top, bottom] = [640, 210, 96, 24, 38];

/** The powers of ten that enclose the values, with a margin. */
function decadesAround(values: number[]): number[] {
  const first = Math.floor(Math.log10(Math.min(...values) / 1.2));
  return Array.from({ length: Math.ceil(Math.log10(Math.max(...values))) - first + 1 }, (_, at) => 10 ** (first + at));
}

function scaleOf(decades: number[], from: number, to: number): (value: number) => number {
  return (value) => from + ((to - from) * Math.log10(value / (decades[0] ?? 1))) / (decades.length - 1);
}

export function RooflineView({ roofline }: { roofline: Roofline }): JSX.Element {
  const { peaks, versions } = roofline;
  const ridge = ridgeOf(roofline);
  // With no measured rate, a version is drawn at the most that the roof allows it.
  const dots = versions.map((version) => ({
    ...version,
    share:
      peaks && version.flopsPerSecond
        ? version.flopsPerSecond / peaks.flopsPerSecond
        : Math.min(1, version.intensity / ridge),
  }));
  const across = decadesAround([...dots.map(({ intensity }) => intensity), ridge / 10, 2 * ridge]);
  const up = decadesAround([...dots.map(({ share }) => share), 0.1, 1]);
  const [xOf, yOf] = [scaleOf(across, left, width - 20), scaleOf(up, height - bottom, top)];
  const foot = Math.max(across[0] ?? 1, (up[0] ?? 1) * ridge);
  const path = (points: [number, number][]): string => points.map(([x, y]) => `${xOf(x)},${yOf(y)}`).join(' ');
  const caption = describeRoofline(roofline).join(' ');
  return (
    <figure class="roofline">
      <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label={`Roofline. ${caption}`}>
        {up.map((share) => (
          <g key={share}>
            <line x1={left} x2={width - 20} y1={yOf(share)} y2={yOf(share)} />
            <text x={left - 8} y={yOf(share) + 4} text-anchor="end">
              {peaks
                ? formatUnitRate(share * peaks.flopsPerSecond, 'FLOP')
                : `${Number((100 * share).toPrecision(1))}%`}
            </text>
          </g>
        ))}
        {across.map((intensity) => (
          <text key={intensity} x={xOf(intensity)} y={height - bottom + 16} text-anchor="middle">
            {Number(intensity.toPrecision(1))}
          </text>
        ))}
        <text x={(left + width) / 2} y={height - 4} text-anchor="middle">
          FLOP a byte
        </text>
        <text x={width - 20} y={yOf(1) - 10} text-anchor="end">
          {peaks ? `this GPU's ${peaks.arithmetic} peak` : "a large GPU's arithmetic peak"}
        </text>
        <polyline
          class="roof"
          points={path([
            [foot, foot / ridge],
            [ridge, 1],
            [across.at(-1) ?? ridge, 1],
          ])}
        />
        {peaks && <polyline class="trail" points={path(dots.map(({ intensity, share }) => [intensity, share]))} />}
        {dots.map(({ at, intensity, share }) => (
          <circle
            key={at}
            class={at === undefined ? 'now' : undefined}
            cx={xOf(intensity)}
            cy={yOf(share)}
            r={at === undefined ? 6 : 5}
          >
            <title>
              {`${at === undefined ? 'This version' : `The run of ${formatMoment(at)}`}: ${describeIntensity(intensity)}, ${peaks ? '' : 'at most '}${formatShare(share)} of the peak`}
            </title>
          </circle>
        ))}
      </svg>
      <figcaption>
        {caption}
        {versions.length > 1 && ' The hollow dots are earlier versions.'}
      </figcaption>
    </figure>
  );
}
