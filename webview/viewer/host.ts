import type { Followed, FromViewer } from '../../extension/core/life/viewer-protocol';
import { connectToHost } from '../host';
import type { Camera } from './camera';

interface Stored {
  version: 1;
  followed?: Followed;
  /** Absent while the board is fitted to the panel. */
  camera?: Camera;
}

export const { send, stored, store } = connectToHost<FromViewer, Stored>({ version: 1 });
