import type { JSX } from 'preact';
import { formatCount, formatRate, formatSize } from '../../extension/core/format';
import type { FrameMessage, ViewerStatus } from '../../extension/core/life/viewer-protocol';

export type Counts = Pick<FrameMessage, 'generation' | 'population' | 'generationsPerSecond'>;

export function Figures({
  status: { board, isPlaying },
  counts,
}: {
  status: ViewerStatus;
  counts?: Counts;
}): JSX.Element | null {
  if (!board || !counts) return null;
  const { generation, population, generationsPerSecond: pace } = counts;
  const rate =
    pace === undefined
      ? '…'
      : formatRate(pace * board.width * board.height, 'cells') + (board.isEmulated ? ', emulated' : '');
  const figures = {
    Generation: formatCount(generation),
    Population: formatCount(population),
    Rate: isPlaying ? rate : 'paused',
    Device: board.device,
  };
  return (
    <footer>
      <dl>
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd aria-label={name}>{value}</dd>
          </div>
        ))}
      </dl>
      <p>
        Stepped by <code>{board.kernel}</code> · {board.world} · {formatSize(board)}
      </p>
    </footer>
  );
}
