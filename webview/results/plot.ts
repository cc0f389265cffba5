// What the panel's charts share: their look, and a plot that follows the theme and the panel's width.
import type { RefObject } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { themeValue, useTheme } from '../theme';
import 'uplot/dist/uPlot.min.css';

const height = 150;

export function axisStyle(): uPlot.Axis {
  return {
    stroke: themeValue('descriptionForeground'),
    font: `11px ${themeValue('font-family')}`,
    ticks: { show: false },
  };
}

export function gridStyle(): uPlot.Axis.Grid {
  return { stroke: themeValue('panel-border'), width: 1 };
}

export function lineStyle(count: number): uPlot.Series {
  const blue = themeValue('charts-blue');
  return { stroke: blue, width: 2, points: { show: count < 100, size: 7, fill: blue } };
}

/** It is drawn again when `key` changes. `onPick` gets the rank of a point that is clicked. */
export function usePlot(
  describe: () => Pick<uPlot.Options, 'scales' | 'axes' | 'series' | 'padding'>,
  data: uPlot.AlignedData,
  key: string,
  onPick?: (rank: number) => void,
): RefObject<HTMLDivElement | null> {
  const holder = useRef<HTMLDivElement>(null);
  const theme = useTheme();
  useEffect(() => {
    const element = holder.current;
    if (!element) return undefined;
    const cursor = { y: false, drag: { x: false, y: false } };
    const plot = new uPlot(
      { width: element.clientWidth, height, legend: { show: false }, cursor, ...describe() },
      data,
      element,
    );
    plot.over.addEventListener('click', () => onPick?.(plot.cursor.idx ?? -1));
    const observer = new ResizeObserver(() => {
      plot.setSize({ width: element.clientWidth, height });
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [key, theme]);
  return holder;
}
