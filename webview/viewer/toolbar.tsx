import type { JSX } from 'preact';
import { speeds, type ViewerStatus } from '../../extension/core/life/viewer-protocol';
import { send } from './host';
import type { Stage } from './stage';

interface Action {
  label: string;
  /** As `KeyboardEvent.key` spells them. The first is shown. */
  keys: string[];
  /** An SVG path on a 16×16 grid. Without one, the label shows. */
  icon?: string;
  act(): void;
}

function command(type: 'play' | 'pause' | 'step' | 'soup' | 'choosePattern'): () => void {
  return () => {
    send({ type });
  };
}

export function actionsFor(
  { isPlaying, speed }: ViewerStatus,
  stage: Stage | undefined,
): Record<'time' | 'cells' | 'view' | 'keysOnly', Action[]> {
  const changeSpeed = (by: number) => () => {
    send({ type: 'speed', speed: speeds[speeds.findIndex((one) => one === speed) + by] ?? speed });
  };
  const pan = (key: string, x: number, y: number): Action => ({
    label: 'Pan',
    keys: [key],
    act: () => stage?.pan(60 * x, 60 * y),
  });
  return {
    time: [
      isPlaying
        ? { label: 'Pause', keys: [' '], icon: 'M4 3h3v10H4zM9 3h3v10H9z', act: command('pause') }
        : { label: 'Play', keys: [' '], icon: 'M4 2.5v11l9-5.5z', act: command('play') },
      { label: 'Step', keys: ['n', '.'], icon: 'M3 3v10l7.5-5zM11 3h2v10h-2z', act: command('step') },
    ],
    cells: [
      { label: 'Soup', keys: ['s'], act: command('soup') },
      { label: 'Pattern…', keys: ['p'], act: command('choosePattern') },
    ],
    view: [
      { label: 'Zoom out', keys: ['-'], icon: 'M3 7.25h10v1.5H3z', act: () => stage?.zoom(0.5) },
      {
        label: 'Zoom in',
        keys: ['+', '='],
        icon: 'M3 7.25h10v1.5H3zM7.25 3v10h1.5V3zM7.25 7.25h1.5v1.5h-1.5z',
        act: () => stage?.zoom(2),
      },
      { label: 'Fit', keys: ['f'], act: () => stage?.fit() },
    ],
    keysOnly: [
      { label: 'Slower', keys: ['['], act: changeSpeed(-1) },
      { label: 'Faster', keys: [']'], act: changeSpeed(1) },
      ...[pan('ArrowLeft', 1, 0), pan('ArrowRight', -1, 0), pan('ArrowUp', 0, 1), pan('ArrowDown', 0, -1)],
    ],
  };
}

export function Toolbar({ status, stage }: { status: ViewerStatus; stage?: Stage }): JSX.Element {
  const { time, cells, view } = actionsFor(status, stage);
  const disabled = !status.board;
  const buttons = (actions: Action[]): JSX.Element[] =>
    actions.map((action) => {
      const {
        label,
        keys: [key = ''],
        icon,
      } = action;
      return (
        <button
          key={key}
          disabled={disabled}
          aria-label={label}
          title={`${label} (${key === ' ' ? 'Space' : key.toUpperCase()})`}
          onClick={() => {
            action.act();
          }}
        >
          {icon === undefined ? (
            label
          ) : (
            <svg viewBox="0 0 16 16" aria-hidden="true">
              <path d={icon} />
            </svg>
          )}
        </button>
      );
    });
  return (
    <div class="toolbar" role="toolbar" aria-label="Board">
      <div>
        {buttons(time)}
        <select
          aria-label="Speed"
          title="Speed ([ and ])"
          disabled={disabled}
          value={status.speed}
          onChange={(event) => {
            send({ type: 'speed', speed: Number(event.currentTarget.value) });
          }}
        >
          {speeds.map((speed) => (
            <option key={speed} value={speed}>
              {speed === 0 ? 'Flat out' : `${speed} gen/s`}
            </option>
          ))}
        </select>
      </div>
      <div>{buttons(cells)}</div>
      <div>{buttons(view)}</div>
    </div>
  );
}
