// The shaders, built for one set of features. Where WebGL runs on the CPU, even a branch that is not taken is dear.
import fragmentSource from './cells.frag.glsl';
import vertexSource from './cells.vert.glsl';

export class Program {
  readonly handle: WebGLProgram;
  private readonly uniforms = new Map<string, WebGLUniformLocation | null>();

  constructor(
    private readonly gl: WebGL2RenderingContext,
    features: string[],
  ) {
    this.handle = gl.createProgram();
    for (const [type, source] of [
      [gl.VERTEX_SHADER, vertexSource],
      [gl.FRAGMENT_SHADER, fragmentSource],
    ] as const) {
      const shader = gl.createShader(type);
      if (!shader) throw new Error('WebGL2 has stopped working.');
      gl.shaderSource(shader, ['#version 300 es', ...features.map((name) => `#define ${name}`), source].join('\n'));
      gl.compileShader(shader);
      gl.attachShader(this.handle, shader);
    }
    gl.linkProgram(this.handle);
    if (!gl.getProgramParameter(this.handle, gl.LINK_STATUS))
      throw new Error(`WebGL2 refused the viewer's shaders: ${gl.getProgramInfoLog(this.handle) ?? ''}`);
  }

  uniform(name: string): WebGLUniformLocation | null {
    if (!this.uniforms.has(name)) this.uniforms.set(name, this.gl.getUniformLocation(this.handle, name));
    return this.uniforms.get(name) ?? null;
  }
}
