// Draws a frame with WebGL2. The frame is a texture, so panning and zooming redraw at once, before the next one.
import type { Size } from '../../extension/core/life/board';
import type { View } from '../../extension/core/life/frame';
import fragmentSource from './cells.frag.glsl';
import vertexSource from './cells.vert.glsl';
import type { Planes } from './planes';

type Colour = [red: number, green: number, blue: number];
const colourNames = ['outside', 'dead', 'alive', 'line', 'young', 'grown', 'wrong'] as const;
const planeNames = ['fullness', 'ages', 'wrong'] as const;
export type Palette = Map<string, Colour>;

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
  return new Map(colourNames.map((name) => [name, colour(name)]));
}

export class Painter {
  private readonly program: WebGLProgram;
  private readonly uniforms = new Map<string, WebGLUniformLocation | null>();
  private planes?: Planes;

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
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    planeNames.forEach((name, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.R8, 1, 1, 0, gl.RED, gl.UNSIGNED_BYTE, new Uint8Array(1));
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
      for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
        gl.texParameteri(gl.TEXTURE_2D, axis, gl.CLAMP_TO_EDGE);
      gl.uniform1i(this.uniform(`${name}Plane`), unit);
    });
  }

  load(planes: Planes): void {
    const { gl } = this;
    if (planes === this.planes || planes.fullness.length === 0) return;
    this.planes = planes;
    planeNames.forEach((name, unit) => {
      const bytes = planes[name];
      if (!bytes) return;
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.R8, planes.width, planes.height, 0, gl.RED, gl.UNSIGNED_BYTE, bytes);
    });
    gl.uniform1i(this.uniform('hasAges'), Number(planes.ages !== undefined));
    gl.uniform1i(this.uniform('hasWrong'), Number(planes.wrong !== undefined));
  }

  /** Places go to the shader in pixels, because its floats could not tell the cells of a large board apart. */
  draw(view: View, board: Size, palette: Palette): void {
    const { gl } = this;
    const { x = 0, y = 0, width = 0, height = 0, side = 1 } = this.planes ?? {};
    const { pixelsPerCell } = view;
    const [left, top] = [-view.x * pixelsPerCell, -view.y * pixelsPerCell];
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.uniform4f(
      this.uniform('boardEdges'),
      left,
      top,
      left + board.width * pixelsPerCell,
      top + board.height * pixelsPerCell,
    );
    gl.uniform2f(this.uniform('frameCorner'), left + x * side * pixelsPerCell, top + y * side * pixelsPerCell);
    gl.uniform2f(this.uniform('frameSize'), width, height);
    gl.uniform1f(this.uniform('pixelsPerTexel'), side * pixelsPerCell);
    gl.uniform1f(this.uniform('lineStrength'), side === 1 ? Math.min(1, Math.max(0, (pixelsPerCell - 6) / 8)) : 0);
    gl.uniform1f(this.uniform('canvasHeight'), gl.drawingBufferHeight);
    for (const [name, colour] of palette) gl.uniform3fv(this.uniform(`${name}Colour`), colour);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  private uniform(name: string): WebGLUniformLocation | null {
    if (!this.uniforms.has(name)) this.uniforms.set(name, this.gl.getUniformLocation(this.program, name));
    return this.uniforms.get(name) ?? null;
  }
}
