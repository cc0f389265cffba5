import type { JSX } from 'preact';

/** SVG paths on a 16×16 grid. */
const filled = {
  play: 'M4 2.5v11l9-5.5z',
  pause: 'M4 3h3v10H4zM9 3h3v10H9z',
  step: 'M3 3v10l7.5-5zM11 3h2v10h-2z',
  back: 'M13 3v10L5.5 8zM3 3h2v10H3z',
  reset: 'M1 3h2v10H1zM9 3v10L3 8zM15 3v10L9 8z',
};
const outlined = {
  plus: 'M3 8h10M8 3v10',
  minus: 'M3 8h10',
  close: 'M4 4l8 8M12 4l-8 8',
  pan: 'M8 1.5v13M1.5 8h13M6 3.5l2-2 2 2M6 12.5l2 2 2-2M3.5 6l-2 2 2 2M12.5 6l2 2-2 2',
  draw: 'M2.5 13.5l1-3.5 7.5-7.5 2.5 2.5L6 12.5zM9.5 4l2.5 2.5',
  erase: 'M5 13.5l-3-3 7.5-8L14 7l-6.5 6.5zM5.5 7l4.5 4.3M5 13.5h9',
  select: 'M2.5 5V2.5H5M7 2.5h2M11 2.5h2.5V5M13.5 7v2M13.5 11v2.5H11M9 13.5H7M5 13.5H2.5V11M2.5 9V7',
  undo: 'M5.5 3l-3 3 3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H6',
  redo: 'M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h4',
  copy: 'M5.5 5.5h8v8h-8zM3.5 10.5h-1v-8h8v1',
  paste: 'M5.5 3.5h-2v11h9v-11h-2M5.5 1.5h5v3h-5zM6 8h4M6 11h4',
  clear: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9M6.7 7v4M9.3 7v4',
  ages: 'M4 2.5h8M4 13.5h8M5 2.5c0 4 6 7 6 11M11 2.5c0 4-6 7-6 11',
  graph: 'M2.5 2v11.5H14M4.5 10.5l3-4 2.5 2.5 3.5-5',
  launchGrid: 'M2.5 2.5h11v11h-11zM8 2.5v11M2.5 8h11',
  wrong: 'M8 2l6.5 11.5h-13zM8 6.5v3.3M8 11.6v.1',
  picture: 'M1.5 3.5h13v10h-13zM1.5 11.5l4-4 3.5 3.5 2-2 3.5 3M11 6.2v.1',
  keys: 'M1.5 4.5h13v8h-13zM4 7h.5M6.5 7H7M9 7h.5M11.5 7h.5M5 10h6',
};
const paths = { ...filled, ...outlined };

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg viewBox="0 0 16 16" aria-hidden="true" class={name in filled ? 'filled' : 'outlined'}>
      <path d={paths[name]} />
    </svg>
  );
}
