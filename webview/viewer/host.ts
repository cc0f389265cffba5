// The page's line to the extension, and what VS Code keeps for it while the panel is hidden.
import type { Followed, FromViewer } from '../../extension/core/life/viewer-protocol';
import type { Camera } from './camera';

interface Stored {
  version: 1;
  followed?: Followed;
  /** Absent while the board is fitted to the panel. */
  camera?: Camera;
}

const api = acquireVsCodeApi<Stored>();

export function send(message: FromViewer): void {
  api.postMessage(message);
}

export function stored(): Stored {
  return api.getState() ?? { version: 1 };
}

export function store(change: Partial<Stored>): void {
  api.setState({ ...stored(), ...change });
}
