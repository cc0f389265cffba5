// What the Life viewer and the extension say to each other.
import type { Size } from './board';
import type { Frame, View } from './frame';

/** Generations a second. Zero is flat out. */
export const speeds = [1, 2, 5, 10, 30, 60, 250, 1000, 0] as const;

export interface Notice {
  tone: 'info' | 'warning' | 'error';
  text: string;
}

export interface ViewerStatus {
  /** Absent until a kernel has run without a fault. */
  board?: Size & {
    kernel: string;
    device: string;
    isEmulated: boolean;
    /** Such as "B3/S23, torus". */
    world: string;
  };
  isPlaying: boolean;
  speed: number;
  notice?: Notice;
}

export interface FrameMessage {
  type: 'frame';
  frame: Frame;
  generation: number;
  population: number;
  /** As played over the last second. Absent while paused. */
  generationsPerSecond?: number;
}

/** The page stores this, and VS Code hands it back when it restores the panel. */
export interface Followed {
  file: string;
  kernel?: string;
}

export type ToViewer = { type: 'status'; status: ViewerStatus } | { type: 'follow'; followed: Followed } | FrameMessage;

export type BoardCommand =
  /** The panel has loaded, or loaded again, and knows nothing. */
  | { type: 'ready' }
  /** The panel can take one more frame. */
  | { type: 'frameDrawn' }
  | { type: 'view'; view: View }
  | { type: 'play' | 'pause' | 'step' | 'soup' }
  | { type: 'speed'; speed: number };

export type FromViewer = BoardCommand | { type: 'choosePattern' };
