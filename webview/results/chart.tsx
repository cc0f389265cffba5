import type { JSX } from 'preact';
import { formatDuration } from '../../extension/core/base/format';
import type { HistoryPoint } from '../../extension/core/report/report';
import { themeValue } from '../theme';
import { axisStyle, gridStyle, lineStyle, usePlot } from './plot';

/** A kernel's time by version, with a line at the pinned baseline. */
export function Chart({
  points,
  pinned,
  onPick,
}: {
  points: HistoryPoint[];
  pinned?: string;
  onPick: (id: string) => void;
}): JSX.Element {
  const pinnedNs = points.find(({ id }) => id === pinned)?.time.medianNs;
  const holder = usePlot(
    () => ({
      scales: {
        x: { time: false, range: [0.5, points.length + 0.5] },
        y: { range: (_, __, most) => [0, most * 1.1] },
      },
      axes: [
        {
          ...axisStyle(),
          size: 24,
          grid: { show: false },
          incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000],
        },
        { ...axisStyle(), size: 60, grid: gridStyle(), values: (_, ticks) => ticks.map(formatDuration) },
      ],
      series: [
        {},
        lineStyle(points.length),
        { stroke: themeValue('charts-yellow'), dash: [5, 4], points: { show: false } },
      ],
    }),
    [points.map((_, at) => at + 1), points.map(({ time }) => time.medianNs), points.map(() => pinnedNs ?? null)],
    [points.length, points.at(-1)?.id, pinned].join(),
    (rank) => {
      const point = points[rank];
      if (point) onPick(point.id);
    },
  );
  return <div ref={holder} class="chart" role="img" aria-label="Time by version. The table below has the figures." />;
}
