// The canvas: it follows the panel's size and theme, takes the mouse, and asks for frames.
import type { Size } from '../../extension/core/life/board';
import type { Frame } from '../../extension/core/life/frame';
import { fitted, panned, viewOf, zoomed, type Camera } from './camera';
import { send, store, stored } from './host';
import { Painter, readPalette, type Palette } from './painter';

export class Stage {
  private painter?: Painter;
  private palette: Palette;
  private board?: Size;
  private frame?: Frame;
  /** Absent while the board is fitted to the panel. */
  private chosen = stored().camera;
  private pending?: { hasMoved: boolean; hasFrame: boolean };

  /** Throws if the browser has no WebGL2. */
  constructor(private readonly canvas: HTMLCanvasElement) {
    const gl = canvas.getContext('webgl2', { antialias: false, alpha: false, depth: false });
    if (!gl) throw new Error('The viewer needs WebGL2, which is turned off or missing in this window.');
    this.painter = new Painter(gl);
    this.palette = readPalette(canvas);

    canvas.addEventListener('webglcontextlost', (event) => {
      // Without this, the browser never gives the context back.
      event.preventDefault();
      this.painter = undefined;
    });
    canvas.addEventListener('webglcontextrestored', () => {
      this.painter = new Painter(gl);
      this.schedule({ hasMoved: true });
    });
    new ResizeObserver(() => {
      this.schedule({ hasMoved: true });
    }).observe(canvas);
    // VS Code keeps the theme's variables in the style of the root element.
    new MutationObserver(() => {
      this.palette = readPalette(canvas);
      this.schedule({});
    }).observe(document.documentElement, { attributeFilter: ['style'] });
    this.listenToPointer();
  }

  setBoard({ width, height }: Size): void {
    if (this.board?.width === width && this.board.height === height) return;
    if (this.board) this.move(undefined);
    this.board = { width, height };
    this.schedule({ hasMoved: true });
  }

  show(frame: Frame): void {
    this.frame = frame;
    this.schedule({ hasFrame: true });
  }

  fit(): void {
    this.move(undefined);
  }

  /** In CSS pixels, like `anchor` below. */
  pan(x: number, y: number): void {
    const { board } = this;
    if (board) this.move(panned(this.camera(board), x * devicePixelRatio, y * devicePixelRatio, board));
  }

  zoom(factor: number, anchor = { x: 0, y: 0 }): void {
    const { board } = this;
    if (board)
      this.move(
        zoomed(
          this.camera(board),
          factor,
          { x: anchor.x * devicePixelRatio, y: anchor.y * devicePixelRatio },
          board,
          this.canvas,
        ),
      );
  }

  private listenToPointer(): void {
    const { canvas } = this;
    let last = { x: 0, y: 0 };
    canvas.addEventListener('pointerdown', ({ pointerId, x, y }) => {
      canvas.setPointerCapture(pointerId);
      last = { x, y };
    });
    canvas.addEventListener('pointermove', ({ pointerId, x, y }) => {
      if (canvas.hasPointerCapture(pointerId)) this.pan(x - last.x, y - last.y);
      last = { x, y };
    });
    canvas.addEventListener('dblclick', () => {
      this.fit();
    });
    const onWheel = (event: WheelEvent): void => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.zoom(Math.exp(-pixels / 400), {
        x: event.offsetX - canvas.clientWidth / 2,
        y: event.offsetY - canvas.clientHeight / 2,
      });
    };
    canvas.addEventListener('wheel', onWheel, { passive: false });
  }

  private camera(board: Size): Camera {
    return this.chosen ?? fitted(board, this.canvas);
  }

  private move(camera: Camera | undefined): void {
    this.chosen = camera;
    store({ camera });
    this.schedule({ hasMoved: true });
  }

  private schedule(change: Partial<NonNullable<Stage['pending']>>): void {
    if (!this.pending) {
      requestAnimationFrame(() => {
        this.paint();
      });
    }
    this.pending = { hasMoved: false, hasFrame: false, ...this.pending, ...change };
  }

  private paint(): void {
    const { canvas, board, frame, painter } = this;
    const { hasMoved, hasFrame } = this.pending ?? {};
    this.pending = undefined;
    if (hasFrame) send({ type: 'frameDrawn' });
    if (!board) return;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.max(1, Math.round(side * devicePixelRatio)),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const view = viewOf(this.camera(board), canvas);
    if (hasMoved) send({ type: 'view', view });
    if (hasFrame && frame) painter?.load(frame);
    painter?.draw(view, board, this.palette);
  }
}
