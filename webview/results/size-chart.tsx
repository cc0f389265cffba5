import type { JSX } from 'preact';
import { formatBytes, formatUnitRate } from '../../extension/core/base/format';
import { describeValues, formatTiming } from '../../extension/core/report/format';
import type { Tuning } from '../../extension/core/report/report';
import { describeSizePoint, emulatedLabel } from '../../extension/core/text/describe';
import { axisStyle, gridStyle, lineStyle, usePlot } from './plot';

const mostLabels = 6;

/** The rate of each size's fastest setting. Sizes are on a logarithmic scale. */
export function SizeChart({ sizes }: { sizes: NonNullable<Tuning['sizes']> }): JSX.Element {
  const { unit, points } = sizes;
  const places = points.map(({ bytes }) => Math.log2(bytes));
  const labelled = places.filter((_, at) => at % Math.ceil(places.length / mostLabels) === 0);
  const holder = usePlot(
    () => ({
      padding: [10, 30, 0, 0],
      scales: { x: { time: false }, y: { range: (_, __, most) => [0, most * 1.1] } },
      axes: [
        {
          ...{ ...axisStyle(), size: 24, grid: { show: false }, splits: labelled },
          values: (_, ticks) => ticks.map((place) => formatBytes(Math.round(2 ** place))),
        },
        {
          ...axisStyle(),
          size: 90,
          grid: gridStyle(),
          values: (_, ticks) => ticks.map((rate) => formatUnitRate(rate, unit)),
        },
      ],
      series: [{}, lineStyle(points.length)],
    }),
    [places, points.map(({ rate }) => rate)],
    JSON.stringify(points),
  );
  return (
    <section aria-label="Rate against size">
      <p class="quiet">Rate against the size of the buffers{emulatedLabel(points[0]?.time)}</p>
      <div ref={holder} class="chart" role="img" aria-label="Rate against size. The list below has the figures." />
      {points.map((point) => (
        <div key={point.bytes} class="caption">
          <span class="code">{describeValues(point.values)}</span>
          <span class="quiet">
            {formatTiming(point.time)} · {describeSizePoint(sizes, point)}
          </span>
        </div>
      ))}
    </section>
  );
}
