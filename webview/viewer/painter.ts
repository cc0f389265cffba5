// Draws a frame with WebGL2. The frame is a texture, so panning and zooming redraw at once, before the next one.
import type { Size } from '../../extension/core/life/board';
import type { Frame, View } from '../../extension/core/life/frame';
import fragmentSource from './cells.frag.glsl';
import vertexSource from './cells.vert.glsl';

type Colour = [red: number, green: number, blue: number];
export type Palette = Record<'outside' | 'dead' | 'alive' | 'line', Colour>;

/** The colours that viewer.css takes from the theme, each laid over the editor's background. */
export function readPalette(element: Element): Palette {
  const style = getComputedStyle(element);
  const swatch = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const colour = (name: string): Colour => {
    if (!swatch) return [0, 0, 0];
    for (const layer of ['outside', name]) {
      swatch.fillStyle = style.getPropertyValue(`--board-${layer}`);
      swatch.fillRect(0, 0, 1, 1);
    }
    const [red = 0, green = 0, blue = 0] = swatch.getImageData(0, 0, 1, 1).data;
    return [red / 255, green / 255, blue / 255];
  };
  return { outside: colour('outside'), dead: colour('dead'), alive: colour('alive'), line: colour('line') };
}

export class Painter {
  private readonly program: WebGLProgram;

  constructor(private readonly gl: WebGL2RenderingContext) {
    this.program = gl.createProgram();
    for (const [type, source] of [
      [gl.VERTEX_SHADER, vertexSource],
      [gl.FRAGMENT_SHADER, fragmentSource],
    ] as const) {
      const shader = gl.createShader(type);
      if (!shader) throw new Error('WebGL2 has stopped working.');
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS))
      throw new Error(`WebGL2 refused the viewer's shaders: ${gl.getProgramInfoLog(this.program) ?? ''}`);
    gl.useProgram(this.program);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    this.load({ left: 0, top: 0, columns: 1, rows: 1, side: 1, data: new Uint8Array(4) });
  }

  load({ left, top, columns, rows, side, data }: Frame): void {
    const { gl } = this;
    if (data.length === 0) return;
    gl.texImage2D(
      gl.TEXTURE_2D,
      0,
      gl.R8UI,
      side === 1 ? 4 * columns : columns,
      rows,
      0,
      gl.RED_INTEGER,
      gl.UNSIGNED_BYTE,
      data,
    );
    gl.uniform2i(this.uniform('frameCorner'), left * (side === 1 ? 32 : side), top * side);
    gl.uniform1i(this.uniform('side'), side);
  }

  draw(view: View, board: Size, palette: Palette): void {
    const { gl } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.uniform2i(this.uniform('boardSize'), board.width, board.height);
    gl.uniform2f(this.uniform('viewCorner'), view.x, view.y);
    gl.uniform1f(this.uniform('pixelsPerCell'), view.pixelsPerCell);
    gl.uniform1f(this.uniform('canvasHeight'), gl.drawingBufferHeight);
    for (const [name, colour] of Object.entries(palette)) gl.uniform3fv(this.uniform(`${name}Colour`), colour);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  private uniform(name: string): WebGLUniformLocation | null {
    return this.gl.getUniformLocation(this.program, name);
  }
}
