// Hands the page what it must store for a board to survive a reload, soon after the board has changed.
import { packKept, type Kept } from './kept-board';

const keepAfterMs = 150;

export class BoardKeeper {
  private timer?: NodeJS.Timeout;
  private keeping = Promise.resolve();
  private wasKept = true;

  constructor(
    private readonly closing: AbortSignal,
    private readonly current: () => Kept | undefined,
    /** `text` is absent for a board that is too large, and `isNews` says that the one before was not. */
    private readonly hand: (text: string | undefined, isNews: boolean) => void,
  ) {
    closing.addEventListener('abort', () => {
      clearTimeout(this.timer);
    });
  }

  keepSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.keeping = this.keeping.then(() => this.keep());
    }, keepAfterMs);
  }

  private async keep(): Promise<void> {
    const kept = this.current();
    const text = kept && (await packKept(kept));
    if (!kept || this.closing.aborted) return;
    this.hand(text, text === undefined && this.wasKept);
    this.wasKept = text !== undefined;
  }
}
