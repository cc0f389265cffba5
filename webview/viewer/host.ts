import type { Followed, FromViewer } from '../../extension/core/life/viewer-protocol';
import { connectToHost } from '../host';
import type { Camera } from './camera';

export interface Looks {
  ages: boolean;
  graph: boolean;
  launchGrid: boolean;
}

/** Version 1 had only `followed` and `camera`. */
interface Stored {
  version: 1 | 2;
  followed?: Followed;
  /** Absent while the board is fitted to the panel. */
  camera?: Camera;
  looks?: Looks;
  /** The board, packed by core/life/kept-board.ts. */
  kept?: string;
}

export const { send, stored, store } = connectToHost<FromViewer, Stored>({ version: 2 });
store({ version: 2 });
