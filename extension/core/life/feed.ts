// Frames on their way to a panel. One is in flight at a time, and the next is made meanwhile, so that the device
// does not wait for the page. A hidden panel takes none, which stops the board.
import { counted, type Census } from './census';
import type { View } from './frame';
import type { BoardCommand, FrameMessage, ToViewer } from './viewer-protocol';

export class Feed {
  /** Whether the panel shows something other than the board as it is now. */
  isStale = true;
  private view?: View;
  private panelIsWaiting = false;
  private next?: FrameMessage;
  private census: Census = [];

  constructor(private readonly post: (message: ToViewer) => void) {}

  handle(command: Extract<BoardCommand, { type: 'ready' | 'frameDrawn' | 'view' }>): void {
    if (command.type === 'ready') {
      this.view = undefined;
      this.outdate();
      this.post({ type: 'census', census: this.census });
    }
    if (command.type === 'view') [this.view, this.isStale] = [command.view, true];
    else this.panelIsWaiting = true;
    this.flush();
  }

  wantsFrame(isPlaying: boolean): boolean {
    return this.view !== undefined && !this.next && (isPlaying || (this.isStale && this.panelIsWaiting));
  }

  /** The view for a frame that is about to be cut. */
  takeView(): View | undefined {
    this.isStale = false;
    return this.view;
  }

  offer(message: FrameMessage): void {
    const { data, wrong } = message.frame;
    // A Node Buffer would reach the page as a plain object.
    this.next = {
      ...message,
      frame: { ...message.frame, data: new Uint8Array(data), wrong: wrong && new Uint8Array(wrong) },
    };
    this.flush();
  }

  /** The board has changed, so a frame that is still waiting must not be shown. */
  outdate(wantsAnother = true): void {
    [this.next, this.isStale] = [undefined, wantsAnother];
  }

  startCensus(): void {
    this.census = [];
    this.post({ type: 'census', census: [] });
  }

  private flush(): void {
    const { next } = this;
    if (!next || !this.panelIsWaiting) return;
    [this.next, this.panelIsWaiting] = [undefined, false];
    this.census = counted(this.census, next.generation, next.population);
    this.post(next);
  }
}
